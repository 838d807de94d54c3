# Which of a target's units are compiled as relocatable device code, and which of those for LTO.

function(_smfit_plan_relocatable_units target request)
  _smfit_get(_smfit.target.${target} rdc has_rdc_kernel lto)
  if(NOT rdc AND NOT has_rdc_kernel)
    return()
  endif()
  _smfit_get(_smfit.planned.${target} units)
  foreach(unit IN LISTS units)
    _smfit_get(${unit} options images)
    _smfit_has_relocatable_flag(flagged "${options}")
    if((rdc OR flagged) AND NOT images STREQUAL "")
      _smfit_set(${unit} relocatable 1)
      if(lto)
        _smfit_admit_to_lto(${target} ${request} ${unit})
      endif()
    endif()
  endforeach()
endfunction()

function(_smfit_relocatable_units out target)
  _smfit_get(_smfit.target.${target} rdc has_rdc_kernel)
  set(units "")
  if(rdc OR has_rdc_kernel)
    _smfit_get(_smfit.planned.${target} units)
  endif()
  set(found "")
  foreach(unit IN LISTS units)
    _smfit_get(${unit} relocatable)
    if(relocatable)
      list(APPEND found ${unit})
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The link forgets a suffix, and then rejects the instructions that need it. CUDA 13.2 keeps "a".
function(_smfit_admit_to_lto target request unit)
  _smfit_get(${request} toolkit)
  _smfit_get(${toolkit} release)
  _smfit_field(cubins ${unit} images)
  list(FILTER cubins EXCLUDE REGEX "-virtual")
  set(broken "${cubins}")
  if(release VERSION_LESS 13.2)
    list(FILTER broken INCLUDE REGEX "[af]\\)?$")
  else()
    list(FILTER broken INCLUDE REGEX "f\\)?$")
  endif()
  if(NOT broken STREQUAL "")
    _smfit_describe_unit(subject ${unit})
    _smfit_note(
      _smfit.planned.${target}
      outside_lto
      subject
      "${subject}"
      release
      ${release}
      codes
      "${broken}"
    )
  elseif(NOT cubins STREQUAL "")
    _smfit_set(${unit} lto 1)
  endif()
endfunction()
