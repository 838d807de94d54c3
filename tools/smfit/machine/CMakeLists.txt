_smfit_program_sources(LINUX survey.cpp)
# dlopen has a library of its own before glibc 2.34.
target_link_libraries(smfit_program PRIVATE ${CMAKE_DL_LIBS})
