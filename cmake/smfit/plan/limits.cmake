# What a compile cannot do, and what an output other than an object has made of a target's images.

function(_smfit_refuse_what_it_cannot_do target)
  _smfit_get(_smfit.target.${target} abilities rdc has_rdc_kernel makes_objects)
  _smfit_field(can_link ${abilities} rdc)
  _smfit_get(${abilities} name outputs)
  if((rdc OR has_rdc_kernel) AND NOT can_link)
    _smfit_fail(
      "${target} has relocatable device code, whose link smfit cannot plan with ${name}."
      "Build it with nvcc, or without RDC, LTO and CUDA_SEPARABLE_COMPILATION."
    )
  elseif(NOT makes_objects AND NOT outputs)
    _smfit_fail(
      "${target} is compiled to images and not to objects, which smfit cannot plan with ${name}."
      "Build it with nvcc."
    )
  endif()
endfunction()

function(_smfit_check_limits target request)
  set(planned _smfit.planned.${target})
  _smfit_get(_smfit.target.${target} abilities kernels)
  _smfit_get(${request} toolkit pairs output)
  _smfit_get(${abilities} name caution caution_from)
  if(pairs MATCHES "one|none")
    _smfit_field(codes ${planned} given_up)
    foreach(kernel IN LISTS kernels)
      _smfit_get(_smfit.choice.${target}/final/${kernel} selection)
      _smfit_get(${selection} given_up)
      list(APPEND codes ${given_up})
    endforeach()
    list(FILTER codes INCLUDE REGEX "\\(")
    if(NOT codes STREQUAL "")
      _smfit_sort_images(codes "${codes}")
      _smfit_from_own_source(own "${codes}")
      _smfit_note(
        ${planned}
        pairs_${pairs}
        name
        ${name}
        codes
        "${codes}"
        own
        "${own}"
      )
    endif()
  endif()
  _smfit_get(${toolkit} release)
  if(NOT caution STREQUAL "" AND release VERSION_GREATER_EQUAL caution_from)
    _smfit_note(${planned} caution release ${release} caution "${caution}")
  endif()
  if(NOT output STREQUAL "")
    _smfit_check_single_images(${target} ${output})
  endif()
endfunction()

function(_smfit_check_single_images target output)
  set(property CUDA_${output}_COMPILATION)
  _smfit_get(_smfit.planned.${target} units)
  set(single "^[^;]+-virtual$")
  set(advice "Give its ARCHS a +PTX entry at or below them all, or make a target for each GPU.")
  if(output STREQUAL "CUBIN")
    set(single "^[^;v]+$")
    set(
      advice
      "Make a target for each GPU with GPUS of smfit_target, or use CUDA_FATBIN_COMPILATION."
    )
  endif()
  foreach(unit IN LISTS units)
    _smfit_get(${unit} images)
    if(NOT images STREQUAL "" AND NOT images MATCHES "${single}")
      _smfit_describe_unit(subject ${unit})
      list(JOIN images " " images)
      _smfit_fail(
        "${property} writes one image of its kind, and none can stand for ${images} in ${subject}."
        "${advice}"
      )
    endif()
  endforeach()
  _smfit_get(_smfit.target.${target} wants_verify)
  if(wants_verify AND NOT output STREQUAL "CUBIN")
    _smfit_fail("VERIFY cannot read what ${property} makes of ${target}." "Leave VERIFY out.")
  endif()
  _smfit_note(_smfit.planned.${target} single_image property ${property})
endfunction()
