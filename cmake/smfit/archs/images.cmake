# Images and lists of them. An image is spelled as users see it:
#   9.0a         a cubin
#   9.0(8.0)     a cubin from another virtual architecture, its source
#   8.0-virtual  PTX

function(_smfit_cubin out code source)
  if(NOT code STREQUAL source)
    string(APPEND code "(${source})")
  endif()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Sets <prefix>_number and _suffix for the code, _source_number and _source_suffix, and _is_ptx.
function(_smfit_split_image prefix image)
  string(REGEX MATCHALL "[0-9.]+[af]?" parts "${image}")
  list(GET parts 0 -1 parts)
  # With the mark, an empty suffix at the end is still a list item.
  string(REGEX REPLACE "([0-9.]+)" "\\1;" parts "${parts};.")
  list(POP_FRONT parts number suffix source_number source_suffix)
  set(${prefix}_number ${number} PARENT_SCOPE)
  set(${prefix}_suffix "${suffix}" PARENT_SCOPE)
  set(${prefix}_source_number ${source_number} PARENT_SCOPE)
  set(${prefix}_source_suffix "${source_suffix}" PARENT_SCOPE)
  if(image MATCHES "-virtual")
    set(${prefix}_is_ptx 1 PARENT_SCOPE)
  else()
    set(${prefix}_is_ptx 0 PARENT_SCOPE)
  endif()
endfunction()

# In numeric order, without duplicates. At one number: other sources, PTX, the cubin, a, f.
function(_smfit_sort_images out images)
  list(REMOVE_DUPLICATES images)
  # "_" sorts after "(" and "-", and before the suffixes.
  string(REPLACE ";" "_;" images "${images}_")
  list(SORT images COMPARE NATURAL)
  string(REPLACE "_" "" images "${images}")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# Highest number first. At one number: a, f, PTX, plain.
function(_smfit_most_specific_first out images)
  # "z" sorts after "f". The "a" of "-virtual" changes too, and is changed back.
  string(REPLACE "a" "z" images "${images}")
  list(SORT images COMPARE NATURAL ORDER DESCENDING)
  string(REPLACE "z" "a" images "${images}")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# The driver loads the first image of this order that runs on the GPU: any cubin beats any PTX.
function(_smfit_driver_order out images)
  _smfit_most_specific_first(cubins "${images}")
  set(ptx "${cubins}")
  list(FILTER cubins EXCLUDE REGEX "-virtual")
  list(FILTER ptx INCLUDE REGEX "-virtual")
  list(APPEND cubins ${ptx})
  set(${out} "${cubins}" PARENT_SCOPE)
endfunction()

# The images that serve later GPUs.
function(_smfit_plain_ptx out images)
  list(FILTER images INCLUDE REGEX "[0-9]-virtual")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# The codes of the PTX images that have a suffix, and so serve no later GPU.
function(_smfit_suffixed_ptx out images)
  string(REGEX MATCHALL "[0-9.]+[af]-virtual" suffixed "${images}")
  string(REPLACE "-virtual" "" suffixed "${suffixed}")
  set(${out} "${suffixed}" PARENT_SCOPE)
endfunction()

# The virtual architectures of some images. nvcc's front end runs once for each.
function(_smfit_passes out images)
  string(REGEX REPLACE "[0-9.af]+\\(|\\)|-virtual" "" sources "${images}")
  list(REMOVE_DUPLICATES sources)
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

# Gives the number of the highest pass of some images, without its suffix.
function(_smfit_highest_pass out images)
  _smfit_passes(passes "${images}")
  _smfit_sort_images(passes "${passes}")
  string(REGEX MATCH "([0-9.]+)[af]?$" highest "${passes}")
  set(${out} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

# Sorted images as entries: a cubin and its PTX become one N+PTX.
function(_smfit_join_ptx out images)
  foreach(image IN LISTS images)
    string(REPLACE "-virtual" "" cubin "${image}")
    string(REPLACE ";${cubin}-virtual;${cubin};" ";${cubin}+PTX;" images ";${images};")
    list(FILTER images INCLUDE REGEX ".")
  endforeach()
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# The value of __CUDA_ARCH__ in each image, in the same order.
function(_smfit_arch_macros out images)
  list(TRANSFORM images REPLACE "^.+\\(" "")
  string(REGEX REPLACE "[^0-9;]" "" values "${images}")
  list(TRANSFORM values APPEND "0")
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

# Pairs of cubins that nvcc takes for the same code (sm_100 and sm_100f are one), as a flat list.
function(_smfit_competing_cubins out images)
  list(FILTER images EXCLUDE REGEX "-virtual")
  set(codes "")
  set(pairs "")
  foreach(cubin IN LISTS images)
    string(REGEX MATCH "^[0-9.]+a?" code "${cubin}")
    foreach(earlier earlier_code IN ZIP_LISTS images codes)
      if(DEFINED earlier_code AND earlier_code STREQUAL code)
        list(APPEND pairs "${earlier}" "${cubin}")
      endif()
    endforeach()
    list(APPEND codes ${code})
  endforeach()
  set(${out} "${pairs}" PARENT_SCOPE)
endfunction()

# nvcc refuses two cubins for the same code when just one of them is from family source. The plain
# one gives way, as the family one runs wherever it does.
function(_smfit_give_way_to_family out images origin)
  _smfit_competing_cubins(pairs "${images}")
  while(NOT pairs STREQUAL "")
    list(POP_FRONT pairs first second)
    set(weaker "${first};${second}")
    list(FILTER weaker EXCLUDE REGEX "f\\)?$")
    if(weaker STREQUAL "${first};${second}")
      list(FILTER weaker EXCLUDE REGEX "f")
    endif()
    if(weaker MATCHES "^[^;]*a[^;]*$")
      _smfit_fail(
        "${origin} asks for both ${first} and ${second}, which nvcc refuses together."
        "Remove one of them."
      )
    elseif(weaker MATCHES "^[^;]+$")
      list(REMOVE_ITEM images "${weaker}")
    endif()
  endwhile()
  set(${out} "${images}" PARENT_SCOPE)
endfunction()
