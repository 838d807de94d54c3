_smfit_program_sources(coverage.cpp link.cpp shared_launchers.cpp)
