# One program, with its 8.0 source compiled for this machine's GPU at different times.
cmake_minimum_required(VERSION 3.20)
project(device_sort LANGUAGES CXX CUDA)
include(../../cmake/smfit.cmake)

set(CMAKE_CUDA_STANDARD 17)

set(targets ptx smfit compressed)
set(requests 8.0-virtual native native)
set(modes OFF OFF size)
foreach(target gpus SMFIT_COMPRESS IN ZIP_LISTS targets requests modes)
  add_executable(${target})
  smfit_target(${target} GPUS ${gpus})
  smfit_kernel(
    ${target}
    sort
    SOURCES
    time_sort.cu
    ARCHS
    8.0+PTX
    REQUIRED
  )
endforeach()
