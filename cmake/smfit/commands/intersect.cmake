# smfit_intersect(<out> [ARCHS <entry>...] [GPUS <entry>...] [FLAGS <var>] [UNSERVED <var>])
#
# The images that source written for ARCHS gets in a build for GPUS.
# Reference: docs/commands/smfit_intersect.md

function(smfit_intersect out)
  set(keywords ARCHS GPUS FLAGS UNSERVED)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FLAGS;UNSERVED" "ARCHS;GPUS")
  _smfit_check_positional("smfit_intersect(<out> ...)" "${out}" "${keywords}")
  _smfit_check_arguments(arg smfit_intersect "${ARGN}" "${keywords}" "ARCHS;FLAGS;UNSERVED")
  _smfit_default_to_empty(arg_ARCHS arg_GPUS)

  _smfit_read_request(request "${arg_GPUS}" "GPUS of smfit_intersect" 0 "" 0)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  _smfit_read_archs(archs ${toolkit} "${arg_ARCHS}" "ARCHS of smfit_intersect")
  _smfit_default_switches(switches)
  _smfit_select(selection ${request} ${archs} "${switches}" none)

  get_property(images GLOBAL PROPERTY ${selection}.images)
  set(${out} "${images}" PARENT_SCOPE)
  if(DEFINED arg_FLAGS)
    _smfit_nvcc_flags(flags "${images}")
    set(${arg_FLAGS} "${flags}" PARENT_SCOPE)
  endif()
  if(DEFINED arg_UNSERVED)
    get_property(named GLOBAL PROPERTY ${request}.named)
    get_property(serves GLOBAL PROPERTY ${selection}.serves)
    math(EXPR unserved "${named} - ${serves}")
    _smfit_mask_gpus(gpus ${toolkit} ${unserved})
    set(${arg_UNSERVED} "${gpus}" PARENT_SCOPE)
  endif()
endfunction()
