# smfit_requested_gpus(<out> [TARGET <target>] [ENTRIES <var>] [SOURCE <var>])
#
# Every GPU that the request names, as plain numbers.
# Reference: docs/commands.md

function(smfit_requested_gpus out)
  set(keywords TARGET ENTRIES SOURCE)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "${keywords}" "")
  _smfit_check_positional("smfit_requested_gpus(<out> ...)" "${out}" "${keywords}")
  _smfit_check_arguments(arg smfit_requested_gpus "${ARGN}" "${keywords}" "${keywords}")
  _smfit_default_to_empty(arg_ENTRIES)

  if(DEFINED arg_TARGET)
    _smfit_require_known_target(smfit_requested_gpus "${arg_TARGET}")
    string(COMPARE NOTEQUAL "${arg_ENTRIES}" "" with_entries)
    _smfit_answer_request(request ${arg_TARGET} ${with_entries})
  else()
    _smfit_hand_out_request(request "" "")
  endif()

  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  get_property(named GLOBAL PROPERTY ${request}.named)
  _smfit_mask_gpus(gpus ${toolkit} ${named})
  set(${out} "${gpus}" PARENT_SCOPE)
  if(NOT arg_ENTRIES STREQUAL "")
    get_property(entries GLOBAL PROPERTY ${request}.entries)
    set(${arg_ENTRIES} "${entries}" PARENT_SCOPE)
  endif()
  if(DEFINED arg_SOURCE)
    get_property(source GLOBAL PROPERTY ${request}.source)
    set(${arg_SOURCE} "${source}" PARENT_SCOPE)
  endif()
endfunction()
