# A kernel's ARCHS: what its source is written for. An entry is spelled like an image, with
# N-virtual for N+PTX.
#
# record archs.<id>  This is one ARCHS list, fitted to a toolkit.
#   entries  These are the numbers that the toolkit can build, the preferred first.
#   any  This is 1 if the list has the word any.
#   facts
#     This has the entries, then "=<entry>" for each as it was typed, and "!<entry>: <reason>" for
#     each that is left out.

function(_smfit_make_archs out toolkit text origin)
  get_property(_smfit_archs GLOBAL PROPERTY "${toolkit}.archs.${text}")
  if(DEFINED _smfit_archs)
    set(${out} ${_smfit_archs} PARENT_SCOPE)
    return()
  endif()

  # Lists differ more than their items do, so each item is parsed once. The parser needs the whole
  # only where it may be past a limit, or has a word that CMake took apart.
  set(items "${text}")
  string(LENGTH "${text}" size)
  if(size GREATER 1000 OR "(" IN_LIST items)
    _smfit_split_words(items problem "${text}")
    if(problem)
      _smfit_explain_parse_problem(${problem} "${text}" "${origin}")
    endif()
  endif()
  set(facts "")
  foreach(item IN LISTS items)
    get_property(_smfit_memo GLOBAL PROPERTY "${toolkit}.fit.${item}")
    if(NOT DEFINED _smfit_memo)
      _smfit_fit_item(_smfit_memo ${toolkit} "${item}" "${origin}")
    endif()
    list(APPEND facts ${_smfit_memo})
  endforeach()
  set(entries "${facts}")
  list(FILTER entries EXCLUDE REGEX "^[=!]")
  _smfit_most_specific_first(entries "${entries}")
  if(facts STREQUAL "")
    _smfit_fail("${origin} has no entries." "Write any, or numbers such as 8.0+PTX and 9.0a.")
  endif()
  set(any 0)
  if("=any" IN_LIST facts)
    set(any 1)
  endif()

  _smfit_new_record(archs archs)
  set_property(GLOBAL PROPERTY ${archs}.entries "${entries}")
  set_property(GLOBAL PROPERTY ${archs}.any ${any})
  set_property(GLOBAL PROPERTY ${archs}.facts "${facts}")
  set_property(GLOBAL PROPERTY "${toolkit}.archs.${text}" ${archs})
  set(${out} ${archs} PARENT_SCOPE)
endfunction()

# <mark> is "=" for the entries as typed, or "!" for those left out.
function(_smfit_archs_facts out archs mark)
  get_property(facts GLOBAL PROPERTY ${archs}.facts)
  list(FILTER facts INCLUDE REGEX "^${mark}")
  list(REMOVE_DUPLICATES facts)
  string(REPLACE "${mark}" "" facts "${facts}")
  set(${out} "${facts}" PARENT_SCOPE)
endfunction()

function(_smfit_fit_item out toolkit item origin)
  _smfit_split_words(words problem "${item}")
  set(facts "")
  foreach(word IN LISTS words)
    get_property(_smfit_memo GLOBAL PROPERTY "${toolkit}.fit.${word}")
    if(word STREQUAL "any")
      set(_smfit_memo =any)
    elseif(NOT DEFINED _smfit_memo)
      _smfit_fit_word(_smfit_memo ${toolkit} "${word}" "${item}" "${origin}")
      set_property(GLOBAL PROPERTY "${toolkit}.fit.${word}" "${_smfit_memo}")
    endif()
    list(APPEND facts ${_smfit_memo})
  endforeach()
  set_property(GLOBAL PROPERTY "${toolkit}.fit.${item}" "${facts}")
  set(${out} "${facts}" PARENT_SCOPE)
endfunction()

function(
  _smfit_fit_word
  out
  toolkit
  word
  text
  origin
)
  _smfit_read_number_word(images "${word}")
  if(images STREQUAL "")
    _smfit_refuse_archs_word("${word}" "${text}" "${origin}")
  endif()
  list(GET images -1 entry)

  string(REGEX MATCH "^[0-9.]+" number ${entry})
  _smfit_present_number(present ${number})
  get_property(known GLOBAL PROPERTY _smfit.data.capabilities)
  get_property(supported GLOBAL PROPERTY ${toolkit}.present)
  if(NOT present IN_LIST known AND NOT present IN_LIST supported)
    _smfit_warn(
      "${number} in ${origin} never was a GPU, as far as smfit and the toolkit know."
      "ARCHS takes compute capabilities. For a CUDA version, use MIN_CUDA."
    )
  endif()

  _smfit_fit_entry(facts reason ${toolkit} ${entry})
  list(APPEND facts =${entry})
  if(NOT reason STREQUAL "")
    list(APPEND facts "!${reason}")
  endif()
  set(${out} "${facts}" PARENT_SCOPE)
endfunction()

