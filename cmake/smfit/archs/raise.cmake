# Raises images to newer source, without changing the GPUs that they serve. A level is the number of
# the pass whose code a GPU runs.

# Gives a level for each GPU of the mask <gpus> and a last one for later GPUs. It is 0 where none of
# the images runs.
function(_smfit_source_levels out toolkit images gpus)
  _smfit_loaded_images(loaded ${toolkit} "${images}" ${gpus} ${gpus})
  _smfit_sort_images(images "${images}")
  _smfit_plain_ptx(ptx "${images}")
  list(PREPEND ptx -)
  list(GET ptx -1 later)
  list(APPEND loaded ${later})
  string(REGEX REPLACE "[0-9.af]+\\(|\\)|-virtual|[af]" "" levels "${loaded}")
  string(REPLACE "-" 0 levels "${levels}")
  set(${out} "${levels}" PARENT_SCOPE)
endfunction()

# Gives a selection like <selection>, in which no GPU of <gpus> runs source below its entry of
# <levels>. That is <selection> itself where none does.
function(
  _smfit_raise_selection
  out
  request
  selection
  gpus
  levels
)
  set(${out} ${selection} PARENT_SCOPE)
  _smfit_get(${request} toolkit)
  _smfit_get(${selection} images serves given_up)
  set(before "${images}")
  _smfit_mask_gpus(numbers ${toolkit} ${gpus})
  list(POP_BACK levels later_level)

  _smfit_later_image(ptx ${selection})
  if(NOT ptx STREQUAL "" AND ptx VERSION_LESS later_level)
    list(APPEND images ${later_level}-virtual)
  endif()
  foreach(gpu level IN ZIP_LISTS numbers levels)
    _smfit_raise_for_gpu(images ${toolkit} "${images}" ${gpu} ${level})
  endforeach()
  if(images STREQUAL before)
    return()
  endif()

  _smfit_sort_images(images "${images}")
  _smfit_loaded_images(kept ${toolkit} "${images}" ${gpus} ${gpus})
  _smfit_plain_ptx(ptx "${images}")
  string(REGEX MATCH "[^;]+$" ptx "${ptx}")
  list(APPEND kept ${ptx})
  list(REMOVE_ITEM kept "-")
  _smfit_sort_images(images "${kept}")
  _smfit_fit_to_abilities(images more_given_up ${request} "${images}")
  list(APPEND given_up ${more_given_up})

  string(REPLACE ";" "+" raised "${selection}/${images}")
  _smfit_put(${raised} images serves given_up)
  set(${out} ${raised} PARENT_SCOPE)
endfunction()

function(
  _smfit_raise_for_gpu
  out
  toolkit
  images
  gpu
  level
)
  _smfit_field(bit ${toolkit} bit.${gpu})
  _smfit_loaded_images(loaded ${toolkit} "${images}" ${bit} ${bit})
  if(loaded STREQUAL "-")
    return()
  endif()
  _smfit_split_image(old "${loaded}")
  if(NOT old_source_number VERSION_LESS level)
    return()
  endif()

  set(source ${level}${old_source_suffix})
  _smfit_runs_on(own ${toolkit} ${source})
  math(EXPR own "${own} & ${bit}")
  if(old_is_ptx)
    set(image ${source}-virtual)
  elseif(old_number VERSION_GREATER_EQUAL level)
    list(REMOVE_ITEM images "${loaded}")
    _smfit_cubin(image ${old_number}${old_suffix} ${source})
    if(old_number STREQUAL level AND NOT old_suffix STREQUAL "a")
      set(image ${source})
    endif()
  elseif(own)
    set(image ${source})
  else()
    set(image "${gpu}(${source})")
  endif()
  list(APPEND images "${image}")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()
