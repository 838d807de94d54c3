# The flags that the plan adds to nvcc's command line for a unit, as plain words.

function(_smfit_unit_flags out unit lto)
  _smfit_get(
    ${unit}
    target
    images
    selected
    cub_namespace
    cost_options
    carries_plan
  )
  get_property(_smfit_memo GLOBAL PROPERTY "_smfit.flags.${images}/${lto}")
  if(NOT DEFINED _smfit_memo)
    _smfit_image_flags(_smfit_memo "${images}" "${lto}")
    set_property(GLOBAL PROPERTY "_smfit.flags.${images}/${lto}" "${_smfit_memo}")
  endif()
  if(NOT cub_namespace STREQUAL "")
    list(APPEND _smfit_memo -DSMFIT_CUB_NAMESPACE=${cub_namespace})
  endif()
  if(NOT images STREQUAL selected)
    _smfit_unmerged_flags(flags ${target} "${selected}")
    list(APPEND _smfit_memo ${flags})
  endif()
  if(carries_plan)
    list(APPEND _smfit_memo -DSMFIT_PLANNED_CARRIER)
  endif()
  list(APPEND _smfit_memo ${cost_options})
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

# The architecture flags, and the macros that smfit_prelude.h reads.
function(_smfit_image_flags out images lto)
  _smfit_nvcc_flags(flags "${images}")
  if(lto)
    # The link compiles the cubins, so the object needs only each one's source. PTX stays as it is.
    list(TRANSFORM flags REPLACE "compute_([0-9a]+),code=sm_.*" "compute_\\1,code=lto_\\1")
    list(REMOVE_DUPLICATES flags)
  endif()
  _smfit_arch_macros(planned "${images}")
  list(REMOVE_DUPLICATES planned)
  list(TRANSFORM planned PREPEND "-DSMFIT_PLANNED_")
  list(APPEND flags -DSMFIT_PLANNED ${planned})
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# For a file that MEASURED has changed. `smfit measure` reads the first macro. The second names a
# header, since nvcc would split a list of numbers at its commas.
function(_smfit_unmerged_flags out target selected)
  string(REGEX REPLACE "\\(([0-9.af]+)\\)" "from\\1" images "${selected}")
  list(JOIN images _ images)
  _smfit_arch_macros(numbers "${selected}")
  _smfit_sort_images(numbers "${numbers}")
  list(JOIN numbers _ name)
  list(JOIN numbers "," numbers)
  _smfit_get(_smfit.target.${target} folder)
  _smfit_write_if_changed(
    "${folder}/smfit_archs_${name}.h"
    "#undef __CUDA_ARCH_LIST__\n#define __CUDA_ARCH_LIST__ ${numbers}\n"
  )
  set(${out} -DSMFIT_UNMERGED=${images} -DSMFIT_ARCH_LIST=smfit_archs_${name}.h PARENT_SCOPE)
endfunction()

# Puts the header that comes before each CUDA source into the target's folder. <out> is its name.
function(_smfit_write_prelude out target)
  _smfit_get(_smfit.target.${target} folder)
  set(name smfit_prelude.h)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}" "${folder}/${name}" COPYONLY)
  set(${out} ${name} PARENT_SCOPE)
endfunction()
