# Where an image runs. The rule gives a span, from which come both the planner's GPU masks and the
# conditions in the generated header.

# A span is "first;last;excluded...", in present numbers. "later" as last means no end.
function(_smfit_image_span out toolkit image)
  _smfit_split_image(image "${image}")
  _smfit_present_number(first ${image_number})
  get_property(tegra GLOBAL PROPERTY _smfit.data.tegra)
  if(image_is_ptx AND image_suffix STREQUAL "")
    set(span ${first} later)
    # A toolkit that has a GPU under an old, lower number cannot build for it from this source.
    get_property(gpus GLOBAL PROPERTY ${toolkit}.gpus)
    get_property(present GLOBAL PROPERTY ${toolkit}.present)
    foreach(gpu number IN ZIP_LISTS gpus present)
      if(gpu VERSION_LESS image_number AND number VERSION_GREATER first)
        list(APPEND span ${number})
      endif()
    endforeach()
  elseif(image_suffix STREQUAL "a" OR first IN_LIST tegra)
    set(span ${first} ${first})
  else()
    string(REGEX REPLACE "\\..$" ".9" last ${first})
    set(span ${first} ${last})
    foreach(part IN LISTS tegra)
      if(part VERSION_GREATER first AND part VERSION_LESS_EQUAL last)
        list(APPEND span ${part})
      endif()
    endforeach()
  endif()
  set(${out} "${span}" PARENT_SCOPE)
endfunction()

function(_smfit_span_mask out toolkit span)
  list(POP_FRONT span first last)
  get_property(present GLOBAL PROPERTY ${toolkit}.present)
  set(bits "0")
  get_property(all_bits GLOBAL PROPERTY ${toolkit}.bits)
  foreach(gpu bit IN ZIP_LISTS present all_bits)
    if(gpu VERSION_GREATER_EQUAL first AND NOT gpu IN_LIST span)
      if(last STREQUAL "later" OR gpu VERSION_LESS_EQUAL last)
        string(APPEND bits "|${bit}")
      endif()
    endif()
  endforeach()
  math(EXPR mask "${bits}")
  set(${out} ${mask} PARENT_SCOPE)
endfunction()

# The mask of the toolkit's GPUs on which one of the images runs.
function(_smfit_runs_on out toolkit images)
  get_property(_smfit_memo GLOBAL PROPERTY "${toolkit}.runs_on.${images}")
  if(NOT DEFINED _smfit_memo)
    if(images MATCHES "^[^;]+$")
      _smfit_image_span(span ${toolkit} "${images}")
      _smfit_span_mask(_smfit_memo ${toolkit} "${span}")
    else()
      set(bits 0)
      foreach(image IN LISTS images)
        _smfit_runs_on(mask ${toolkit} "${image}")
        string(APPEND bits "|${mask}")
      endforeach()
      math(EXPR _smfit_memo "${bits}")
    endif()
    set_property(GLOBAL PROPERTY "${toolkit}.runs_on.${images}" ${_smfit_memo})
  endif()
  set(${out} ${_smfit_memo} PARENT_SCOPE)
endfunction()

function(_smfit_mask_gpus out toolkit mask)
  get_property(_smfit_memo GLOBAL PROPERTY ${toolkit}.gpus_in.${mask})
  if(NOT DEFINED _smfit_memo)
    # The rest is often known already.
    math(EXPR lowest "${mask} & -${mask}")
    math(EXPR rest "${mask} - ${lowest}")
    _smfit_mask_gpus(_smfit_memo ${toolkit} ${rest})
    get_property(gpu GLOBAL PROPERTY ${toolkit}.gpu.${lowest})
    list(PREPEND _smfit_memo ${gpu})
    set_property(GLOBAL PROPERTY ${toolkit}.gpus_in.${mask} "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

# For each GPU of the mask <listed> in order, the image that the driver loads there. It is "-" where
# there is none, and outside the mask <wanted>.
function(
  _smfit_loaded_images
  out
  toolkit
  images
  listed
  wanted
)
  _smfit_driver_order(images "${images}")
  _smfit_mask_gpus(gpus ${toolkit} ${listed})
  # Each GPU stands as <gpu> until an image takes its place.
  string(REPLACE ";" ">;<" loaded "<${gpus}>")
  foreach(image IN LISTS images)
    _smfit_runs_on(runs ${toolkit} "${image}")
    math(EXPR taken "${runs} & ${wanted}")
    math(EXPR wanted "${wanted} - ${taken}")
    _smfit_mask_gpus(takers ${toolkit} ${taken})
    foreach(gpu IN LISTS takers)
      string(REPLACE "<${gpu}>" "${image}" loaded "${loaded}")
    endforeach()
  endforeach()
  string(REGEX REPLACE "<[0-9.]*>" "-" loaded "${loaded}")
  set(${out} "${loaded}" PARENT_SCOPE)
endfunction()
