# Spells out all, all-major and the names of generations for a request.

# The images and the named GPUs of a keyword or a generation, trimmed to the toolkit and to MIN.
function(_smfit_expand_word out_images out_gpus request word)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  get_property(allowed GLOBAL PROPERTY ${request}.allowed)
  if(word MATCHES "^all")
    _smfit_keyword_images(cubins ptx ${toolkit} ${word})
    _smfit_runs_on(gpus ${toolkit} "${cubins}")
  else()
    _smfit_generation_images(cubins ptx gpus ${toolkit} ${word})
  endif()
  math(EXPR gpus "${gpus} & ${allowed}")

  # A cubin stays, or gives way to one for the lowest GPU left that it ran on.
  set(images "")
  foreach(cubin IN LISTS cubins)
    _smfit_runs_on(runs ${toolkit} ${cubin})
    math(EXPR lowest "(${runs} & ${gpus}) & -(${runs} & ${gpus})")
    _smfit_mask_gpus(gpu ${toolkit} ${lowest})
    list(APPEND images ${gpu})
  endforeach()
  if(images STREQUAL "")
    _smfit_note_empty_word(${request} ${word})
  elseif(NOT ptx STREQUAL "")
    if(NOT ptx IN_LIST images)
      list(GET images -1 ptx)
    endif()
    list(APPEND images ${ptx}-virtual)
  endif()
  set(${out_images} "${images}" PARENT_SCOPE)
  set(${out_gpus} ${gpus} PARENT_SCOPE)
endfunction()

# As nvcc's --help defines them: all-major is the oldest and each N.0, and both words add PTX for
# the highest N.0.
function(_smfit_keyword_images out_cubins out_ptx toolkit word)
  get_property(cubins GLOBAL PROPERTY ${toolkit}.gpus)
  set(majors "${cubins}")
  list(POP_FRONT majors oldest)
  list(FILTER majors INCLUDE REGEX "\\.0$")
  list(PREPEND majors ${oldest})
  if(word STREQUAL "all-major")
    set(cubins "${majors}")
  endif()
  list(GET majors -1 ptx)
  set(${out_cubins} "${cubins}" PARENT_SCOPE)
  set(${out_ptx} ${ptx} PARENT_SCOPE)
endfunction()

function(
  _smfit_generation_images
  out_cubins
  out_ptx
  out_gpus
  toolkit
  word
)
  get_property(members GLOBAL PROPERTY _smfit.data.${word})
  set(cubins "")
  set(ptx "")
  set(gpus 0)
  foreach(member IN LISTS members)
    _smfit_toolkit_spelling(member ${toolkit} ${member})
    if(member MATCHES "^(.+)\\+PTX$")
      set(member ${CMAKE_MATCH_1})
      set(ptx ${member})
    endif()
    get_property(_smfit_bit GLOBAL PROPERTY ${toolkit}.bit.${member})
    if(DEFINED _smfit_bit)
      list(APPEND cubins ${member})
      math(EXPR gpus "${gpus} | ${_smfit_bit}")
    endif()
  endforeach()
  set(${out_cubins} "${cubins}" PARENT_SCOPE)
  set(${out_ptx} "${ptx}" PARENT_SCOPE)
  set(${out_gpus} ${gpus} PARENT_SCOPE)
endfunction()
