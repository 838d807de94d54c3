# This file keeps CUB's and Thrust's launchers apart. Their symbols hold only the virtual
# architectures, so of two files that agree in those but not in their images, the linker would keep
# one file's launchers for both. Such files get a namespace for each set of images, which
# smfit_prelude.h applies.
#
# A part is a target's units with one set of images. Parts with the same images that meet in a link
# form a group, which has one namespace so that Thrust's types can pass between them. Groups that
# meet in a link and have the same symbols form a clash.
#
# The groups are a union-find over the parts, and each is known by its root.
#
# A CUDA target that is not smfit's is a plain part. It joins no group, and keeps the usual namespace.

function(_smfit_plan_cub_namespaces project)
  _smfit_get(${project} targets linkers toolkit)
  _smfit_new_record(scratch cub)
  foreach(target IN LISTS targets)
    _smfit_find_parts(${scratch} ${target})
  endforeach()
  foreach(target IN LISTS linkers)
    _smfit_find_plain_part(${scratch} ${toolkit} ${target})
  endforeach()
  _smfit_contested_parts(parts ${scratch})
  if(parts STREQUAL "")
    return()
  endif()

  list(APPEND linkers ${targets})
  _smfit_widest_first(linkers "${linkers}")
  _smfit_walk_graph(walk whole "${linkers}")
  foreach(part IN LISTS parts)
    _smfit_get(${part} target)
    _smfit_mark_node(${walk} parts whole/${target} ${part})
  endforeach()
  _smfit_gather(${walk} parts)
  _smfit_get(${walk} roots)
  foreach(root IN LISTS roots)
    _smfit_field(together ${walk} parts.${root})
    string(MD5 id "${together}")
    _smfit_first_time(first ${scratch} link.${id})
    if(first)
      _smfit_let_parts_meet(${scratch} ${toolkit} "${together}")
    endif()
  endforeach()
  _smfit_name_groups(${scratch} "${parts}")
endfunction()

# record part.<id>  A part is a target's units with one set of images.
#   target, units, images  These say which units those are.
#   symbols  CUB's symbols in these units hold these architectures.
#   ordinary  This is 1 if the part has the sources outside all kernels.
#   plain  This is 1 if smfit does not build the target, so that the part has no units.
#   parent  This is the next part on the way to its group's root, or empty for the root.
#   clashes, usual, tried.<ordinary>
#     At a root, these are the group's clashes, whether it keeps the usual namespace, and whether it
#     has tried to.
# record clash.<id>  A clash is groups that meet in a link and have the same symbols.
#   parts  This has one part of each group.
#   claimed  This is 1 once one of the groups, or a plain part, has the usual namespace.
# record cub.<id>  This is scratch space for the whole build, or for one link.
#   parts, part.<key>, contested, clashes
#     These collect the parts, those that may clash, and the clashes.
#   seen.<key>, sets.<symbols>  These count the sets of images that go with the same symbols.
#   linked, link.<id>
#     These are the targets that another links, and the links that have been looked at.
#   all_symbols, clash.<symbols>, like.<key>, plain_parts
#     These sort the parts of one link by their symbols and images.
function(_smfit_find_parts scratch target)
  _smfit_get(_smfit.planned.${target} units request)
  _smfit_get(${request} toolkit)
  foreach(unit IN LISTS units)
    get_property(images GLOBAL PROPERTY ${unit}.images)
    get_property(_smfit_part GLOBAL PROPERTY "${scratch}.part.${target}/${images}")
    if(images STREQUAL "")
      continue()
    elseif(NOT DEFINED _smfit_part)
      _smfit_add_part(_smfit_part ${scratch} ${toolkit} ${target} "${images}")
    endif()
    set_property(GLOBAL APPEND PROPERTY ${_smfit_part}.units ${unit})
    get_property(kernels GLOBAL PROPERTY ${unit}.kernels)
    if(kernels STREQUAL "")
      _smfit_set(${_smfit_part} ordinary 1)
    endif()
  endforeach()
endfunction()

function(_smfit_find_plain_part scratch toolkit target)
  _smfit_get(_smfit.linkable.${target} compiles_cuda)
  if(compiles_cuda)
    _smfit_plain_target_images(images ${target} 1)
    if(NOT images STREQUAL "")
      _smfit_add_part(part ${scratch} ${toolkit} ${target} "${images}")
      _smfit_set(${part} plain 1)
    endif()
  endif()
endfunction()

