# Reads the file of `smfit measure --write`. docs/measured.md has its format.
#
# What it says of one source is a measurement: a record with the fields images, merged and pruned,
# which are lists of one length, and cub.

function(_smfit_declare_measured target text call)
  get_filename_component(measured "${text}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  _smfit_field(earlier _smfit.target.${target} measured)
  if(NOT EXISTS "${measured}" OR IS_DIRECTORY "${measured}")
    _smfit_fail(
      "\"${measured}\" in MEASURED of ${call} does not exist as a file."
      "Configure without MEASURED, and run smfit measure <build folder> --write <file>."
    )
  elseif(NOT earlier STREQUAL "" AND NOT earlier STREQUAL measured)
    _smfit_fail("${target} is given a second MEASURED file, after ${earlier}." "Keep one.")
  endif()
  _smfit_put(_smfit.target.${target} measured)
endfunction()

# Sets measurement.<path> for each of the target's sources that the file covers.
function(_smfit_observe_measurements target)
  set(record _smfit.target.${target})
  _smfit_get(${record} measured request kernels others)
  if(measured STREQUAL "")
    return()
  endif()
  _smfit_get(${request} toolkit)
  string(MD5 id "${measured}/${toolkit}")
  set(index _smfit.measured.${id})
  _smfit_first_time(first ${index} read)
  if(first)
    _smfit_read_measured_file(${index} "${measured}" ${toolkit})
  endif()

  foreach(name IN LISTS kernels)
    _smfit_get(_smfit.kernel.${target}/${name} sources)
    list(APPEND others ${sources})
  endforeach()
  foreach(path IN LISTS others)
    get_filename_component(real "${path}" REALPATH)
    _smfit_field(found ${index} "of.${target}/${real}")
    if(found STREQUAL "")
      _smfit_field(found ${index} "of./${real}")
    endif()
    if(NOT found MATCHES ";")
      _smfit_set(${record} "measurement.${path}" "${found}")
    endif()
  endforeach()
endfunction()

function(_smfit_refuse_measured_file path cause)
  _smfit_fail(
    "the MEASURED file ${path} cannot be used: ${cause}."
    "Make it anew with smfit measure --write, and do not edit it."
  )
endfunction()

function(_smfit_read_measured_file index path toolkit)
  file(SIZE "${path}" size)
  if(size GREATER 16777216)
    _smfit_refuse_measured_file("${path}" "it is larger than the limit of 16 MiB")
  endif()
  file(READ "${path}" text)
  string(ASCII 239 187 191 byte_order_mark)
  string(REPLACE "${byte_order_mark}" "" text "${text}")
  string(JSON version ERROR_VARIABLE problem GET "${text}" version)
  if(NOT problem AND NOT version STREQUAL "1")
    _smfit_refuse_measured_file("${path}" "it has version ${version}, and this smfit reads 1")
  elseif(NOT problem)
    string(JSON text ERROR_VARIABLE problem GET "${text}" toolkits)
  endif()
  if(problem)
    _smfit_quote(quoted "${problem}")
    _smfit_refuse_measured_file("${path}" "CMake's JSON reader says ${quoted}")
  endif()
  _smfit_get(${toolkit} release)
  string(JSON text ERROR_VARIABLE absent GET "${text}" ${release})
  if(absent)
    return()
  endif()

  # Each string(JSON) reads all of its text, so the list is first cut into its objects. CMake has
  # laid them out, and no string holds a line end.
  string(REPLACE ";" "\\u003b" text "${text}")
  string(REPLACE "[" "\\u005b" text "${text}")
  string(REPLACE "]" "\\u005d" text "${text}")
  string(REGEX MATCHALL "{\n([^\n]*\n *\")*[^\n]*\n *}" objects "${text}")
  get_filename_component(folder "${path}" REALPATH)
  get_filename_component(folder "${folder}" DIRECTORY)
  get_filename_component(build "${CMAKE_BINARY_DIR}" REALPATH)
  foreach(object IN LISTS objects)
    foreach(
      field
      IN
      ITEMS source target images merged pruned cub
    )
      string(JSON ${field} ERROR_VARIABLE problem GET "${object}" ${field})
      if(problem)
        _smfit_refuse_measured_file("${path}" "an entry has no \"${field}\"")
      endif()
    endforeach()
    if(source MATCHES "^<build>(/.*)")
      set(source "${build}${CMAKE_MATCH_1}")
    endif()
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
    _smfit_make_measurement(
      measurement
      "${path}"
      ${toolkit}
      "${images}"
      "${merged}"
      "${pruned}"
      "${cub}"
    )
    _smfit_append(${index} "of.${target}/${source}" ${measurement})
  endforeach()
endfunction()

function(
  _smfit_make_measurement
  out
  path
  toolkit
  images
  merged
  pruned
  cub
)
  string(MD5 id "${toolkit}/${images}/${merged}/${pruned}/${cub}")
  set(measurement _smfit.measurement.${id})
  set(${out} ${measurement} PARENT_SCOPE)
  _smfit_first_time(first ${measurement} checked)
  if(NOT first)
    return()
  endif()
  _smfit_get(${toolkit} codes release)
  set(lengths "")
  foreach(field IN ITEMS images merged pruned)
    string(REPLACE " " ";" ${field} "${${field}}")
    list(LENGTH ${field} length)
    list(APPEND lengths ${length})
    foreach(image IN LISTS ${field})
      string(REGEX MATCHALL "[0-9.]+[af]?" parts "${image}")
      list(REMOVE_ITEM parts ${codes})
      if(NOT image MATCHES "^[0-9.af]+(-virtual|-lto|\\([0-9.af]+\\))?$" OR NOT parts STREQUAL "")
        _smfit_quote(quoted "${image}")
        _smfit_refuse_measured_file("${path}" "${quoted} is not an image of CUDA ${release}")
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES lengths)
  if(lengths MATCHES ";")
    _smfit_refuse_measured_file("${path}" "the lists of an entry differ in length")
  endif()
  _smfit_put(${measurement} images merged pruned cub)
endfunction()
