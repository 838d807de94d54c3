_smfit_program_sources(LINUX command.cpp output.cpp)
