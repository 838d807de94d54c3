# The first smfit_target or smfit_kernel for a target.

# With SMFIT_MOVE_FLAGS off, the flag variables lose their architectures now, so that no directory
# added later inherits them. <out> names the variables that are set for the command to pass up.
function(
  _smfit_adopt_target
  out
  target
  gpus
  min
  trim
)
  _smfit_check_compiles_cuda(${target})
  _smfit_declare_target(${target} "${gpus}" "${min}" ${trim})
  _smfit_observe_architectures(${target})
  _smfit_watch_directory(folder ${target})
  _smfit_prepare_target(${target})
  _smfit_observe_link_step(${target})
  _smfit_hook_verify_if_here(${target})
  if(NOT folder STREQUAL "")
    _smfit_defer_finish("${folder}")
  endif()
  _smfit_defer_finish("${CMAKE_BINARY_DIR}")

  set(directory "_smfit.directory.${folder}")
  _smfit_get("${directory}" move)
  set(stripped "")
  if(NOT move AND folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
    _smfit_collect_directory_flags("${directory}")
    _smfit_get("${directory}" stripped)
  endif()
  foreach(variable IN LISTS stripped)
    _smfit_field(rest "${directory}" rest.${variable})
    set(${variable} "${rest}" PARENT_SCOPE)
  endforeach()
  # They may still be the request of a later target.
  if("CMAKE_CUDA_FLAGS" IN_LIST stripped)
    _smfit_field(flags "${directory}" flags.CMAKE_CUDA_FLAGS)
    set(_SMFIT_REMOVED_CUDA_FLAGS "${flags}" PARENT_SCOPE)
    list(APPEND stripped _SMFIT_REMOVED_CUDA_FLAGS)
  endif()
  set(${out} "${stripped}" PARENT_SCOPE)
endfunction()

# Another directory that is still open adds the step at its end.
function(_smfit_hook_verify_if_here target)
  _smfit_get(_smfit.target.${target} binary_dir)
  if(binary_dir STREQUAL CMAKE_CURRENT_BINARY_DIR)
    _smfit_hook_verify(${target})
  endif()
endfunction()
