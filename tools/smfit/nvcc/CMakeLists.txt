_smfit_program_sources(invocation.cpp options.cpp FULL architectures.cpp recorded_command.cpp)
_smfit_program_sources(LINUX dependencies.cpp not_for_us.cpp recipe.cpp)
