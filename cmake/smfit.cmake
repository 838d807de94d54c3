# The entry point. It defines the smfit_* commands and the target smfit::smfit, and nothing else.

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "smfit needs CMake 3.20 or later, and this is ${CMAKE_VERSION}.")
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...4.4)

# A function, so that loading leaves no variable in the caller's scope.
function(_smfit_load version directory)
  get_property(_smfit_loaded GLOBAL PROPERTY _smfit.version)
  if(DEFINED _smfit_loaded)
    if(NOT _smfit_loaded STREQUAL version)
      _smfit_warn(
        "version ${_smfit_loaded} is already loaded, so ${version} in ${directory} is not used."
        "To choose one, declare smfit in the top project before its dependencies."
      )
    endif()
    return()
  endif()
  set_property(GLOBAL PROPERTY _smfit.version "${version}")

  string(REGEX REPLACE "([[*?])" "[\\1]" escaped "${directory}")
  # The layers, from the lowest. docs/code.md describes them.
  foreach(
    layer
    IN
    ITEMS base archs toolkit plan collect emit testing commands
  )
    file(GLOB files RELATIVE "${directory}" "${escaped}/smfit/${layer}/*.cmake")
    foreach(file IN LISTS files)
      include("${directory}/${file}")
    endforeach()
  endforeach()
  get_filename_component(root "${directory}" DIRECTORY)
  set_property(GLOBAL PROPERTY _smfit.root "${root}")
  _smfit_load_gpu_data("${root}/include/smfit/gpus.def")
  if(NOT DEFINED CMAKE_SCRIPT_MODE_FILE)
    _smfit_add_library_target("${root}/include")
  endif()
endfunction()

_smfit_load(0.2.0 "${CMAKE_CURRENT_LIST_DIR}")

cmake_policy(POP)
