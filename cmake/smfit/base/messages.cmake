# How smfit speaks. A line that starts with a space is one that CMake does not wrap, so a message
# can be searched for in a log.
#
# record told.<line>  This is set once the line has been printed.

function(_smfit_fail problem advice)
  # Whoever runs a script cuts its output at this line, and so shows no call stack.
  _smfit_get(_smfit.front_end last_line)
  if(NOT last_line STREQUAL "")
    message(NOTICE "smfit: ${problem}\n       ${advice}\n${last_line}")
  endif()
  message(FATAL_ERROR " smfit: ${problem}\n        ${advice}")
endfunction()

# CMake's own kind of warning would come with smfit's call stack.
function(_smfit_warn problem advice)
  set(place "")
  if(NOT DEFINED CMAKE_SCRIPT_MODE_FILE AND DEFINED CMAKE_CURRENT_LIST_FILE)
    set(place "\n       (in ${CMAKE_CURRENT_LIST_FILE})")
  endif()
  message(NOTICE "smfit: warning: ${problem}\n       ${advice}${place}")
endfunction()

function(_smfit_tell_once line)
  get_property(told GLOBAL PROPERTY "_smfit.told.${line}" SET)
  if(NOT told)
    set_property(GLOBAL PROPERTY "_smfit.told.${line}" TRUE)
    # A script's standard output may be its result.
    if(DEFINED CMAKE_SCRIPT_MODE_FILE)
      message(NOTICE "smfit: ${line}")
    else()
      message(STATUS "smfit: ${line}")
    endif()
  endif()
endfunction()

# A user's text as it stands in a message: quoted, on one line, and cut where it is long.
function(_smfit_quote out text)
  string(REGEX REPLACE "[\r\n\t]+" " " text "${text}")
  string(STRIP "${text}" text)
  string(LENGTH "${text}" length)
  if(length GREATER 200)
    string(SUBSTRING "${text}" 0 200 text)
    string(APPEND text "...")
  endif()
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()
