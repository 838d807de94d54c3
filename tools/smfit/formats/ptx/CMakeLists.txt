_smfit_program_sources(text.cpp FULL idle.cpp)
