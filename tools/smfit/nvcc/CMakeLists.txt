_smfit_program_sources(options.cpp)
