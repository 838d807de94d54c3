_smfit_program_sources(FULL binary_output.cpp build_output.cpp command.cpp)
