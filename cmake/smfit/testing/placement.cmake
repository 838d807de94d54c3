# This file turns GRID, RANK_ORDER and REQUIRES of a test into a command for `smfit run`.
#
# record placement.<id>  This says where a test runs.
#   needs  These options of `smfit run` ask for the features.
#   grid  These options ask for the grid, and are empty without one.
#   ranks  This is the number of processes.
#   percent  The test takes this much of a GPU, if it shares one.

function(
  _smfit_test_placement
  out
  sides
  rank_order
  features
  percent
  arguments
  call
)
  _smfit_feature_options(needs "${features}" "${call}")
  set(grid "")
  set(ranks 1)
  if(NOT sides STREQUAL "")
    _smfit_read_grid(shape ranks "${sides}" "${call}")
    _smfit_read_rank_order(order "${rank_order}" "${call}")
    set(grid --grid ${shape} --rank-order ${order})
    if(":" IN_LIST arguments)
      _smfit_fail(
        "ARGS of ${call} has \":\", which mpiexec takes for the start of another program."
        "Pass that argument in another form."
      )
    elseif(NOT MPIEXEC_EXECUTABLE)
      _smfit_fail("GRID in ${call} needs MPIEXEC_EXECUTABLE." "Call find_package(MPI) first.")
    endif()
  elseif(NOT rank_order STREQUAL "")
    _smfit_fail("${call} has RANK_ORDER and no GRID." "Add GRID <rows> <cols>.")
  endif()
  _smfit_new_record(placement placement)
  foreach(field IN ITEMS needs grid ranks percent)
    set_property(GLOBAL PROPERTY ${placement}.${field} "${${field}}")
  endforeach()
  set(${out} ${placement} PARENT_SCOPE)
endfunction()

function(_smfit_feature_options out text call)
  set(options "")
  string(REGEX MATCHALL "[^\\;, \t\r\n\"']+" features "${text}")
  foreach(feature IN LISTS features)
    string(TOLOWER "${feature}" name)
    if(NOT name MATCHES "^hw[_-]decompression$")
      _smfit_quote(quoted "${feature}")
      _smfit_fail(
        "${quoted} in REQUIRES of ${call} is not a feature."
        "The only one is hw_decompression."
      )
    endif()
    set(options --requires hw_decompression)
  endforeach()
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

function(_smfit_read_grid out_shape out_ranks text call)
  string(REGEX REPLACE "[\\;,xX \t\r\n\"']+" " " sides "${text}")
  set(side "0*([1-9][0-9]?[0-9]?[0-9]?)")
  if(NOT sides MATCHES "^ ?${side} ${side} ?$")
    string(REPLACE ";" " " text "${text}")
    _smfit_quote(quoted "${text}")
    _smfit_fail(
      "GRID in ${call} is ${quoted}, which is not a grid."
      "Write GRID <rows> <cols>, each from 1 to 9999."
    )
  endif()
  math(EXPR ranks "${CMAKE_MATCH_1} * ${CMAKE_MATCH_2}")
  set(${out_shape} ${CMAKE_MATCH_1}x${CMAKE_MATCH_2} PARENT_SCOPE)
  set(${out_ranks} ${ranks} PARENT_SCOPE)
endfunction()

function(_smfit_read_rank_order out text call)
  string(TOLOWER "${text}" name)
  string(REGEX REPLACE "[-_ \t\r\n\"']" "" name "${name}")
  if(name MATCHES "^(default)?$")
    set(${out} default PARENT_SCOPE)
  elseif(name STREQUAL "rowmajor")
    set(${out} row-major PARENT_SCOPE)
  elseif(name MATCHES "^col(umn)?major$")
    set(${out} col-major PARENT_SCOPE)
  else()
    _smfit_quote(quoted "${text}")
    _smfit_fail(
      "${quoted} in RANK_ORDER of ${call} is not a rank order."
      "The orders are DEFAULT, ROW_MAJOR and COL_MAJOR."
    )
  endif()
endfunction()

function(
  _smfit_add_placed_test
  variant
  placement
  images
  arguments
  call
)
  get_property(needs GLOBAL PROPERTY ${placement}.needs)
  get_property(grid GLOBAL PROPERTY ${placement}.grid)
  get_property(ranks GLOBAL PROPERTY ${placement}.ranks)
  _smfit_switch(schedule SMFIT_SCHEDULE_GPUS 0)
  _smfit_value_of(given SMFIT_PROGRAM)
  if(
    "${given}${needs}${grid}" STREQUAL ""
    AND NOT schedule
    AND (CMAKE_CROSSCOMPILING OR NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
  )
    _smfit_tell_once("tests will not pick a GPU, since this build cannot compile the smfit program")
    add_test(NAME ${variant} COMMAND ${variant} ${arguments})
    return()
  endif()

  _smfit_locate_program(program "${call}")
  _smfit_depend_on_program(${variant} "${program}")
  list(JOIN images " " images)
  set(
    run
    "${program}"
    run
    --images
    "${images}"
    ${needs}
  )
  _smfit_test_executable(executable ${variant})
  if(grid STREQUAL "")
    add_test(
      NAME ${variant}
      COMMAND ${run} --ctest -- ${executable} ${arguments}
    )
  else()
    # mpiexec reports a rank's 77 as a crash, so the outer run decides about a skip.
    _smfit_mpiexec(before after ${ranks})
    set(
      command
      ${run}
      --check
      --
      ${before}
      ${run}
      ${grid}
      --
      ${executable}
      ${after}
    )
    add_test(NAME ${variant} COMMAND ${command} ${arguments})
    set_tests_properties(${variant} PROPERTIES PROCESSORS ${ranks})
  endif()
  set_tests_properties(${variant} PROPERTIES SKIP_RETURN_CODE 77)
  if(schedule)
    _smfit_schedule_test(${variant} ${placement} "${program}")
  endif()
endfunction()

# add_test applies these two properties only to a command that starts with the target.
function(_smfit_test_executable out variant)
  set(command "")
  get_target_property(launcher ${variant} TEST_LAUNCHER)
  if(launcher)
    list(APPEND command ${launcher})
  endif()
  get_target_property(emulator ${variant} CROSSCOMPILING_EMULATOR)
  if(emulator AND CMAKE_CROSSCOMPILING)
    list(APPEND command ${emulator})
  endif()
  set(${out} ${command} "$<TARGET_FILE:${variant}>" PARENT_SCOPE)
endfunction()

# Gives the words that FindMPI puts before and after an executable.
function(_smfit_mpiexec out_before out_after ranks)
  foreach(part IN ITEMS NUMPROC_FLAG PREFLAGS POSTFLAGS)
    _smfit_value_of(flags MPIEXEC_${part})
    # They should be lists, but are often typed with spaces.
    if(NOT flags MATCHES ";")
      separate_arguments(flags UNIX_COMMAND "${flags}")
    endif()
    set(flags_${part} "${flags}")
  endforeach()
  if(flags_NUMPROC_FLAG STREQUAL "")
    set(flags_NUMPROC_FLAG -n)
  endif()
  set(before "${MPIEXEC_EXECUTABLE}" ${flags_NUMPROC_FLAG} ${ranks} ${flags_PREFLAGS})
  set(${out_before} "${before}" PARENT_SCOPE)
  set(${out_after} "${flags_POSTFLAGS}" PARENT_SCOPE)
endfunction()
