# Checks of a public command's arguments.

# Follows cmake_parse_arguments(PARSE_ARGV ... <prefix> ...). <words> are the parsed arguments,
# <keywords> all of the command's, and <valued> those that must have a value.
function(
  _smfit_check_arguments
  prefix
  call
  words
  keywords
  valued
)
  if(DEFINED ${prefix}_UNPARSED_ARGUMENTS)
    list(GET ${prefix}_UNPARSED_ARGUMENTS 0 word)
    _smfit_unknown_keyword("${call}" "${word}" "${keywords}")
  endif()

  if(DEFINED ${prefix}_KEYWORDS_MISSING_VALUES OR "" IN_LIST words)
    _smfit_refuse_missing_value(${prefix} "${call}" "${words}" "${valued}")
  endif()

  list(FILTER words INCLUDE REGEX "^[A-Z][A-Z_]+$")
  set(once "${words}")
  list(REMOVE_DUPLICATES once)
  if(NOT once STREQUAL words)
    _smfit_refuse_repeated_keyword("${call}" "${words}" "${valued}")
  endif()
  list(REMOVE_ITEM words ${keywords})
  foreach(word IN LISTS words)
    _smfit_refuse_misspelled_keyword("${call}" ${word} "${keywords}")
  endforeach()
endfunction()

function(_smfit_refuse_missing_value prefix call words valued)
  foreach(keyword IN LISTS valued)
    _smfit_value_of(value ${prefix}_${keyword})
    if(keyword IN_LIST words AND value STREQUAL "")
      _smfit_fail("${keyword} in ${call} has no value." "Give it one, or leave the keyword out.")
    endif()
  endforeach()
endfunction()

# A list keyword adds up, but of a single value only the last would count.
function(_smfit_refuse_repeated_keyword call words valued)
  list(REMOVE_ITEM valued ARCHS FALLBACK_FOR FOLD)
  foreach(keyword IN LISTS valued)
    if(";${words};" MATCHES ";${keyword};(.*;)?${keyword};")
      _smfit_fail("${keyword} is given twice in ${call}." "Keep one.")
    endif()
  endforeach()
endfunction()

# A misspelled keyword after a list would pass as one more item of it, and as a valid one where the
# items are macros.
function(_smfit_refuse_misspelled_keyword call word keywords)
  string(SUBSTRING "${word}" 0 3 start)
  set(alike "${keywords}")
  list(FILTER alike INCLUDE REGEX "^${start}.")
  foreach(keyword IN LISTS alike)
    _smfit_edit_distance(distance ${word} ${keyword})
    if(distance LESS 2)
      _smfit_unknown_keyword("${call}" ${word} "${keywords}")
    endif()
  endforeach()
endfunction()

function(_smfit_unknown_keyword call word keywords)
  _smfit_quote(quoted "${word}")
  _smfit_nearest(nearest "${word}" "${keywords}")
  set(problem "${quoted} in ${call} is an unknown keyword.")
  if(NOT nearest STREQUAL "")
    string(APPEND problem " Did you mean ${nearest}?")
  endif()
  list(JOIN keywords ", " accepted)
  _smfit_fail("${problem}" "The keywords are ${accepted}.")
endfunction()

# For a command without keywords.
function(_smfit_refuse_extra_arguments usage extra)
  if(NOT extra STREQUAL "")
    _smfit_quote(quoted "${extra}")
    _smfit_fail("${quoted} is an unknown keyword or one argument too many." "Write ${usage}.")
  endif()
endfunction()

# Catches a call whose leading arguments are missing, where a keyword would be taken for one.
function(_smfit_check_positional usage value keywords)
  if(value STREQUAL "" OR value IN_LIST keywords)
    _smfit_fail("an argument is missing where \"${value}\" stands." "Write ${usage}.")
  endif()
endfunction()