function(
  _smfit_add_part
  out
  scratch
  toolkit
  target
  images
)
  _smfit_get(${toolkit} version compiler)
  _smfit_get(_smfit.abilities.${compiler} arch_list)
  # Thrust's symbols hold no architectures in 12.1; they do in 12.4.
  set(symbols all)
  if(arch_list AND version VERSION_GREATER_EQUAL 12.4)
    _smfit_arch_macros(symbols "${images}")
    _smfit_sort_images(symbols "${symbols}")
  endif()
  _smfit_new_record(part part)
  _smfit_put(${part} target images symbols)
  _smfit_set(${scratch} "part.${target}/${images}" ${part})
  _smfit_append(${scratch} parts ${part})
  _smfit_first_time(new ${scratch} "seen.${symbols}/${images}")
  if(new)
    _smfit_append(${scratch} "sets.${symbols}" x)
  endif()
  set(${out} ${part} PARENT_SCOPE)
endfunction()

# Gives the parts whose symbols go with more than one set of images, anywhere in the build.
function(_smfit_contested_parts out scratch)
  _smfit_get(${scratch} parts)
  foreach(part IN LISTS parts)
    _smfit_get(${part} symbols)
    _smfit_field(sets ${scratch} "sets.${symbols}")
    if(NOT sets STREQUAL "x")
      _smfit_append(${scratch} contested ${part})
    endif()
  endforeach()
  _smfit_field(contested ${scratch} contested)
  set(${out} "${contested}" PARENT_SCOPE)
endfunction()

# Puts first the targets that no other links. Their links hold all the rest.
function(_smfit_widest_first out targets)
  _smfit_new_record(scratch cub)
  foreach(target IN LISTS targets)
    _smfit_node_edges(edges whole/${target})
    _smfit_append(${scratch} linked "${edges}")
  endforeach()
  _smfit_get(${scratch} linked)
  string(REPLACE "whole/" "" linked "${linked}")
  set(widest "${targets}")
  list(REMOVE_ITEM widest "" ${linked})
  list(APPEND widest ${targets})
  list(REMOVE_DUPLICATES widest)
  set(${out} "${widest}" PARENT_SCOPE)
endfunction()

function(_smfit_let_parts_meet scratch toolkit parts)
  _smfit_new_record(link cub)
  foreach(part IN LISTS parts)
    _smfit_get(${part} images symbols plain)
    _smfit_field(like ${link} "like.${symbols}/${images}")
    if(plain)
      _smfit_first_time(first ${link} "seen.${symbols}/${images}")
      if(first)
        _smfit_append(${link} plain_parts ${part})
      endif()
    elseif(like STREQUAL "")
      _smfit_set(${link} "like.${symbols}/${images}" ${part})
      _smfit_append(${link} "clash.${symbols}" ${part})
      string(REPLACE ";" "," symbols "${symbols}")
      _smfit_append(${link} all_symbols "${symbols}")
    else()
      _smfit_unite_groups(${like} ${part})
    endif()
  endforeach()

  _smfit_get(${link} all_symbols)
  list(REMOVE_DUPLICATES all_symbols)
  foreach(symbols IN LISTS all_symbols)
    string(REPLACE "," ";" symbols "${symbols}")
    _smfit_field(parts ${link} "clash.${symbols}")
    if(parts MATCHES ";")
      _smfit_new_record(clash clash)
      _smfit_put(${clash} parts)
      _smfit_append(${scratch} clashes ${clash})
    endif()
  endforeach()

  _smfit_get(${link} plain_parts)
  foreach(plain_part IN LISTS plain_parts)
    _smfit_get(${plain_part} symbols)
    _smfit_field(parts ${link} "clash.${symbols}")
    foreach(part IN LISTS parts)
      _smfit_meet_plain_part(${scratch} ${toolkit} ${part} ${plain_part})
    endforeach()
  endforeach()
endfunction()

# A project that moves one target at a time may pass Thrust's types to the others. So a part gives
# way to a plain one only if a kernel's ARCHS have changed its images, and the two serve other GPUs.
function(_smfit_meet_plain_part scratch toolkit part plain_part)
  _smfit_get(${part} target images)
  _smfit_field(plain_images ${plain_part} images)
  _smfit_ordinary_images(ordinary_images ${target})
  _smfit_served_gpus_key(served ${toolkit} "${images}")
  _smfit_served_gpus_key(plain_served ${toolkit} "${plain_images}")
  if(NOT images STREQUAL ordinary_images AND NOT served STREQUAL plain_served)
    _smfit_new_record(clash clash)
    _smfit_set(${clash} parts "${part};${plain_part}")
    _smfit_set(${clash} claimed 1)
    _smfit_append(${scratch} clashes ${clash})
  endif()
endfunction()

# Gives a word that is the same for two sets of images if they run on the same GPUs, later ones too.
function(_smfit_served_gpus_key out toolkit images)
  _smfit_runs_on(key ${toolkit} "${images}")
  if(images MATCHES "[0-9]-virtual")
    string(APPEND key +later)
  endif()
  set(${out} ${key} PARENT_SCOPE)
endfunction()

