_smfit_program_sources(
  judge.cpp
  plans.cpp
  table.cpp
  FULL driver.cpp report.cpp requirements.cpp shipment.cpp
)
_smfit_add_folders()
