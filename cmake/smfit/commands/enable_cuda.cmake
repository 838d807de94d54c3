# smfit_enable_cuda()
#
# enable_language(CUDA), for any spelling of the request.
# Reference: docs/commands.md
#
# record enabling  This lasts while smfit_enable_cuda runs.
#   cudaarchs  This is the value of CUDAARCHS, which is hidden from CMake meanwhile.

# A macro, since a language that a function enables is lost when it returns.
macro(smfit_enable_cuda)
  _smfit_hide_request_from_cmake(${ARGC})
  enable_language(CUDA)
  _smfit_give_request_to_cmake()
endmacro()

# CMake checks the compiler with the list as it is typed, so it gets one plain GPU of the request.
function(_smfit_hide_request_from_cmake argument_count)
  if(argument_count GREATER 0)
    _smfit_fail("smfit_enable_cuda takes no arguments." "Name the GPUs in SMFIT_GPUS.")
  elseif(DEFINED CMAKE_SCRIPT_MODE_FILE OR NOT DEFINED PROJECT_NAME)
    _smfit_fail("smfit_enable_cuda() needs a project." "Call it after project(<name> CXX).")
  endif()
  _smfit_expect_cuda_language()
  _smfit_read_request(request "" "" "" 0 "" 0)
  _smfit_get(${request} toolkit images)
  _smfit_chosen_cmake_architectures(chosen source ${toolkit} 0)
  smfit_format(respelled CMAKE "${images}")
  set(_SMFIT_CHOSEN_ARCHITECTURES "${chosen}" PARENT_SCOPE)
  set(_SMFIT_CHOSEN_ARCHITECTURES_SOURCE "${source}" PARENT_SCOPE)
  set(_SMFIT_RESPELLED_ARCHITECTURES "${respelled}" PARENT_SCOPE)

  string(REGEX MATCH "^[0-9]+" lowest "${respelled}")
  set(CMAKE_CUDA_ARCHITECTURES ${lowest}-real PARENT_SCOPE)
  _smfit_value_of(cudaarchs ENV{CUDAARCHS})
  _smfit_put(_smfit.enabling cudaarchs)
  unset(ENV{CUDAARCHS})
endfunction()

function(_smfit_give_request_to_cmake)
  _smfit_get(_smfit.enabling cudaarchs)
  set(ENV{CUDAARCHS} "${cudaarchs}")
  set(CMAKE_CUDA_ARCHITECTURES "${_SMFIT_RESPELLED_ARCHITECTURES}" PARENT_SCOPE)
endfunction()
