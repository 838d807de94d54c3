_smfit_program_sources(plan.cpp)
