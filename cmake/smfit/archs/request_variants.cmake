# Requests that a target derives from the one that was read. Each returns <request> itself where
# nothing changes.

# For relocatable code. Before CUDA 13.2, a link for any later GPU tries to compile PTX that has a
# suffix, and fails. The new request has cubins in its place, and lists them as its field "no_ptx".
function(_smfit_request_without_suffixed_ptx out request)
  _smfit_get(${request} given)
  _smfit_suffixed_ptx(no_ptx "${given}")
  if(NOT no_ptx STREQUAL "")
    string(REGEX REPLACE "([af])-virtual" "\\1" given "${given}")
    _smfit_sort_images(given "${given}")
    _smfit_get(
      ${request}
      toolkit
      text
      source
      min
      trim
      skip
    )
    _smfit_make_request(cubins ${toolkit} "${given}" "${text}" "${source}" "${min}" ${trim} ${skip})
    _smfit_copy_request(request ${cubins} ${request}/rdc)
    _smfit_put(${request} no_ptx)
  endif()
  set(${out} ${request} PARENT_SCOPE)
endfunction()

# Takes out of "images" the cubins of those of <gpus>, present numbers, on which a lower one runs.
# The new request lists those GPUs as "folded", and keeps the images that it had as "unfolded".
function(_smfit_fold_request out request gpus)
  _smfit_get(${request} toolkit images)
  set(unfolded "${images}")
  set(cubins "${images}")
  list(FILTER cubins EXCLUDE REGEX "-virtual")
  set(folded "")
  foreach(cubin IN LISTS cubins)
    string(REGEX MATCH "^[0-9.]+" gpu "${cubin}")
    _smfit_present_number(present ${gpu})
    if(present IN_LIST gpus)
      _smfit_field(bit ${toolkit} bit.${gpu})
      _smfit_images_that_run(others ${toolkit} "${cubins}" ${bit})
      list(FILTER others EXCLUDE REGEX "^${gpu}")
      if(NOT others STREQUAL "")
        list(REMOVE_ITEM images "${cubin}")
        list(APPEND folded ${gpu})
      endif()
    endif()
  endforeach()
  if(NOT folded STREQUAL "")
    list(REMOVE_DUPLICATES folded)
    list(JOIN folded "+" name)
    _smfit_copy_request(request ${request} ${request}/fold${name})
    _smfit_put(${request} images folded unfolded)
  endif()
  set(${out} ${request} PARENT_SCOPE)
endfunction()

# For a compile with limits: <abilities> are its own, and <output> is CUBIN, OPTIX or PTX where it
# writes one such image in place of an object. They become fields, which selection obeys.
function(_smfit_limit_request out request abilities output)
  _smfit_get(${abilities} name pairs lone_ptx)
  if(NOT pairs STREQUAL "all" OR NOT output STREQUAL "")
    _smfit_copy_request(request ${request} ${request}/${name}${output})
    _smfit_put(${request} pairs lone_ptx output)
  endif()
  set(${out} ${request} PARENT_SCOPE)
endfunction()

function(_smfit_copy_request out request copy)
  _smfit_copy(
    ${copy}
    ${request}
    toolkit
    source
    entries
    images
    later
    notes
    named
    ptx_only
    reached
    ptx_reached
    allowed
    no_ptx
    folded
    unfolded
  )
  set(${out} ${copy} PARENT_SCOPE)
endfunction()
