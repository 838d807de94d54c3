_smfit_program_sources(
  LINUX
  FULL check_output.cpp command.cpp declarations.cpp measurement_output.cpp
)
