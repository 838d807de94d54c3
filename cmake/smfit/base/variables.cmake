# Variables that may not be set. smfit runs clean under --warn-uninitialized, which objects to any
# reference to one that is not set.

# <reference> is NAME, ENV{NAME} or CACHE{NAME}. The value is empty where it is not set.
function(_smfit_value_of out reference)
  if(NOT DEFINED ${reference})
    set(${out} "" PARENT_SCOPE)
  elseif(reference MATCHES "^ENV{(.+)}$")
    set(${out} "$ENV{${CMAKE_MATCH_1}}" PARENT_SCOPE)
  elseif(reference MATCHES "^CACHE{(.+)}$")
    set(${out} "$CACHE{${CMAKE_MATCH_1}}" PARENT_SCOPE)
  else()
    set(${out} "${${reference}}" PARENT_SCOPE)
  endif()
endfunction()

function(_smfit_default_to_empty)
  foreach(name IN LISTS ARGN)
    if(NOT DEFINED ${name})
      set(${name} "" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
