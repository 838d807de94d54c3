# What the word any selects: the request's own images.

function(_smfit_select_any out request covered)
  _smfit_get(${request} toolkit images)
  if(NOT covered STREQUAL "none")
    foreach(image IN LISTS images)
      _smfit_runs_on(runs ${toolkit} "${image}")
      math(EXPR needed "${runs} & ~${covered}")
      if(NOT needed AND NOT image MATCHES "-virtual")
        list(REMOVE_ITEM images "${image}")
      endif()
    endforeach()
  endif()
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# For any beside numbers. <own> are the images of the numbers, <rest> the mask of the GPUs that
# none of them is written for, and <open> that of the GPUs which no other kernel has code for.
function(
  _smfit_add_request_images
  out
  request
  entries
  own
  rest
  open
)
  _smfit_get(
    ${request}
    toolkit
    images
    named
    reached
    later
  )
  math(EXPR rest "${named} & (${rest})")
  _smfit_loaded_images(loaded ${toolkit} "${images}" ${rest} ${rest})
  list(APPEND own ${loaded})
  list(REMOVE_ITEM own "-")

  # A reached GPU keeps the request's cubin, unless an image runs there already.
  _smfit_runs_on(runs ${toolkit} "${own}")
  math(EXPR gaps "${reached} & ${open} & ~${runs}")
  _smfit_loaded_images(loaded ${toolkit} "${images}" ${gaps} ${gaps})
  list(APPEND own ${loaded})
  list(REMOVE_ITEM own "-")

  _smfit_portable_entries_cover(portable ${toolkit} "${entries}")
  foreach(ptx IN LISTS later)
    string(REPLACE "-virtual" "" gpu ${ptx})
    _smfit_field(bit ${toolkit} bit.${gpu})
    math(EXPR taken "${portable} & ${bit}")
    if(NOT taken)
      list(APPEND own ${ptx})
    endif()
  endforeach()
  set(${out} "${own}" PARENT_SCOPE)
endfunction()

# The mask of the GPUs that a +PTX entry is written for.
function(_smfit_portable_entries_cover out toolkit entries)
  list(FILTER entries INCLUDE REGEX "-virtual")
  set(mask 0)
  foreach(entry IN LISTS entries)
    _smfit_field(written ${toolkit} written.${entry})
    math(EXPR mask "${mask} | ${written}")
  endforeach()
  set(${out} ${mask} PARENT_SCOPE)
endfunction()

# KEEP_PTX for any: the PTX of the highest pass, unless there is PTX for later GPUs already.
function(_smfit_add_highest_ptx out images)
  _smfit_plain_ptx(ptx "${images}")
  if(ptx STREQUAL "" AND NOT images STREQUAL "")
    _smfit_passes(passes "${images}")
    _smfit_sort_images(passes "${passes}")
    string(REGEX MATCH "([0-9.]+)[af]?$" highest "${passes}")
    list(APPEND images ${CMAKE_MATCH_1}-virtual)
  endif()
  set(${out} "${images}" PARENT_SCOPE)
endfunction()
