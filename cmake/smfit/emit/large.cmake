# LARGE: a linker script for a file with more than 2 GiB of GPU code.

function(_smfit_emit_large target)
  _smfit_get(_smfit.target.${target} large type)
  if(NOT large)
    return()
  endif()
  # All targets name the same file, so that CMake passes it once where several meet in a link.
  set(option "$<HOST_LINK:-T${CMAKE_CURRENT_FUNCTION_LIST_DIR}/large.ld>")
  if(type MATCHES "^(STATIC|OBJECT)")
    target_link_options(${target} INTERFACE "$<BUILD_INTERFACE:${option}>")
  else()
    target_link_options(${target} PRIVATE "${option}")
  endif()
endfunction()
