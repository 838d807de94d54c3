_smfit_program_sources(
  files.cpp
  json.cpp
  json_writer.cpp
  options.cpp
  parallel.cpp
  paths.cpp
  text.cpp
  words.cpp
  HOT digest.cpp tokens.cpp
  FULL markdown.cpp
)
