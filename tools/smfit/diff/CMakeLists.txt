_smfit_program_sources(FULL binaries.cpp builds.cpp kernels.cpp matching.cpp)
