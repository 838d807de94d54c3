# What VERIFY needs to know.

function(_smfit_declare_verify target)
  set(purpose "VERIFY in smfit_target(${target})")
  if(NOT CMAKE_SYSTEM_NAME MATCHES "^(Linux|QNX|Android)$")
    _smfit_fail("${purpose} reads only ELF files." "Leave it out on ${CMAKE_SYSTEM_NAME}.")
  endif()
  _smfit_locate_program(verify "${purpose}")
  _smfit_value_of(ignored SMFIT_VERIFY_IGNORE)
  string(REGEX MATCHALL "[^;, \t\r\n\"']+" ignored "${ignored}")
  get_target_property(type ${target} TYPE)
  get_target_property(binary_dir ${target} BINARY_DIR)
  _smfit_find_cuobjdump(cuobjdump)
  _smfit_put(
    _smfit.target.${target}
    verify
    ignored
    type
    binary_dir
    cuobjdump
  )
endfunction()

function(_smfit_find_cuobjdump out)
  _smfit_compiler_setting(compiler CMAKE_CUDA_COMPILER)
  _smfit_compiler_setting(root CMAKE_CUDA_COMPILER_TOOLKIT_ROOT)
  get_filename_component(tools "${compiler}" REALPATH)
  get_filename_component(tools "${tools}" DIRECTORY)
  set(${out} "" PARENT_SCOPE)
  foreach(place IN ITEMS "${root}/bin" "${tools}")
    if(EXISTS "${place}/cuobjdump")
      set(${out} "${place}/cuobjdump" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_smfit_observe_verify target)
  _smfit_get(_smfit.target.${target} verify ignored)
  if(NOT verify STREQUAL "")
    _smfit_named_targets(targets "${ignored}")
    list(APPEND ignored ${targets})
    get_target_property(excluded_from_all ${target} EXCLUDE_FROM_ALL)
    _smfit_put(_smfit.target.${target} ignored excluded_from_all)
  endif()
endfunction()
