_smfit_program_sources(decompressor.cpp package.cpp walker.cpp)
