# One library of four files, built for the same seven GPUs in several ways.
cmake_minimum_required(VERSION 3.20)
project(sorts LANGUAGES CXX CUDA)
include(../../cmake/smfit.cmake)

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;86-real;89-real;90a-real;100f-real;120-real")
set(files common.cu hopper.cu blackwell.cu fallback.cu)

add_library(guards OBJECT ${files})

add_library(guards_compressed OBJECT ${files})
target_compile_options(guards_compressed PRIVATE -Xfatbin=-compress-all --compress-mode=size)

# As a careful hand writes it: the fallback leaves 8.6 and 8.9 to its 8.0 cubin.
add_library(by_hand OBJECT ${files})
set_property(TARGET by_hand PROPERTY CUDA_ARCHITECTURES OFF)
set(lists "75 80 86 89 90 100 120" 90a 100f "75 80 120")
foreach(file numbers IN ZIP_LISTS files lists)
  separate_arguments(numbers)
  list(TRANSFORM numbers REPLACE ".+" "--generate-code=arch=compute_\\0,code=sm_\\0")
  string(MAKE_C_IDENTIFIER FLAGS_${file} holder)
  set_property(TARGET by_hand PROPERTY ${holder} ${numbers})
  set_property(SOURCE ${file} PROPERTY COMPILE_OPTIONS "$<TARGET_PROPERTY:${holder}>")
endforeach()

set(targets smfit smfit_uncompressed)
set(modes size OFF)
foreach(target SMFIT_COMPRESS IN ZIP_LISTS targets modes)
  add_library(${target} OBJECT)
  smfit_target(
    ${target}
    GPUS
    7.5
    8.0
    8.6
    8.9
    9.0
    10.0
    12.0
  )
  smfit_kernel(
    ${target}
    common
    SOURCES
    common.cu
    ARCHS
    7.5
    8.0+PTX
    REQUIRED
  )
  smfit_kernel(${target} hopper SOURCES hopper.cu ARCHS 9.0a)
  smfit_kernel(${target} blackwell SOURCES blackwell.cu ARCHS 10.0f)
  smfit_kernel(
    ${target}
    fallback
    SOURCES
    fallback.cu
    ARCHS
    7.5
    8.0+PTX
    FALLBACK_FOR
    hopper
    blackwell
    REQUIRED
  )
endforeach()
