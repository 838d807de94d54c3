# Sets up a target's device link, and what it tells users outside this build.

function(_smfit_emit_device_link target)
  set(link _smfit.link.${target})
  _smfit_get(${link} resolve drops_architectures lto_in exporters)
  if(NOT resolve STREQUAL "")
    set_target_properties(${target} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ${resolve})
  endif()
  if(drops_architectures)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF)
  endif()
  if(NOT exporters STREQUAL "")
    string(REGEX REPLACE "[^A-Za-z0-9;]" "_" marks "${exporters}")
    string(REGEX REPLACE "[^;]+" "_SMFIT_LINKS_\\0;1" marks "${marks}")
    set_target_properties(${target} PROPERTIES ${marks})
  endif()

  _smfit_device_link_flags(options ${target})
  _smfit_add_old_device_link_flags(${target} "${options}")
  if("ALL" IN_LIST lto_in)
    _smfit_add_old_device_link_flags(${target} -dlto)
  elseif(NOT lto_in STREQUAL "")
    list(TRANSFORM lto_in PREPEND "lto-in:" OUTPUT_VARIABLE marks)
    _smfit_add_old_device_link_flags(${target} "${marks}")
  endif()
  string(REPLACE "," "$<COMMA>" options "${options}")
  list(TRANSFORM options REPLACE ".+" "$<DEVICE_LINK:\\0>")
  _smfit_lto_link_option(lto "${lto_in}")
  list(APPEND options ${lto})
  set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS ${options})
  _smfit_export_device_link(${target})
endfunction()

# All but the one for LTO, as plain words.
function(_smfit_device_link_flags out target)
  _smfit_get(_smfit.link.${target} command_images leaves_files_out)
  _smfit_field(options _smfit.planned.${target} link_options)
  _smfit_nvcc_flags(flags "${command_images}")
  list(APPEND options ${flags})
  if(leaves_files_out)
    list(APPEND options -Xnvlink=--suppress-arch-warning)
  endif()
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

function(_smfit_lto_link_option out configurations)
  set(option "$<DEVICE_LINK:-dlto>")
  if(configurations STREQUAL "")
    set(option "")
  elseif(NOT "ALL" IN_LIST configurations)
    list(JOIN configurations "," configurations)
    set(option "$<$<CONFIG:${configurations}>:${option}>")
  endif()
  set(${out} "${option}" PARENT_SCOPE)
endfunction()

function(_smfit_export_device_link target)
  _smfit_get(_smfit.link.${target} exported_images exports_lto users_must_link)
  set(options "")
  foreach(image IN LISTS exported_images)
    # nvcc refuses N with Nf. Either takes the code of both, so the user's own choice stands.
    string(REPLACE "f" "" image ${image})
    _smfit_nvcc_flags(flag ${image})
    string(REPLACE "," "$<COMMA>" flag "${flag}")
    string(REPLACE "." "" number ${image})
    set(family "$<FILTER:$<TARGET_PROPERTY:CUDA_ARCHITECTURES>,INCLUDE,^${number}f(-real)?$>")
    list(APPEND options "$<$<NOT:$<BOOL:${family}>>:$<DEVICE_LINK:${flag}>>")
  endforeach()
  _smfit_lto_link_option(lto "${exports_lto}")
  list(APPEND options ${lto})

  # A link that smfit has planned has a mark for each of these libraries.
  string(MAKE_C_IDENTIFIER "_SMFIT_LINKS_${target}" mark)
  set(unplanned "$<NOT:$<BOOL:$<TARGET_PROPERTY:${mark}>>>")
  foreach(option IN LISTS options)
    set_property(
      TARGET ${target}
      APPEND
      PROPERTY
        INTERFACE_LINK_OPTIONS
          "$<INSTALL_INTERFACE:${option}>"
          "$<BUILD_INTERFACE:$<${unplanned}:${option}>>"
    )
  endforeach()

  # This is how CMake knows that the library's users need a device link.
  if(users_must_link)
    set_property(TARGET ${target} APPEND PROPERTY EXPORT_PROPERTIES CUDA_SEPARABLE_COMPILATION)
  endif()
endfunction()
