cmake_minimum_required(VERSION 3.20)
project(gemm LANGUAGES CXX CUDA)

option(GEMM_HOPPER "Build the wgmma kernel" ON)

# Outside this repository, give GIT_REPOSITORY and GIT_TAG in place of SOURCE_DIR.
include(FetchContent)
FetchContent_Declare(smfit SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/../..")
FetchContent_MakeAvailable(smfit)

add_library(gemm src/dispatch.cpp)
target_include_directories(gemm PUBLIC include)
target_include_directories(gemm SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_compile_features(gemm PUBLIC cxx_std_17 cuda_std_17)

smfit_target(gemm MIN 7.5)
smfit_kernel(
  gemm
  tcgen05
  SOURCES
  src/tcgen05.cu
  ARCHS
  10.0f
  MIN_CUDA
  12.8
)
set(specific tcgen05)
if(GEMM_HOPPER)
  smfit_kernel(gemm wgmma SOURCES src/wgmma.cu ARCHS 9.0a)
  list(APPEND specific wgmma)
endif()
smfit_kernel(
  gemm
  mma
  SOURCES
  src/mma.cu
  ARCHS
  8.0+PTX
  FALLBACK_FOR
  ${specific}
)
smfit_kernel(
  gemm
  plain
  SOURCES
  src/plain.cu
  ARCHS
  7.5+PTX
  FALLBACK_FOR
  mma
  REQUIRED
)

add_executable(gemm_check check.cpp)
target_link_libraries(gemm_check PRIVATE gemm)
