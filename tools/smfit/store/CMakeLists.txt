_smfit_program_sources(LINUX store.cpp)
