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
  _smfit_needs_suffix(suffixed ${toolkit} "${entries}")
  math(EXPR rest "${named} & (${rest})")
  _smfit_mask_gpus(gpus ${toolkit} ${rest})
  _smfit_loaded_images(loaded ${toolkit} "${images}" ${rest} ${rest})
  foreach(gpu image IN ZIP_LISTS gpus loaded)
    _smfit_lacks_suffix(refused ${toolkit} "${image}" ${suffixed})
    if(refused AND image MATCHES "-virtual")
      set(image ${gpu}-virtual)
    elseif(refused)
      set(image ${gpu})
    endif()
    list(APPEND own "${image}")
  endforeach()
  list(REMOVE_ITEM own "-")

  _smfit_entries_cover(portable ${toolkit} "${entries}" "-virtual")
  set(later_images "")
  foreach(ptx IN LISTS later)
    string(REPLACE "-virtual" "" gpu ${ptx})
    _smfit_field(bit ${toolkit} bit.${gpu})
    math(EXPR taken "${portable} & ${bit}")
    if(NOT taken)
      _smfit_pass_for_any(pass ${request} "${entries}" "${own}" ${gpu})
      list(APPEND later_images ${pass}-virtual)
    endif()
  endforeach()

  # A reached GPU keeps the request's cubin, unless an image runs there already.
  _smfit_runs_on(runs ${toolkit} "${own}")
  math(EXPR gaps "${reached} & ${open} & ~${runs}")
  _smfit_mask_gpus(gpus ${toolkit} ${gaps})
  _smfit_loaded_images(loaded ${toolkit} "${images}" ${gaps} ${gaps})
  foreach(gpu image IN ZIP_LISTS gpus loaded)
    _smfit_lacks_suffix(refused ${toolkit} "${image}" ${suffixed})
    if(refused)
      _smfit_field(bit ${toolkit} bit.${gpu})
      _smfit_images_that_run(others ${toolkit} "${own};${later_images}" ${bit})
      if(NOT others STREQUAL "")
        continue()
      endif()
      _smfit_passes(pass "${image}")
      _smfit_pass_for_any(pass ${request} "${entries}" "${own}" ${pass})
      _smfit_cubin(image ${gpu} ${pass})
    endif()
    list(APPEND own "${image}")
  endforeach()
  list(APPEND own ${later_images})
  list(REMOVE_ITEM own "-")
  set(${out} "${own}" PARENT_SCOPE)
endfunction()

# Gives the mask of the GPUs for which the source is written only with a suffix. Such source may
# refuse to compile as the plain architecture.
function(_smfit_needs_suffix out toolkit entries)
  _smfit_entries_cover(suffixed ${toolkit} "${entries}" "[0-9][af]")
  _smfit_entries_cover(plain ${toolkit} "${entries}" "[0-9](-|$)")
  math(EXPR mask "${suffixed} & ~${plain}")
  set(${out} ${mask} PARENT_SCOPE)
endfunction()

# Says whether an image comes from the plain pass of a GPU in the mask <suffixed>.
function(_smfit_lacks_suffix out toolkit image suffixed)
  set(${out} 0 PARENT_SCOPE)
  _smfit_passes(pass "${image}")
  if(pass MATCHES "[0-9]$")
    _smfit_field(bit ${toolkit} bit.${pass})
    math(EXPR lacks "${bit} & ${suffixed}")
    set(${out} ${lacks} PARENT_SCOPE)
  endif()
endfunction()

# Gives the plain pass from which any serves <gpu> and later GPUs. That is the GPU's own, unless it
# needs a suffix. Then it is the highest below it that no entry has claimed: one that <images> have
# already, or else one of a major without such entries.
function(
  _smfit_pass_for_any
  out
  request
  entries
  images
  gpu
)
  set(${out} ${gpu} PARENT_SCOPE)
  _smfit_get(${request} toolkit allowed)
  _smfit_needs_suffix(suffixed ${toolkit} "${entries}")
  _smfit_lacks_suffix(refused ${toolkit} ${gpu} ${suffixed})
  if(NOT refused)
    return()
  endif()
  _smfit_entries_cover(claimed ${toolkit} "${entries}" "[0-9af]$")
  _smfit_field(bit ${toolkit} bit.${gpu})
  math(EXPR free "(${bit} - 1) & ~${claimed} & ${allowed}")
  _smfit_mask_gpus(free ${toolkit} ${free})
  _smfit_mask_gpus(suffixed ${toolkit} ${suffixed})
  list(TRANSFORM suffixed REPLACE "\\..*" "" OUTPUT_VARIABLE suffixed_majors)
  _smfit_passes(passes "${images}")
  _smfit_get(_smfit.data tegra)
  set(existing "")
  set(new "")
  foreach(candidate IN LISTS free)
    _smfit_present_number(present ${candidate})
    string(REGEX MATCH "^[0-9]+" major ${candidate})
    if(candidate IN_LIST passes)
      set(existing ${candidate})
    elseif(NOT present IN_LIST tegra AND NOT major IN_LIST suffixed_majors)
      set(new ${candidate})
    endif()
  endforeach()
  set(choices ${existing} ${new} ${gpu})
  list(GET choices 0 pass)
  set(${out} ${pass} PARENT_SCOPE)
endfunction()

# Gives the mask of the GPUs for which the entries that match <pattern> are written.
function(_smfit_entries_cover out toolkit entries pattern)
  list(FILTER entries INCLUDE REGEX "${pattern}")
  set(mask 0)
  foreach(entry IN LISTS entries)
    _smfit_field(written ${toolkit} written.${entry})
    math(EXPR mask "${mask} | ${written}")
  endforeach()
  set(${out} ${mask} PARENT_SCOPE)
endfunction()

# KEEP_PTX for any: the PTX of the highest pass, unless there is PTX for later GPUs already.
function(_smfit_add_highest_ptx out request entries images)
  _smfit_plain_ptx(ptx "${images}")
  if(ptx STREQUAL "" AND NOT images STREQUAL "")
    _smfit_highest_pass(highest "${images}")
    _smfit_pass_for_any(pass ${request} "${entries}" "${images}" ${highest})
    list(APPEND images ${pass}-virtual)
  endif()
  set(${out} "${images}" PARENT_SCOPE)
endfunction()
