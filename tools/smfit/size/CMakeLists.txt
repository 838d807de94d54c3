_smfit_program_sources(FULL estimates.cpp weigh.cpp)
