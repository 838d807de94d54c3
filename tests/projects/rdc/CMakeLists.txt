# Device links that plain CMake gets wrong. A *_control is the same link without smfit.
cmake_minimum_required(VERSION 3.20)
project(rdc LANGUAGES CXX CUDA)
include(../../../cmake/smfit.cmake)

set(SMFIT_REPORT OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CUDA_FLAGS -Wno-deprecated-gpu-targets)
set(cuda ${CMAKE_CUDA_COMPILER_VERSION})

# With a program at hand, each of smfit's links is also verified.
function(verify_all)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(ours ${target} _SMFIT_TARGET)
    if(ours AND DEFINED SMFIT_PROGRAM)
      smfit_target(${target} VERIFY)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL verify_all)

# A C++ program that launches these kernels.
function(program name kernels)
  add_executable(${name} main.cpp ${ARGN})
  string(REGEX REPLACE "[a-z]+" "launch_\\0" kernels ${kernels})
  target_compile_definitions(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:USE=${kernels}>")
endfunction()

function(plain name architectures)
  set_target_properties(
    ${name}
    PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "${architectures}"
  )
endfunction()

# Objects for the controls: <source>_<architectures>.
foreach(
  name
  IN
  ITEMS a_80_90 b_90a c_80 c_86 c_89-virtual a_100f t_100a
)
  string(REPLACE "_" ";" architectures ${name})
  list(POP_FRONT architectures source)
  list(TRANSFORM architectures APPEND -real REGEX "[0-9af]$")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source}.cu)
  plain(${name} "${architectures}")
endforeach()

# Links the objects for the architectures.
function(control name kernels architectures)
  program(${name} ${kernels})
  target_link_libraries(${name} PRIVATE ${ARGN})
  plain(${name} "${architectures}")
  set_target_properties(${name} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON LINKER_LANGUAGE CUDA)
endfunction()

function(three_kernels name)
  smfit_target(${name} GPUS 8.0 9.0 RDC)
  smfit_kernel(${name} b SOURCES b.cu ARCHS 9.0a)
  smfit_kernel(${name} c SOURCES c.cu ARCHS 8.0+PTX)
endfunction()

program(mixed a,b,c a.cu)
three_kernels(mixed)
control(mixed_control a,b,c "80-real;90a-real" a_80_90 b_90a c_80)

