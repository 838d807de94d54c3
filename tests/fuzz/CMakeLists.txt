# libFuzzer programs for all that smfit reads from a file. test_fuzz.py builds and runs them.
cmake_minimum_required(VERSION 3.20)
project(smfit_fuzzers LANGUAGES CXX)

# Optimizing the instrumented code takes longer than CI's runs.
add_compile_options(-O0 -gline-tables-only -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_compile_options(-fsanitize=fuzzer-no-link,address,undefined)
add_link_options(-fsanitize=fuzzer,address,undefined)
add_subdirectory(../../tools/smfit program EXCLUDE_FROM_ALL)

get_target_property(folder smfit_program SOURCE_DIR)
add_library(readers STATIC)
set_target_properties(readers PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
file(GLOB_RECURSE lists RELATIVE "${folder}" "${folder}/*/CMakeLists.txt")
list(FILTER lists EXCLUDE REGEX "preload")
list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "" OUTPUT_VARIABLE parts)
foreach(part IN LISTS parts)
  file(GLOB sources "${folder}/${part}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "_windows[.]cpp$")
  if(NOT sources)
    continue()
  endif()
  target_sources(readers PRIVATE ${sources})
  string(MAKE_C_IDENTIFIER ${part} group)
  set_property(SOURCE ${sources} PROPERTY UNITY_GROUP ${group})
endforeach()
target_compile_definitions(readers PUBLIC "SMFIT_VERSION=\"\"")
target_compile_features(readers PUBLIC cxx_std_17)
target_include_directories(readers PUBLIC "${folder}" "${folder}/../../include")
target_link_libraries(readers PUBLIC smfit_libraries)

foreach(
  name
  IN
  ITEMS files plans names databases programs policies
)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE readers)
endforeach()
