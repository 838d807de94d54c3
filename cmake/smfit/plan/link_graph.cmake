# The graph of what comes with what. A node is <kind>/<target>:
#   own       what goes into the target's link
#   link      what comes with it on another target's link line
#   objects   the objects that it compiles or takes in
#   user      the dependencies whose compile options it gets
#   usage     those that come with it as a dependency
#   whole     all that is in one process with it, also behind shared libraries
#
# Walking the graph for each target would be quadratic, so values are gathered once for all.

function(_smfit_node_edges out node)
  get_property(_smfit_memo GLOBAL PROPERTY _smfit.node.${node}.edges)
  if(NOT DEFINED _smfit_memo)
    string(REGEX MATCH "^([a-z]+)/(.+)$" node ${node})
    _smfit_find_edges(_smfit_memo ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    set_property(GLOBAL PROPERTY _smfit.node.${node}.edges "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

function(_smfit_find_edges out kind target)
  set(linkable _smfit.linkable.${target})
  if(kind STREQUAL "own")
    _smfit_field(edges ${linkable} links)
    list(PREPEND edges objects/${target})
  elseif(kind STREQUAL "link")
    _smfit_get(${linkable} type resolve)
    _smfit_field(edges ${linkable} interface_links)
    if(type STREQUAL "STATIC_LIBRARY" AND NOT resolve)
      list(APPEND edges objects/${target})
    endif()
  elseif(kind STREQUAL "objects")
    _smfit_get(${linkable} type links)
    _smfit_field(edges ${linkable} source_objects)
    # Only the target that links an object library directly gets its objects.
    if(NOT type STREQUAL "OBJECT_LIBRARY")
      string(REGEX REPLACE "[a-z]+/([^;]+)" "\\1" names "${links}")
      foreach(name IN LISTS names)
        _smfit_get(_smfit.linkable.${name} type)
        if(type STREQUAL "OBJECT_LIBRARY")
          list(APPEND edges objects/${name})
        endif()
      endforeach()
    endif()
  elseif(kind STREQUAL "whole")
    _smfit_get(${linkable} links interface_links source_objects)
    set(edges "")
    list(APPEND edges ${links} ${interface_links} ${source_objects})
    string(REGEX REPLACE "[a-z]+/([^;]+)" "whole/\\1" edges "${edges}")
    list(REMOVE_DUPLICATES edges)
  else()
    string(REPLACE "user" "uses" field ${kind})
    string(REPLACE "usage" "interface_uses" field ${field})
    _smfit_field(edges ${linkable} ${field})
    list(TRANSFORM edges PREPEND usage/)
  endif()
  set(${out} "${edges}" PARENT_SCOPE)
endfunction()

# record node.<name>  This is one node of the graph.
#   edges  It leads to these nodes.
# record walk.<id>  A walk starts from the nodes of one kind of some targets.
#   order  This has all nodes that it meets, each after those that it leads to.
#   roots  No earlier start leads to these starts.
#   cyclic  This is 1 if there is no such order, as static libraries may link each other.
#   state.<node>  This is the node's depth while it is on the stack, and then "done".
#   codes.<node>, exporters.<node>, given.<node>, holders.<node>, image_sets.<node>, lone.<node>,
#   members.<node>, parts.<node>, resolved.<node>, sources.<node>
#     These values are gathered along the walk.
#   has_<field>  This is 1 if some node has such a value.
#   undecided, meets.<archive>
#     archives.cmake keeps here the libraries that it decides on, and the code that each meets.
function(_smfit_walk_graph out kind targets)
  _smfit_new_record(walk walk)
  foreach(target IN LISTS targets)
    get_property(seen GLOBAL PROPERTY ${walk}.state.${kind}/${target} SET)
    if(seen)
      continue()
    endif()
    _smfit_append(${walk} roots ${kind}/${target})
    # The stack is a variable for each depth: a list would be copied at each step.
    set(depth 1)
    set(stack_1 ${kind}/${target})
    while(depth GREATER 0)
      set(node ${stack_${depth}})
      get_property(_smfit_state GLOBAL PROPERTY ${walk}.state.${node})
      if(DEFINED _smfit_state)
        if(_smfit_state STREQUAL depth)
          set_property(GLOBAL PROPERTY ${walk}.state.${node} done)
          set_property(GLOBAL APPEND PROPERTY ${walk}.order ${node})
        elseif(NOT _smfit_state STREQUAL "done")
          _smfit_set(${walk} cyclic 1)
        endif()
        math(EXPR depth "${depth} - 1")
        continue()
      endif()
      set_property(GLOBAL PROPERTY ${walk}.state.${node} ${depth})
      _smfit_node_edges(edges ${node})
      foreach(edge IN LISTS edges)
        math(EXPR depth "${depth} + 1")
        set(stack_${depth} ${edge})
      endforeach()
    endwhile()
  endforeach()
  set(${out} ${walk} PARENT_SCOPE)
endfunction()

# Gives a node values of its own, for _smfit_gather.
function(_smfit_mark_node walk field node values)
  if(NOT values STREQUAL "")
    set_property(GLOBAL APPEND PROPERTY ${walk}.${field}.${node} "${values}")
    set_property(GLOBAL PROPERTY ${walk}.has_${field} 1)
  endif()
endfunction()

# Adds to each node's values those of all nodes that it leads to.
function(_smfit_gather walk field)
  _smfit_get(${walk} order cyclic)
  _smfit_field(changed ${walk} has_${field})
  while(changed)
    set(changed 0)
    foreach(node IN LISTS order)
      get_property(edges GLOBAL PROPERTY _smfit.node.${node}.edges)
      if(edges STREQUAL "")
        continue()
      endif()
      _smfit_field(before ${walk} ${field}.${node})
      set(values "${before}")
      foreach(edge IN LISTS edges)
        get_property(_smfit_more GLOBAL PROPERTY ${walk}.${field}.${edge})
        if(DEFINED _smfit_more)
          list(APPEND values "${_smfit_more}")
        endif()
      endforeach()
      list(REMOVE_DUPLICATES values)
      if(NOT values STREQUAL before)
        set_property(GLOBAL PROPERTY ${walk}.${field}.${node} "${values}")
        set(changed "${cyclic}")
      endif()
    endforeach()
  endwhile()
endfunction()

# The targets of a walk's nodes of one kind.
function(_smfit_walked_targets out walk kind)
  _smfit_get(${walk} order)
  list(FILTER order INCLUDE REGEX "^${kind}/")
  list(TRANSFORM order REPLACE "^[a-z]+/(.+)" "\\1")
  set(${out} "${order}" PARENT_SCOPE)
endfunction()
