_smfit_program_sources(FULL flags.cpp)

# An installed program finds the CMake code under its prefix. This is for one in a build folder.
file(CONFIGURE OUTPUT "${smfit_program_BINARY_DIR}/smfit-home.txt" CONTENT "@smfit_root@\n" @ONLY)
