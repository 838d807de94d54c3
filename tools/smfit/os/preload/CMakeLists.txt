# The program holds this library as data, so that it stays one file.
add_library(smfit_preload MODULE preload.cpp)
set_target_properties(
  smfit_preload
  PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
    CXX_VISIBILITY_PRESET default
)
target_compile_features(smfit_preload PRIVATE cxx_std_17)
target_compile_options(smfit_preload PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(smfit_preload PRIVATE -fno-sanitize=all -s LINKER:--as-needed)
target_link_libraries(smfit_preload PRIVATE ${CMAKE_DL_LIBS})

set(source "${CMAKE_CURRENT_BINARY_DIR}/bytes.cpp")
set(script "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake")
add_custom_command(
  OUTPUT "${source}"
  COMMAND
    "${CMAKE_COMMAND}" "-Dlibrary=$<TARGET_FILE:smfit_preload>" "-Dsource=${source}" -P "${script}"
  DEPENDS smfit_preload "${script}"
  VERBATIM
)
add_library(smfit_preload_bytes STATIC "${source}")
target_link_libraries(smfit_libraries INTERFACE smfit_preload_bytes)
