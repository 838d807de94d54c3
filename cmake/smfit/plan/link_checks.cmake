# This file stops the configure where no device link can keep a kernel.

# Holds each library's GPUs against those of the target that links it.
function(_smfit_check_link_gpus walk toolkit target)
  _smfit_field(codes ${walk} codes.own/${target})
  if(codes STREQUAL "")
    return()
  endif()
  _smfit_code_of(own relocatable ${target} ${toolkit})
  _smfit_get(${own} ours)
  _smfit_field(wanted ${own} named)
  if(ours)
    _smfit_compiled_images(images ${target})
    if(NOT images STREQUAL "")
      _smfit_runs_on(runs ${toolkit} "${images}")
      math(EXPR wanted "${wanted} & ${runs}")
    endif()
  endif()

  foreach(code IN LISTS codes)
    _smfit_get(${code} runs sets)
    _smfit_field(member_is_ours ${code} ours)
    math(EXPR lacking "${wanted} & ~${runs}")
    if(NOT lacking OR NOT runs OR NOT (ours OR (member_is_ours AND lacking EQUAL wanted)))
      continue()
    endif()
    _smfit_members_with_code(members ${walk} ${toolkit} ${target} ${code})
    list(JOIN members ", " members)
    _smfit_name_gpus(gpus ${toolkit} ${lacking})
    string(REPLACE "," ";" images "${sets}")
    _smfit_sort_images(images "${images}")
    list(JOIN images " " images)
    string(
      CONCAT problem
      "no device link of ${target} can keep the kernels of ${members} on ${gpus}: "
      "its relocatable code is built for ${images}."
    )
    set(advice "Build both for the same GPUs, and use ARCHS for code that needs certain ones.")
    # What plain CMake builds has no plan, so a gap there may be meant.
    if(member_is_ours)
      _smfit_fail("${problem}" "${advice}")
    else()
      _smfit_warn("${problem}" "${advice}")
    endif()
  endforeach()
endfunction()

function(
  _smfit_members_with_code
  out
  walk
  toolkit
  target
  code
)
  _smfit_field(members ${walk} members.own/${target})
  set(found "")
  foreach(member IN LISTS members)
    _smfit_code_of(own relocatable ${member} ${toolkit})
    if(own STREQUAL code)
      list(APPEND found ${member})
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

function(_smfit_check_link_lto walk toolkit target)
  _smfit_get(${toolkit} release)
  _smfit_field(codes ${walk} codes.own/${target})
  _smfit_combine_codes(kept_out "${codes}" kept_out)
  if(NOT kept_out OR release VERSION_GREATER_EQUAL 12.8)
    return()
  endif()
  _smfit_field(members ${walk} members.own/${target})
  foreach(member IN LISTS members)
    _smfit_relocatable_units(units ${member})
    foreach(unit IN LISTS units)
      _smfit_get(${unit} images lto)
      if(NOT lto AND images MATCHES "[0-9]a")
        _smfit_describe_unit(subject ${unit})
        string(
          CONCAT problem
          "no device link of ${target} with LTO can keep ${subject}: the linker of CUDA ${release} "
          "breaks code for an \"a\" architecture inside LTO, and drops it outside."
        )
        _smfit_fail("${problem}" "Use RDC in place of LTO, or CUDA 12.8 or later.")
      endif()
    endforeach()
  endforeach()
endfunction()

# Takes out of <members> those that a resolved archive in the link has linked already. A second
# link would register their kernels twice, and CMake cannot leave an archive out of a link.
function(_smfit_drop_resolved_members out walk target members)
  _smfit_field(archives ${walk} resolved.own/${target})
  list(REMOVE_ITEM archives ${target})
  set(rest "${members}")
  set(advice "Unset CUDA_RESOLVE_DEVICE_SYMBOLS on it, so that ${target} links all device code.")
  foreach(archive IN LISTS archives)
    _smfit_field(theirs ${walk} members.own/${archive})
    foreach(member IN LISTS theirs)
      if(member IN_LIST rest)
        list(REMOVE_ITEM rest ${member})
        set(problem "${target} would link the device code of ${member} a second time, after")
        string(APPEND problem " the static library ${archive}.")
      elseif(member IN_LIST members)
        _smfit_fail(
          "${target} links two static libraries that both hold the device link of ${member}."
          "One is ${archive}. ${advice}"
        )
      endif()
    endforeach()
  endforeach()
  if(NOT rest STREQUAL "" AND NOT rest STREQUAL members)
    _smfit_fail("${problem}" "${advice}")
  endif()
  set(${out} "${rest}" PARENT_SCOPE)
endfunction()

function(_smfit_check_link_language target members)
  _smfit_get(_smfit.linkable.${target} lacks_cuda_language)
  if(lacks_cuda_language)
    list(JOIN members ", " members)
    _smfit_fail(
      "${target} must link the device code of ${members}, but its directory has no CUDA language."
      "Add CUDA to the top project(LANGUAGES)."
    )
  endif()
endfunction()