add_library(archive STATIC a.cu)
three_kernels(archive)
set_target_properties(archive PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
program(archive_user a,b,c)
target_link_libraries(archive_user PRIVATE archive)
add_library(archive_control STATIC)
target_link_libraries(archive_control PRIVATE a_80_90 b_90a c_80)
control(archive_user_control a,b,c "80-real;90a-real" archive_control)
target_link_options(archive_user_control PRIVATE $<DEVICE_LINK:-Xnvlink=-Werror>)

add_library(lone STATIC c.cu)
smfit_target(lone GPUS 8.0 RDC)
program(cpp_program c)
target_link_libraries(cpp_program PRIVATE lone)
add_library(lone_control STATIC)
target_link_libraries(lone_control PRIVATE c_80)
plain(lone_control 80-real)
program(cpp_program_control c)
target_link_libraries(cpp_program_control PRIVATE lone_control)

add_library(callee STATIC callee.cu)
smfit_target(callee GPUS 8.0 RDC)
add_library(caller STATIC)
smfit_target(caller GPUS 8.0)
smfit_kernel(caller caller SOURCES caller.cu RDC)
target_link_libraries(caller PRIVATE callee)
program(calling_program caller)
target_link_libraries(calling_program PRIVATE caller)
add_library(callee_control STATIC callee.cu)
plain(callee_control 80-real)
set_target_properties(callee_control PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
program(calling_program_control caller caller.cu)
plain(calling_program_control 80-real)
target_link_libraries(calling_program_control PRIVATE callee_control)

add_library(shared_code STATIC c.cu)
smfit_target(shared_code GPUS 8.0 RDC)
foreach(name IN ITEMS default_program default_program_control)
  program(${name} a,c a.cu)
  set_target_properties(${name} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endforeach()
target_link_libraries(default_program PRIVATE shared_code)
target_link_libraries(default_program_control PRIVATE lone_control)

program(hopper a,b a.cu)
smfit_target(hopper GPUS 9.0 RDC)
smfit_kernel(hopper b SOURCES b.cu ARCHS 9.0a)
control(hopper_control a,b 90-real a_80_90 b_90a)

add_library(one_kernel SHARED a.cu)
smfit_target(one_kernel GPUS 8.0+PTX)
smfit_kernel(one_kernel c SOURCES c.cu RDC)
control(off_control c OFF c_80)

program(minors a,c a.cu)
smfit_target(minors GPUS 8.0 8.6 RDC)
smfit_kernel(minors c SOURCES c.cu ARCHS 8.6)
control(minors_control a,c 80-real a_80_90 c_86)

program(hidden_ptx a,c a.cu)
smfit_target(hidden_ptx GPUS 8.0+PTX RDC)
smfit_kernel(hidden_ptx c SOURCES c.cu ARCHS 8.9+PTX)
control(hidden_ptx_control a,c 80-real a_80_90 c_89-virtual)

program(only_ptx a a.cu)
smfit_target(only_ptx GPUS compute_80 RDC)

add_library(objects OBJECT a.cu c.cu)
smfit_target(objects GPUS 8.0 RDC)
program(objects_linked a,c)
target_link_libraries(objects_linked PRIVATE objects)
add_library(objects_named SHARED $<TARGET_OBJECTS:objects>)
add_library(holder STATIC $<TARGET_OBJECTS:objects>)
program(objects_archived a,c)
target_link_libraries(objects_archived PRIVATE holder)

add_library(dynamic MODULE dynamic.cu)
smfit_target(dynamic GPUS 8.0 RDC)

add_library(optimised_callee STATIC callee.cu)
smfit_target(optimised_callee GPUS 8.0 LTO)
program(optimised caller caller.cu)
smfit_target(optimised GPUS 8.0 LTO)
target_link_libraries(optimised PRIVATE optimised_callee)

function(lto_control name source architecture)
  program(${name} a ${source}.cu)
  plain(${name} OFF)
  set(flag --generate-code=arch=compute_${architecture}$<COMMA>code)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:${flag}=lto_${architecture}>)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE $<DEVICE_LINK:-dlto>)
endfunction()

if(cuda VERSION_LESS 12.8)
  lto_control(lto_hopper_control a 90 b_90a)
  target_link_options(lto_hopper_control PRIVATE $<DEVICE_LINK:-arch=sm_90a>)
  return()
endif()

program(lto_hopper a,b a.cu)
smfit_target(lto_hopper GPUS 8.0 9.0 LTO)
smfit_kernel(lto_hopper b SOURCES b.cu ARCHS 9.0a)

program(suffixed_ptx a a.cu)
smfit_target(suffixed_ptx GPUS 90a 100-real RDC)

if(cuda VERSION_LESS 12.9)
  return()
endif()

program(family a a.cu)
smfit_target(family GPUS 10.0f RDC)
smfit_kernel(family t SOURCES t.cu ARCHS 10.0a)
smfit_kernel(
  family
  c
  SOURCES
  c.cu
  ARCHS
  8.0+PTX
  FALLBACK_FOR
  t
)
control(family_control a "100a-real;100f-real" a_100f t_100a c_80)

add_library(family_library STATIC t.cu)
smfit_target(family_library GPUS 10.0f RDC)
program(family_user a,t a.cu)
plain(family_user 100-real)
target_link_libraries(family_user PRIVATE family_library)

program(lto_family a a.cu)
smfit_target(lto_family GPUS 10.0 LTO)
smfit_kernel(lto_family t SOURCES t.cu ARCHS 10.0f)
lto_control(lto_family_control t 100f)
target_link_options(lto_family_control PRIVATE $<DEVICE_LINK:-arch=sm_100f>)
