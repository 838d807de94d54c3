_smfit_program_sources(command.cpp)
