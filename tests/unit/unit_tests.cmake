# The unit tests' program. The tests include this file in their build of tools/smfit, so that it
# links the objects that are there already.
find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  return()
endif()
string(REGEX REPLACE "([[*?])" "[\\1]" here "${CMAKE_CURRENT_LIST_DIR}")
file(GLOB unit_sources CONFIGURE_DEPENDS "${here}/*.cpp")
add_executable(
  unit_tests
  EXCLUDE_FROM_ALL
  ${unit_sources}
  "$<FILTER:$<TARGET_OBJECTS:smfit_program>,EXCLUDE,/main[.]cpp[.]o$>"
)
add_dependencies(unit_tests smfit_program)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(unit_tests PRIVATE cxx_std_17)
target_include_directories(
  unit_tests
  PRIVATE "$<TARGET_PROPERTY:smfit_program,INCLUDE_DIRECTORIES>"
)
target_compile_definitions(
  unit_tests
  PRIVATE "$<TARGET_PROPERTY:smfit_program,COMPILE_DEFINITIONS>"
)
# conda-forge's build needs the C++ library that stands beside it.
target_link_directories(unit_tests PRIVATE "${GTest_DIR}/../..")
target_link_libraries(unit_tests PRIVATE smfit_hot smfit_libraries GTest::gtest_main)
