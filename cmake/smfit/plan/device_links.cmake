# This file plans the device link of each target that takes in relocatable code, smfit's or not.
#
# These values are gathered over the link graph:
#   members, codes   These are the targets whose relocatable code is in a link, and their records.
#   given            Libraries' interfaces put these images on its command line.
#   sources          This is 1 if a library hands it CUDA sources.
#   resolved         These static libraries in it hold their own device link.
#   exporters        These libraries in it carry images for users whom smfit does not see.
#
# record unseen_link.<key>  This remembers the images for a link of code that smfit cannot see.
# record link.<target>  This is a target's device link.
#   resolve, linked
#     These are the value for CUDA_RESOLVE_DEVICE_SYMBOLS, and 1 if smfit plans the link.
#   images, command_images  The link makes these images, and smfit adds these to its command.
#   lto_in  The link has LTO in these configurations.
#   leaves_files_out  This is 1 if some images lack a file on purpose.
#   drops_architectures
#     This is 1 if the target's own CUDA_ARCHITECTURES would only add an empty image.
#   may_be_mixed     This is 1 if the target or a member has SMFIT_ALLOW_MIXED_LINK.
#   mixed_gpus, older_members, newer_members
#     On these GPUs the link mixes the older code of these targets with the newer code of these.
#   spared_files  The files with these names are in those targets, but have no newer code there.
#   notes  These notes are printed even if the target has no report.
#   exported_images, exports_lto, users_must_link  A library tells these to users outside the build.
#   exporters  These libraries in the link do so.

function(_smfit_plan_device_links plan project)
  _smfit_get(${project} targets linkers resolved_archives toolkit)
  set(candidates "${targets}")
  foreach(target IN LISTS targets)
    _smfit_code_of(code relocatable ${target} ${toolkit})
    if(relocatable)
      list(APPEND candidates ${linkers})
      list(REMOVE_DUPLICATES candidates)
      break()
    endif()
  endforeach()

  # What an archive has linked already matters to its users.
  list(APPEND resolved_archives ${candidates})
  _smfit_walk_graph(walk own "${resolved_archives}")
  _smfit_gather_link_inputs(${walk} ${toolkit})
  foreach(target IN LISTS candidates)
    _smfit_get(_smfit.planned.${target} request)
    _smfit_get(_smfit.linkable.${target} type)
    _smfit_link_has_our_code(has_ours ${walk} ${target})
    if(NOT type STREQUAL "INTERFACE_LIBRARY" AND (has_ours OR NOT request STREQUAL ""))
      _smfit_append(${plan} links ${target})
      _smfit_check_link_gpus(${walk} ${toolkit} ${target})
    endif()
  endforeach()

  _smfit_get(${plan} links)
  _smfit_resolve_lone_archives(${walk} "${targets}" "${links}")
  _smfit_gather(${walk} resolved)
  foreach(target IN LISTS links)
    _smfit_plan_exported_link(${walk} ${toolkit} ${target})
  endforeach()
  _smfit_gather(${walk} exporters)
  foreach(target IN LISTS links)
    _smfit_plan_device_link(${walk} ${toolkit} ${target})
  endforeach()
endfunction()

function(_smfit_gather_link_inputs walk toolkit)
  _smfit_walked_targets(compiled ${walk} objects)
  foreach(target IN LISTS compiled)
    _smfit_code_of(code relocatable ${target} ${toolkit})
    if(relocatable)
      _smfit_mark_node(${walk} members objects/${target} ${target})
      _smfit_mark_node(${walk} codes objects/${target} ${code})
    endif()
  endforeach()
  _smfit_walked_targets(libraries ${walk} link)
  foreach(target IN LISTS libraries)
    _smfit_get(_smfit.linkable.${target} type resolve interface_link_images hands_on_cuda)
    _smfit_mark_node(${walk} given link/${target} "${interface_link_images}")
    if(hands_on_cuda)
      _smfit_mark_node(${walk} sources link/${target} 1)
    endif()
    if(resolve AND type STREQUAL "STATIC_LIBRARY")
      _smfit_mark_node(${walk} resolved link/${target} ${target})
    endif()
  endforeach()
  foreach(field IN ITEMS members codes given sources)
    _smfit_gather(${walk} ${field})
  endforeach()
endfunction()

function(_smfit_plan_device_link walk toolkit target)
  set(link _smfit.link.${target})
  _smfit_get(_smfit.planned.${target} request)
  _smfit_get(_smfit.linkable.${target} type resolve)
  _smfit_field(lone ${link} resolve)
  if(lone)
    set(resolve ON)
  endif()
  if(type STREQUAL "OBJECT_LIBRARY" OR resolve STREQUAL "OFF")
    return()
  elseif(type STREQUAL "STATIC_LIBRARY" AND resolve STREQUAL "")
    # Left to itself, CMake links the device code of an archive that depends on a separable one.
    _smfit_link_has_our_code(has_ours ${walk} ${target})
    if(has_ours)
      _smfit_set(${link} resolve OFF)
    else()
      _smfit_plan_unseen_link(${walk} ${target})
    endif()
    return()
  endif()

  _smfit_field(exporters ${walk} exporters.own/${target})
  _smfit_put(${link} exporters)
  _smfit_field(all_members ${walk} members.own/${target})
  _smfit_drop_resolved_members(members ${walk} ${target} "${all_members}")
  if(NOT members STREQUAL "")
    _smfit_check_link_language(${target} "${members}")
    _smfit_plan_link_of_members(${walk} ${toolkit} ${target})
  elseif(resolve STREQUAL "" AND NOT all_members STREQUAL "")
    _smfit_set(${link} resolve OFF)
  elseif(NOT request STREQUAL "")
    _smfit_plan_unseen_link(${walk} ${target})
  endif()
