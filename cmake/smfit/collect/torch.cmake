# What only PyTorch means by a word, and what find_package(Torch) leaves in a project's variables.

# Says whether <text>, which came from <source>, is PyTorch's list or a copy of it.
function(_smfit_is_torch_list out text source)
  _smfit_value_of(variable TORCH_CUDA_ARCH_LIST)
  _smfit_value_of(environment ENV{TORCH_CUDA_ARCH_LIST})
  set(${out} 0 PARENT_SCOPE)
  if(source MATCHES "TORCH_CUDA_ARCH_LIST" OR text STREQUAL variable OR text STREQUAL environment)
    set(${out} 1 PARENT_SCOPE)
  endif()
endfunction()

# FindCUDA has a list of the same name with other GPUs.
function(_smfit_check_common text source)
  _smfit_is_torch_list(is_torch "${text}" "${source}")
  if(NOT is_torch)
    _smfit_fail(
      "Common in ${source} is ambiguous: FindCUDA's list of that name has 7.5, and PyTorch's does not."
      "Name the GPUs, or write all-major. For PyTorch's list, put the word in TORCH_CUDA_ARCH_LIST."
    )
  endif()
endfunction()

# With no list, Torch writes flags for the GPUs that it detects, or else for common ones. The second
# is nobody's choice, and the first does not come before a project's <defaults>.
# <out> are the flags that give way, if there are any.
function(_smfit_torch_guess out defaults)
  set(${out} "" PARENT_SCOPE)
  _smfit_value_of(detected CUDA_GPU_DETECT_OUTPUT)
  if(NOT defaults STREQUAL "")
    set(detected "")
  endif()
  _smfit_value_of(given TORCH_CUDA_ARCH_LIST)
  if((Torch_FOUND OR TORCH_FOUND OR Caffe2_FOUND) AND NOT detected AND given STREQUAL "")
    _smfit_value_of(flags NVCC_FLAGS_EXTRA)
    _smfit_find_arch_flags(flags "${flags}")
    set(${out} "${flags}" PARENT_SCOPE)
  endif()
endfunction()

# Without a list, Torch writes flags for the GPUs that it detects. A project that clears them from
# CMAKE_CUDA_FLAGS has dropped the only trace of that choice.
function(_smfit_warn_if_torch_chose defaults default)
  _smfit_value_of(flags CUDA_NVCC_FLAGS)
  _smfit_find_arch_flags(flags "${flags}")
  if(flags STREQUAL "" AND NOT Torch_FOUND AND NOT TORCH_FOUND)
    return()
  endif()
  list(JOIN default " " default)
  _smfit_torch_guess(guess "${defaults}")
  if(NOT guess STREQUAL "")
    _smfit_tell_once("Torch was given no list, so its guess gives way to ${default}")
    return()
  endif()
  set(problem "Torch is in use, but no input names a GPU, so the build is for ${default}.")
  _smfit_try_parse(images unreadable "${flags}")
  if(NOT images STREQUAL "")
    _smfit_join_ptx(entries "${images}")
    list(JOIN entries " " entries)
    string(APPEND problem " Torch chose ${entries}, and its flags have left CMAKE_CUDA_FLAGS.")
  endif()
  _smfit_first_time(first _smfit.inputs warned_of_torch)
  if(first)
    _smfit_warn(
      "${problem}"
      "Set TORCH_CUDA_ARCH_LIST or SMFIT_GPUS (native is this machine's), or call smfit_target before the flags are cleared."
    )
  endif()
endfunction()
