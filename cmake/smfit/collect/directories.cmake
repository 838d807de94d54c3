# The architecture flags in CMAKE_CUDA_FLAGS. That variable counts as it stands at the end of a
# target's directory, and only a call in that directory can change it.
#
# record directory.<folder>  This is a directory with smfit's targets, known by its build folder.
#   folder, targets  These are its build folder and smfit's targets in it.
#   watched, finished  These say that smfit has seen the directory, and that it has ended.
#   earlier_directories  It had these subdirectories at the first call.
#   move  This is 1 if its other targets are to get the flags.
#   stripped  These variables have architecture flags.
#   flags.<variable>, rest.<variable>
#     These are such a variable's architecture flags, and its other text.
#   recipients  These targets get the flags.
#   edits  inherited_flags.cmake describes these.

# CMAKE_CUDA_FLAGS and its per-configuration forms.
function(_smfit_flag_variables out directory)
  get_directory_property(type DIRECTORY "${directory}" DEFINITION CMAKE_BUILD_TYPE)
  get_directory_property(types DIRECTORY "${directory}" DEFINITION CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER "${type};${types}" configs)
  list(FILTER configs INCLUDE REGEX ".")
  list(REMOVE_DUPLICATES configs)
  list(TRANSFORM configs PREPEND CMAKE_CUDA_FLAGS_)
  set(${out} CMAKE_CUDA_FLAGS ${configs} PARENT_SCOPE)
endfunction()

# <out> is the target's build folder while its directory is open, and otherwise empty.
function(_smfit_watch_directory out target)
  get_target_property(folder ${target} BINARY_DIR)
  get_target_property(source_dir ${target} SOURCE_DIR)
  set(directory "_smfit.directory.${folder}")
  _smfit_switch(move SMFIT_MOVE_FLAGS 1)
  _smfit_put("${directory}" move folder)
  _smfit_append("${directory}" targets ${target})
  _smfit_first_time(first "${directory}" watched)
  if(first)
    _smfit_append(_smfit.project directories "${directory}")
    get_directory_property(earlier_directories DIRECTORY "${folder}" SUBDIRECTORIES)
    _smfit_put("${directory}" earlier_directories)
  endif()
  # The request has already used these, or said that it does not.
  _smfit_value_of(flags CMAKE_CUDA_FLAGS)
  _smfit_find_arch_flags(flags "${flags}")
  _smfit_set(_smfit.target.${target} "noted.CMAKE_CUDA_FLAGS/${flags}" TRUE)

  set(open "${CMAKE_CURRENT_SOURCE_DIR}")
  while(NOT open STREQUAL "" AND NOT open STREQUAL source_dir)
    get_directory_property(open DIRECTORY "${open}" PARENT_DIRECTORY)
  endwhile()
  _smfit_get("${directory}" finished)
  if(open STREQUAL "" OR finished)
    _smfit_refuse_finished_flags(${target} "${folder}" "${source_dir}")
    set(folder "")
  endif()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

function(_smfit_refuse_finished_flags target folder source_dir)
  _smfit_flag_variables(variables "${folder}")
  foreach(variable IN LISTS variables)
    get_directory_property(flags DIRECTORY "${folder}" DEFINITION ${variable})
    _smfit_find_arch_flags(flags "${flags}")
    if(NOT flags STREQUAL "")
      _smfit_quote(quoted "${flags}")
      _smfit_fail(
        "${target} would get ${quoted} from ${variable} of ${source_dir}, which has finished."
        "Call smfit_target(${target}) in that directory, where smfit can still take the flags out."
      )
    endif()
  endforeach()
endfunction()

# Reads the variables of the current scope, which is in <directory>.
function(_smfit_collect_directory_flags directory)
  _smfit_get("${directory}" targets folder)
  _smfit_flag_variables(variables "${folder}")
  set(stripped "")
  foreach(variable IN LISTS variables)
    _smfit_value_of(value ${variable})
    _smfit_find_arch_flags(flags "${value}")
    if(NOT flags STREQUAL "")
      _smfit_replace_arch_flags(rest "${value}" "")
      list(APPEND stripped ${variable})
      _smfit_set("${directory}" flags.${variable} "${flags}")
      _smfit_set("${directory}" rest.${variable} "${rest}")
      foreach(target IN LISTS targets)
        _smfit_note_replaced_once(${target} "${flags}" ${variable})
      endforeach()
    endif()
  endforeach()
  _smfit_put("${directory}" stripped)
endfunction()

# With SMFIT_MOVE_FLAGS off, the flags go at the first call. One from inside a function cannot reach
# the directory's own variable, which later directories then inherit.
function(_smfit_check_later_directories directory)
  _smfit_get("${directory}" move stripped earlier_directories)
  if(move OR NOT "CMAKE_CUDA_FLAGS" IN_LIST stripped)
    return()
  endif()
  _smfit_field(flags "${directory}" flags.CMAKE_CUDA_FLAGS)
  get_directory_property(later SUBDIRECTORIES)
  list(REMOVE_ITEM later "" ${earlier_directories})
  foreach(folder IN LISTS later)
    get_directory_property(inherited DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_FLAGS)
    _smfit_find_arch_flags(inherited "${inherited}")
    if(inherited STREQUAL flags)
      _smfit_quote(quoted "${flags}")
      _smfit_warn(
        "${folder} has inherited ${quoted} in CMAKE_CUDA_FLAGS, though SMFIT_MOVE_FLAGS is off."
        "Call smfit_target outside any function, after the flags are set and before add_subdirectory."
      )
    endif()
  endforeach()
endfunction()

function(_smfit_collect_flag_recipients project)
  _smfit_get(${project} directories)
  foreach(directory IN LISTS directories)
    _smfit_get("${directory}" move stripped folder targets)
    if(NOT move OR stripped STREQUAL "")
      continue()
    endif()
    get_directory_property(others DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    list(REMOVE_ITEM others ${targets})
    foreach(target IN LISTS others)
      _smfit_is_compiled_target(compiled ${target})
      if(compiled)
        _smfit_append("${directory}" recipients ${target})
      endif()
    endforeach()
  endforeach()
endfunction()

# The flags that a target which is not smfit's gets in place of its directory's.
function(_smfit_moved_flags out target)
  get_target_property(folder ${target} BINARY_DIR)
  _smfit_get("_smfit.directory.${folder}" move stripped)
  set(moved "")
  if(move)
    foreach(variable IN LISTS stripped)
      _smfit_field(flags "_smfit.directory.${folder}" flags.${variable})
      string(APPEND moved " ${flags}")
    endforeach()
  endif()
  set(${out} "${moved}" PARENT_SCOPE)
endfunction()
