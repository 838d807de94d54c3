# The images of a request that no GPU loads.
#
# record waste.<request>  This remembers the notes on a request's waste.
#   known, notes  These say that the request has been looked at, and what was found.

function(_smfit_note_waste target request)
  set(waste _smfit.waste.${request})
  _smfit_first_time(first ${waste} known)
  if(first)
    _smfit_find_waste(${waste} ${request})
  endif()
  _smfit_get(${waste} notes)
  _smfit_append(_smfit.planned.${target} notes "${notes}")
endfunction()

function(_smfit_find_waste waste request)
  _smfit_get(
    ${request}
    toolkit
    images
    named
    reached
    later
  )
  math(EXPR gpus "${named} | ${reached}")
  _smfit_loaded_images(loaded ${toolkit} "${images}" ${gpus} ${gpus})

  list(POP_BACK later highest)
  list(REMOVE_ITEM later ${loaded})
  if(NOT later STREQUAL "")
    string(REPLACE "-virtual" "" later "${later}")
    string(REPLACE "-virtual" "" highest "${highest}")
    _smfit_note(${waste} unused_ptx codes "${later}" highest ${highest})
  endif()

  # The request has its own notes for competing cubins, and for PTX with a suffix.
  _smfit_competing_cubins(competing "${images}")
  list(FILTER images EXCLUDE REGEX "-virtual")
  list(REMOVE_ITEM images ${loaded} ${competing})
  if(NOT images STREQUAL "")
    _smfit_note(${waste} unused_cubins codes "${images}")
  endif()
endfunction()
