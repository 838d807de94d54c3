# smfit_add_test(<name> SOURCES <file>... [ARCHS <entry>...] [LAUNCHERS <launcher>...]
#                [PARAMS <MACRO=a:b:c>...] [GRID <rows> <cols>]
#                [RANK_ORDER DEFAULT|ROW_MAJOR|COL_MAJOR] [REQUIRES <feature>...]
#                [GPU_PERCENT <percent>] [LINK_LIBRARIES <lib>...] [ARGS <arg>...] [TARGETS <var>])
#
# An executable and a CTest test for each launcher and each combination of parameters.
# Reference: docs/testing.md

function(smfit_add_test name)
  set(
    lists
    SOURCES
    ARCHS
    LAUNCHERS
    PARAMS
    GRID
    REQUIRES
    LINK_LIBRARIES
    ARGS
  )
  set(keywords ${lists} RANK_ORDER GPU_PERCENT TARGETS)
  set(call "smfit_add_test(${name})")
  _smfit_check_positional("smfit_add_test(<name> SOURCES ...)" "${name}" "${keywords}")
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RANK_ORDER;GPU_PERCENT;TARGETS" "${lists}")
  set(valued "SOURCES;ARCHS;LAUNCHERS;GRID;RANK_ORDER;REQUIRES;GPU_PERCENT;TARGETS")
  _smfit_check_arguments(arg "${call}" "${ARGN}" "${keywords}" "${valued}")
  _smfit_default_to_empty(arg_SOURCES arg_ARCHS arg_PARAMS arg_LINK_LIBRARIES)
  _smfit_default_to_empty(
    arg_LAUNCHERS
    arg_GRID
    arg_RANK_ORDER
    arg_REQUIRES
    arg_ARGS
  )
  _smfit_check_test_name("${name}" "${call}")
  foreach(keyword IN ITEMS SOURCES LINK_LIBRARIES)
    string(REPLACE "\\;" ";" arg_${keyword} "${arg_${keyword}}")
  endforeach()
  _smfit_check_test_sources("${arg_SOURCES}" "${call}" "${keywords}")

  _smfit_test_launchers(launchers force_rdc "${arg_LAUNCHERS}" "${call}")
  _smfit_test_combinations(combinations "${arg_PARAMS}" "${call}" "${keywords}")
  _smfit_test_arguments(arguments "${arg_ARGS}")
  set(percent "")
  if(DEFINED arg_GPU_PERCENT)
    _smfit_read_gpu_percent(percent "${arg_GPU_PERCENT}" "${arg_GRID}" "${call}")
  endif()
  _smfit_test_placement(
    placement
    "${arg_GRID}"
    "${arg_RANK_ORDER}"
    "${arg_REQUIRES}"
    "${percent}"
    "${arg_ARGS}"
    "${call}"
  )
  _smfit_why_test_is_not_built(reason "${arg_ARCHS}" "${call}")
  if(NOT reason STREQUAL "" AND NOT launchers STREQUAL "")
    _smfit_tell_once("test ${name} will be skipped: ${reason}")
  endif()

  set(archs "")
  if(NOT arg_ARCHS STREQUAL "")
    set(archs ARCHS ${arg_ARCHS})
  endif()
  set(targets "")
  foreach(launcher IN LISTS launchers)
    smfit_launcher_requires_rdc(rdc ${launcher})
    math(EXPR rdc "${rdc} | ${force_rdc}")
    foreach(combination IN LISTS combinations)
      get_property(parts GLOBAL PROPERTY ${combination}.parts)
      set(labels ${name} ${launcher} ${parts})
      list(JOIN labels "." variant)
      if(rdc)
        list(APPEND labels rdc)
      endif()

      if(reason STREQUAL "")
        _smfit_add_test_executable(
          ${variant}
          ${launcher}
          ${combination}
          ${rdc}
          "${arg_LINK_LIBRARIES}"
          "${call}"
        )
        smfit_kernel(${variant} test SOURCES ${arg_SOURCES} ${archs})
        _smfit_allow_host_code(${variant} test)
        _smfit_observe_compilation(${variant})
        _smfit_foresee_images(images ${variant} test)
        if(launcher STREQUAL "cdp")
          _smfit_check_device_runtime(${variant} "${images}" "${call}")
        endif()
        # The variants have the same images, so one table stands for all.
        if(NOT targets STREQUAL "")
          _smfit_hide_report(${variant})
        endif()
        list(APPEND targets ${variant})
        _smfit_add_placed_test(${variant} ${placement} "${images}" "${arguments}" "${call}")
      else()
        _smfit_add_skipped_test(${variant} "${reason}")
      endif()
      set_tests_properties(${variant} PROPERTIES LABELS "${labels}")
    endforeach()
  endforeach()

  if(DEFINED arg_TARGETS)
    set(${arg_TARGETS} "${targets}" PARENT_SCOPE)
  endif()
endfunction()
