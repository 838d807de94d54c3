_smfit_program_sources(FULL checks.cpp lock.cpp)
