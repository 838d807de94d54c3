# The smfit program. It configures on its own, and needs no CUDA toolkit.
cmake_minimum_required(VERSION 3.20...4.4)

get_filename_component(smfit_root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
include("${smfit_root}/cmake/smfit.cmake")
get_property(smfit_version GLOBAL PROPERTY _smfit.version)
project(smfit_program VERSION ${smfit_version} LANGUAGES CXX)

if(MINGW)
  enable_language(RC)
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Most of a build's time goes to the standard library's templates.
option(SMFIT_UNITY_BUILD "Compile each folder of the smfit program as one unit" ON)
option(SMFIT_FOR_BUILDS "Compile only what VERIFY, MEASURED and tests run, and that quickly" OFF)
mark_as_advanced(SMFIT_UNITY_BUILD SMFIT_FOR_BUILDS)

add_executable(smfit_program main.cpp)
# The code that reads every byte of a large file.
add_library(smfit_hot OBJECT)
set_target_properties(
  smfit_program
  PROPERTIES
    OUTPUT_NAME smfit
    # With a generator expression, multi-config generators add no folder of their own.
    RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
)
foreach(target IN ITEMS smfit_program smfit_hot)
  set_target_properties(
    ${target}
    PROPERTIES CXX_EXTENSIONS OFF UNITY_BUILD ${SMFIT_UNITY_BUILD} UNITY_BUILD_MODE GROUP
  )
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} PRIVATE . "${smfit_root}/include")
endforeach()
target_link_libraries(smfit_program PRIVATE smfit_hot)
target_compile_definitions(smfit_program PRIVATE "SMFIT_VERSION=\"${smfit_version}\"")
if(SMFIT_FOR_BUILDS AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  target_compile_options(smfit_program PRIVATE -O0)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "None" AND NOT MSVC)
  target_compile_options(smfit_hot PRIVATE -O2)
endif()

include(libraries.cmake)
find_package(Threads REQUIRED)
# Threads and dlopen have libraries of their own before glibc 2.34.
target_link_libraries(smfit_libraries INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# _smfit_program_sources([LINUX] [<source>...] [HOT <source>...] [FULL <source>...])
#
# A folder's CMakeLists.txt calls this. With LINUX the folder is left out elsewhere. The HOT sources
# are optimized even under SMFIT_FOR_BUILDS, which leaves out the FULL ones.
function(_smfit_program_sources)
  cmake_parse_arguments(PARSE_ARGV 0 arg LINUX "" "HOT;FULL")
  set(sources ${arg_UNPARSED_ARGUMENTS})
  if(NOT SMFIT_FOR_BUILDS)
    list(APPEND sources ${arg_FULL})
  endif()
  if(arg_LINUX AND NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
  endif()
  file(RELATIVE_PATH folder "${smfit_program_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  if(sources)
    target_sources(smfit_program PRIVATE ${sources})
    set_property(TARGET smfit_program APPEND PROPERTY SMFIT_FOLDERS ${folder})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_property(SOURCE ${sources} TARGET_DIRECTORY smfit_program PROPERTY UNITY_GROUP ${group})
  endif()
  if(arg_HOT)
    target_sources(smfit_hot PRIVATE ${arg_HOT})
    set_property(SOURCE ${arg_HOT} TARGET_DIRECTORY smfit_hot PROPERTY UNITY_GROUP hot)
  endif()
endfunction()

# Adds each folder below the present one that has a CMakeLists.txt.
function(_smfit_add_folders)
  # The path of the checkout is no pattern.
  string(REGEX REPLACE "([[*?])" "[\\1]" here "${CMAKE_CURRENT_SOURCE_DIR}")
  file(
    GLOB names
    RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
    CONFIGURE_DEPENDS
    "${here}/*/CMakeLists.txt"
  )
  list(TRANSFORM names REPLACE "/CMakeLists.txt$" "")
  foreach(name IN LISTS names)
    # With this build folder on the path, nvcc would take a folder of its own name for itself.
    add_subdirectory(${name} ${name}.dir)
  endforeach()
endfunction()

_smfit_add_folders()
