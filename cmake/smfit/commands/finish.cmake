# The work that waits for the end of a directory, when all sources and flags are known.
#
# record deferral.<folder>  This is the call that waits for the end of a directory.
#   deferred, turns  These say that it has been made, and how often it has let other calls go first.

function(_smfit_finish)
  _smfit_collect(project)
  _smfit_plan(plan ${project})
  _smfit_emit(${plan})
endfunction()

function(_smfit_defer_finish folder)
  _smfit_first_time(first "_smfit.deferral.${folder}" deferred)
  if(first)
    cmake_language(DEFER DIRECTORY "${folder}" CALL _smfit_end_of_directory)
  endif()
endfunction()

# Runs in the directory's own scope.
function(_smfit_end_of_directory)
  # Other deferred calls may still add sources, so go after them. The bound is for a package that
  # does the same.
  set(deferral "_smfit.deferral.${CMAKE_CURRENT_BINARY_DIR}")
  cmake_language(DEFER GET_CALL_IDS pending)
  _smfit_append("${deferral}" turns x)
  _smfit_get("${deferral}" turns)
  list(LENGTH turns turns)
  if(NOT pending STREQUAL "" AND turns LESS 8)
    cmake_language(DEFER CALL _smfit_end_of_directory)
    return()
  endif()

  _smfit_collect_directory(directory)
  _smfit_get("${directory}" targets stripped edits)
  foreach(variable IN LISTS stripped)
    _smfit_field(rest "${directory}" rest.${variable})
    set(${variable} "${rest}" PARENT_SCOPE)
  endforeach()
  _smfit_apply_edits("${edits}")
  foreach(target IN LISTS targets)
    _smfit_hook_verify(${target})
  endforeach()
  if(CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR)
    _smfit_finish()
    _smfit_check_answers_against_plan()
  endif()
endfunction()
