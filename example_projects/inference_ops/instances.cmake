# Writes a source for each width of a field, and lists them in `instances`.
set(instances "")
foreach(bits IN ITEMS 4 8)
  set(instance "${CMAKE_CURRENT_BINARY_DIR}/field_sum_${bits}.cu")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/src/field_sum.cu.in" "${instance}" @ONLY)
  list(APPEND instances "${instance}")
endforeach()
