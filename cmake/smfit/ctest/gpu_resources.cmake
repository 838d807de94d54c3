# CTest reads this file when it starts, under SMFIT_SCHEDULE_GPUS. The GPUs are then those of the
# machine that runs the tests. GENERATED_RESOURCE_SPEC_FILE would need CMake 3.28, and would abort
# CTest on meeting --resource-spec-file, which here simply wins.

cmake_policy(VERSION 3.20...4.4)

function(_smfit_offer_gpus program spec slots)
  if(CTEST_RESOURCE_SPEC_FILE)
    return()
  endif()
  execute_process(COMMAND "${program}" devices --json OUTPUT_VARIABLE machine ERROR_QUIET)
  string(JSON count ERROR_VARIABLE unreadable LENGTH "${machine}" gpus)
  # With too few resources CTest fails a test. This one lets `smfit run` choose, or say why not.
  set(resources "{\"id\": \"any\", \"slots\": ${slots}}")
  if(NOT unreadable AND count GREATER 0)
    set(resources "")
    math(EXPR last "${count} - 1")
    foreach(index RANGE ${last})
      string(JSON uuid GET "${machine}" gpus ${index} uuid)
      string(TOLOWER "${uuid}" id)
      string(REPLACE "-" "_" id "${id}")
      list(APPEND resources "{\"id\": \"${id}\", \"slots\": ${slots}}")
    endforeach()
    list(JOIN resources ", " resources)
  endif()
  set(version "{\"major\": 1, \"minor\": 0}")
  file(WRITE "${spec}" "{\"version\": ${version}, \"local\": [{\"gpus\": [${resources}]}]}\n")
  set(CTEST_RESOURCE_SPEC_FILE "${spec}" PARENT_SCOPE)
endfunction()
