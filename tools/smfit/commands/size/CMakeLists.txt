_smfit_program_sources(
  command.cpp
  estimates.cpp
  json_output.cpp
  readable_output.cpp
  weigh.cpp
)
