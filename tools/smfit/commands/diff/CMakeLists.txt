_smfit_program_sources(
  build_json.cpp
  build_output.cpp
  builds.cpp
  command.cpp
  gpu_changes.cpp
  matching.cpp
)
