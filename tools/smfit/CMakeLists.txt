# The smfit program. It configures on its own, and needs no CUDA toolkit.
cmake_minimum_required(VERSION 3.20...4.4)

get_filename_component(smfit_root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
include("${smfit_root}/cmake/smfit.cmake")
get_property(smfit_version GLOBAL PROPERTY _smfit.version)
project(smfit_program VERSION ${smfit_version} LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Users' builds compile the program, and most of that time goes to the standard library's templates.
option(SMFIT_UNITY_BUILD "Compile each folder of the smfit program as one unit" ON)
mark_as_advanced(SMFIT_UNITY_BUILD)

add_executable(smfit_program main.cpp)
set_target_properties(
  smfit_program
  PROPERTIES
    OUTPUT_NAME smfit
    # With a generator expression, multi-config generators add no folder of their own.
    RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
    CXX_EXTENSIONS OFF
    UNITY_BUILD ${SMFIT_UNITY_BUILD}
    UNITY_BUILD_MODE GROUP
)
target_compile_features(smfit_program PRIVATE cxx_std_17)
target_include_directories(smfit_program PRIVATE . "${smfit_root}/include")
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS "SMFIT_VERSION=\"${smfit_version}\"")

include(libraries.cmake)
find_package(Threads REQUIRED)
target_link_libraries(smfit_libraries INTERFACE Threads::Threads)

# A folder's CMakeLists.txt calls this with its sources.
function(_smfit_program_sources)
  target_sources(smfit_program PRIVATE ${ARGN})
  file(RELATIVE_PATH folder "${smfit_program_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(MAKE_C_IDENTIFIER "${folder}" group)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY smfit_program PROPERTY UNITY_GROUP ${group})
endfunction()

# Adds each folder below the present one that has a CMakeLists.txt, and gives their names.
function(_smfit_add_folders out)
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
    add_subdirectory(${name})
  endforeach()
  set(${out} ${names} PARENT_SCOPE)
endfunction()

_smfit_add_folders(folders)
