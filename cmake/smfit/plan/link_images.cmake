# Which images a device link makes.
#
# The link makes one image for each architecture on its command line, from the objects that have
# code for it, and leaves the others out. A GPU loads one of those images and no other. With none
# to load, the driver links the objects' own cubins and PTX when the program starts.

# <out> are the images to add to <given>, those on the command line already. <objects> are the
# images of all objects together, and <named> and <reached> masks of the GPUs to serve.
function(
  _smfit_link_images
  out
  toolkit
  objects
  given
  named
  reached
  lto
)
  list(FILTER given EXCLUDE REGEX "-virtual")
  list(TRANSFORM given REPLACE "\\(.*" "")
  get_property(gpus GLOBAL PROPERTY ${toolkit}.gpus)
  get_property(bits GLOBAL PROPERTY ${toolkit}.bits)
  set(added "")
  foreach(gpu bit IN ZIP_LISTS gpus bits)
    _smfit_images_that_run(needed ${toolkit} "${objects}" ${bit})
    _smfit_images_that_run(loadable ${toolkit} "${given};${added}" ${bit})
    if(needed STREQUAL "")
      continue()
    elseif(loadable STREQUAL "")
      _smfit_needs_first_image(add ${toolkit} "${needed}" ${bit} ${named} ${reached} ${lto})
    else()
      _smfit_driver_order(loadable "${loadable}")
      list(GET loadable 0 loaded)
      _smfit_link_leaves_out(add ${loaded} "${needed}")
    endif()
    if(NOT add)
      continue()
    elseif(needed MATCHES "[0-9]a")
      list(APPEND added ${gpu}a)
    elseif(needed MATCHES "f")
      list(APPEND added ${gpu}f)
    else()
      list(APPEND added ${gpu})
    endif()
  endforeach()
  set(${out} "${added}" PARENT_SCOPE)
endfunction()

# For a GPU that loads no linked image so far. One that has only PTX is left to the driver. So is a
# reached one, unless something was compiled just for it: an image that nobody asked for would fail
# the whole link if its code called a function that only the requested GPUs have. LTO objects hold
# nothing that the driver could link.
function(
  _smfit_needs_first_image
  out
  toolkit
  needed
  bit
  named
  reached
  lto
)
  set(cubins "${needed}")
  list(FILTER cubins EXCLUDE REGEX "-virtual")
  _smfit_images_that_run(requested ${toolkit} "${cubins}" ${named})
  math(EXPR is_named "${bit} & ${named}")
  math(EXPR is_reached "${bit} & ${reached}")
  set(${out} 0 PARENT_SCOPE)
  if(
    NOT cubins STREQUAL ""
    AND (is_named OR (is_reached AND (lto OR NOT requested STREQUAL cubins)))
  )
    set(${out} 1 PARENT_SCOPE)
  endif()
endfunction()

# A linked image takes the lower images that run where it does, but an "a" image only as itself.
# CUDA 13.0 and older are laxer, which nothing here relies on.
function(_smfit_link_leaves_out out linked images)
  _smfit_split_image(linked ${linked})
  set(${out} 0 PARENT_SCOPE)
  foreach(image IN LISTS images)
    _smfit_split_image(image "${image}")
    if(
      image_number VERSION_GREATER linked_number
      OR (image_suffix STREQUAL "a" AND NOT linked_suffix STREQUAL "a")
    )
      set(${out} 1 PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
