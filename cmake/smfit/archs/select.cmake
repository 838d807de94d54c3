# Which images a kernel gets.
#
# record request.<id>/<key>  A selection is what one ARCHS list gets from a request.
#   images  These are its images, sorted.
#   serves
#     This mask has the requested GPUs that are this kernel's to serve, and that it does serve.
#   served_images  This has the image that each requested GPU loads.
#   given_up  The compile cannot make these cubins, so each has a pass of its own in its place.

# <switches> are some of JIT, KEEP_PTX, SERVE_REACHED and MIN<gpu>.
# <covered> is "none", or for a fallback the mask of the GPUs where the kernels that it names have
# code.
function(
  _smfit_select
  out
  request
  archs
  switches
  covered
)
  string(REPLACE ";" "+" selection "${request}${archs}/${switches}/${covered}")
  set(${out} ${selection} PARENT_SCOPE)
  get_property(known GLOBAL PROPERTY ${selection}.images SET)
  if(known)
    return()
  endif()

  get_property(entries GLOBAL PROPERTY ${archs}.entries)
  get_property(any GLOBAL PROPERTY ${archs}.any)
  get_property(wanted GLOBAL PROPERTY ${request}.named)
  set(open -1)
  if(NOT covered STREQUAL "none")
    set(open ~${covered})
  endif()

  if(any AND entries STREQUAL "")
    _smfit_select_any(images ${request} ${covered})
    set(unserved 0)
  else()
    _smfit_select_entries(images unserved ${request} "${entries}" "${switches}" ${open})
    if(any)
      _smfit_add_request_images(images ${request} "${entries}" "${images}" ${unserved} ${open})
      set(unserved 0)
    elseif(NOT covered STREQUAL "none")
      _smfit_fill_reached(images ${request} "${entries}" "${images}" "${switches}" ${open})
    endif()
  endif()
  if(any AND "KEEP_PTX" IN_LIST switches)
    _smfit_add_highest_ptx(images ${request} "${entries}" "${images}")
  endif()
  if(switches MATCHES "MIN([0-9.]+)")
    _smfit_raise_to_min(images allowed ${request} "${images}" ${CMAKE_MATCH_1})
    string(APPEND open "&${allowed}")
  endif()
  _smfit_sort_images(images "${images}")

  math(EXPR serves "${wanted}&${open}&~(${unserved})")
  _smfit_get(${request} pairs output)
  if(NOT output STREQUAL "" AND NOT images STREQUAL "")
    _smfit_single_image(images ${request} ${archs} "${images}" ${serves})
  endif()
  if(pairs MATCHES "one|none")
    _smfit_fit_to_abilities(images given_up ${request} "${images}")
    _smfit_put(${selection} given_up)
  endif()
  set_property(GLOBAL PROPERTY ${selection}.images "${images}")
  set_property(GLOBAL PROPERTY ${selection}.serves ${serves})
endfunction()

# The selection's highest plain PTX, which later GPUs get, or empty.
function(_smfit_later_image out selection)
  get_property(images GLOBAL PROPERTY ${selection}.images)
  _smfit_plain_ptx(ptx "${images}")
  string(REGEX MATCH "[^;]+$" ptx "${ptx}")
  set(${out} "${ptx}" PARENT_SCOPE)
endfunction()

# The selection of a kernel that is left out.
function(_smfit_select_nothing out request)
  set(selection ${request}/nothing)
  set_property(GLOBAL PROPERTY ${selection}.images "")
  set_property(GLOBAL PROPERTY ${selection}.serves 0)
  set(${out} ${selection} PARENT_SCOPE)
endfunction()

# The selection of a target's sources outside any kernel.
function(_smfit_select_for_others out request)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  _smfit_make_archs(archs ${toolkit} any "")
  _smfit_select(selection ${request} ${archs} "" none)
  set(${out} ${selection} PARENT_SCOPE)
endfunction()

# For each requested GPU in order, the image that serves it, or "-".
function(_smfit_served_images out request selection)
  get_property(_smfit_memo GLOBAL PROPERTY ${selection}.served_images)
  if(NOT DEFINED _smfit_memo)
    get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
    get_property(named GLOBAL PROPERTY ${request}.named)
    get_property(images GLOBAL PROPERTY ${selection}.images)
    get_property(serves GLOBAL PROPERTY ${selection}.serves)
    _smfit_loaded_images(_smfit_memo ${toolkit} "${images}" ${named} ${serves})
    set_property(GLOBAL PROPERTY ${selection}.served_images "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()