endfunction()

function(_smfit_plan_link_of_members walk toolkit target)
  _smfit_get(_smfit.planned.${target} request)
  _smfit_given_link_images(given ${walk} ${target})
  set(drops_architectures 0)
  if(request STREQUAL "")
    # A C++ program's default architecture would only add an empty image.
    _smfit_get(_smfit.linkable.${target} compiles_cuda)
    _smfit_field(gets_sources ${walk} sources.own/${target})
    if(compiles_cuda OR gets_sources)
      _smfit_plain_target_images(own ${target} 1)
    else()
      set(drops_architectures 1)
      _smfit_plain_target_images(own ${target} 0)
    endif()
    list(APPEND given ${own})
  endif()

  _smfit_field(codes ${walk} codes.own/${target})
  _smfit_images_for_codes(images ${toolkit} ${target} "${codes}" "${given}")
  _smfit_combine_codes(lto "${codes}" lto)
  _smfit_combine_codes(lto_in "${codes}" lto_in)
  _smfit_combine_codes(sets "${codes}" sets)
  if(lto)
    _smfit_check_link_lto(${walk} ${toolkit} ${target})
  endif()
  string(REPLACE "," ";" objects "${sets}")
  _smfit_link_command_images(command_images "${request}" "${images}" "${given}" "${objects}")
  # Where files differ in their images, the plan leaves some out of some images on purpose.
  set(leaves_files_out 0)
  if(sets MATCHES ";" OR NOT given STREQUAL "")
    set(leaves_files_out 1)
  endif()

  list(FILTER given EXCLUDE REGEX "-virtual")
  list(TRANSFORM given REPLACE "\\(.*" "")
  list(APPEND images ${given})
  _smfit_sort_images(images "${images}")
  set(resolve ON)
  set(linked 1)
  _smfit_put(
    _smfit.link.${target}
    resolve
    linked
    images
    command_images
    lto_in
    leaves_files_out
    drops_architectures
  )
  _smfit_field(members ${walk} members.own/${target})
  _smfit_plan_mixed_link(${toolkit} ${target} "${members}" "${images}" "${sets}")

  if(request STREQUAL "")
    return()
  elseif(images STREQUAL "")
    _smfit_note(_smfit.planned.${target} link_without_image)
  elseif(lto)
    _smfit_note(_smfit.planned.${target} link_with_lto codes "${images}")
  else()
    _smfit_note(_smfit.planned.${target} link codes "${images}")
  endif()
endfunction()

# With no architecture at all, nvcc would link an empty image for its default one. Naming PTX makes
# no image.
function(
  _smfit_link_command_images
  out
  request
  added
  given
  objects
)
  if("${added}${given}" STREQUAL "")
    if(objects STREQUAL "" AND NOT request STREQUAL "")
      _smfit_field(added ${request} images)
    else()
      _smfit_plain_ptx(added "${objects}")
    endif()
    _smfit_sort_images(added "${added}")
  endif()
  set(${out} "${added}" PARENT_SCOPE)
endfunction()

# Gives the images that link options put on the link's command line.
function(_smfit_given_link_images out walk target)
  _smfit_get(_smfit.linkable.${target} link_images)
  _smfit_field(inherited ${walk} given.own/${target})
  list(APPEND link_images ${inherited})
  set(${out} "${link_images}" PARENT_SCOPE)
endfunction()

# Relocatable code that smfit cannot see, such as a source with an -rdc flag of its own, may still
# cause a link. It is given the images that keep all of the target's files.
function(_smfit_plan_unseen_link walk target)
  _smfit_get(_smfit.planned.${target} request)
  _smfit_get(${request} toolkit images named reached)
  _smfit_compiled_images(compiled ${target})
  list(APPEND images ${compiled})
  list(REMOVE_DUPLICATES images)
  _smfit_given_link_images(given ${walk} ${target})
  set(key "_smfit.unseen_link.${request}/${images}/${given}")
  get_property(_smfit_memo GLOBAL PROPERTY "${key}")
  if(NOT DEFINED _smfit_memo)
    _smfit_link_images(added ${toolkit} "${images}" "${given}" ${named} ${reached} 0)
    _smfit_link_command_images(_smfit_memo ${request} "${added}" "${given}" "${images}")
    set_property(GLOBAL PROPERTY "${key}" "${_smfit_memo}")
  endif()
  _smfit_set(_smfit.link.${target} command_images "${_smfit_memo}")
endfunction()
