# This file finds what a target's link libraries or sources name, also inside generator expressions.
#
# record graph  This is the state of reading the link graph.
#   read, next  These targets have been read, and these come next.
#   name.<name>, unknown_names
#     These are the target that a name stands for, and the names that are no target yet.

# Gives the named targets as nodes of plan/link_graph.cmake: link/<target> and objects/<target>.
function(_smfit_named_nodes out text)
  _smfit_named_objects(nodes "${text}")
  string(
    REGEX REPLACE "\\$<(TARGET_OBJECTS|INSTALL_INTERFACE|COMPILE_ONLY):[^<>]*>"
    ""
    text
    "${text}"
  )
  _smfit_named_targets(targets "${text}")
  list(TRANSFORM targets PREPEND link/)
  list(APPEND nodes ${targets})
  set(${out} "${nodes}" PARENT_SCOPE)
endfunction()

function(_smfit_named_objects out text)
  string(REGEX MATCHALL "TARGET_OBJECTS:[^<>$]+" names "${text}")
  set(nodes "")
  if(NOT names STREQUAL "")
    string(REPLACE "TARGET_OBJECTS:" "" names "${names}")
    _smfit_named_targets(nodes "${names}")
    list(TRANSFORM nodes PREPEND objects/)
  endif()
  set(${out} "${nodes}" PARENT_SCOPE)
endfunction()

# Gives the named targets that pass on their compile options.
function(_smfit_named_uses out text)
  string(REGEX REPLACE "\\$<(LINK_ONLY|TARGET_OBJECTS|INSTALL_INTERFACE):[^<>]*>" "" text "${text}")
  _smfit_named_targets(targets "${text}")
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

# An imported target may be visible only in one directory, so names are remembered from there. A name
# that means nothing here may be a target in a directory that ends later.
function(_smfit_named_targets out text)
  string(REGEX REPLACE "\\$<[A-Z_]+:|--generate-code=[^ ;>]*" " " text "${text}")
  string(REGEX MATCHALL "[A-Za-z0-9_.+/-]+(::[A-Za-z0-9_.+-]+)*" names "${text}")
  list(FILTER names EXCLUDE REGEX "/|^-")
  set(targets "")
  foreach(name IN LISTS names)
    if(TARGET ${name})
      _smfit_real_target(target ${name})
      set_property(GLOBAL PROPERTY _smfit.graph.name.${name} ${target})
    else()
      _smfit_field(target _smfit.graph name.${name})
      if(target STREQUAL "")
        _smfit_append(_smfit.graph unknown_names ${name})
      endif()
    endif()
    list(APPEND targets ${target})
  endforeach()
  list(REMOVE_DUPLICATES targets)
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

function(_smfit_real_target out name)
  get_target_property(aliased ${name} ALIASED_TARGET)
  if(aliased)
    set(name ${aliased})
  endif()
  set(${out} ${name} PARENT_SCOPE)
endfunction()

# Gives the libraries and objects that a list names by their full paths.
function(_smfit_named_files out text)
  list(TRANSFORM text REPLACE "^(\\$<[A-Z_]+:)+(/[^<>]*)>+$" "\\2")
  list(FILTER text INCLUDE REGEX "^/[^<>]*\\.(a|o|so[.0-9]*)$")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Gives an imported target's files for all configurations.
function(_smfit_imported_locations out target)
  get_property(_smfit_configs TARGET ${target} PROPERTY IMPORTED_CONFIGURATIONS)
  _smfit_default_to_empty(_smfit_configs)
  string(TOUPPER "${_smfit_configs}" suffixes)
  list(TRANSFORM suffixes PREPEND _)
  set(files "")
  foreach(suffix IN ITEMS "" ${suffixes})
    foreach(property IN ITEMS IMPORTED_LOCATION IMPORTED_OBJECTS)
      get_target_property(own ${target} ${property}${suffix})
      if(own)
        list(APPEND files ${own})
      endif()
    endforeach()
  endforeach()
  set(${out} "${files}" PARENT_SCOPE)
endfunction()
