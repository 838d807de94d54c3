_smfit_program_sources(
  LINUX
  FULL lost_code.cpp measurement.cpp recorded.cpp sources.cpp survey.cpp trial.cpp
)
