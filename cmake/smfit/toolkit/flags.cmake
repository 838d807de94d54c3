# Only this file spells a compiler's flags. <compiler> is nvcc or clang, and each flag is one word.

function(_smfit_image_flags out compiler images)
  cmake_language(CALL _smfit_${compiler}_flags flags "${images}")
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# nvcc runs one front-end pass for all images that share a source.
function(_smfit_nvcc_flags out images)
  string(REPLACE "." "" flags "${images}")
  list(TRANSFORM flags REPLACE "^[0-9af]+$" "\\0(\\0)")
  string(REGEX REPLACE "([0-9af]+)\\(([0-9af]+)\\)" "\\2,code=sm_\\1" flags "${flags}")
  string(REGEX REPLACE "([0-9af]+)-virtual" "\\1,code=compute_\\1" flags "${flags}")
  list(TRANSFORM flags PREPEND "--generate-code=arch=compute_")
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# The link compiles the cubins, so the object needs only each one's source. PTX stays as it is.
function(_smfit_lto_flags out images)
  _smfit_nvcc_flags(flags "${images}")
  list(TRANSFORM flags REPLACE "compute_([0-9a]+),code=sm_.*" "compute_\\1,code=lto_\\1")
  list(REMOVE_DUPLICATES flags)
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Whether clang adds PTX unasked depends on its release and its driver, so that is said each time.
function(_smfit_clang_flags out images)
  string(REPLACE "." "" flags "${images}")
  list(TRANSFORM flags REPLACE "^[0-9af]+$" "--cuda-gpu-arch=sm_\\0")
  list(TRANSFORM flags REPLACE "^([0-9af]+)-virtual$" "--cuda-include-ptx=sm_\\1")
  if(NOT flags STREQUAL "")
    list(PREPEND flags --no-cuda-include-ptx=all)
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Gives flags that put CUB and Thrust into an inline namespace. They need no header such as
# smfit_prelude.h, so they hold no path. An empty comment stands for a space, which keeps each flag
# one word, whether a shell reads it or a script splits the line.
function(_smfit_cub_namespace_flags out namespace)
  set(flags "")
  foreach(library IN ITEMS cub thrust)
    string(TOUPPER "-D${library}_NS" macro)
    list(APPEND flags "${macro}_PREFIX=inline/**/namespace/**/${namespace}{")
    list(APPEND flags "${macro}_POSTFIX=}" "${macro}_QUALIFIER=::${namespace}::${library}")
  endforeach()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

function(_smfit_include_flag out compiler header)
  set(${out} "--pre-include=${header}" PARENT_SCOPE)
  if(compiler STREQUAL "clang")
    set(${out} "--include=${header}" PARENT_SCOPE)
  endif()
endfunction()
