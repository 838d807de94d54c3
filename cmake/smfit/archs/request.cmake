# Turns entries into a request: the GPUs that a build is for.
#
# record request.<id>  A request says which GPUs a build is for.
#   toolkit, source  These are its toolkit, and the name of the input that its entries came from.
#   entries  These are the entries, spelled out, as in 8.6;9.0a;12.0+PTX.
#   images  Source that compiles anywhere gets these images.
#   later  These are its plain PTX images, which ask for later GPUs.
#   notes  base/notes.cmake describes these.
#   named, ptx_only  These masks have the requested GPUs, and those of them that only PTX names.
#   reached, ptx_reached
#     These masks have the other GPUs on which one of its cubins runs, or only its PTX.
#   given, min, trim, skip, text  The request was made from these arguments.
#   allowed  This mask has the GPUs from MIN on.
#   unfit  The toolkit or MIN rules these images out.
#   folded, unfolded, no_ptx, pairs, lone_ptx, output
#     request_variants.cmake sets these in the requests that it derives.

# <entries> have native:<gpu> in place of native. <text> is what the user typed. <min> is a present
# number or empty. <trim> is true or false, or "defaults" for a list that is trimmed without complaint.
function(
  _smfit_make_request
  out
  toolkit
  entries
  text
  source
  min
  trim
  skip
)
  set(key "${toolkit}.request.${entries}/${source}/${min}/${trim}/${skip}")
  get_property(_smfit_memo GLOBAL PROPERTY "${key}")
  if(DEFINED _smfit_memo)
    set(${out} ${_smfit_memo} PARENT_SCOPE)
    return()
  endif()
  _smfit_new_record(request request)
  set_property(GLOBAL PROPERTY "${key}" ${request})
  set(${out} ${request} PARENT_SCOPE)

  set(notes "")
  set(given "${entries}")
  set(allowed -1)
  if(NOT min STREQUAL "")
    _smfit_span_mask(allowed ${toolkit} "${min};later")
  endif()
  foreach(
    field
    IN
    ITEMS toolkit given text source min trim skip allowed notes
  )
    set_property(GLOBAL PROPERTY ${request}.${field} "${${field}}")
  endforeach()

  set(asked "")
  set(by_cubin 0)
  set(by_ptx 0)
  foreach(entry IN LISTS entries)
    if(entry MATCHES "^(all|generation:)")
      _smfit_expand_word(images gpus ${request} ${entry})
    else()
      _smfit_admit_entry(images gpus ${request} "${entry}" "${entries}")
    endif()
    list(APPEND asked ${images})
    if(entry MATCHES "-virtual")
      math(EXPR by_ptx "${by_ptx} | ${gpus}")
    else()
      math(EXPR by_cubin "${by_cubin} | ${gpus}")
    endif()
  endforeach()
  # A default list is for whatever it can serve. Somebody's own choice must have an entry that fits.
  set(heirs "")
  if(NOT asked STREQUAL "" OR trim STREQUAL "defaults")
    _smfit_heirs_of_unfit(heirs ${request} "${asked}")
  endif()
  foreach(heir IN LISTS heirs)
    list(APPEND asked ${heir})
    string(REPLACE "-virtual" "" gpu ${heir})
    _smfit_field(bit ${toolkit} bit.${gpu})
    if(heir STREQUAL gpu)
      math(EXPR by_cubin "${by_cubin} | ${bit}")
    else()
      math(EXPR by_ptx "${by_ptx} | ${bit}")
    endif()
  endforeach()
  if(asked STREQUAL "")
    _smfit_fail_empty_request(${request})
  endif()

  _smfit_sort_images(asked "${asked}")
  _smfit_make_up_for_unfit(asked ${request} "${asked}")
  if(NOT heirs STREQUAL "")
    _smfit_sort_images(heirs "${heirs}")
    _smfit_join_ptx(heirs "${heirs}")
    _smfit_note(${request} heirs entries "${heirs}")
  endif()
  _smfit_join_ptx(entries "${asked}")
  _smfit_give_way_to_family(images "${asked}" "${source}")
  _smfit_plain_ptx(later "${images}")
  set(cubins "${images}")
  list(FILTER cubins EXCLUDE REGEX "-virtual")
  _smfit_runs_on(cubins_run ${toolkit} "${cubins}")
  _smfit_runs_on(images_run ${toolkit} "${images}")
  math(EXPR named "${by_cubin} | ${by_ptx}")
  math(EXPR ptx_only "${by_ptx} & ~${by_cubin}")
  math(EXPR reached "${cubins_run} & ~${named}")
  math(EXPR ptx_reached "${images_run} & ~${cubins_run} & ~${named}")
  foreach(
    field
    IN
    ITEMS entries images later named ptx_only reached ptx_reached
  )
    set_property(GLOBAL PROPERTY ${request}.${field} "${${field}}")
  endforeach()
  _smfit_note_wasted_images(${request} "${images}")
  _smfit_note_rest_of_families(${request} "${cubins}" ${images_run})
