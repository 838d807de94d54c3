# The project above with flags by hand, for 8.0 9.0 10.0 12.0 alone. `smfit diff` finds no change.
cmake_minimum_required(VERSION 3.20)
project(inference_ops_by_hand LANGUAGES CXX CUDA)

set(CLAMP_ARCHITECTURES 80-real 90-real 100-real 120-real)
add_subdirectory(../third_party/clamp clamp)

# A pair is <virtual architecture>:<code>.
function(compile_for sources)
  list(TRANSFORM ARGN REPLACE "(.+):(.+)" "--generate-code=arch=compute_\\1,code=\\2")
  set_property(SOURCE ${sources} PROPERTY COMPILE_OPTIONS ${ARGN})
endfunction()

include(../instances.cmake)
compile_for(../src/add.cu 80:sm_80 90:sm_90 100:sm_100 120:sm_120)
compile_for(../src/warp_max.cu 80:sm_80 90:sm_90 100f:sm_100f 120:sm_120)
compile_for(../src/scale.cu 80:sm_80 90:sm_90 100:sm_100 103a:sm_103a 120:sm_120)
compile_for(../src/pack_fp4.cu 100f:sm_100f 120f:sm_120f)
compile_for("${instances}" 80:sm_80 80:compute_80)
compile_for(../src/overlapped_copy.cu 90:sm_90 90:sm_100 90:sm_120)

set(CMAKE_CUDA_ARCHITECTURES OFF)
add_library(ops STATIC ../src/add.cu ../src/warp_max.cu ../src/scale.cu ../src/pack_fp4.cu)
target_sources(ops PRIVATE ${instances})
target_compile_definitions(ops PRIVATE OPS_FP4_SM100 OPS_FP4_SM120)
add_library(overlap STATIC ../src/overlapped_copy.cu)
