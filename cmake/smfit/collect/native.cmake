# The word native: the one place where hardware affects a build.

# Replaces native in <entries> with native:<gpu> for each visible GPU, or else with the entries of
# SMFIT_NATIVE_FALLBACK, which <out_source> then names.
function(
  _smfit_replace_native
  out
  out_source
  toolkit
  entries
  source
)
  _smfit_value_of(text SMFIT_NATIVE_FALLBACK)
  _smfit_parse(fallback "${text}" SMFIT_NATIVE_FALLBACK)
  if("native" IN_LIST fallback)
    _smfit_fail("SMFIT_NATIVE_FALLBACK cannot be native." "Name GPUs, or use all-major.")
  endif()

  # An answer of "none" is kept only for a fallback, so that a stopped configure can be run again.
  _smfit_value_of(gpus CACHE{_SMFIT_NATIVE_GPUS})
  if(gpus STREQUAL "" OR (gpus STREQUAL "none" AND fallback STREQUAL ""))
    _smfit_query_devices(gpus cause ${toolkit})
    if(gpus STREQUAL "none" AND fallback STREQUAL "")
      _smfit_fail(
        "${source} says native, but no GPU was found: ${cause}."
        "Name the GPUs (-DSMFIT_GPUS=9.0), or set SMFIT_NATIVE_FALLBACK to a list."
      )
    endif()
    set(_SMFIT_NATIVE_GPUS "${gpus}" CACHE INTERNAL "The GPUs that native stands for")
  endif()

  list(REMOVE_ITEM entries native)
  if(gpus STREQUAL "none")
    _smfit_tell_once("${source} says native and no GPU was found, so SMFIT_NATIVE_FALLBACK is used")
    list(APPEND entries ${fallback})
    string(APPEND source " through SMFIT_NATIVE_FALLBACK")
  else()
    list(TRANSFORM gpus PREPEND "native:")
    list(APPEND entries ${gpus})
  endif()
  set(${out} "${entries}" PARENT_SCOPE)
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()