endfunction()

# An entry that the request has lost may have run on GPUs that the build can still serve, as 7.0
# does on 7.5. This gives the images that keep code on those GPUs, beside the images <asked>.
function(_smfit_heirs_of_unfit out request asked)
  _smfit_get(${request} toolkit unfit allowed)
  set(heirs "")
  set(lost_cubins "${unfit}")
  list(FILTER lost_cubins INCLUDE REGEX "^[0-9.]+(\\([0-9.]+\\))?$")
  set(cubins "${asked}")
  list(FILTER cubins EXCLUDE REGEX "-virtual")
  _smfit_runs_on(served ${toolkit} "${cubins}")
  _smfit_runs_on(lost ${toolkit} "${lost_cubins}")
  math(EXPR lost "${lost} & ${allowed} & ~${served}")
  while(lost)
    math(EXPR lowest "${lost} & -${lost}")
    _smfit_field(gpu ${toolkit} gpu.${lowest})
    list(APPEND heirs ${gpu})
    _smfit_runs_on(served ${toolkit} ${gpu})
    math(EXPR lost "${lost} & ~${served}")
  endwhile()

  # GPUs above the highest entry get the PTX that moves there.
  _smfit_plain_ptx(lost_ptx "${unfit}")
  list(APPEND asked ${heirs})
  if(NOT lost_ptx STREQUAL "" AND NOT asked STREQUAL "")
    _smfit_highest_pass(highest "${asked}")
    list(APPEND asked ${highest}-virtual)
  endif()
  _smfit_runs_on(served ${toolkit} "${asked}")
  _smfit_runs_on(lost ${toolkit} "${lost_ptx}")
  math(EXPR lost "${lost} & ${allowed} & ~${served}")
  if(lost)
    math(EXPR lowest "${lost} & -${lost}")
    _smfit_field(gpu ${toolkit} gpu.${lowest})
    list(APPEND heirs ${gpu}-virtual)
  endif()
  set(${out} "${heirs}" PARENT_SCOPE)
endfunction()

# Where plain PTX is among what the request has lost, later GPUs get that of the highest entry left.
function(_smfit_make_up_for_unfit out request asked)
  _smfit_get(${request} unfit trim)
  if(unfit STREQUAL "")
    return()
  endif()
  set(gpu "")
  if(unfit MATCHES "[0-9]-virtual")
    _smfit_highest_pass(gpu "${asked}")
    _smfit_sort_images(asked "${asked};${gpu}-virtual")
    set(${out} "${asked}" PARENT_SCOPE)
  endif()
  _smfit_request_limits(limits ${request})
  _smfit_sort_images(unfit "${unfit}")
  _smfit_join_ptx(entries "${unfit}")
  if(trim STREQUAL "defaults" AND gpu STREQUAL "")
    _smfit_note(${request} unfit_defaults entries "${entries}" limits "${limits}")
  elseif(trim STREQUAL "defaults")
    _smfit_note(
      ${request}
      unfit_defaults_with_ptx
      entries
      "${entries}"
      limits
      "${limits}"
      gpu
      ${gpu}
    )
  elseif(NOT gpu STREQUAL "")
    _smfit_note(${request} moved_ptx gpu ${gpu})
  endif()
endfunction()

