_smfit_program_sources(FULL apply.cpp patterns.cpp policy.cpp rule_finder.cpp)
