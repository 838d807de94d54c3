_smfit_program_sources(
  coverage.cpp
  left_out_kernels.cpp
  verify.cpp
  link.cpp
  mixed_link.cpp
  shared_launchers.cpp
)
