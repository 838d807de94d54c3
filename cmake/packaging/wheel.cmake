# The build of a wheel, which is an install inside the Python package.

set(fetched "${PROJECT_BINARY_DIR}/libraries")

# Leaves <out> empty if the static libraries are in ${fetched}, and otherwise says why not.
function(_smfit_fetch_libraries out)
  set(${out} "" PARENT_SCOPE)
  if(EXISTS "${fetched}/licenses")
    return()
  endif()
  message(STATUS "smfit: fetching libarchive, zstd and lz4 from conda-forge")
  execute_process(
    COMMAND
      "${Python_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/tools/wheel/fetch_libraries.py" "${fetched}"
    RESULT_VARIABLE status
    ERROR_VARIABLE errors
  )
  if(NOT status EQUAL 0)
    # What follows the last frame of a traceback.
    string(REGEX REPLACE "^.*\n  File [^\n]*\n(    [^\n]*\n)*" "" errors "${errors}")
    _smfit_quote(errors "${errors}")
    set(${out} "${errors}" PARENT_SCOPE)
  endif()
endfunction()

function(_smfit_add_program_with_fetched_libraries)
  set(SMFIT_WITH_LIBRARIES ON CACHE STRING "" FORCE)
  foreach(library IN ITEMS archive zstd lz4)
    string(TOUPPER ${library} name)
    set(SMFIT_${name}_INCLUDE_DIR "${fetched}/include")
    set(SMFIT_${name}_LIBRARY "${fetched}/lib/lib${library}.a")
  endforeach()
  set(SMFIT_ZLIB_INCLUDE_DIR "${fetched}/include")
  set(SMFIT_ZLIB_LIBRARY "${fetched}/lib/libz.a")
  add_subdirectory(tools/smfit)
  foreach(library IN ITEMS z bz2 lzma)
    target_link_libraries(smfit_libraries INTERFACE "${fetched}/lib/lib${library}.a")
  endforeach()
  target_link_libraries(smfit_libraries INTERFACE -pthread)
  target_sources(smfit_program PRIVATE tools/wheel/left_out_libraries.cpp)
  install(DIRECTORY "${fetched}/licenses" DESTINATION "${SKBUILD_METADATA_DIR}")
endfunction()

# pip shows a build's output only if it fails, so a program that lacks a library has to be asked for.
function(_smfit_add_program_with_system_libraries why_not_fetched)
  set(SMFIT_WITH_LIBRARIES AUTO CACHE STRING "" FORCE)
  add_subdirectory(tools/smfit)
  get_target_property(found smfit_libraries INTERFACE_COMPILE_DEFINITIONS)
  set(missing "")
  foreach(library IN ITEMS archive zstd lz4)
    string(TOUPPER SMFIT_HAS_${library} macro)
    if(NOT macro IN_LIST found)
      list(APPEND missing lib${library})
    endif()
  endforeach()
  if(missing)
    list(JOIN missing ", " missing)
    _smfit_fail(
      "the program cannot get ${missing}, which it needs for wheels and compressed images. They are not installed with their headers, and fetching them from conda-forge failed: ${why_not_fetched}."
      "Install their development packages, or set SMFIT_WITH_LIBRARIES=AUTO in the environment to do without."
    )
  endif()
endfunction()

if(NOT SMFIT_BUILD_PROGRAM)
  return()
elseif(NOT "$ENV{SMFIT_WITH_LIBRARIES}" STREQUAL "")
  set(SMFIT_WITH_LIBRARIES "$ENV{SMFIT_WITH_LIBRARIES}" CACHE STRING "" FORCE)
  add_subdirectory(tools/smfit)
else()
  _smfit_fetch_libraries(problem)
  if(problem STREQUAL "")
    _smfit_add_program_with_fetched_libraries()
  else()
    _smfit_add_program_with_system_libraries("${problem}")
  endif()
endif()
