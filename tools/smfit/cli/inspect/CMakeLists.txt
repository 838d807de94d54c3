_smfit_program_sources(
  FULL causes.cpp command.cpp json_output.cpp readable_output.cpp summary.cpp
)
