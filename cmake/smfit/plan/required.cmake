# REQUIRED: a kernel, with those that it is the fallback for, must have code for the whole request.

function(_smfit_check_required target request name)
  _smfit_get(_smfit.kernel.${target}/${name} origin archs switches)
  _smfit_get(_smfit.choice.${target}/final/${name} covers later left_out)
  _smfit_get(
    ${request}
    toolkit
    source
    named
    reached
    ptx_reached
  )
  foreach(kind IN ITEMS named reached ptx_reached)
    math(EXPR mask "${${kind}} & ~${covers}")
    _smfit_name_gpus(${kind} ${toolkit} ${mask})
  endforeach()

  set(subject "kernel \"${name}\" of ${target} in ${origin} is REQUIRED, but has no code for")
  if(NOT named STREQUAL "")
    set(
      advice
      "Add to its ARCHS, declare a fallback for it, or take these GPUs out of the request."
    )
    if(NOT left_out STREQUAL "")
      string(PREPEND advice "It is left out: ${left_out}. ")
    endif()
    _smfit_fail("${subject} ${named}, requested by ${source}." "${advice}")
  endif()

  set(gaps "")
  if(NOT reached STREQUAL "")
    list(APPEND gaps "${reached}, where the request's cubins also run")
  endif()
  if(NOT ptx_reached STREQUAL "")
    list(APPEND gaps "${ptx_reached}, where the request's PTX runs")
  endif()
  _smfit_field(requested_ptx ${request} later)
  if(NOT later AND NOT requested_ptx STREQUAL "")
    list(APPEND gaps "later GPUs, which the request asks for")
  endif()
  if(gaps STREQUAL "")
    return()
  endif()

  _smfit_archs_have_ptx(has_ptx ${archs})
  set(advice "Add an entry that is written for them to its ARCHS, or declare a fallback for it.")
  if(NOT has_ptx AND NOT requested_ptx STREQUAL "")
    set(advice "A plain +PTX entry in its ARCHS serves all later GPUs.")
  endif()
  if(NOT reached STREQUAL "" AND NOT "SERVE_REACHED" IN_LIST switches)
    string(
      APPEND advice
      " An entry for a GPU that is not requested counts only with SERVE_REACHED."
    )
  endif()
  list(JOIN gaps ", nor for " gaps)
  _smfit_warn("${subject} ${gaps}." "${advice}")
endfunction()
