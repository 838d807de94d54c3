# A file in several kernels is compiled once, with the union of what the built ones ask for.

function(
  _smfit_merge_kernels
  out_images
  out_options
  out_definitions
  target
  request
  path
  names
)
  set(images "")
  set(options "")
  set(definitions "")
  set(option_lists "")
  foreach(name IN LISTS names)
    set(kernel _smfit.kernel.${target}/${name})
    get_property(selection GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.selection)
    get_property(own_images GLOBAL PROPERTY ${selection}.images)
    _smfit_field(own_options ${kernel} options)
    _smfit_field(own_definitions ${kernel} definitions)
    list(APPEND images ${own_images})
    list(APPEND definitions "${own_definitions}")
    # Single options cannot be told from their values, so only a whole list counts as a repeat.
    string(MD5 id "${own_options}")
    if(NOT id IN_LIST option_lists)
      list(APPEND option_lists ${id})
      list(APPEND options "${own_options}")
    endif()
  endforeach()
  _smfit_sort_images(images "${images}")

  list(JOIN names ", " listed)
  set(subject "\"${path}\" is in the kernels ${listed} of ${target}")
  _smfit_cuda_files(cuda_file ${target} "${path}")
  _smfit_without_headers(compiled_file "${path}")
  if(NOT cuda_file STREQUAL "")
    _smfit_check_images_together(${target} ${request} "${names}" "${images}" "${subject}")
  else()
    set(images "")
    if(compiled_file STREQUAL "")
      set(options "")
      set(definitions "")
    endif()
  endif()
  _smfit_check_definitions_together("${definitions}" "${subject}")
  set(${out_images} "${images}" PARENT_SCOPE)
  set(${out_options} "${options}" PARENT_SCOPE)
  set(${out_definitions} "${definitions}" PARENT_SCOPE)
endfunction()

# Images cannot stand together where nvcc refuses them, or where the driver might load an image that
# lacks what one of the kernels is written for.
function(
  _smfit_check_images_together
  target
  request
  names
  images
  subject
)
  set(advice "Give each kernel a file of its own that includes this one, or use FALLBACK_FOR.")
  set(subject "${subject}, whose images cannot stand together")
  _smfit_competing_cubins(pairs "${images}")
  if(NOT pairs STREQUAL "")
    list(POP_FRONT pairs first second)
    _smfit_fail("${subject}: ${first} and ${second} are cubins for the same GPU." "${advice}")
  endif()

  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  foreach(name IN LISTS names)
    get_property(archs GLOBAL PROPERTY _smfit.kernel.${target}/${name}.archs)
    get_property(entries GLOBAL PROPERTY ${archs}.entries)
    get_property(selection GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.selection)
    get_property(own GLOBAL PROPERTY ${selection}.images)
    get_property(serves GLOBAL PROPERTY ${selection}.serves)
    if(entries STREQUAL "" OR NOT serves)
      continue()
    endif()
    _smfit_mask_gpus(gpus ${toolkit} ${serves})
    _smfit_loaded_images(alone ${toolkit} "${own}" ${serves} ${serves})
    _smfit_loaded_images(together ${toolkit} "${images}" ${serves} ${serves})
    foreach(gpu wanted loaded IN ZIP_LISTS gpus alone together)
      _smfit_split_image(wanted "${wanted}")
      _smfit_split_image(loaded "${loaded}")
      # An a image has all that an f image has.
      if(
        loaded_source_number VERSION_LESS wanted_source_number
        OR
          NOT
            (
              wanted_source_suffix STREQUAL ""
              OR loaded_source_suffix MATCHES "a|${wanted_source_suffix}"
            )
      )
        _smfit_fail(
          "${subject}: ${gpu} would load ${loaded}, but ${name} needs ${wanted}."
          "${advice}"
        )
      endif()
    endforeach()
  endforeach()
endfunction()

function(_smfit_check_definitions_together definitions subject)
  if(definitions MATCHES "\\$<")
    return()
  endif()
  foreach(definition IN LISTS definitions)
    if(definition MATCHES "^[^=]+")
      set(seen _smfit_defined_${CMAKE_MATCH_0})
      if(NOT definition MATCHES "=")
        string(APPEND definition "=1")
      endif()
      if(DEFINED ${seen} AND NOT ${seen} STREQUAL definition)
        _smfit_fail(
          "${subject}, which define both ${${seen}} and ${definition}."
          "The file is compiled once. Give each kernel a file of its own that includes this one."
        )
      endif()
      set(${seen} "${definition}")
    endif()
  endforeach()
endfunction()
