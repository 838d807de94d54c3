# This file turns the PARAMS of a test into all their combinations.
#
# record combination.<id>  This is one choice of a value for each parameter.
#   parts  This has <macro>_<value> for each parameter, as it stands in names and labels.
#   definitions  These are the macros, ready for target_compile_definitions.

function(_smfit_test_combinations out parameters call keywords)
  _smfit_new_record(combinations combination)
  set_property(GLOBAL PROPERTY ${combinations}.parts "")
  set_property(GLOBAL PROPERTY ${combinations}.definitions "")
  set(origin "PARAMS of ${call}")
  set(macros "")
  # A quoted list is one argument, whose semicolons arrive escaped.
  string(REPLACE "\\;" ";" parameters "${parameters}")
  foreach(parameter IN LISTS parameters)
    string(STRIP "${parameter}" parameter)
    _smfit_quote(quoted "${parameter}")
    if(parameter STREQUAL "")
      continue()
    elseif(NOT parameter MATCHES "^(-D)?([A-Za-z_][A-Za-z0-9_]*) *=(.*)$")
      if(parameter MATCHES "^[A-Z_]+$")
        _smfit_nearest(nearest "${parameter}" "${keywords}")
        if(NOT nearest STREQUAL "")
          _smfit_unknown_keyword("${call}" ${parameter} "${keywords}")
        endif()
      endif()
      _smfit_fail("${quoted} in ${origin} is not a parameter." "Write MACRO=a:b:c, with colons.")
    endif()
    set(macro ${CMAKE_MATCH_2})
    _smfit_split_parameter_values(values "${CMAKE_MATCH_3}" "${quoted} in ${origin}")
    if(macro IN_LIST macros OR macro STREQUAL "SMFIT_LAUNCHER_ID")
      _smfit_fail("${origin} sets ${macro}, which is set already." "Keep one, with all values.")
    endif()
    list(APPEND macros ${macro})

    list(LENGTH combinations before)
    list(LENGTH values count)
    math(EXPR count "${before} * ${count}")
    if(count GREATER 1000)
      _smfit_fail("${origin} has more than 1000 combinations." "Split the test, or drop values.")
    endif()
    _smfit_extend_combinations(combinations "${combinations}" ${macro} "${values}")
  endforeach()
  set(${out} "${combinations}" PARENT_SCOPE)
endfunction()

# One colon separates values, and two are part of a C++ name.
function(_smfit_split_parameter_values out text subject)
  string(REGEX REPLACE "\\([^()]*\\)|<.*>|{.*}|\"[^\"]*\"" "" outside "${text}")
  if(text MATCHES "[][#\\\\\r\n]|\\$")
    _smfit_fail(
      "${subject} has \"${CMAKE_MATCH_0}\", which a compiler's command line cannot carry safely."
      "Define the value in a header, and pass its name."
    )
  elseif(outside MATCHES "," OR text MATCHES ":::")
    _smfit_fail("${subject} does not say where its values end." "Put one colon between values.")
  endif()
  string(REPLACE ":" ";" values "${text}")
  string(REPLACE ";;" "::" values "${values}")
  string(REGEX REPLACE "[ \t]*;[ \t]*" ";" values "${values}")
  string(STRIP "${values}" values)
  if(values MATCHES "^$|^;|;$|;;")
    _smfit_fail("${subject} has an empty value." "Write MACRO=a:b:c.")
  endif()
  list(REMOVE_DUPLICATES values)

  foreach(value IN LISTS values)
    _smfit_parameter_label(label "${value}")
    string(MAKE_C_IDENTIFIER "_${label}" identifier)
    string(TOUPPER "_smfit_seen${identifier}" seen)
    if(DEFINED ${seen})
      _smfit_fail(
        "${subject} has \"${${seen}}\" and \"${value}\", which give two variants one name."
        "Let the values differ in more than letter case and punctuation."
      )
    endif()
    set(${seen} "${value}")
  endforeach()
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

# Spells a value so that it can stand in a target's name.
function(_smfit_parameter_label out value)
  string(REGEX MATCHALL "[A-Za-z0-9_.+-]+" label "${value}")
  list(JOIN label "_" label)
  set(${out} "${label}" PARENT_SCOPE)
endfunction()

function(_smfit_extend_combinations out combinations macro values)
  set(extended "")
  foreach(combination IN LISTS combinations)
    get_property(parts GLOBAL PROPERTY ${combination}.parts)
    get_property(definitions GLOBAL PROPERTY ${combination}.definitions)
    foreach(value IN LISTS values)
      _smfit_parameter_label(label "${value}")
      # nvcc alone splits a -D at each comma that has no backslash.
      string(REPLACE "," "$<$<COMPILE_LANGUAGE:CUDA>:\\>," value "${value}")
      _smfit_new_record(record combination)
      set_property(GLOBAL PROPERTY ${record}.parts ${parts} ${macro}_${label})
      set_property(GLOBAL PROPERTY ${record}.definitions ${definitions} "${macro}=${value}")
      list(APPEND extended ${record})
    endforeach()
  endforeach()
  set(${out} "${extended}" PARENT_SCOPE)
endfunction()
