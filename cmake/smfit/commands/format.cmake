# smfit_format(<out> <CMAKE|TORCH|NVCC> <entry>...)
#
# Spells a list for a sub-project or a tool that does not use smfit.
# Reference: docs/commands/smfit_format.md

function(smfit_format out spelling)
  string(TOUPPER "${spelling}" upper)
  if(NOT upper MATCHES "^(CMAKE|TORCH|NVCC)$")
    _smfit_unknown_keyword(smfit_format "${spelling}" "CMAKE;TORCH;NVCC")
  endif()
  set(origin "smfit_format(${upper})")
  _smfit_parse(entries "${ARGN}" "${origin}")

  # Plain numbers are only respelled. Words and pairs mean nothing without a toolkit.
  set(images "${entries}")
  list(FILTER images EXCLUDE REGEX "^[a-z]|\\(")
  list(FILTER entries INCLUDE REGEX "^[a-z]|\\(")
  if(NOT entries STREQUAL "")
    _smfit_request_for_entries(request "${entries}" "${ARGN}" "${origin}" "" 0)
    get_property(spelled_out GLOBAL PROPERTY ${request}.images)
    _smfit_sort_images(images "${images};${spelled_out}")
    list(FILTER images INCLUDE REGEX ".")
  endif()
  _smfit_give_way_to_family(images "${images}" "${origin}")

  if(upper STREQUAL "NVCC")
    _smfit_nvcc_flags(result "${images}")
  else()
    _smfit_join_ptx(result "${images}")
    if(result MATCHES "[^;]+\\([^;]+")
      _smfit_fail(
        "${origin} cannot say ${CMAKE_MATCH_0}: that spelling has no cubin from other source."
        "Use NVCC, or give a plain entry."
      )
    elseif(upper STREQUAL "TORCH" AND result MATCHES "([^;]+)-virtual")
      _smfit_fail(
        "${origin} cannot say ${CMAKE_MATCH_0}: that spelling has no PTX without its cubin."
        "Use CMAKE or NVCC, or give ${CMAKE_MATCH_1}+PTX."
      )
    elseif(upper STREQUAL "CMAKE")
      list(TRANSFORM result APPEND "-real" REGEX "[0-9af]$")
      string(REGEX REPLACE "\\.|\\+PTX" "" result "${result}")
    endif()
  endif()
  set(${out} "${result}" PARENT_SCOPE)
endfunction()
