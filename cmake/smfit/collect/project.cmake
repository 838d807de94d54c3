# Completes the records of the project at the end of the top directory.
#
# record project  This is the whole build.
#   targets  These are smfit's targets, in order.
#   linkers  These are all targets that may link them.
#   resolved_archives  These static libraries hold their own device link.
#   option_holders  These targets have options of nvcc in their interface.
#   forwarded_includes  Other targets take over the include directories of these.
#   directories, edits  directories.cmake and inherited_flags.cmake describe these.
#   limited_targets, memory, cores, generator, pools_in_variable  JOB_MEMORY reads these.
#   toolkit, for_windows, runs_sh_launchers
#     These describe the compiler, the platform and the generator.
#   plan_file  The plan is written to this path.
#   finished  This is set at the end of the top directory, after which nothing can be declared.

function(_smfit_collect out)
  set(project _smfit.project)
  _smfit_set(${project} finished TRUE)
  _smfit_get(${project} targets)
  foreach(target IN LISTS targets)
    _smfit_observe_target(${target})
  endforeach()

  list(GET targets 0 first)
  _smfit_get(_smfit.target.${first} request)
  _smfit_get(${request} toolkit)
  _smfit_put(${project} toolkit)
  _smfit_value_of(for_windows WIN32)
  set(runs_sh_launchers 0)
  if(CMAKE_HOST_UNIX AND CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    set(runs_sh_launchers 1)
  endif()
  _smfit_put(${project} for_windows runs_sh_launchers)
  _smfit_collect_flag_recipients(${project})
  _smfit_collect_link_graph(${project})
  _smfit_collect_link_rules(${project})
  _smfit_collect_machine(${project})
  set(${out} ${project} PARENT_SCOPE)
endfunction()

function(_smfit_observe_target target)
  _smfit_observe_compilation(${target})
  _smfit_target_wide_flags(flags ${target})
  _smfit_refuse_lto_flag("${flags}" "COMPILE_OPTIONS or CMAKE_CUDA_FLAGS of ${target}")
  _smfit_check_later_architectures(${target})
  _smfit_observe_target_flags(${target})
  _smfit_confirm_sources(${target})
  _smfit_observe_sources(${target})
  _smfit_observe_cost_flags(${target})
  _smfit_observe_verify(${target})
  set(obstacle "")
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    set(obstacle "the generator ${CMAKE_GENERATOR} runs no compiler launcher")
  endif()
  _smfit_observe_measured(${target} "${obstacle}")
  _smfit_observe_launcher(${target} "${obstacle}")
  _smfit_observe_ipo(${target})
  _smfit_observe_device_runtime(${target})
  get_target_property(unity_build ${target} UNITY_BUILD)
  _smfit_put(_smfit.target.${target} unity_build)
endfunction()

# smfit has turned the property off, so a value is somebody's later choice.
function(_smfit_check_later_architectures target)
  _smfit_own_architectures(own ${target})
  if(own STREQUAL "")
    return()
  endif()
  _smfit_get(_smfit.target.${target} request)
  _smfit_get(${request} images entries source)
  _smfit_images_in_text(chosen "${own}")
  if(NOT chosen STREQUAL images)
    list(JOIN entries " " entries)
    _smfit_quote(quoted "${own}")
    _smfit_fail(
      "CUDA_ARCHITECTURES of ${target} is set to ${quoted} after smfit has fixed its GPUs as ${entries} (from ${source})."
      "Set SMFIT_GPUS before the target is made, and leave the property alone."
    )
  endif()
endfunction()

# What can only be seen from the current directory, as it ends. <out> is its record.
function(_smfit_collect_directory out)
  set(directory "_smfit.directory.${CMAKE_CURRENT_BINARY_DIR}")
  _smfit_set("${directory}" finished TRUE)
  _smfit_get("${directory}" targets)
  if(NOT targets STREQUAL "")
    _smfit_collect_directory_flags("${directory}")
    _smfit_check_later_directories("${directory}")
  endif()
  if(NOT CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR)
    _smfit_collect_local_dependencies("${targets}")
    _smfit_take(edits _smfit.project edits)
    _smfit_put("${directory}" edits)
  endif()
  set(${out} "${directory}" PARENT_SCOPE)
endfunction()
