# The shapes that the builds of large inference libraries have. by_hand/ is the same without smfit.
cmake_minimum_required(VERSION 3.20)
project(inference_ops LANGUAGES CXX CUDA)

# Outside this repository, give GIT_REPOSITORY and GIT_TAG in place of SOURCE_DIR.
include(FetchContent)
FetchContent_Declare(smfit SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/../..")
FetchContent_MakeAvailable(smfit)

# Ordinary sources gain nothing from a pass for the later members of a family.
add_library(ops STATIC src/add.cu)
smfit_target(ops FOLD 10.3 12.1)

# For every GPU, with a quicker path on one family.
smfit_kernel(
  ops
  warp_max
  SOURCES
  src/warp_max.cu
  ARCHS
  any
  10.0f
)

# For every GPU, and tuned for one that release lists reach without naming it.
smfit_kernel(
  ops
  scale
  SOURCES
  src/scale.cu
  ARCHS
  any
  10.3a
  SERVE_REACHED
)

# Two kernels share a file, and each tells the other sources that it is there.
smfit_kernel(
  ops
  fp4_sm100
  SOURCES
  src/pack_fp4.cu
  ARCHS
  10.0f
  TARGET_DEFINITIONS
  OPS_FP4_SM100
)
smfit_kernel(
  ops
  fp4_sm120
  SOURCES
  src/pack_fp4.cu
  ARCHS
  12.0f
  TARGET_DEFINITIONS
  OPS_FP4_SM120
)

# Many generated files: one cubin each, and PTX for all newer GPUs.
smfit_kernel(ops field_sum ARCHS 8.0+PTX JIT KEEP_PTX)
smfit_kernel_images(images ops field_sum)
if(images)
  include(instances.cmake)
  smfit_kernel(ops field_sum SOURCES ${instances})
endif()

# A library that exists only if some GPU can run it.
set(overlap_archs 9.0+PTX)
smfit_intersect(images ARCHS ${overlap_archs})
if(images)
  add_library(overlap STATIC)
  smfit_kernel(overlap copy SOURCES src/overlapped_copy.cu ARCHS ${overlap_archs})
endif()

# A sub-project that knows nothing of smfit.
smfit_requested_gpus(gpus ENTRIES entries)
smfit_format(CLAMP_ARCHITECTURES CMAKE ${entries})
add_subdirectory(third_party/clamp)
