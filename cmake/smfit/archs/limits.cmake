# Fits selected images to what a compile can take.

# Each cubin from other source becomes one from its own, which runs on the same GPUs and allows the
# same instructions.
function(_smfit_from_own_source out images)
  string(REGEX REPLACE "([0-9])\\([0-9.]+f\\)" "\\1f" images "${images}")
  string(REGEX REPLACE "\\([0-9.]+f?\\)" "" images "${images}")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# <out_given_up> are the cubins that the compile of <request> cannot make, and that have a pass of
# their own in their place.
function(_smfit_fit_to_abilities out out_given_up request images)
  _smfit_get(${request} pairs lone_ptx)
  set(given_up "${images}")
  if(pairs STREQUAL "one")
    _smfit_one_cubin_a_pass(images "${images}")
  elseif(pairs STREQUAL "none")
    _smfit_from_own_source(images "${images}")
  endif()
  if(pairs MATCHES "one|none" AND NOT lone_ptx AND NOT images STREQUAL "")
    string(REPLACE "-virtual" "" cubins "${images}")
    _smfit_sort_images(images "${images};${cubins}")
    _smfit_give_way_to_family(images "${images}" "a build with a cubin for each pass")
    # PTX goes with its cubin, which may just have given way.
    foreach(ptx IN LISTS images)
      if(ptx MATCHES "^(.+)-virtual$" AND NOT CMAKE_MATCH_1 IN_LIST images)
        list(APPEND images ${CMAKE_MATCH_1})
      endif()
    endforeach()
    _smfit_sort_images(images "${images}")
  endif()
  list(REMOVE_ITEM given_up "" ${images})
  set(${out} "${images}" PARENT_SCOPE)
  set(${out_given_up} "${given_up}" PARENT_SCOPE)
endfunction()

# For MIN of a kernel, which is a present number. An image from older source gives way to one for
# the lowest GPU from there on that it was there for. <out_allowed> is the mask of those GPUs.
function(
  _smfit_raise_to_min
  out
  out_allowed
  request
  images
  min
)
  _smfit_get(${request} toolkit named)
  _smfit_span_mask(allowed ${toolkit} "${min};later")
  set(raised "")
  foreach(image IN LISTS images)
    _smfit_split_image(old "${image}")
    _smfit_present_number(source ${old_source_number})
    if(source VERSION_GREATER_EQUAL min)
      list(APPEND raised "${image}")
      continue()
    endif()
    _smfit_runs_on(gpus ${toolkit} "${image}")
    math(EXPR gpus "${gpus} & ${allowed}")
    if(NOT old_is_ptx)
      math(EXPR gpus "${gpus} & ${named}")
    endif()
    _smfit_mask_gpus(gpus ${toolkit} ${gpus})
    if(gpus MATCHES "^[0-9.]+")
      set(lowest ${CMAKE_MATCH_0})
      _smfit_from_own_source(image "${image}")
      string(REGEX REPLACE "^[0-9]+\\.[0-9]+" ${lowest} image "${image}")
      list(APPEND raised ${image})
    endif()
  endforeach()
  set(${out} "${raised}" PARENT_SCOPE)
  set(${out_allowed} ${allowed} PARENT_SCOPE)
endfunction()

# Where one pass makes only one cubin. A pass keeps its own cubin, or else its lowest.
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
    _smfit_give_way_to_family(images "${images}" "a build with one cubin from a pass")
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
    _smfit_ptx_candidates(candidates ${request} ${archs} "${images}" ${gpus})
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
  request
  archs
  images
  gpus
)
  _smfit_get(${request} toolkit)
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
      _smfit_pass_for_any(plain ${request} "${entries}" "${images}" ${plain})
      list(APPEND candidates ${plain}-virtual)
    endif()
  endforeach()
  if(images MATCHES "[0-9]-virtual")
    _smfit_plain_ptx(candidates "${candidates}")
  endif()
  set(${out} "${candidates}" PARENT_SCOPE)
endfunction()
