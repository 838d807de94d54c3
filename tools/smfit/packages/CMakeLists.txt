_smfit_program_sources(package.cpp walker.cpp)
