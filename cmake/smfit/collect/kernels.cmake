# What smfit_kernel declares, as the record _smfit.kernel.<target>/<name>. None of it needs a real
# target. <call> names the call in messages.
#
# record kernel.<target>/<name>  This is what smfit_kernel has declared.
#   origin  This file declared the kernel.
#   archs, switches, required, fallback_for  Selection reads these keywords.
#   sources, options, definitions, target_definitions
#     These are its files, and how they are compiled.
#   may_be_host_code  This is 1 for a test, which needs no CUDA file.
#   excuse  This says why the kernel is left out, whatever the request.

# <switches> are the keywords without a value that were given.
function(
  _smfit_declare_kernel
  target
  name
  call
  archs_text
  min_cuda
  switches
)
  _smfit_claim_kernel_name(${target} "${name}")
  get_property(request GLOBAL PROPERTY _smfit.target.${target}.request)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  _smfit_read_archs(archs ${toolkit} "${archs_text}" "ARCHS of ${call}")
  if("KEEP_PTX" IN_LIST switches)
    _smfit_check_keep_ptx(${archs} "${call}")
  endif()
  set(excuse "")
  if(NOT min_cuda STREQUAL "")
    _smfit_check_min_cuda(excuse ${toolkit} "${min_cuda}" "MIN_CUDA of ${call}")
  endif()
  set(required FALSE)
  if("REQUIRED" IN_LIST switches)
    set(required TRUE)
  endif()
  _smfit_default_switches(defaults)
  list(APPEND switches ${defaults})
  list(REMOVE_ITEM switches REQUIRED RDC)
  list(REMOVE_DUPLICATES switches)

  set(origin "${CMAKE_CURRENT_LIST_FILE}")
  set(sources "")
  set(fallback_for "")
  _smfit_put(
    _smfit.kernel.${target}/${name}
    origin
    archs
    excuse
    required
    switches
    sources
    fallback_for
  )
  set_property(GLOBAL APPEND PROPERTY _smfit.target.${target}.kernels ${name})
endfunction()

function(_smfit_leave_out kernel reason)
  string(REGEX REPLACE "[\r\n\t]+" " " excuse "${reason}")
  string(REPLACE ";" "," excuse "${excuse}")
  string(REPLACE "[" "(" excuse "${excuse}")
  string(REPLACE "]" ")" excuse "${excuse}")
  _smfit_put(${kernel} excuse)
endfunction()

function(_smfit_check_keep_ptx archs call)
  _smfit_get(${archs} any)
  _smfit_archs_have_ptx(has_ptx ${archs})
  if(NOT any AND NOT has_ptx)
    _smfit_fail(
      "KEEP_PTX in ${call} has nothing to keep: no entry of its ARCHS is written for later GPUs."
      "Give a plain entry +PTX, as in 8.0+PTX, or leave KEEP_PTX out."
    )
  endif()
endfunction()

# A test's ARCHS also choose its GPU, so they make sense where its kernels are all in a library.
function(_smfit_allow_host_code target name)
  _smfit_set(_smfit.kernel.${target}/${name} may_be_host_code 1)
endfunction()

function(_smfit_declare_fallback kernel call text)
  string(REGEX MATCHALL "[^;, \t\r\n]+" fallback_for "${text}")
  list(REMOVE_DUPLICATES fallback_for)
  if(fallback_for STREQUAL "")
    _smfit_fail("FALLBACK_FOR in ${call} names no kernel." "Name one, or leave the keyword out.")
  endif()
  _smfit_put(${kernel} fallback_for)
endfunction()

# A kernel is relocatable by having the flag among its options.
function(
  _smfit_declare_options
  target
  name
  call
  words
  rdc
  keywords
)
  _smfit_read_options(options "${words}" "${call}" "${keywords}")
  _smfit_has_relocatable_flag(flag "${options}")
  if(rdc AND NOT flag)
    list(APPEND options -rdc=true)
  endif()
  if(rdc OR flag)
    _smfit_set(_smfit.target.${target} has_rdc_kernel TRUE)
  endif()
  _smfit_put(_smfit.kernel.${target}/${name} options)
endfunction()

# <keyword> is DEFINITIONS or TARGET_DEFINITIONS.
function(_smfit_declare_definitions kernel call keyword words)
  _smfit_read_definitions(definitions "${words}" "${keyword} of ${call}")
  string(TOLOWER ${keyword} field)
  _smfit_set(${kernel} ${field} "${definitions}")
endfunction()

function(_smfit_check_min_cuda out toolkit text origin)
  string(STRIP "${text}" text)
  if(NOT text MATCHES "^[0-9][0-9]?(\\.[0-9]+)*$")
    _smfit_quote(quoted "${text}")
    _smfit_fail("${quoted} in ${origin} is not a CUDA version." "Write one such as 12.8.")
  endif()
  get_property(version GLOBAL PROPERTY ${toolkit}.version)
  if(version VERSION_LESS text)
    set(${out} "it needs CUDA ${text} (MIN_CUDA), and this is ${version}" PARENT_SCOPE)
  else()
    set(${out} "" PARENT_SCOPE)
  endif()
endfunction()

function(_smfit_read_options out words call keywords)
  _smfit_find_arch_flags(flags "${words}")
  if(NOT flags STREQUAL "")
    _smfit_quote(quoted "${flags}")
    _smfit_fail("OPTIONS of ${call} has the architecture flag ${quoted}." "Use ARCHS instead.")
  endif()
  _smfit_refuse_lto_flag("${words}" "OPTIONS of ${call}")
  set(options "")
  set(previous "")
  foreach(word IN LISTS words)
    if(word MATCHES "^[A-Z_]+$" AND NOT previous MATCHES "^(-[DUI]|--(un)?define-macro)$")
      _smfit_unknown_keyword("${call}" ${word} "${keywords}")
    endif()
    set(previous "${word}")
    # A target's options understand SHELL:, and a source's do not.
    if(word MATCHES "^SHELL:(.*)")
      separate_arguments(word UNIX_COMMAND "${CMAKE_MATCH_1}")
    else()
      string(REPLACE ";" "\\;" word "${word}")
    endif()
    list(APPEND options "${word}")
  endforeach()
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

function(_smfit_read_definitions out words origin)
  # The items of a generator expression cannot be judged one by one.
  if(NOT words MATCHES "\\$<")
    foreach(word IN LISTS words)
      if(NOT word MATCHES "^(-D)?[A-Za-z_][A-Za-z0-9_]*(=|$)|^$")
        _smfit_quote(quoted "${word}")
        _smfit_fail("${quoted} in ${origin} is not a macro." "Write NAME or NAME=value.")
      endif()
    endforeach()
  endif()
  string(REGEX REPLACE "([^\\\\];)-D" "\\1" words "_;${words}")
  string(SUBSTRING "${words}" 2 -1 words)
  set(${out} "${words}" PARENT_SCOPE)
endfunction()