function(_smfit_refuse_archs_word word text origin)
  set(advice "ARCHS takes any, and numbers such as 8.0+PTX, 9.0a and 10.0f.")
  _smfit_quote_as_typed(quoted "${word}" "${text}")
  _smfit_refuse_other_kind("${word}" "${quoted} in ${origin}")
  _smfit_read_word(meaning "${word}")
  if(meaning STREQUAL "")
    set(problem "${quoted} in ${origin} is not a GPU architecture.")
    _smfit_suggest_number(meaning "${word}")
  else()
    set(problem "${quoted} in ${origin} is a way to ask for GPUs, not a plain number.")
    if(meaning MATCHES "^generation:")
      get_property(meaning GLOBAL PROPERTY _smfit.data.${meaning})
    elseif(meaning MATCHES "^[a-z]")
      set(meaning any)
    endif()
    list(TRANSFORM meaning REPLACE "^.+\\((.+)\\)$" "\\1+PTX")
  endif()
  if(NOT meaning STREQUAL "")
    list(JOIN meaning " " meaning)
    string(APPEND problem " Did you mean ${meaning}?")
  endif()
  _smfit_fail("${problem}" "${advice}")
endfunction()

# Fitted entries have present numbers, so that they sort alike on every toolkit. The mask that each
# is written for goes into <toolkit>.written.<entry>.
function(_smfit_fit_entry out out_reason toolkit entry)
  get_property(codes GLOBAL PROPERTY ${toolkit}.codes)
  get_property(gpus GLOBAL PROPERTY ${toolkit}.gpus)
  get_property(release GLOBAL PROPERTY ${toolkit}.release)
  string(REGEX REPLACE "([af])-virtual" "\\1" entry ${entry})
  _smfit_toolkit_spelling(entry ${toolkit} ${entry})
  _smfit_split_image(entry ${entry})
  _smfit_present_number(number ${entry_number})
  list(GET gpus 0 oldest)

  set(fitted "")
  if("${entry_number}${entry_suffix}" IN_LIST codes)
    string(REPLACE ${entry_number} ${number} fitted ${entry})
  elseif(entry_suffix STREQUAL "f" AND NOT codes MATCHES "f")
    _smfit_runs_on(family ${toolkit} ${entry})
    _smfit_mask_gpus(members ${toolkit} ${family})
    foreach(member IN LISTS members)
      _smfit_present_number(member ${member})
      list(APPEND fitted ${member}a)
    endforeach()
  elseif(entry_suffix STREQUAL "" AND entry_number VERSION_LESS oldest)
    _smfit_written_for(written ${toolkit} ${entry})
    math(EXPR for_oldest "${written} & 1")
    if(for_oldest)
      string(REPLACE ${entry_number} ${oldest} fitted ${entry})
    endif()
  endif()
  foreach(candidate IN LISTS fitted)
    _smfit_toolkit_spelling(spelled ${toolkit} ${candidate})
    _smfit_written_for(written ${toolkit} ${spelled})
    set_property(GLOBAL PROPERTY ${toolkit}.written.${candidate} ${written})
  endforeach()

  set(reason "")
  if(fitted STREQUAL "" AND entry_number VERSION_LESS oldest)
    set(reason "${entry_number}${entry_suffix}: older than CUDA ${release} supports")
  elseif(fitted STREQUAL "")
    set(reason "${entry_number}${entry_suffix}: not known to CUDA ${release}")
  endif()
  set(${out} "${fitted}" PARENT_SCOPE)
  set(${out_reason} "${reason}" PARENT_SCOPE)
endfunction()

# Source is written for the GPUs that its image runs on, and plain source also for the Tegra parts
# of its major, which need a cubin of their own.
function(_smfit_written_for out toolkit entry)
  _smfit_image_span(span ${toolkit} ${entry})
  if(entry MATCHES "^[0-9.]+$")
    list(SUBLIST span 0 2 span)
  endif()
  _smfit_span_mask(mask ${toolkit} "${span}")
  set(${out} ${mask} PARENT_SCOPE)
endfunction()

# The list as users write it: any;10.0f, or 8.0+PTX;9.0a.
function(_smfit_spell_archs out archs)
  _smfit_archs_facts(entries ${archs} =)
  _smfit_sort_images(entries "${entries}")
  set(ptx "${entries}")
  list(FILTER ptx INCLUDE REGEX "-virtual")
  string(REPLACE "-virtual" "" implied "${ptx}")
  list(REMOVE_ITEM entries "" ${implied})
  string(REPLACE "-virtual" "+PTX" entries "${entries}")
  string(REGEX REPLACE "^(.+);any$" "any;\\1" entries "${entries}")
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# Whether the list, as it was typed, has a plain +PTX entry.
function(_smfit_archs_have_ptx out archs)
  _smfit_get(${archs} facts)
  set(${out} 0 PARENT_SCOPE)
  if(facts MATCHES "=[0-9.]+-virtual")
    set(${out} 1 PARENT_SCOPE)
  endif()
endfunction()
