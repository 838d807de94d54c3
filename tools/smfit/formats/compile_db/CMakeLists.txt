# The reader of compile_commands.json.
_smfit_program_sources(
  FULL arch_flags.cpp clang_command.cpp database.cpp machine.cpp nvcc_command.cpp
)