# Gives the images of a target's sources outside kernels, whether or not it has any.
function(_smfit_ordinary_images out target)
  _smfit_get(_smfit.planned.${target} selection)
  _smfit_get(${selection} images)
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# This is the union-find's union.
function(_smfit_unite_groups first_part second_part)
  _smfit_find_group(first_root ${first_part})
  _smfit_find_group(second_root ${second_part})
  if(NOT first_root STREQUAL second_root)
    _smfit_set(${second_root} parent ${first_root})
  endif()
endfunction()

# This is the union-find's find. It gives the root of a part's group, and points the part straight at
# it for the next time.
function(_smfit_find_group out part)
  set(group ${part})
  _smfit_get(${group} parent)
  while(NOT parent STREQUAL "")
    set(group ${parent})
    _smfit_get(${group} parent)
  endwhile()
  if(NOT group STREQUAL part)
    _smfit_set(${part} parent ${group})
  endif()
  set(${out} ${group} PARENT_SCOPE)
endfunction()

# Thrust's types cannot pass between namespaces, so in each clash the first ordinary sources keep the
# usual one. So does a group without a clash.
function(_smfit_name_groups scratch parts)
  _smfit_get(${scratch} clashes)
  foreach(clash IN LISTS clashes)
    _smfit_field(members ${clash} parts)
    foreach(part IN LISTS members)
      _smfit_find_group(group ${part})
      _smfit_append(${group} clashes ${clash})
    endforeach()
  endforeach()

  foreach(part IN LISTS parts)
    _smfit_get(${part} ordinary)
    _smfit_find_group(group ${part})
    _smfit_first_time(first ${group} tried.${ordinary})
    if(ordinary AND first)
      _smfit_claim_usual_namespace(${group})
    endif()
  endforeach()

  foreach(part IN LISTS parts)
    _smfit_find_group(group ${part})
    _smfit_get(${group} clashes usual plain)
    if(NOT usual AND NOT plain AND NOT clashes STREQUAL "")
      list(GET clashes 0 clash)
      _smfit_give_namespace(${part} ${clash})
    endif()
  endforeach()
endfunction()

function(_smfit_claim_usual_namespace group)
  _smfit_get(${group} clashes)
  foreach(clash IN LISTS clashes)
    _smfit_get(${clash} claimed)
    if(claimed)
      return()
    endif()
  endforeach()
  foreach(clash IN LISTS clashes)
    _smfit_set(${clash} claimed 1)
  endforeach()
  _smfit_set(${group} usual 1)
endfunction()

function(_smfit_give_namespace part clash)
  _smfit_get(${part} target units images)
  _smfit_cub_namespace_for(namespace "${images}")
  foreach(unit IN LISTS units)
    _smfit_set(${unit} cub_namespace ${namespace})
  endforeach()
  _smfit_name_units(names "${units}")

  _smfit_get(${clash} parts)
  foreach(other IN LISTS parts)
    _smfit_field(other_images ${other} images)
    if(NOT other_images STREQUAL images)
      _smfit_describe_part(subject ${other})
      break()
    endif()
  endforeach()
  _smfit_note(
    _smfit.planned.${target}.cub
    cub_namespace
    namespace
    ${namespace}
    kernels
    "${names}"
    other
    "${subject}"
  )
endfunction()

function(_smfit_describe_part out part)
  _smfit_get(${part} target units plain)
  set(subject "the target ${target}")
  if(NOT plain)
    list(GET units 0 unit)
    _smfit_describe_unit(subject ${unit})
  endif()
  set(${out} "${subject}" PARENT_SCOPE)
endfunction()

# The name is in objects that people have built, so it must stay as it is.
function(_smfit_cub_namespace_for out images)
  string(MD5 id "${images}")
  string(SUBSTRING ${id} 0 8 id)
  set(${out} smfit_${id} PARENT_SCOPE)
endfunction()

# Gives the namespace for a unit whose link smfit cannot see, or nothing for the usual one. Any other
# file may clash with it, so the usual one is left to the images of the sources outside kernels. A
# suffix or a pair gives it up even there, since a file for another request may have the plain number.
function(_smfit_lone_cub_namespace out unit)
  _smfit_get(${unit} target images)
  _smfit_ordinary_images(ordinary_images ${target})
  set(namespace "")
  if(NOT images STREQUAL ordinary_images OR images MATCHES "[0-9][af(]")
    _smfit_cub_namespace_for(namespace "${images}")
  endif()
  set(${out} "${namespace}" PARENT_SCOPE)
endfunction()

# A message names units by their kernels.
function(_smfit_name_units out units)
  set(names "")
  foreach(unit IN LISTS units)
    _smfit_get(${unit} kernels)
    if(kernels STREQUAL "")
      set(kernels "(others)")
    endif()
    list(APPEND names ${kernels})
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(${out} "${names}" PARENT_SCOPE)
endfunction()
