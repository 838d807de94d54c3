# CPack runs this for both archives. FetchContent can take either.

if(CPACK_INSTALL_CMAKE_PROJECTS)
  file(
    WRITE "${CMAKE_INSTALL_PREFIX}/CMakeLists.txt"
    "include(\"${CPACK_SMFIT_HOME}/cmake/smfit.cmake\")\n"
  )
  return()
endif()

# The parts are named, because a checkout also holds tools and build folders of any name.
get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
foreach(
  part
  IN
  ITEMS
    .clang-format
    .clang-tidy
    .gersemirc
    .github
    CHANGELOG.md
    CMakeLists.txt
    LICENSE
    README.md
    benchmarks
    cmake
    dev
    docs
    example_projects
    include
    pyproject.toml
    python
    tests
    tools
)
  file(
    COPY "${root}/${part}"
    DESTINATION "${CMAKE_INSTALL_PREFIX}"
    REGEX "/(__pycache__|example_projects/[^/]+/(build[^/]*|dist))$"
    EXCLUDE
  )
endforeach()
