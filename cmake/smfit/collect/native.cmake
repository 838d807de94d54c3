# The word native: the one place where hardware affects a build.

# Replaces native in <entries> with native:<gpu> for each visible GPU, or else with the entries of
# its fallback, which <out_source> then names.
function(
  _smfit_replace_native
  out
  out_source
  toolkit
  entries
  text
  source
)
  set(word native)
  if("auto" IN_LIST entries)
    set(word Auto)
  endif()
  _smfit_native_fallback(fallback fallback_name "${entries}" "${text}" "${source}")
  set(advice "Name the GPUs (SMFIT_GPUS=9.0), or set SMFIT_NATIVE_FALLBACK to a list.")

  _smfit_switch(again SMFIT_NATIVE_AGAIN 0)
  if(again)
    unset(_SMFIT_NATIVE_GPUS CACHE)
    unset(SMFIT_NATIVE_AGAIN CACHE)
  endif()
  # An answer of "none" is kept only for a fallback, so that a stopped configure can be run again.
  _smfit_value_of(gpus CACHE{_SMFIT_NATIVE_GPUS})
  set(reason "no GPU was found")
  if(CMAKE_CROSSCOMPILING)
    if(fallback STREQUAL "")
      _smfit_fail(
        "${source} says ${word}, but this is a cross build, which is not for this machine's GPUs."
        "${advice}"
      )
    endif()
    set(gpus none)
    set(reason "this is a cross build")
  elseif(gpus STREQUAL "" OR (gpus STREQUAL "none" AND fallback STREQUAL ""))
    _smfit_query_devices(gpus cause ${toolkit})
    if(gpus STREQUAL "none" AND fallback STREQUAL "")
      _smfit_fail("${source} says ${word}, but no GPU was found: ${cause}." "${advice}")
    endif()
    set(_SMFIT_NATIVE_GPUS "${gpus}" CACHE INTERNAL "The GPUs that native stands for")
  endif()

  list(REMOVE_ITEM entries native auto)
  if(gpus STREQUAL "none")
    _smfit_tell_once("${source} says ${word} and ${reason}, so ${fallback_name} is used")
    list(APPEND entries ${fallback})
    string(APPEND source " through ${fallback_name}")
  else()
    list(TRANSFORM gpus PREPEND "native:")
    list(APPEND entries ${gpus})
  endif()
  set(${out} "${entries}" PARENT_SCOPE)
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()

# Gives the entries that stand for native where there is no GPU. In PyTorch's list, Auto has
# PyTorch's own fallback, Common.
function(
  _smfit_native_fallback
  out
  out_name
  entries
  typed
  source
)
  _smfit_is_torch_list(is_torch "${typed}" "${source}")
  set(name SMFIT_NATIVE_FALLBACK)
  _smfit_value_of(text ${name})
  _smfit_parse(fallback "${text}" ${name})
  if("native" IN_LIST fallback)
    _smfit_fail("SMFIT_NATIVE_FALLBACK cannot be native." "Name GPUs, or use all-major.")
  elseif(fallback MATCHES "generation:Common")
    _smfit_check_common("${text}" ${name})
  elseif(fallback STREQUAL "" AND "auto" IN_LIST entries AND is_torch)
    set(name Common)
    set(fallback generation:Common)
  endif()
  set(${out} "${fallback}" PARENT_SCOPE)
  set(${out_name} ${name} PARENT_SCOPE)
endfunction()
