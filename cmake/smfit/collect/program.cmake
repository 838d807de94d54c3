# Which smfit program a build uses. One that it has to compile is the record _smfit.program, with
# the fields path and options, those for its configure.

# <purpose> is for messages.
function(_smfit_locate_program out purpose)
  _smfit_value_of(given SMFIT_PROGRAM)
  # The pip package has one, which is for this machine.
  _smfit_get(_smfit root)
  get_filename_component(package "${root}/../.." ABSOLUTE)
  if(given STREQUAL "" AND EXISTS "${package}/py.typed" AND EXISTS "${package}/bin/smfit")
    set(given "${package}/bin/smfit")
  endif()
  if(NOT given STREQUAL "")
    get_filename_component(path "${given}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
    if(NOT EXISTS "${path}" OR IS_DIRECTORY "${path}")
      _smfit_quote(quoted "${given}")
      _smfit_fail(
        "SMFIT_PROGRAM is ${quoted}, which is not a file."
        "Set it to the full path of an smfit program, or unset it to have one built."
      )
    endif()
  elseif(CMAKE_CROSSCOMPILING OR NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    _smfit_fail(
      "${purpose} needs the smfit program, which this build cannot compile for the host."
      "Build \"${root}/tools/smfit\" for a Linux host, and set SMFIT_PROGRAM to the result."
    )
  else()
    set(path "${CMAKE_BINARY_DIR}/smfit-program/smfit")
    string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
    set(options -G "${generator}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
    if(CMAKE_CXX_COMPILER)
      list(APPEND options "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
    elseif(CMAKE_CUDA_HOST_COMPILER)
      list(APPEND options "-DCMAKE_CXX_COMPILER=${CMAKE_CUDA_HOST_COMPILER}")
    endif()
    _smfit_put(_smfit.program path options)
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()
