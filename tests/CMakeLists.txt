# One CTest test for each cost label in each pytest file. ./dev test installs what they need.
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "smfit: its own tests need Python 3.9 or later, and are left out")
  return()
endif()

set(SMFIT_TEST_MARKS "not (full or matrix)" CACHE STRING "Which tests run, as for pytest -m")
mark_as_advanced(SMFIT_TEST_MARKS)

# The path of the checkout is no pattern.
string(REGEX REPLACE "([[*?])" "[\\1]" here "${CMAKE_CURRENT_SOURCE_DIR}")
file(
  GLOB_RECURSE files
  RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  CONFIGURE_DEPENDS
  "${here}/test_*.py"
)
foreach(file IN LISTS files)
  file(READ "${file}" text)
  string(REGEX MATCHALL "mark\\.(script|configure|build|gpu)" costs "${text}")
  list(TRANSFORM costs REPLACE "^mark\\." "")
  list(REMOVE_DUPLICATES costs)
  if(NOT costs)
    # pytest then says which test lacks its label.
    set(costs script)
  endif()
  foreach(cost IN LISTS costs)
    string(REGEX REPLACE "test_([^/]+)\\.py$" "\\1.${cost}" name "${file}")
    string(REPLACE "/" "." flat "${name}")
    add_test(
      NAME ${name}
      COMMAND
        "${Python3_EXECUTABLE}" -m pytest -q "tests/${file}" -m "${cost} and (${SMFIT_TEST_MARKS})"
        "--junit-xml=${PROJECT_BINARY_DIR}/results/${flat}.xml"
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    )
    set_tests_properties(
      ${name}
      PROPERTIES LABELS ${cost} SKIP_RETURN_CODE 77 TIMEOUT 1200
    )
    if(cost STREQUAL "build")
      # The long ones start first, so that no core waits at the end.
      set_tests_properties(${name} PROPERTIES COST 1)
    endif()
  endforeach()
endforeach()
