_smfit_program_sources(checks.cpp judge.cpp report.cpp twins.cpp)
