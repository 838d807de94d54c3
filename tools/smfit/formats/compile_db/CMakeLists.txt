_smfit_program_sources(FULL clang_command.cpp database.cpp reading.cpp)
