# Finds the architecture flags in a target's properties and its sources'. A source's options can add
# architectures but never remove one, so each place is handled.
#
# record edit.<id>  This is a property that has architecture flags.
#   owner, file  The property belongs to this target, or to this source of it.
#   property, value  These are its name and its value.
#   shared  This is 1 if other targets read it too.
#   is_for_cxx_too  This is 1 if C++ files may need the flags, as where Kokkos sends them to nvcc.

# <out> is empty unless somebody has given the property a value of its own.
function(_smfit_own_architectures out target)
  get_target_property(own ${target} CUDA_ARCHITECTURES)
  get_target_property(directory ${target} BINARY_DIR)
  get_directory_property(initial DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_ARCHITECTURES)
  _smfit_value_of(cached CACHE{CMAKE_CUDA_ARCHITECTURES})
  if(NOT own OR own STREQUAL initial OR own STREQUAL cached)
    set(own "")
  endif()
  set(${out} "${own}" PARENT_SCOPE)
endfunction()

# As the target is handed to smfit, which then turns the property off.
function(_smfit_observe_architectures target)
  _smfit_own_architectures(own ${target})
  if(NOT own STREQUAL "")
    _smfit_note_replaced_once(${target} "${own}" "the CUDA_ARCHITECTURES property")
  endif()
endfunction()

function(_smfit_observe_target_flags target)
  foreach(property IN ITEMS COMPILE_OPTIONS COMPILE_FLAGS)
    get_target_property(value ${target} ${property})
    _smfit_find_arch_flags(flags "${value}")
    if(NOT flags STREQUAL "")
      _smfit_note_replaced_once(${target} "${flags}" "the target's ${property}")
      _smfit_add_edit(${target} "" ${property} "${value}" 0)
    endif()
  endforeach()
endfunction()

function(_smfit_observe_source_flags target path)
  get_source_file_property(ignored "${path}" TARGET_DIRECTORY ${target} CUDA_ARCHITECTURES)
  if(ignored)
    _smfit_append(_smfit.target.${target} files_with_architectures "${path}")
  endif()
  foreach(property IN ITEMS COMPILE_OPTIONS COMPILE_FLAGS)
    get_source_file_property(value "${path}" TARGET_DIRECTORY ${target} ${property})
    if(value)
      _smfit_append(_smfit.target.${target} flagged_files "${path}")
      _smfit_append(_smfit.target.${target} "flags.${path}" "${value}")
      _smfit_has_relocatable_flag(relocatable "${value}")
      if(relocatable)
        _smfit_append(_smfit.target.${target} rdc_files "${path}")
      endif()
      _smfit_find_arch_flags(flags "${value}")
      if(NOT flags STREQUAL "")
        _smfit_note_replaced_once(${target} "${flags}" "a source's ${property}")
        _smfit_add_edit(${target} "${path}" ${property} "${value}" 1)
      endif()
    endif()
  endforeach()
endfunction()

function(
  _smfit_add_edit
  owner
  file
  property
  value
  shared
)
  _smfit_new_record(edit edit)
  _smfit_value_of(compiler CMAKE_CXX_COMPILER)
  set(is_for_cxx_too 0)
  if(value MATCHES "COMPILE_LANG[A-Z_]*:([A-Z]+,)*CXX" OR compiler MATCHES "nvcc[^/]*$")
    set(is_for_cxx_too 1)
  endif()
  _smfit_put(
    ${edit}
    owner
    file
    property
    value
    shared
    is_for_cxx_too
  )
  _smfit_append(_smfit.project edits ${edit})
endfunction()

function(_smfit_note_replaced_once target flags place)
  list(JOIN flags " " flags)
  _smfit_first_time(first _smfit.target.${target} "noted.${place}/${flags}")
  if(first)
    _smfit_note_replaced(_smfit.target.${target} "${flags}" "${place}")
  endif()
endfunction()
