# smfit_kernel(<target> <name> [SOURCES <file>...] [ARCHS <entry>...] [MIN_CUDA <version>]
#              [FALLBACK_FOR <name>...] [REQUIRED] [JIT] [RDC] [OPTIONS <flag>...]
#              [DEFINITIONS <macro>...] [TARGET_DEFINITIONS <macro>...])
#
# Says what some of a target's sources are written for.
# Reference: docs/commands/smfit_kernel.md
#
# A kernel is the record _smfit.kernel.<target>/<name>, with the fields
#   origin     the file that declared it
#   archs      see detail/archs.cmake
#   too_old    why MIN_CUDA leaves it out, or empty
#   sources    absolute paths
#   jit, required, fallback_for, options, definitions, target_definitions

function(smfit_kernel target name)
  set(
    lists
    SOURCES
    ARCHS
    FALLBACK_FOR
    OPTIONS
    DEFINITIONS
    TARGET_DEFINITIONS
  )
  set(
    keywords
    ${lists}
    MIN_CUDA
    REQUIRED
    JIT
    RDC
  )
  set(call "smfit_kernel(${target} ${name})")
  _smfit_check_positional("smfit_kernel(<target> <name> ...)" "${name}" "${keywords}")
  cmake_parse_arguments(PARSE_ARGV 2 arg "REQUIRED;JIT;RDC" "MIN_CUDA" "${lists}")
  _smfit_check_arguments("${call}" "${ARGN}" "${keywords}" "ARCHS;MIN_CUDA;FALLBACK_FOR")

  # A quoted list is one argument, whose semicolons arrive escaped.
  foreach(
    keyword
    IN
    ITEMS SOURCES FALLBACK_FOR OPTIONS DEFINITIONS TARGET_DEFINITIONS
  )
    if(DEFINED arg_${keyword})
      string(REPLACE "\\;" ";" arg_${keyword} "${arg_${keyword}}")
    endif()
  endforeach()

  _smfit_check_target("${call}" "${target}")
  get_property(known GLOBAL PROPERTY _smfit.target.${target}.request SET)
  if(NOT known)
    _smfit_adopt_target(${target} "" "" FALSE)
  endif()

  set(kernel "_smfit.kernel.${target}/${name}")
  get_property(_smfit_origin GLOBAL PROPERTY "${kernel}.origin")
  if(NOT DEFINED _smfit_origin)
    _smfit_declare_kernel(${target} "${name}" "${call}")
  else()
    set(given "${ARGN}")
    list(JOIN keywords "|" pattern)
    list(FILTER given INCLUDE REGEX "^(${pattern})$")
    list(REMOVE_DUPLICATES given)
    if(NOT given STREQUAL "SOURCES")
      _smfit_fail(
        "kernel \"${name}\" of ${target} is declared twice, first in ${_smfit_origin}."
        "Choose another name. To add files, call ${call} with SOURCES and no other keyword."
      )
    endif()
  endif()

  if(DEFINED arg_SOURCES)
    _smfit_add_kernel_sources(${target} ${name} "${arg_SOURCES}" "${call}" "${keywords}")
  endif()
endfunction()

# Reads the caller's arg_* variables.
function(_smfit_declare_kernel target name call)
  _smfit_claim_kernel_name(${target} "${name}")
  set(kernel _smfit.kernel.${target}/${name})
  get_property(request GLOBAL PROPERTY _smfit.target.${target}.request)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  _smfit_default_to_empty(arg_ARCHS)
  _smfit_read_archs(archs ${toolkit} "${arg_ARCHS}" "ARCHS of ${call}")

  set(jit 1)
  if(NOT arg_JIT)
    _smfit_switch(jit SMFIT_ALLOW_JIT 0)
  endif()
  set(too_old "")
  if(DEFINED arg_MIN_CUDA)
    _smfit_check_min_cuda(too_old ${toolkit} "${arg_MIN_CUDA}" "MIN_CUDA of ${call}")
  endif()
  set(fallback_for "")
  if(DEFINED arg_FALLBACK_FOR)
    string(REGEX MATCHALL "[^;, \t\r\n]+" fallback_for "${arg_FALLBACK_FOR}")
    list(REMOVE_DUPLICATES fallback_for)
    if(fallback_for STREQUAL "")
      _smfit_fail("FALLBACK_FOR in ${call} names no kernel." "Name one, or leave the keyword out.")
    endif()
  endif()
  set(options "")
  if(DEFINED arg_OPTIONS)
    _smfit_read_options(options "${arg_OPTIONS}" "${call}" "${keywords}")
  endif()
  if(arg_RDC OR NOT options STREQUAL "")
    _smfit_read_kernel_rdc(options ${target} "${options}" ${arg_RDC})
  endif()
  set(definitions "")
  if(DEFINED arg_DEFINITIONS)
    _smfit_read_definitions(definitions "${arg_DEFINITIONS}" "DEFINITIONS of ${call}")
  endif()
  set(target_definitions "")
  if(DEFINED arg_TARGET_DEFINITIONS)
    set(origin "TARGET_DEFINITIONS of ${call}")
    _smfit_read_definitions(target_definitions "${arg_TARGET_DEFINITIONS}" "${origin}")
  endif()

  set_property(GLOBAL PROPERTY ${kernel}.origin "${CMAKE_CURRENT_LIST_FILE}")
  set_property(GLOBAL PROPERTY ${kernel}.archs ${archs})
  set_property(GLOBAL PROPERTY ${kernel}.too_old "${too_old}")
  set_property(GLOBAL PROPERTY ${kernel}.sources "")
  set_property(GLOBAL PROPERTY ${kernel}.jit ${jit})
  set_property(GLOBAL PROPERTY ${kernel}.required ${arg_REQUIRED})
  set_property(GLOBAL PROPERTY ${kernel}.fallback_for "${fallback_for}")
  set_property(GLOBAL PROPERTY ${kernel}.options "${options}")
  set_property(GLOBAL PROPERTY ${kernel}.definitions "${definitions}")
  set_property(GLOBAL PROPERTY ${kernel}.target_definitions "${target_definitions}")
  set_property(GLOBAL APPEND PROPERTY _smfit.target.${target}.kernels ${name})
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
