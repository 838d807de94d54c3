_smfit_program_sources(json.cpp options.cpp progress.cpp text.cpp)
