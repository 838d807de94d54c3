_smfit_program_sources(FULL command.cpp)
