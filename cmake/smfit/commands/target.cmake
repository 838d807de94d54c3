# smfit_target(<target> [GPUS <entry>...] [DEFAULT_GPUS <entry>...] [MIN <capability> [TRIM]]
#              [FOLD <gpu>...] [NAME <identifier>] [RDC] [LTO] [VERIFY] [JOB_MEMORY <size>]
#              [MEASURED [<file>]] [PYTHON_MODULE <file>] [LARGE])
#
# Hands a target's CUDA architectures to smfit, and fixes the GPUs that it is built for.
# Reference: docs/commands.md

function(_smfit_target_keywords out_switches out_values out_lists)
  set(${out_switches} "TRIM;RDC;LTO;VERIFY;LARGE" PARENT_SCOPE)
  set(${out_values} "MIN;NAME;JOB_MEMORY;PYTHON_MODULE" PARENT_SCOPE)
  set(${out_lists} "GPUS;DEFAULT_GPUS;FOLD;MEASURED" PARENT_SCOPE)
endfunction()

function(smfit_target target)
  _smfit_target_keywords(switches values lists)
  set(keywords ${lists} ${values} ${switches})
  set(call "smfit_target(${target})")
  _smfit_check_positional("smfit_target(<target> ...)" "${target}" "${keywords}")
  cmake_parse_arguments(PARSE_ARGV 1 arg "${switches}" "${values}" "${lists}")
  _smfit_check_arguments(arg "${call}" "${ARGN}" "${keywords}" "${values};FOLD;DEFAULT_GPUS")
  _smfit_default_to_empty(arg_GPUS arg_MIN arg_MEASURED)

  set(min "")
  if(NOT arg_MIN STREQUAL "")
    _smfit_parse_min(min "${arg_MIN}" "MIN of ${call}")
  elseif(arg_TRIM)
    _smfit_fail("TRIM in ${call} has no MIN to trim to." "Write MIN <capability> TRIM.")
  endif()

  get_property(known GLOBAL PROPERTY _smfit.target.${target}.request SET)
  _smfit_get(_smfit.front_end check_target adopt_target start_verify)
  cmake_language(CALL ${check_target} "${call}" "${target}")
  if(DEFINED arg_DEFAULT_GPUS)
    _smfit_declare_default_gpus(${target} ${known} "${arg_DEFAULT_GPUS}")
  endif()
  if(NOT known)
    cmake_language(
      CALL ${adopt_target}
      variables
      ${target}
      "${arg_GPUS}"
      "${min}"
      ${arg_TRIM}
    )
    foreach(variable IN LISTS variables)
      set(${variable} "${${variable}}" PARENT_SCOPE)
    endforeach()
  elseif(NOT "${arg_GPUS}${min}" STREQUAL "")
    _smfit_check_same_request(${target} "${arg_GPUS}" "${min}" ${arg_TRIM})
  endif()
  if(DEFINED arg_FOLD)
    _smfit_declare_fold(${target} "${arg_FOLD}" "FOLD of ${call}")
    _smfit_check_answers(${target} "FOLD in ${call}")
  endif()
  if(DEFINED arg_NAME)
    _smfit_name_target(${target} "${arg_NAME}")
  endif()
  if(arg_RDC OR arg_LTO)
    _smfit_declare_rdc(${target} ${arg_LTO})
    _smfit_check_answers(${target} "RDC or LTO in ${call}")
  endif()
  if("MEASURED" IN_LIST ARGN)
    _smfit_declare_measured(${target} "${arg_MEASURED}" "${call}")
  endif()
  if(DEFINED arg_PYTHON_MODULE)
    _smfit_declare_python_module(${target} "${arg_PYTHON_MODULE}")
  endif()
  if(arg_LARGE)
    _smfit_declare_large(${target})
  endif()
  if(arg_VERIFY)
    cmake_language(CALL ${start_verify} ${target})
  endif()
  if(DEFINED arg_JOB_MEMORY)
    _smfit_declare_job_memory(${target} "${arg_JOB_MEMORY}" "${call}")
  endif()
endfunction()

function(_smfit_start_verify target)
  _smfit_get(_smfit.target.${target} wants_verify)
  if(NOT wants_verify)
    _smfit_declare_verify(${target})
    _smfit_hook_verify_if_here(${target})
  endif()
endfunction()
