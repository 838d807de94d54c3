# Environment variables, which a build folder remembers.

# A configure takes a new value and otherwise keeps the last one. A re-run that the build tool
# starts has the builder's environment, so it takes only a value that the project itself has set.
function(_smfit_environment out name)
  _smfit_value_of(value CACHE{_SMFIT_ENV_${name}})
  _smfit_value_of(current ENV{${name}})
  if(DEFINED CMAKE_SCRIPT_MODE_FILE)
    set(value "${current}")
  elseif(DEFINED ENV{${name}} AND NOT value STREQUAL current)
    _smfit_is_from_build_tool(ignored ${name})
    if(NOT ignored)
      # The cache cuts a value at a line end.
      string(REGEX REPLACE "[\r\n]" " " value "${current}")
      set(_SMFIT_ENV_${name} "${value}" CACHE INTERNAL "${name} as the environment had it")
    endif()
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# CMake does not say who started it, but Linux does.
function(_smfit_is_from_build_tool out name)
  set(${out} 0 PARENT_SCOPE)
  if(NOT EXISTS /proc/self/cmdline)
    return()
  endif()
  file(STRINGS /proc/self/cmdline rerun REGEX "^--(regenerate-during-build|check-build-system)$")
  if(NOT rerun STREQUAL "")
    file(READ /proc/self/environ inherited HEX)
    string(HEX "${name}=$ENV{${name}}" setting)
    string(FIND "00${inherited}" "00${setting}00" position)
    if(position GREATER -1)
      set(${out} 1 PARENT_SCOPE)
    endif()
  endif()
endfunction()
