_smfit_program_sources(
  cache.cpp
  check_output.cpp
  command.cpp
  declarations.cpp
  lost_code.cpp
  measured_file.cpp
  measurement_output.cpp
  merge.cpp
  nvcc_runs.cpp
  probe.cpp
  sources.cpp
  staleness.cpp
  survey.cpp
  text_files.cpp
  workers.cpp
)
find_package(Threads REQUIRED)
target_link_libraries(smfit_program PRIVATE Threads::Threads)
