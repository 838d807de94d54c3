# The one parser: text to entries. An entry is an image (images.cmake), or a word that only a
# toolkit can spell out: all, all-major, native or generation:<Name>. PyTorch's Auto is native
# together with the entry auto.
#
# record word.<word>  This remembers the entries that a word stands for.

# Stops the configure on bad text. <origin> says where the text came from.
function(_smfit_parse out text origin)
  _smfit_try_parse(entries problem "${text}")
  if(NOT problem STREQUAL "")
    _smfit_explain_parse_problem("${problem}" "${text}" "${origin}")
  endif()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# <out_problem> is empty, "size", "count", or "word:" and the word that cannot be read.
function(_smfit_try_parse out out_problem text)
  _smfit_read_words(entries problem "${text}")
  if(problem MATCHES "^word:")
    _smfit_products_as_numbers(text "${text}")
    _smfit_read_words(entries problem "${text}")
  endif()
  set(${out} "${entries}" PARENT_SCOPE)
  set(${out_problem} "${problem}" PARENT_SCOPE)
endfunction()

function(_smfit_read_words out out_problem text)
  set(${out} "" PARENT_SCOPE)
  _smfit_split_words(words problem "${text}")
  set(${out_problem} "${problem}" PARENT_SCOPE)

  # The word cubins takes the PTX from the bare numbers of its list.
  if("cubins" IN_LIST words)
    list(REMOVE_ITEM words cubins)
    list(TRANSFORM words APPEND "-real" REGEX "^([2-9][0-9]|[0-9][0-9][0-9])[af]?$")
  endif()

  set(entries "")
  foreach(word IN LISTS words)
    get_property(_smfit_memo GLOBAL PROPERTY "_smfit.word.${word}")
    if(NOT DEFINED _smfit_memo)
      _smfit_read_word(_smfit_memo "${word}")
      set_property(GLOBAL PROPERTY "_smfit.word.${word}" "${_smfit_memo}")
    endif()
    if(_smfit_memo STREQUAL "")
      set(${out_problem} "word:${word}" PARENT_SCOPE)
      return()
    endif()
    list(APPEND entries ${_smfit_memo})
  endforeach()
  _smfit_sort_images(entries "${entries}")
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()
