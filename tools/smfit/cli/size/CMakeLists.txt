_smfit_program_sources(
  FULL command.cpp estimates.cpp json_output.cpp readable_output.cpp weigh.cpp
)
