cmake_minimum_required(VERSION 3.20)
project(row_sums LANGUAGES CXX CUDA)

# Outside this repository, give GIT_REPOSITORY and GIT_TAG in place of SOURCE_DIR.
include(FetchContent)
FetchContent_Declare(smfit SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/../..")
FetchContent_MakeAvailable(smfit)

find_package(Torch REQUIRED)

add_library(row_sums MODULE src/operator.cpp)
target_link_libraries(row_sums PRIVATE torch)

smfit_target(row_sums MIN 7.5)
smfit_kernel(row_sums hopper SOURCES src/hopper.cu ARCHS 9.0a)
smfit_kernel(
  row_sums
  generic
  SOURCES
  src/generic.cu
  ARCHS
  7.5+PTX
  FALLBACK_FOR
  hopper
  REQUIRED
)

install(TARGETS row_sums DESTINATION row_sums)
