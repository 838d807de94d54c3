# This file finds the device links that still mix virtual architectures. link_levels.cmake has raised
# smfit's own files, so such a link has older code that smfit does not build. It is wrong only if a
# file with the newer code calls CUB or Thrust, which the build finds out from the file's object.
#
# record mixed_link.<key>  This compares the sets of images in a link. Like links share it.
#   known, gpus  These say that the sets have been compared, and on which GPUs they are mixed.
#   older, newer
#     These sets have the lowest virtual architecture on one of those GPUs, or a higher one.

# <images> are those that the link makes, and <sets> those of its files, as in a code record.
function(
  _smfit_plan_mixed_link
  toolkit
  target
  members
  images
  sets
)
  foreach(member IN LISTS target members)
    _smfit_get(_smfit.target.${member} allow_mixed_link)
    if(allow_mixed_link)
      _smfit_set(_smfit.link.${target} may_be_mixed 1)
      return()
    endif()
  endforeach()
  _smfit_gpus_of_link(mask ${toolkit} ${target} "${images}")
  string(MD5 key "${toolkit}/${mask}/${sets}")
  set(mixture _smfit.mixed_link.${key})
  _smfit_first_time(first ${mixture} known)
  if(first)
    _smfit_compare_link_sets(${mixture} ${toolkit} ${mask} "${sets}")
  endif()
  _smfit_get(${mixture} gpus older newer)
  if(gpus STREQUAL "")
    return()
  endif()

  set(link _smfit.link.${target})
  _smfit_members_with_sets(older_members ${toolkit} "${members}" "${older}")
  _smfit_get(_smfit.project runs_sh_launchers)
  set(kind mixed_link_unchecked)
  if(runs_sh_launchers)
    set(kind mixed_link)
    _smfit_members_with_sets(newer_members ${toolkit} "${members}" "${newer}")
    _smfit_files_outside_sets(spared_files "${newer_members}" "${newer}")
    _smfit_put(${link} older_members newer_members spared_files)
    _smfit_set(${link} mixed_gpus "${gpus}")
  endif()
  list(JOIN older_members ", " older_members)
  _smfit_note(
    ${link}
    ${kind}
    target
    ${target}
    older
    "${older_members}"
    gpus
    "${gpus}"
  )
endfunction()

# Gives the mask of the GPUs that a link has an image for. It also has the target's requested GPUs,
# for which the driver may link the same files.
function(_smfit_gpus_of_link out toolkit target images)
  set(bits 0)
  _smfit_get(_smfit.planned.${target} request)
  if(NOT request STREQUAL "")
    _smfit_field(bits ${request} named)
  endif()
  foreach(image IN LISTS images)
    string(REGEX MATCH "^[0-9.]+" gpu "${image}")
    _smfit_field(bit ${toolkit} bit.${gpu})
    list(APPEND bits ${bit})
  endforeach()
  list(JOIN bits "|" bits)
  math(EXPR mask "${bits}")
  set(${out} ${mask} PARENT_SCOPE)
endfunction()

function(_smfit_compare_link_sets mixture toolkit mask sets)
  _smfit_mask_gpus(gpus ${toolkit} ${mask})
  foreach(gpu IN LISTS gpus)
    _smfit_field(bit ${toolkit} bit.${gpu})
    set(levels "")
    foreach(set IN LISTS sets)
      string(REPLACE "," ";" images "${set}")
      _smfit_source_levels(level ${toolkit} "${images}" ${bit})
      list(GET level 0 level)
      list(APPEND levels ${level})
    endforeach()
    set(present "${levels}")
    list(REMOVE_ITEM present 0)
    list(REMOVE_DUPLICATES present)
    if(NOT present MATCHES ";")
      continue()
    endif()

    _smfit_append(${mixture} gpus ${gpu})
    list(SORT present COMPARE NATURAL)
    list(GET present 0 lowest)
    foreach(set level IN ZIP_LISTS sets levels)
      if(level STREQUAL lowest)
        _smfit_append(${mixture} older "${set}")
      elseif(level VERSION_GREATER lowest)
        _smfit_append(${mixture} newer "${set}")
      endif()
    endforeach()
  endforeach()
endfunction()

# Gives those of <members> that have a file with one of the <chosen_sets> of images.
function(_smfit_members_with_sets out toolkit members chosen_sets)
  set(chosen_members "")
  foreach(member IN LISTS members)
    _smfit_code_of(code relocatable ${member} ${toolkit})
    _smfit_get(${code} sets)
    foreach(set IN LISTS sets)
      if(set IN_LIST chosen_sets)
        list(APPEND chosen_members ${member})
        break()
      endif()
    endforeach()
  endforeach()
  set(${out} "${chosen_members}" PARENT_SCOPE)
endfunction()

# Gives the names of the members' relocatable files that have none of the <chosen_sets> of images.
# Objects are told apart by these names, so one that a file with such a set also has is left out.
function(_smfit_files_outside_sets out members chosen_sets)
  set(inside "")
  set(outside "")
  foreach(member IN LISTS members)
    _smfit_relocatable_units(units ${member})
    foreach(unit IN LISTS units)
      _smfit_get(${unit} files images)
      list(TRANSFORM files REPLACE "^.*/" "")
      list(JOIN images "," set)
      if(set IN_LIST chosen_sets)
        list(APPEND inside ${files})
      else()
        list(APPEND outside ${files})
      endif()
    endforeach()
  endforeach()
  list(REMOVE_ITEM outside "" ${inside})
  set(${out} "${outside}" PARENT_SCOPE)
endfunction()
