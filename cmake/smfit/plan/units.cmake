# Which files a target compiles, and how. Files that are compiled alike form a unit.
#
# record unit.<id>  A unit is files that are compiled alike.
#   target, kernels, files  These say whose files they are.
#   images, options, definitions, cost_options  The files are compiled with these.
#   relocatable, lto  These are 1 for relocatable code, and for code that is compiled for LTO.
#   cub_namespace  CUB and Thrust are put into this namespace, unless it is empty.
#   carries_plan  This is 1 for the one file whose object carries the plan.

function(_smfit_make_units target request)
  set(record _smfit.target.${target})
  _smfit_get(${record} kernels shared others)
  _smfit_get(_smfit.planned.${target} selection)
  _smfit_get(${selection} images given_up)
  _smfit_drop_left_out_files(placeholder ${target})
  if(placeholder MATCHES "\\.cu$")
    list(APPEND others "${placeholder}")
  endif()
  _smfit_put(_smfit.planned.${target} others placeholder)
  _smfit_add_unit(${target} "" "${others}" "${images}" "" "")
  if(NOT others STREQUAL "")
    _smfit_append(_smfit.planned.${target} given_up "${given_up}")
  endif()

  list(REMOVE_DUPLICATES shared)
  set(merged "")
  foreach(path IN LISTS shared)
    _smfit_built_owners(built ${target} "${path}")
    if(built MATCHES ";")
      _smfit_merge_kernels(images options definitions ${target} ${request} "${path}" "${built}")
      _smfit_fit_to_abilities(images given_up ${request} "${images}")
      _smfit_append(_smfit.planned.${target} given_up "${given_up}")
      _smfit_add_unit(${target} "${built}" "${path}" "${images}" "${options}" "${definitions}")
      list(APPEND merged "${path}")
    endif()
  endforeach()

  foreach(name IN LISTS kernels)
    get_property(cause GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.cause)
    if(NOT cause MATCHES "^(no_cuda_source)?$")
      continue()
    endif()
    get_property(selection GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.selection)
    get_property(images GLOBAL PROPERTY ${selection}.images)
    _smfit_get(_smfit.kernel.${target}/${name} sources options definitions target_definitions)
    if(NOT merged STREQUAL "")
      list(REMOVE_ITEM sources ${merged})
    endif()
    _smfit_add_unit(${target} ${name} "${sources}" "${images}" "${options}" "${definitions}")
    if(cause STREQUAL "" AND NOT target_definitions STREQUAL "")
      _smfit_append(_smfit.planned.${target} definitions "${target_definitions}")
    endif()
  endforeach()
endfunction()

function(
  _smfit_add_unit
  target
  kernels
  files
  images
  options
  definitions
)
  if(NOT files STREQUAL "")
    # Headers and host files have no images, so nothing that compares images looks at them.
    _smfit_cuda_files(cuda_files ${target} "${files}")
    if(cuda_files STREQUAL "")
      set(images "")
    endif()
    _smfit_new_record(unit unit)
    _smfit_put(
      ${unit}
      target
      kernels
      files
      images
      options
      definitions
    )
    set_property(GLOBAL APPEND PROPERTY _smfit.planned.${target}.units ${unit})
  endif()
endfunction()

# Gives some of a unit's files a unit of their own, <out>, which starts as a copy. If they are all
# of its files, <out> is the unit itself.
function(_smfit_split_unit out unit moved)
  _smfit_get(${unit} target files)
  list(REMOVE_ITEM files ${moved})
  set(copy ${unit})
  if(NOT files STREQUAL "")
    _smfit_put(${unit} files)
    _smfit_new_record(copy unit)
    _smfit_copy(
      ${copy}
      ${unit}
      target
      kernels
      images
      options
      definitions
      relocatable
      lto
      cub_namespace
      cost_options
    )
    _smfit_set(${copy} files "${moved}")
    _smfit_append(_smfit.planned.${target} units ${copy})
  endif()
  set(${out} ${copy} PARENT_SCOPE)
endfunction()

# The kernels that have a file, and are built.
function(_smfit_built_owners out target path)
  get_property(names GLOBAL PROPERTY "_smfit.target.${target}.owners.${path}")
  set(built "")
  foreach(name IN LISTS names)
    get_property(cause GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.cause)
    if(cause STREQUAL "")
      list(APPEND built ${name})
    endif()
  endforeach()
  set(${out} "${built}" PARENT_SCOPE)
endfunction()

# CMake refuses a target with nothing to compile, so one whose kernels are all left out gets an
# empty file, <out_placeholder>, and what links to it keeps building.
function(_smfit_drop_left_out_files out_placeholder target)
  set(planned _smfit.planned.${target})
  _smfit_get(_smfit.target.${target} kernels has_other_sources empty_source)
  foreach(name IN LISTS kernels)
    get_property(cause GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.cause)
    get_property(sources GLOBAL PROPERTY _smfit.kernel.${target}/${name}.sources)
    if(cause MATCHES "^(no_cuda_source)?$")
      set_property(GLOBAL APPEND PROPERTY ${planned}.kept "${sources}")
    else()
      set_property(GLOBAL APPEND PROPERTY ${planned}.dropped "${sources}")
    endif()
  endforeach()
  _smfit_take(kept ${planned} kept)
  _smfit_get(${planned} dropped)
  list(REMOVE_ITEM dropped "" ${kept})
  list(REMOVE_DUPLICATES dropped)
  _smfit_put(${planned} dropped)

  _smfit_without_headers(kept "${kept}")
  if(kernels STREQUAL "" OR has_other_sources OR NOT kept STREQUAL "")
    set(empty_source "")
  endif()
  set(${out_placeholder} "${empty_source}" PARENT_SCOPE)
endfunction()

# A unit as messages name it.
function(_smfit_describe_unit out unit)
  _smfit_get(${unit} target kernels files)
  if(kernels STREQUAL "")
    set(${out} "the code of ${target} outside its kernels" PARENT_SCOPE)
  elseif(kernels MATCHES ";")
    set(${out} "\"${files}\" of ${target}" PARENT_SCOPE)
  else()
    set(${out} "kernel \"${kernels}\" of ${target}" PARENT_SCOPE)
  endif()
endfunction()

# The images of all files that an smfit target compiles.
function(_smfit_compiled_images out target)
  set(planned _smfit.planned.${target})
  _smfit_get(${planned} units)
  foreach(unit IN LISTS units)
    get_property(images GLOBAL PROPERTY ${unit}.images)
    set_property(GLOBAL APPEND PROPERTY ${planned}.compiled "${images}")
  endforeach()
  _smfit_take(images ${planned} compiled)
  list(REMOVE_DUPLICATES images)
  set(${out} "${images}" PARENT_SCOPE)
endfunction()
