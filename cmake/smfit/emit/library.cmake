# The target smfit::smfit, for the C++ headers. It is imported, so it adds no build or install rule.

function(_smfit_add_library_target include_directory)
  add_library(smfit::smfit INTERFACE IMPORTED GLOBAL)
  # CMake refuses a feature of a language that is not enabled.
  set(features "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>")
  list(APPEND features "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>")
  set_target_properties(
    smfit::smfit
    PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${include_directory}"
      INTERFACE_COMPILE_FEATURES "${features}"
      INTERFACE_LINK_LIBRARIES "$<$<PLATFORM_ID:Linux>:-ldl>;$<$<PLATFORM_ID:Linux>:-lpthread>"
  )
endfunction()
