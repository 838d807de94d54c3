# smfit_intersect(<out> [ARCHS <entry>...] [GPUS <entry>...] [FALLBACK_FOR <archs>...]
#                 [FLAGS <var>] [UNSERVED <var>])
#
# The images that source written for ARCHS gets in a build for GPUS.
# Reference: docs/commands.md
#
# record intersection  This describes the last call that had UNSERVED.
#   served_all  This is 1 if that list was empty.

function(smfit_intersect out)
  set(
    keywords
    ARCHS
    GPUS
    FALLBACK_FOR
    FLAGS
    UNSERVED
  )
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FLAGS;UNSERVED" "ARCHS;GPUS;FALLBACK_FOR")
  _smfit_check_positional("smfit_intersect(<out> ...)" "${out}" "${keywords}")
  _smfit_check_arguments(
    arg
    smfit_intersect
    "${ARGN}"
    "${keywords}"
    "ARCHS;FALLBACK_FOR;FLAGS;UNSERVED"
  )
  _smfit_default_to_empty(arg_ARCHS arg_GPUS)
  _smfit_get(_smfit.intersection served_all)
  if(served_all AND arg_GPUS STREQUAL "" AND "GPUS" IN_LIST ARGN)
    _smfit_warn(
      "GPUS of smfit_intersect is empty, which stands for the whole request."
      "If it came from UNSERVED, use FALLBACK_FOR, which also keeps the request's PTX."
    )
  endif()

  _smfit_hand_out_request(request "${arg_GPUS}" "GPUS of smfit_intersect")
  _smfit_abilities_by_settings(abilities ${request})
  _smfit_limit_request(request ${request} ${abilities} "")
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  _smfit_read_archs(archs ${toolkit} "${arg_ARCHS}" "ARCHS of smfit_intersect")
  _smfit_default_switches(switches)
  set(covered none)
  set(left -1)
  foreach(text IN LISTS arg_FALLBACK_FOR)
    _smfit_make_archs(other ${toolkit} "${text}" "FALLBACK_FOR of smfit_intersect")
    _smfit_select(selection ${request} ${other} "${switches}" none)
    _smfit_get(${selection} images)
    _smfit_runs_on(runs ${toolkit} "${images}")
    math(EXPR left "${left} & ~${runs}")
    math(EXPR covered "~${left}")
  endforeach()
  _smfit_select(selection ${request} ${archs} "${switches}" ${covered})

  get_property(images GLOBAL PROPERTY ${selection}.images)
  set(${out} "${images}" PARENT_SCOPE)
  if(DEFINED arg_FLAGS)
    _smfit_get(${toolkit} compiler)
    _smfit_image_flags(flags ${compiler} "${images}")
    set(${arg_FLAGS} "${flags}" PARENT_SCOPE)
    _smfit_tell_of_dropped_entries(${request})
  endif()
  if(DEFINED arg_UNSERVED)
    get_property(named GLOBAL PROPERTY ${request}.named)
    get_property(serves GLOBAL PROPERTY ${selection}.serves)
    math(EXPR unserved "${named} & ~${serves} & ${left}")
    string(COMPARE EQUAL ${unserved} 0 served_all)
    _smfit_put(_smfit.intersection served_all)
    _smfit_mask_gpus(gpus ${toolkit} ${unserved})
    set(${arg_UNSERVED} "${gpus}" PARENT_SCOPE)
  endif()
endfunction()
