_smfit_program_sources(
  json.cpp
  markdown.cpp
  options.cpp
  process.cpp
  progress.cpp
  text.cpp
)
