# What the numbers of an ARCHS list select. Masks may be given as expressions.

# <open> is the mask of the GPUs that no other kernel has code for. <out_rest> is that of the GPUs
# which were wanted, and which no entry is written for.
function(
  _smfit_select_entries
  out
  out_rest
  request
  entries
  switches
  open
)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  get_property(wanted GLOBAL PROPERTY ${request}.named)
  get_property(ptx_only GLOBAL PROPERTY ${request}.ptx_only)
  get_property(later GLOBAL PROPERTY ${request}.later)
  if("SERVE_REACHED" IN_LIST switches)
    get_property(reached GLOBAL PROPERTY ${request}.reached)
    math(EXPR wanted "${wanted}|${reached}")
  endif()
  _smfit_select_for_gpus(
    images
    rest
    ${toolkit}
    "${entries}"
    "${switches}"
    ${wanted}&${open}
    ${ptx_only}
  )
  foreach(ptx IN LISTS later)
    _smfit_select_for_later(image ${toolkit} "${entries}" ${ptx})
    list(APPEND images ${image})
  endforeach()
  set(${out} "${images}" PARENT_SCOPE)
  set(${out_rest} ${rest} PARENT_SCOPE)
endfunction()

# A fallback also fills each reached GPU that has no code so far.
function(
  _smfit_fill_reached
  out
  request
  entries
  images
  switches
  open
)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  get_property(reached GLOBAL PROPERTY ${request}.reached)
  _smfit_runs_on(runs ${toolkit} "${images}")
  _smfit_select_for_gpus(
    more
    rest
    ${toolkit}
    "${entries}"
    "${switches}"
    ${reached}&${open}&~${runs}
    0
  )
  list(APPEND images ${more})
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# Each GPU of <gpus> goes to the first entry that is written for it.
function(
  _smfit_select_for_gpus
  out
  out_rest
  toolkit
  entries
  switches
  gpus
  ptx_only
)
  set(images "")
  foreach(entry IN LISTS entries)
    get_property(written GLOBAL PROPERTY ${toolkit}.written.${entry})
    math(EXPR taken "${written}&${gpus}")
    if(taken)
      string(APPEND gpus "&~${taken}")
      set(key "${toolkit}.${entry}/${taken}/${ptx_only}/${switches}")
      get_property(_smfit_memo GLOBAL PROPERTY "${key}")
      if(NOT DEFINED _smfit_memo)
        _smfit_images_of_entry(_smfit_memo ${toolkit} ${entry} "${switches}" ${taken} ${ptx_only})
        set_property(GLOBAL PROPERTY "${key}" "${_smfit_memo}")
      endif()
      list(APPEND images ${_smfit_memo})
    endif()
  endforeach()
  set(${out_rest} ${gpus} PARENT_SCOPE)
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# What one entry emits for the GPUs that went to it.
function(
  _smfit_images_of_entry
  out
  toolkit
  entry
  switches
  taken
  ptx_only
)
  _smfit_toolkit_spelling(spelled ${toolkit} ${entry})
  string(REPLACE "-virtual" "" cubin ${spelled})
  _smfit_runs_on(own ${toolkit} ${cubin})
  set(images "")
  set(by_driver 0)
  if(NOT spelled STREQUAL cubin)
    if("JIT" IN_LIST switches)
      string(APPEND ptx_only "|~${own}")
    endif()
    math(EXPR by_driver "${taken} & (${ptx_only})")
    if(by_driver OR "KEEP_PTX" IN_LIST switches)
      list(APPEND images ${spelled})
    endif()
  endif()
  math(EXPR by_own "${taken} & ~${by_driver} & ${own}")
  if(by_own)
    list(APPEND images ${cubin})
  endif()
  # The rest is compiled ahead of time: a cubin for the lowest GPU serves its whole group.
  math(EXPR ahead "${taken} - ${by_driver} - ${by_own}")
  while(ahead)
    math(EXPR lowest "${ahead} & -${ahead}")
    get_property(gpu GLOBAL PROPERTY ${toolkit}.gpu.${lowest})
    list(APPEND images "${gpu}(${cubin})")
    _smfit_runs_on(group ${toolkit} ${gpu})
    math(EXPR ahead "${ahead} & ~${group}")
  endwhile()
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# The PTX of the highest +PTX entry that is written for the requested PTX, else of the lowest.
function(_smfit_select_for_later out toolkit entries requested)
  list(FILTER entries INCLUDE REGEX "-virtual")
  get_property(_smfit_memo GLOBAL PROPERTY "${toolkit}.later.${entries}/${requested}")
  if(NOT DEFINED _smfit_memo)
    string(REPLACE "-virtual" "" gpu ${requested})
    get_property(bit GLOBAL PROPERTY ${toolkit}.bit.${gpu})
    set(_smfit_memo "")
    foreach(entry IN LISTS entries)
      _smfit_toolkit_spelling(_smfit_memo ${toolkit} ${entry})
      get_property(written GLOBAL PROPERTY ${toolkit}.written.${entry})
      math(EXPR fits "${written} & ${bit}")
      if(fits)
        break()
      endif()
    endforeach()
    set_property(GLOBAL PROPERTY "${toolkit}.later.${entries}/${requested}" "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()
