_smfit_program_sources(survey.cpp)
