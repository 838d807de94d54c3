_smfit_program_sources(invocation.cpp options.cpp)
_smfit_program_sources(LINUX dependencies.cpp recipe.cpp)
