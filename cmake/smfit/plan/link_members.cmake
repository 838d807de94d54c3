# The device code that a target brings to a link, whether smfit builds it or not. A target with
# relocatable code is a member of each link that takes in its objects.
#
# record code_of.<target>
#     This remembers a target's code record, and whether the target is a member.
# record link_images.<key>  This remembers the images of a link.
# record code.<hash>  This describes device code. Targets with like code share it.
#   ours  This is 1 if smfit builds it.
#   sets  These are the images of its relocatable files, as one word with commas for each unit.
#   lto, lto_in  These say that some of it is compiled for LTO, and in which configurations, or ALL.
#   kept_out  This is 1 if some that is not compiled for LTO has an "a" image.
#   named, reached, runs
#     These masks have the GPUs that it is meant for, and those where it has code.

# <toolkit> is for a target that is not smfit's. <out_relocatable> says whether it is a member.
function(_smfit_code_of out out_relocatable target toolkit)
  get_property(_smfit_memo GLOBAL PROPERTY _smfit.code_of.${target})
  if(NOT DEFINED _smfit_memo)
    _smfit_describe_code(_smfit_memo ${target} ${toolkit})
    set_property(GLOBAL PROPERTY _smfit.code_of.${target} "${_smfit_memo}")
  endif()
  list(POP_FRONT _smfit_memo code relocatable)
  set(${out} ${code} PARENT_SCOPE)
  set(${out_relocatable} ${relocatable} PARENT_SCOPE)
endfunction()

function(_smfit_describe_code out target toolkit)
  foreach(
    number
    IN
    ITEMS ours relocatable lto kept_out named reached
  )
    set(${number} 0)
  endforeach()
  set(sets "")
  set(lto_in "")
  set(images "")
  _smfit_get(_smfit.planned.${target} request)
  if(NOT request STREQUAL "")
    set(ours 1)
    _smfit_get(${request} toolkit named reached images)
    _smfit_relocatable_units(units ${target})
    foreach(unit IN LISTS units)
      set(relocatable 1)
      _smfit_field(own ${unit} images)
      _smfit_field(in_lto ${unit} lto)
      string(REPLACE ";" "," own "${own}")
      list(APPEND sets "${own}")
      if(in_lto)
        set(lto 1)
        _smfit_field(lto_in _smfit.target.${target} lto_configurations)
        if(lto_in STREQUAL "")
          set(lto_in ALL)
        endif()
      elseif(own MATCHES "[0-9]a")
        set(kept_out 1)
      endif()
    endforeach()
    list(REMOVE_DUPLICATES sets)
  else()
    _smfit_get(_smfit.linkable.${target} separable imported compiles_cuda)
    if(separable AND (imported OR compiles_cuda))
      set(relocatable 1)
      _smfit_plain_target_images(images ${target} 1)
      string(REPLACE ";" "," sets "${images}")
      _smfit_runs_on(named ${toolkit} "${images}")
    endif()
  endif()
  string(REPLACE "," ";" own "${sets}")
  list(APPEND images ${own})
  _smfit_runs_on(runs ${toolkit} "${images}")

  string(MD5 id "${ours}/${sets}/${lto_in}/${kept_out}/${named}/${reached}/${runs}")
  _smfit_put(
    _smfit.code.${id}
    ours
    sets
    lto
    lto_in
    kept_out
    named
    reached
    runs
  )
  set(${out} _smfit.code.${id} ${relocatable} PARENT_SCOPE)
endfunction()

# What a target that is not smfit's is compiled for, as far as its settings tell.
function(_smfit_plain_target_images out target with_architectures)
  _smfit_get(_smfit.linkable.${target} flag_images architecture_images)
  if(with_architectures)
    list(APPEND flag_images ${architecture_images})
  endif()
  _smfit_sort_images(images "${flag_images}")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# A field of several code records together: lists are joined, and numbers are ORed.
function(_smfit_combine_codes out codes field)
  set(values "")
  foreach(code IN LISTS codes)
    get_property(value GLOBAL PROPERTY ${code}.${field})
    list(APPEND values ${value})
  endforeach()
  list(REMOVE_DUPLICATES values)
  if(NOT field MATCHES "^(sets|lto_in)$")
    list(APPEND values 0)
    list(JOIN values "|" values)
    math(EXPR values "${values}")
  endif()
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

# The images that a link of <codes> needs besides <given>. smfit's targets serve their own request.
# Another serves its libraries' GPUs, as far as its own relocatable code runs there.
function(
  _smfit_images_for_codes
  out
  toolkit
  target
  codes
  given
)
  _smfit_code_of(own relocatable ${target} ${toolkit})
  set(key "_smfit.link_images.${own}/${relocatable}/${codes}/${given}")
  get_property(_smfit_memo GLOBAL PROPERTY "${key}")
  if(NOT DEFINED _smfit_memo)
    _smfit_get(${own} ours runs)
    set(planned ${own})
    set(limit -1)
    if(NOT ours)
      set(planned "")
      foreach(code IN LISTS codes)
        _smfit_get(${code} ours)
        if(ours)
          list(APPEND planned ${code})
        endif()
      endforeach()
      if(runs AND relocatable)
        set(limit ${runs})
      endif()
    endif()
    foreach(kind IN ITEMS named reached)
      _smfit_combine_codes(mask "${planned}" ${kind})
      math(EXPR ${kind} "${mask} & ${limit}")
    endforeach()
    _smfit_combine_codes(lto "${codes}" lto)
    _smfit_combine_codes(objects "${codes}" sets)
    string(REPLACE "," ";" objects "${objects}")
    list(REMOVE_DUPLICATES objects)
    _smfit_link_images(_smfit_memo ${toolkit} "${objects}" "${given}" ${named} ${reached} ${lto})
    set_property(GLOBAL PROPERTY "${key}" "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

function(_smfit_link_has_our_code out walk target)
  _smfit_field(codes ${walk} codes.own/${target})
  _smfit_combine_codes(ours "${codes}" ours)
  set(${out} ${ours} PARENT_SCOPE)
endfunction()
