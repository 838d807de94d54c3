# A library whose 9.0 pass repeats that of 8.0. MEASURED_FILE merges the two.
cmake_minimum_required(VERSION 3.20)
project(merged LANGUAGES CXX CUDA)
add_subdirectory(../.. smfit)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(kernels kernels.cu)
smfit_target(kernels GPUS 8.0 9.0)
if(MEASURED_FILE)
  smfit_target(kernels MEASURED "${MEASURED_FILE}")
endif()
