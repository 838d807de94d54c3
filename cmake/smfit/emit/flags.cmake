# Sets the compile options of a target and of its sources.
#
# record referred.<property>  This is set once a source refers to that property of a target.

function(_smfit_emit_flags target)
  _smfit_get(_smfit.planned.${target} units dropped)
  _smfit_get(_smfit.target.${target} binary_dir rdc lto_configurations)
  list(JOIN lto_configurations "," lto_configurations)
  foreach(unit IN LISTS units)
    _smfit_get(
      ${unit}
      files
      images
      options
      definitions
      lto
    )
    # A kernel's options are for its host files too.
    string(
      REGEX REPLACE "(^|;)-rdc=true(;|$)"
      "\\1$<$<COMPILE_LANGUAGE:CUDA>:-rdc=true>\\2"
      options
      "${options}"
    )
    if(NOT images STREQUAL "")
      _smfit_unit_flags(flags ${unit} "${lto}")
      if(lto AND NOT lto_configurations STREQUAL "")
        _smfit_unit_flags(plain ${unit} "")
        set(condition "$<CONFIG:${lto_configurations}>")
        set(flags "$<${condition}:${flags}>;$<$<NOT:${condition}>:${plain}>")
      endif()
      if(options STREQUAL "")
        set(options "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
      else()
        string(PREPEND options "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>;")
      endif()
    endif()
    _smfit_set_for_target(${target} "${binary_dir}" "${files}" COMPILE_OPTIONS "${options}")
    if(NOT definitions STREQUAL "")
      _smfit_set_for_target(
        ${target}
        "${binary_dir}"
        "${files}"
        COMPILE_DEFINITIONS
        "${definitions}"
      )
    endif()
  endforeach()
  # A dependency may still hand the target such a file.
  _smfit_set_for_target(${target} "${binary_dir}" "${dropped}" COMPILE_DEFINITIONS SMFIT_LEFT_OUT)

  _smfit_get(_smfit.planned.${target} definitions)
  if(NOT definitions STREQUAL "")
    set_property(TARGET ${target} APPEND PROPERTY COMPILE_DEFINITIONS "${definitions}")
  endif()
  if(rdc)
    set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  endif()
  _smfit_write_prelude(prelude ${target})
  target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${prelude}>")
endfunction()

# A source's properties are shared by all targets of its directory. So each holds only one reference,
# to a property of whichever target compiles it.
function(
  _smfit_set_for_target
  target
  directory
  files
  property
  value
)
  foreach(path IN LISTS files)
    string(MD5 id "${directory}/${path}")
    set(holder _SMFIT_${property}_${id})
    set_property(TARGET ${target} PROPERTY ${holder} "${value}")
    get_property(referred GLOBAL PROPERTY _smfit.referred.${holder} SET)
    if(NOT referred)
      set_property(GLOBAL PROPERTY _smfit.referred.${holder} 1)
      set_property(
        SOURCE "${path}" TARGET_DIRECTORY ${target}
        APPEND
        PROPERTY ${property} "$<GENEX_EVAL:$<TARGET_PROPERTY:${holder}>>"
      )
    endif()
  endforeach()
endfunction()
