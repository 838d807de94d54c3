_smfit_program_sources(LINUX command.cpp log.cpp source.cpp)
