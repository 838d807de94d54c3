# Tells a CMAKE_CUDA_ARCHITECTURES that somebody chose from one that CMake filled in.

# <out> is empty where there is no choice.
function(_smfit_chosen_cmake_architectures out out_source toolkit)
  set(off "^(|OFF|FALSE|NO|N|0|IGNORE|.*NOTFOUND)$")
  _smfit_environment(cudaarchs CUDAARCHS)
  _smfit_value_of(value CMAKE_CUDA_ARCHITECTURES)

  if(DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    # Torch hides the cached value behind a normal variable that says OFF.
    _smfit_hides_cache(hidden CMAKE_CUDA_ARCHITECTURES)
    string(TOUPPER "${value}" upper)
    if(NOT hidden OR upper MATCHES "${off}")
      set(value "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
      if(NOT value STREQUAL cudaarchs)
        _smfit_is_cmake_default(filled_in ${toolkit} "${value}")
        if(filled_in)
          set(value "")
        endif()
      endif()
    endif()
  endif()

  set(source "CMAKE_CUDA_ARCHITECTURES")
  if(value STREQUAL "" OR value STREQUAL cudaarchs)
    set(value "${cudaarchs}")
    string(APPEND source ", set by CUDAARCHS")
  endif()
  string(TOUPPER "${value}" upper)
  if(upper MATCHES "${off}")
    set(value "")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()

# Whether a normal variable stands before the cache entry. With equal values, that only shows
# while the entry is different.
function(_smfit_hides_cache out name)
  set(cached "$CACHE{${name}}")
  set_property(CACHE ${name} PROPERTY VALUE "_smfit")
  string(COMPARE NOTEQUAL "${${name}}" "_smfit" hidden)
  set_property(CACHE ${name} PROPERTY VALUE "${cached}")
  set(${out} ${hidden} PARENT_SCOPE)
endfunction()

# CMake fills in, under its own help string, what nvcc compiles for with the flags of that moment:
# nvcc's default, unless CMAKE_CUDA_FLAGS already had architecture flags.
function(_smfit_is_cmake_default out toolkit value)
  set(${out} 0 PARENT_SCOPE)
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  _smfit_value_of(known_default CACHE{_SMFIT_CMAKE_DEFAULT})
  if(NOT help STREQUAL "CUDA architectures" OR NOT value MATCHES "^[0-9;]+$")
    return()
  elseif(value STREQUAL known_default)
    set(${out} 1 PARENT_SCOPE)
    return()
  endif()

  _smfit_value_of(current CMAKE_CUDA_FLAGS)
  _smfit_value_of(cached CACHE{CMAKE_CUDA_FLAGS})
  _smfit_replace_arch_flags(bare "${cached}" "")
  _smfit_sort_images(numbers "${value}")
  foreach(moment IN ITEMS bare cached current)
    separate_arguments(flags NATIVE_COMMAND "${${moment}}")
    _smfit_dry_run(answer ${toolkit} "${flags}")
    string(REGEX MATCHALL "-arch compute_[0-9]+" found "${answer}")
    string(REPLACE "-arch compute_" "" found "${found}")
    _smfit_sort_images(found "${found}")
    if(found STREQUAL numbers)
      set(_SMFIT_CMAKE_DEFAULT "${value}" CACHE INTERNAL "The architectures that CMake filled in")
      set(${out} 1 PARENT_SCOPE)
      return()
    elseif(found STREQUAL "" AND moment STREQUAL "bare")
      string(REGEX REPLACE "#[^\n]*\n" "" answer "${answer}")
      _smfit_quote(said "${answer}")
      _smfit_fail(
        "nvcc cannot be asked for its default architecture: --dryrun says ${said}."
        "Mend that, or pass -DCMAKE_CUDA_ARCHITECTURES=OFF and name the GPUs in SMFIT_GPUS."
      )
    endif()
  endforeach()
endfunction()
