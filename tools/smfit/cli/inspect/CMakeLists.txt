_smfit_program_sources(FULL command.cpp json_output.cpp readable_output.cpp summary.cpp)
