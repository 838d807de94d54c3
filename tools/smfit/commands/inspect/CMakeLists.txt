_smfit_program_sources(command.cpp json_output.cpp readable_output.cpp summary.cpp)
