# Runs the command after "--", which is `smfit verify` for a target that did not ask for it. Only a
# finding stops the build. A program that is missing, or fails in another way, does not.

cmake_minimum_required(VERSION 3.20...4.4)

set(command "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 4 ${last})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()
list(GET command 3 target)

execute_process(COMMAND ${command} RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
string(STRIP "${said}" said)
if(NOT status MATCHES "^[01]$")
  string(REGEX MATCH "^[^\n]*" cause "${said}")
  if(cause STREQUAL "")
    set(cause "${CMAKE_ARGV4}: ${status}")
  endif()
  message(NOTICE "smfit: ${target} is not checked against its plan (${cause})")
elseif(NOT said STREQUAL "")
  message(NOTICE "${said}")
endif()
if(status STREQUAL "1")
  message(FATAL_ERROR " smfit: set SMFIT_AUTO_VERIFY=OFF to build ${target} without this check.")
endif()
