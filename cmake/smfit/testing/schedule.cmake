# SMFIT_SCHEDULE_GPUS and GPU_PERCENT, to CTest's resources.
#
# A GPU has one slot, which is CTest's default, until a test shares one. Then it has 100, as under
# rapids-cmake. Earlier tests must take all of those too, so the number is a property of
# smfit::smfit, which generator expressions read after the configure.

function(_smfit_read_gpu_percent out text grid call)
  if(NOT text MATCHES "^ *0*([1-9][0-9]?|100) *%? *$")
    _smfit_quote(quoted "${text}")
    _smfit_fail(
      "GPU_PERCENT in ${call} is ${quoted}, which is not a share of a GPU."
      "Write a whole number from 1 to 100. With 7, a GPU runs 14 such tests at a time."
    )
  elseif(NOT grid STREQUAL "")
    _smfit_fail("${call} has GPU_PERCENT, but a test with GRID runs alone." "Remove one of them.")
  endif()
  set(${out} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

function(_smfit_schedule_test variant placement program)
  _smfit_get(${placement} grid percent)
  # A grid may have more ranks than the machine has GPUs, which CTest would call a failure.
  if(NOT grid STREQUAL "")
    set_tests_properties(${variant} PROPERTIES RUN_SERIAL TRUE)
    return()
  endif()
  set(whole_gpu "$<IF:$<BOOL:$<TARGET_PROPERTY:smfit::smfit,_SMFIT_SHARES_GPUS>>,100,1>")
  if(percent STREQUAL "")
    set_tests_properties(${variant} PROPERTIES RESOURCE_GROUPS "gpus:${whole_gpu}")
  else()
    set_tests_properties(${variant} PROPERTIES RESOURCE_GROUPS "gpus:${percent}")
    set_property(TARGET smfit::smfit PROPERTY _SMFIT_SHARES_GPUS 1)
  endif()

  set(script "${CMAKE_CURRENT_BINARY_DIR}/smfit-gpu-resources.cmake")
  get_property(included DIRECTORY PROPERTY TEST_INCLUDE_FILES)
  if(NOT script IN_LIST included)
    get_property(root GLOBAL PROPERTY _smfit.root)
    set(spec "${CMAKE_BINARY_DIR}/smfit-gpu-resources.json")
    set(code "include([==[${root}/cmake/smfit/ctest/gpu_resources.cmake]==])\n")
    string(APPEND code "_smfit_offer_gpus([==[${program}]==] [==[${spec}]==] ${whole_gpu})\n")
    file(GENERATE OUTPUT "${script}" CONTENT "${code}")
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
  endif()
endfunction()
