_smfit_program_sources(command.cpp coverage.cpp link.cpp shared_launchers.cpp)
