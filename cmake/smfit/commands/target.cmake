# smfit_target(<target> [GPUS <entry>...] [MIN <capability> [TRIM]] [NAME <identifier>]
#              [RDC] [LTO] [VERIFY] [JOB_MEMORY <size>])
#
# Hands a target's CUDA architectures to smfit, and fixes the GPUs that it is built for.
# Reference: docs/commands/smfit_target.md

function(smfit_target target)
  set(
    keywords
    GPUS
    MIN
    TRIM
    NAME
    RDC
    LTO
    VERIFY
    JOB_MEMORY
  )
  set(call "smfit_target(${target})")
  _smfit_check_positional("smfit_target(<target> ...)" "${target}" "${keywords}")
  cmake_parse_arguments(PARSE_ARGV 1 arg "TRIM;RDC;LTO;VERIFY" "MIN;NAME;JOB_MEMORY" "GPUS")
  _smfit_check_arguments("${call}" "${ARGN}" "${keywords}" "MIN;NAME;JOB_MEMORY")
  _smfit_default_to_empty(arg_GPUS arg_MIN)

  set(min "")
  if(NOT arg_MIN STREQUAL "")
    _smfit_parse_min(min "${arg_MIN}" "MIN of ${call}")
  elseif(arg_TRIM)
    _smfit_fail("TRIM in ${call} has no MIN to trim to." "Write MIN <capability> TRIM.")
  endif()

  get_property(known GLOBAL PROPERTY _smfit.target.${target}.request SET)
  _smfit_check_target("${call}" "${target}")
  if(NOT known)
    _smfit_adopt_target(${target} "${arg_GPUS}" "${min}" ${arg_TRIM})
  elseif(NOT "${arg_GPUS}${min}" STREQUAL "")
    _smfit_check_same_request(${target} "${arg_GPUS}" "${min}" ${arg_TRIM})
  endif()
  if(DEFINED arg_NAME)
    _smfit_name_target(${target} "${arg_NAME}")
  endif()
  if(arg_RDC OR arg_LTO)
    _smfit_make_target_relocatable(${target} ${arg_LTO})
  endif()
  if(arg_VERIFY)
    _smfit_verify_target(${target})
  endif()
  if(DEFINED arg_JOB_MEMORY)
    _smfit_set_job_memory(${target} "${arg_JOB_MEMORY}" "${call}")
  endif()
endfunction()

function(_smfit_parse_min out text origin)
  _smfit_parse(entries "${text}" "${origin}")
  string(REPLACE "-virtual" "" numbers "${entries}")
  list(REMOVE_DUPLICATES numbers)
  if(NOT numbers MATCHES "^[0-9.]+$")
    _smfit_quote(quoted "${text}")
    _smfit_fail("${quoted} in ${origin} is not one plain capability." "Write one such as 7.5.")
  endif()
  _smfit_present_number(min ${numbers})
  set(${out} ${min} PARENT_SCOPE)
endfunction()
