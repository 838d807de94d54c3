_smfit_program_sources(
  canonical.cpp
  effects.cpp
  invariants.cpp
  module.cpp
  program.cpp
  tokens.cpp
)