# <served> is the mask of the GPUs that get anything.
function(_smfit_note_rest_of_families request cubins served)
  _smfit_get(${request} toolkit)
  _smfit_get(${toolkit} codes)
  list(FILTER cubins INCLUDE REGEX "^[0-9.]+a$")
  foreach(cubin IN LISTS cubins)
    string(REPLACE a f family ${cubin})
    if(family IN_LIST codes)
      _smfit_runs_on(members ${toolkit} ${family})
      math(EXPR rest "${members} & ~${served}")
      math(EXPR served "${served} | ${members}")
      if(rest)
        _smfit_name_gpus(gpus ${toolkit} ${rest})
        _smfit_note(
          ${request}
          rest_of_family
          entry
          ${cubin}
          gpus
          "${gpus}"
          family
          ${family}
        )
      endif()
    endif()
  endforeach()
endfunction()

function(_smfit_note_wasted_images request images)
  _smfit_suffixed_ptx(suffixed "${images}")
  if(NOT suffixed STREQUAL "")
    _smfit_note(${request} suffixed_ptx owner "the request" codes "${suffixed}")
  endif()
  _smfit_competing_cubins(pairs "${images}")
  while(NOT pairs STREQUAL "")
    list(POP_FRONT pairs first second)
    _smfit_note(${request} competing_cubins first "${first}" second "${second}")
  endwhile()
endfunction()

# The images and the named GPUs of an explicit entry; none where it is skipped or trimmed.
function(
  _smfit_admit_entry
  out_images
  out_gpus
  request
  entry
  entries
)
  set(${out_images} "" PARENT_SCOPE)
  set(${out_gpus} 0 PARENT_SCOPE)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  get_property(codes GLOBAL PROPERTY ${toolkit}.codes)
  string(REPLACE "native:" "" image "${entry}")
  _smfit_toolkit_spelling(image ${toolkit} "${image}")
  _smfit_split_image(image "${image}")
  # N+PTX is two entries here and one to the user, who is told once.
  string(REPLACE "-virtual" "" twin "${entry}")
  set(tell 1)
  if(image_is_ptx AND twin IN_LIST entries)
    set(tell 0)
  endif()

  get_property(trim GLOBAL PROPERTY ${request}.trim)
  if(trim STREQUAL "defaults")
    set(tell 0)
  endif()

  if(NOT "${image_number}${image_suffix}" IN_LIST codes)
    if(tell)
      _smfit_report_lacking(${request} "${entry}" "${image}")
    endif()
    if(NOT entry MATCHES "^native:")
      _smfit_append(${request} unfit "${image}")
    endif()
    if(NOT trim STREQUAL "defaults" OR NOT image_number IN_LIST codes OR image_is_ptx)
      return()
    endif()
    # Only the suffix is too new.
    set(image ${image_number})
    set(image_suffix "")
  elseif(image MATCHES "\\(")
    _smfit_pair_is_possible(possible ${toolkit} "${image}")
    if(NOT possible)
      _smfit_fail_pair(${request} "${entry}" "${image}")
    endif()
  endif()

  get_property(bit GLOBAL PROPERTY ${toolkit}.bit.${image_number})
  set(gpus ${bit})
  if(image MATCHES "f" AND NOT image_suffix STREQUAL "a")
    _smfit_runs_on(gpus ${toolkit} "${image}")
  endif()
  get_property(allowed GLOBAL PROPERTY ${request}.allowed)
  math(EXPR gpus "${gpus} & ${allowed}")
  math(EXPR admitted "${bit} & ${allowed}")
  if(NOT admitted)
    if(NOT entry MATCHES "^native:")
      _smfit_append(${request} unfit "${image}")
    endif()
    # What is left of a family keeps a family image.
    _smfit_mask_gpus(members ${toolkit} ${gpus})
    string(REGEX MATCH "^[0-9.]+" lowest "${members}")
    set(image "")
    if(NOT lowest STREQUAL "" AND image_is_ptx)
      set(image ${lowest}f-virtual)
    elseif(NOT lowest STREQUAL "")
      set(image ${lowest}f)
    endif()
    if(tell)
      _smfit_report_below_min(${request} "${entry}" "${image}")
    endif()
  endif()
  set(${out_images} "${image}" PARENT_SCOPE)
  set(${out_gpus} ${gpus} PARENT_SCOPE)
endfunction()
