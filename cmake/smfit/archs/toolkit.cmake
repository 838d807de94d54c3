# What the rules need to know of a toolkit.
#
# record toolkit.<id>  This says what one compiler builds for.
#   compiler  This is nvcc or clang.
#   version, release  These give the toolkit's version in full and in short, as 13.0.88 and 13.0.
#   codes  This has every capability that it compiles for, with and without suffixes.
#   gpus  These are the plain capabilities in order. Bit i of a GPU mask stands for the i-th.
#   present, bits  These list the same GPUs by their present numbers and by their bits.
#   bit.<gpu>, gpu.<bit>, gpus_in.<mask>  These convert between GPUs and masks.
#   runs_on.<images>, loaded.<images>
#     These remember where images run, and which one each GPU loads.
#   archs.<text>, fit.<word>, written.<entry>, later.<key>, request.<key>, <entry>/<key>
#     These remember the results of parsing and selection.

function(_smfit_make_toolkit out compiler version codes)
  _smfit_new_record(toolkit toolkit)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${version})
  set(gpus "${codes}")
  list(FILTER gpus EXCLUDE REGEX "[af]")
  set(present "")
  set(bits "")
  set(bit 1)
  _smfit_set(${toolkit} gpus_in.0 "")
  foreach(gpu IN LISTS gpus)
    _smfit_present_number(number ${gpu})
    list(APPEND present ${number})
    list(APPEND bits ${bit})
    _smfit_set(${toolkit} bit.${gpu} ${bit})
    _smfit_set(${toolkit} gpu.${bit} ${gpu})
    math(EXPR bit "${bit} << 1")
  endforeach()
  _smfit_put(
    ${toolkit}
    compiler
    version
    release
    codes
    gpus
    present
    bits
  )
  set(${out} ${toolkit} PARENT_SCOPE)
endfunction()

# An image with each renamed GPU under the number that this toolkit has for it.
function(_smfit_toolkit_spelling out toolkit image)
  get_property(old_numbers GLOBAL PROPERTY _smfit.data.old_numbers)
  get_property(gpus GLOBAL PROPERTY ${toolkit}.gpus)
  foreach(old IN LISTS old_numbers)
    _smfit_present_number(new ${old})
    if(old IN_LIST gpus)
      string(REPLACE ${new} ${old} image "${image}")
    elseif(new IN_LIST gpus)
      string(REPLACE ${old} ${new} image "${image}")
    endif()
  endforeach()
  if(image MATCHES "^(.+)\\((.+)\\)$")
    _smfit_cubin(image ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
  endif()
  set(${out} "${image}" PARENT_SCOPE)
endfunction()

# Whether source of one architecture can become a cubin of another, as in 9.0(8.0). nvcc's dry run
# cannot tell: it passes pairs that ptxas then refuses.
function(_smfit_pair_is_possible out toolkit image)
  _smfit_split_image(pair "${image}")
  _smfit_get(${toolkit} codes)
  set(source ${pair_source_number}${pair_source_suffix})
  if(NOT source IN_LIST codes OR pair_number VERSION_LESS pair_source_number)
    set(possible 0)
  elseif(pair_source_suffix STREQUAL "f")
    _smfit_runs_on(family ${toolkit} ${source})
    _smfit_field(bit ${toolkit} bit.${pair_number})
    math(EXPR possible "${family} & ${bit}")
  else()
    string(COMPARE EQUAL "${pair_source_suffix}" "" possible)
  endif()
  set(${out} ${possible} PARENT_SCOPE)
endfunction()
