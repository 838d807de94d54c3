# Which smfit program a build uses. One that it has to compile is the record _smfit.program.
#
# record program  This is the program that the build may compile.
#   path, options  These are its file, and the options of its configure.
#   installed  This is the smfit of the same version on the path, or empty.

# <out> is its path. Where none can be had it is empty, and <out_reason> says why.
function(_smfit_find_program out out_reason)
  set(${out} "" PARENT_SCOPE)
  set(${out_reason} "" PARENT_SCOPE)
  _smfit_value_of(given SMFIT_PROGRAM)
  # The pip package has one, which is for this machine.
  get_property(root GLOBAL PROPERTY _smfit.root)
  get_filename_component(package "${root}/../.." ABSOLUTE)
  if(given STREQUAL "" AND EXISTS "${package}/py.typed" AND EXISTS "${package}/bin/smfit")
    set(given "${package}/bin/smfit")
  endif()
  if(given STREQUAL "" AND NOT DEFINED CMAKE_SCRIPT_MODE_FILE)
    _smfit_installed_program(given)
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
    set(${out} "${path}" PARENT_SCOPE)
    return()
  elseif(NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux" OR DEFINED CMAKE_SCRIPT_MODE_FILE)
    set(${out_reason} "SMFIT_PROGRAM is not set, and this build cannot compile one" PARENT_SCOPE)
    return()
  endif()

  _smfit_compiler_for_host(compiler)
  if(CMAKE_CROSSCOMPILING AND compiler STREQUAL "")
    set(
      ${out_reason}
      "SMFIT_PROGRAM is not set, and no compiler for the host was found"
      PARENT_SCOPE
    )
    return()
  endif()
  set(path "${CMAKE_BINARY_DIR}/smfit-program/smfit")
  string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
  set(options -G "${generator}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DSMFIT_FOR_BUILDS=ON)
  if(NOT compiler STREQUAL "")
    list(APPEND options "-DCMAKE_CXX_COMPILER=${compiler}")
  endif()
  # The environment has these for the other machine.
  if(CMAKE_CROSSCOMPILING)
    list(APPEND options -DCMAKE_TOOLCHAIN_FILE= -DCMAKE_CXX_FLAGS= -DCMAKE_EXE_LINKER_FLAGS=)
  endif()
  _smfit_put(_smfit.program path options)
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# Gives the smfit on the path if it is of this version, and otherwise nothing.
function(_smfit_installed_program out)
  get_property(_smfit_memo GLOBAL PROPERTY _smfit.program.installed)
  if(NOT DEFINED _smfit_memo)
    get_property(version GLOBAL PROPERTY _smfit.version)
    set(_smfit_memo "")
    find_program(_SMFIT_ON_PATH smfit PATHS ENV PATH NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    if(_SMFIT_ON_PATH)
      execute_process(
        COMMAND "${_SMFIT_ON_PATH}" --version
        OUTPUT_VARIABLE said
        ERROR_QUIET
        OUTPUT_STRIP_TRAILING_WHITESPACE
        TIMEOUT 60
      )
      if(said STREQUAL "smfit ${version}")
        set(_smfit_memo "${_SMFIT_ON_PATH}")
      endif()
    endif()
    unset(_SMFIT_ON_PATH CACHE)
    set_property(GLOBAL PROPERTY _smfit.program.installed "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

function(_smfit_compiler_for_host out)
  set(${out} "" PARENT_SCOPE)
  if(CMAKE_CROSSCOMPILING)
    # conda-forge names it so.
    _smfit_value_of(named ENV{CXX_FOR_BUILD})
    find_program(SMFIT_HOST_CXX_COMPILER NAMES ${named} c++ g++ clang++ NO_CMAKE_FIND_ROOT_PATH)
    mark_as_advanced(SMFIT_HOST_CXX_COMPILER)
    if(SMFIT_HOST_CXX_COMPILER)
      set(${out} "${SMFIT_HOST_CXX_COMPILER}" PARENT_SCOPE)
    endif()
  elseif(CMAKE_CXX_COMPILER)
    set(${out} "${CMAKE_CXX_COMPILER}" PARENT_SCOPE)
  elseif(CMAKE_CUDA_HOST_COMPILER)
    set(${out} "${CMAKE_CUDA_HOST_COMPILER}" PARENT_SCOPE)
  endif()
endfunction()

# <purpose> is for the message.
function(_smfit_locate_program out purpose)
  _smfit_find_program(path reason)
  if(path STREQUAL "")
    get_property(root GLOBAL PROPERTY _smfit.root)
    _smfit_fail(
      "${purpose} needs the smfit program: ${reason}."
      "Build \"${root}/tools/smfit\" for the host, and set SMFIT_PROGRAM to the result."
    )
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()
