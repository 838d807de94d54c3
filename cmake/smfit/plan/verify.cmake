# What VERIFY looks at: each object and library that may be in a target's link.
#
# record input.<id>  This is one thing that may be in a link.
#   owner  This is a target, or the name of a file.
#   kind  The input is the owner's objects, its file, or paths.
#   paths  These are the files of the kind paths.
#   ignored  This is 1 if its gaps are meant.

function(_smfit_plan_verify project)
  _smfit_get(${project} targets)
  set(candidates "")
  foreach(target IN LISTS targets)
    _smfit_get(_smfit.target.${target} wants_verify auto_verify makes_objects)
    if(wants_verify)
      _smfit_plan_verify_inputs(${target})
    elseif(auto_verify AND makes_objects)
      list(APPEND candidates ${target})
    endif()
  endforeach()
  if(candidates STREQUAL "")
    return()
  endif()

  _smfit_walk_graph(walk own "${candidates}")
  foreach(target IN LISTS targets)
    _smfit_image_sets(image_sets ${target})
    _smfit_mark_node(${walk} image_sets objects/${target} "${image_sets}")
  endforeach()
  _smfit_gather(${walk} image_sets)
  foreach(target IN LISTS candidates)
    _smfit_field(image_sets ${walk} image_sets.own/${target})
    _smfit_has_link_hazard(hazard ${target} "${image_sets}")
    _smfit_get(_smfit.target.${target} program_obstacle)
    if(hazard AND program_obstacle STREQUAL "")
      _smfit_set(_smfit.planned.${target} verify_is_unasked 1)
      _smfit_plan_verify_inputs(${target})
    elseif(hazard)
      _smfit_note(_smfit.planned.${target} not_verified reason "${program_obstacle}")
    endif()
  endforeach()
endfunction()

# Gives the images of a target's files, as one word with commas for each set.
function(_smfit_image_sets out target)
  _smfit_get(_smfit.planned.${target} units)
  set(image_sets "")
  foreach(unit IN LISTS units)
    get_property(images GLOBAL PROPERTY ${unit}.images)
    string(REPLACE ";" "," images "${images}")
    list(APPEND image_sets ${images})
    list(REMOVE_DUPLICATES image_sets)
  endforeach()
  set(${out} "${image_sets}" PARENT_SCOPE)
endfunction()

# Says whether the plan itself can make a file that links and then fails. Files with different images
# may share a launch function, host code may call into a kernel that is left out, a device link may
# drop a file, and a launcher that hides sccache may lose a cubin. <image_sets> are those in the link.
function(_smfit_has_link_hazard out target image_sets)
  _smfit_get(_smfit.planned.${target} dropped)
  _smfit_get(_smfit.link.${target} linked)
  _smfit_get(_smfit.target.${target} has_launcher)
  set(${out} 0 PARENT_SCOPE)
  if(
    image_sets MATCHES ";"
    OR NOT dropped STREQUAL ""
    OR linked
    OR (has_launcher AND image_sets MATCHES "\\(")
  )
    set(${out} 1 PARENT_SCOPE)
  endif()
endfunction()

function(_smfit_plan_verify_inputs target)
  _smfit_get(_smfit.target.${target} verify ignored)
  _smfit_put(_smfit.planned.${target} verify)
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
