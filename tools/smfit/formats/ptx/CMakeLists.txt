_smfit_program_sources(LINUX effects.cpp kernels.cpp module.cpp tokens.cpp)
