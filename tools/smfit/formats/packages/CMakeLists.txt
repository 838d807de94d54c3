_smfit_program_sources(FULL decompressor.cpp package.cpp walker.cpp)
