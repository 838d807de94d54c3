_smfit_program_sources(LINUX target.cpp FULL effects.cpp kernels.cpp module.cpp tokens.cpp)
