_smfit_add_folders()
