# Fits selected images to what a compile can take.

# Each cubin from other source becomes one from its own, which runs on the same GPUs and allows the
# same instructions.
function(_smfit_from_own_source out images)
  string(REGEX REPLACE "([0-9])\\([0-9.]+f\\)" "\\1f" images "${images}")
  string(REGEX REPLACE "\\([0-9.]+f?\\)" "" images "${images}")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# sccache loses a cubin where one pass makes two. A pass keeps its own cubin, or else its lowest.
function(_smfit_one_cubin_a_pass out images)
  set(before "")
  while(NOT images STREQUAL before)
    set(before "${images}")
    set(pairs "${images}")
    list(FILTER pairs INCLUDE REGEX "\\(")
    list(FILTER images EXCLUDE REGEX "\\(")
    set(taken "${images}")
    foreach(pair IN LISTS pairs)
      _smfit_passes(pass "${pair}")
      if(pass IN_LIST taken)
        _smfit_from_own_source(pair "${pair}")
      endif()
      list(APPEND taken ${pass})
      list(APPEND images "${pair}")
    endforeach()
    _smfit_sort_images(images "${images}")
    _smfit_give_way_to_family(images "${images}" "a build under sccache")
  endwhile()
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# For a compile that writes a cubin, PTX or OptiX IR: the most specific image that serves all of the
# mask <gpus> that <images> do. Where there is none, <images> stay.
function(
  _smfit_single_image
  out
  request
  archs
  images
  gpus
)
  set(${out} "${images}" PARENT_SCOPE)
  _smfit_get(${request} toolkit output)
  _smfit_runs_on(runs ${toolkit} "${images}")
  math(EXPR gpus "${gpus} & ${runs}")
  if(output STREQUAL "CUBIN")
    set(candidates "${images}")
    list(FILTER candidates EXCLUDE REGEX "-virtual")
  else()
    _smfit_ptx_candidates(candidates ${toolkit} ${archs} "${images}" ${gpus})
  endif()
  _smfit_most_specific_first(candidates "${candidates}")
  foreach(candidate IN LISTS candidates)
    _smfit_runs_on(runs ${toolkit} "${candidate}")
    math(EXPR lacking "${gpus} & ~${runs}")
    if(NOT lacking)
      set(${out} "${candidate}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# The PTX that the source is written for on all of <gpus>.
function(
  _smfit_ptx_candidates
  out
  toolkit
  archs
  images
  gpus
)
  _smfit_get(${archs} any entries)
  _smfit_plain_ptx(portable "${entries}")
  _smfit_toolkit_spelling(candidates ${toolkit} "${portable}")
  _smfit_passes(passes "${images}")
  foreach(pass IN LISTS passes)
    _smfit_written_for(written ${toolkit} ${pass})
    math(EXPR lacking "${gpus} & ~${written}")
    if(NOT lacking)
      list(APPEND candidates ${pass}-virtual)
    endif()
    if(any)
      string(REGEX REPLACE "[af]" "" plain ${pass})
      list(APPEND candidates ${plain}-virtual)
    endif()
  endforeach()
  if(images MATCHES "[0-9]-virtual")
    _smfit_plain_ptx(candidates "${candidates}")
  endif()
  set(${out} "${candidates}" PARENT_SCOPE)
endfunction()
