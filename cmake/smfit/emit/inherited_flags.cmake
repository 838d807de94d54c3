# Keeps the architecture flags that a target would inherit away from it, while other targets build
# as before. collect/inherited_flags.cmake and collect/directories.cmake find them.

function(_smfit_take_architectures target)
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF _SMFIT_TARGET 1)
endfunction()

# Flags that other targets read too are made to count only for those.
function(_smfit_apply_edits edits)
  set(ours "$<BOOL:$<TARGET_PROPERTY:_SMFIT_TARGET>>")
  foreach(edit IN LISTS edits)
    _smfit_get(
      ${edit}
      owner
      file
      property
      value
      shared
      is_for_cxx_too
    )
    set(condition "$<$<NOT:${ours}>:")
    if(is_for_cxx_too)
      set(condition "$<$<NOT:$<AND:${ours},$<COMPILE_LANGUAGE:CUDA>>>:")
    endif()
    string(FIND "${value}" "${condition}" masked)
    if(NOT shared AND NOT is_for_cxx_too)
      _smfit_replace_arch_flags(value "${value}" "")
    elseif(masked EQUAL -1)
      _smfit_replace_arch_flags(value "${value}" "${condition}\\2>")
    endif()
    if(file STREQUAL "")
      set_property(TARGET ${owner} PROPERTY ${property} "${value}")
    else()
      set_property(SOURCE "${file}" TARGET_DIRECTORY ${owner} PROPERTY ${property} "${value}")
    endif()
  endforeach()
endfunction()

# Gives a directory's other targets the flags that were taken out of its variables.
function(_smfit_move_flags directory)
  _smfit_get("${directory}" stripped recipients)
  foreach(variable IN LISTS stripped)
    _smfit_field(flags "${directory}" flags.${variable})
    string(REPLACE "," "$<COMMA>" option "SHELL:${flags}")
    if(variable MATCHES "^CMAKE_CUDA_FLAGS_(.+)")
      set(option "$<$<CONFIG:${CMAKE_MATCH_1}>:${option}>")
    endif()
    foreach(target IN LISTS recipients)
      target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${option}>")
      set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "$<DEVICE_LINK:${option}>")
      _smfit_add_old_device_link_flags(${target} "${flags}")
    endforeach()
  endforeach()
endfunction()
