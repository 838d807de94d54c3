cmake_minimum_required(VERSION 3.20...4.4)

include("${CMAKE_CURRENT_LIST_DIR}/cmake/smfit.cmake")

# project() writes to the cache and inspects the system, which a consumer has not asked for.
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  get_property(version GLOBAL PROPERTY _smfit.version)
  project(smfit VERSION ${version} DESCRIPTION "Fits CUDA kernels to GPUs" LANGUAGES NONE)

  string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux linux)
  option(SMFIT_BUILD_PROGRAM "Build and install the smfit program" ${linux})
  if(SKBUILD)
    include(cmake/packaging/wheel.cmake)
  elseif(SMFIT_BUILD_PROGRAM)
    add_subdirectory(tools/smfit)
  endif()
  include(cmake/packaging/install.cmake)

  if(NOT SKBUILD)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
