# smfit_kernel(<target> <name> [SOURCES <file>...] [ARCHS <entry>...] [MIN <capability>]
#              [MIN_CUDA <version>] [LEAVE_OUT <reason>] [FALLBACK_FOR <name>...] [REQUIRED] [JIT]
#              [KEEP_PTX] [SERVE_REACHED] [RDC]
#              [OPTIONS <flag>...] [DEFINITIONS <macro>...] [TARGET_DEFINITIONS <macro>...])
#
# Says what some of a target's sources are written for.
# Reference: docs/commands.md

function(_smfit_kernel_keywords out_switches out_values out_lists)
  set(${out_switches} "REQUIRED;JIT;KEEP_PTX;SERVE_REACHED;RDC" PARENT_SCOPE)
  set(${out_values} "MIN;MIN_CUDA;LEAVE_OUT" PARENT_SCOPE)
  set(${out_lists} "SOURCES;ARCHS;FALLBACK_FOR;OPTIONS;DEFINITIONS;TARGET_DEFINITIONS" PARENT_SCOPE)
endfunction()

function(smfit_kernel target name)
  _smfit_kernel_keywords(switches values lists)
  set(keywords ${lists} ${values} ${switches})
  set(call "smfit_kernel(${target} ${name})")
  _smfit_check_positional("smfit_kernel(<target> <name> ...)" "${name}" "${keywords}")
  cmake_parse_arguments(PARSE_ARGV 2 arg "${switches}" "${values}" "${lists}")
  _smfit_check_arguments(arg "${call}" "${ARGN}" "${keywords}" "ARCHS;${values};FALLBACK_FOR")
  list(JOIN keywords "|" pattern)
  set(given "${ARGN}")
  list(FILTER given INCLUDE REGEX "^(${pattern})$")
  list(REMOVE_DUPLICATES given)
  # A quoted list is one argument, whose semicolons arrive escaped.
  foreach(keyword IN LISTS given)
    if(DEFINED arg_${keyword} AND NOT keyword STREQUAL "ARCHS")
      string(REPLACE "\\;" ";" arg_${keyword} "${arg_${keyword}}")
    endif()
  endforeach()

  _smfit_get(_smfit.front_end check_target add_sources)
  cmake_language(CALL ${check_target} "${call}" "${target}")
  get_property(known GLOBAL PROPERTY _smfit.target.${target}.request SET)
  if(NOT known)
    _smfit_get(_smfit.front_end adopt_target)
    cmake_language(
      CALL ${adopt_target}
      variables
      ${target}
      ""
      ""
      FALSE
    )
    foreach(variable IN LISTS variables)
      set(${variable} "${${variable}}" PARENT_SCOPE)
    endforeach()
  endif()

  set(kernel "_smfit.kernel.${target}/${name}")
  get_property(_smfit_origin GLOBAL PROPERTY "${kernel}.origin")
  if(NOT DEFINED _smfit_origin)
    list(REMOVE_ITEM given ${lists} ${values})
    if(DEFINED arg_MIN)
      _smfit_parse_min(min "${arg_MIN}" "MIN of ${call}")
      list(APPEND given MIN${min})
    endif()
    _smfit_declare_kernel(${target} "${name}" "${call}" "${arg_ARCHS}" "${arg_MIN_CUDA}" "${given}")
    if(DEFINED arg_LEAVE_OUT)
      _smfit_leave_out(${kernel} "${arg_LEAVE_OUT}")
    endif()
    if(DEFINED arg_FALLBACK_FOR)
      _smfit_declare_fallback(${kernel} "${call}" "${arg_FALLBACK_FOR}")
    endif()
    if(arg_RDC OR NOT "${arg_OPTIONS}" STREQUAL "")
      _smfit_declare_options(${target} ${name} "${call}" "${arg_OPTIONS}" ${arg_RDC} "${keywords}")
      _smfit_check_answers(${target} "RDC in ${call}")
    endif()
    foreach(keyword IN ITEMS DEFINITIONS TARGET_DEFINITIONS)
      if(DEFINED arg_${keyword})
        _smfit_declare_definitions(${kernel} "${call}" ${keyword} "${arg_${keyword}}")
      endif()
    endforeach()
  elseif(NOT given STREQUAL "SOURCES")
    _smfit_fail(
      "kernel \"${name}\" of ${target} is declared twice, first in ${_smfit_origin}."
      "Choose another name. To add files, call ${call} with SOURCES and no other keyword."
    )
  endif()

  if(DEFINED arg_SOURCES)
    _smfit_declare_sources(paths ${target} ${name} "${arg_SOURCES}" "${call}" "${keywords}")
    cmake_language(CALL ${add_sources} ${target} "${paths}")
  endif()
endfunction()
