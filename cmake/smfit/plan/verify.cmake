# What VERIFY looks at: each object and library that may be in a target's link.
#
# record input.<id>
#   owner     a target, or the name of a file
#   kind      objects, file (the owner's own) or paths
#   paths     for the kind paths
#   ignored   1 if its gaps are meant

function(_smfit_plan_verify target)
  _smfit_get(_smfit.target.${target} verify ignored)
  if(verify STREQUAL "")
    return()
  endif()
  list(REMOVE_ITEM ignored ${target})
  _smfit_field(paths _smfit.linkable.${target} named_files)
  _smfit_nearest_first(nodes own/${target})
  foreach(node IN LISTS nodes)
    if(node MATCHES "^link/(.+)")
      _smfit_get(_smfit.linkable.${CMAKE_MATCH_1} interface_named_files)
      list(APPEND paths ${interface_named_files})
    endif()
  endforeach()

  list(TRANSFORM nodes REPLACE "^[a-z]+/(.+)" "\\1")
  list(REMOVE_DUPLICATES nodes)
  foreach(owner IN LISTS nodes)
    _smfit_get(_smfit.linkable.${owner} type imported locations)
    if(imported OR type STREQUAL "INTERFACE_LIBRARY")
      set(kind paths)
    elseif(owner STREQUAL target OR type MATCHES "^(STATIC|OBJECT)")
      set(kind objects)
    else()
      set(kind file)
    endif()
    _smfit_add_verify_input(${target} ${owner} ${kind} "${locations}" "${ignored}")
  endforeach()
  list(REMOVE_DUPLICATES paths)
  foreach(path IN LISTS paths)
    get_filename_component(owner "${path}" NAME)
    _smfit_add_verify_input(${target} "${owner}" paths "${path}" "${ignored}")
  endforeach()
endfunction()

function(
  _smfit_add_verify_input
  target
  owner
  kind
  paths
  ignored_names
)
  _smfit_new_record(input input)
  set(ignored 0)
  if(owner IN_LIST ignored_names)
    set(ignored 1)
  endif()
  _smfit_put(${input} owner kind paths ignored)
  _smfit_append(_smfit.planned.${target} verify_inputs ${input})
endfunction()

# All nodes that one leads to, itself first.
function(_smfit_nearest_first out start)
  set(nodes "")
  set(next ${start})
  while(NOT next STREQUAL "")
    list(APPEND nodes ${next})
    set(frontier "${next}")
    set(next "")
    foreach(node IN LISTS frontier)
      _smfit_node_edges(edges ${node})
      list(APPEND next ${edges})
    endforeach()
    list(REMOVE_DUPLICATES next)
    list(REMOVE_ITEM next ${nodes})
  endwhile()
  set(${out} "${nodes}" PARENT_SCOPE)
endfunction()
