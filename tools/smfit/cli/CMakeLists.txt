# Each folder is a command. The folder <name> defines `extern const command <name>_command` in
# smfit::cli, and this file lists it for main.cpp.
_smfit_add_folders()
get_target_property(names smfit_program SMFIT_FOLDERS)
list(FILTER names INCLUDE REGEX "^cli/")
list(TRANSFORM names REPLACE "^cli/" "")

set(declarations "")
set(addresses "")
foreach(name IN LISTS names)
  string(APPEND declarations "extern const command ${name}_command;\n")
  string(APPEND addresses "&${name}_command, ")
endforeach()
configure_file(list.cpp.in list.cpp @ONLY)
_smfit_program_sources(printing.cpp "${CMAKE_CURRENT_BINARY_DIR}/list.cpp")
