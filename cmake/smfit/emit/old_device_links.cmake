# A target that was made under the old CMP0105 gets no link options in its device link, and its policy
# cannot be changed or even read during the configure. So a launcher stands before its link commands,
# and hands nvcc those flags through the environment if the policy turns out to be the old one.

function(_smfit_serve_old_device_link target flags)
  _smfit_get(_smfit.linkable.${target} may_link_device_code)
  _smfit_get(_smfit.link.${target} linked)
  if(NOT (linked OR may_link_device_code) OR flags STREQUAL "")
    return()
  endif()
  _smfit_get(_smfit.project runs_sh_launchers)
  if(NOT runs_sh_launchers)
    set(condition "$<AND:$<NOT:$<TARGET_POLICY:CMP0105>>,$<COMPILE_LANGUAGE:CUDA>>")
    target_compile_definitions(${target} PRIVATE "$<${condition}:SMFIT_OLD_DEVICE_LINK>")
    return()
  endif()

  # By this mark the script knows that the link options have arrived.
  set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "$<DEVICE_LINK:-DSMFIT_LINK_OPTIONS>")
  _smfit_put_before_link(${target} device_link.sh "${flags}")
endfunction()

# A plain target may both lose its directory's flags and link smfit's code, so flags are collected.
function(_smfit_add_old_device_link_flags target flags)
  _smfit_append(_smfit.emitted old_links ${target})
  _smfit_append(_smfit.emitted old_link_flags.${target} "${flags}")
endfunction()

function(_smfit_emit_old_device_links)
  _smfit_get(_smfit.emitted old_links)
  list(REMOVE_DUPLICATES old_links)
  foreach(target IN LISTS old_links)
    _smfit_field(flags _smfit.emitted old_link_flags.${target})
    list(JOIN flags " " flags)
    string(REGEX REPLACE "[\"']" "" flags "${flags}")
    string(STRIP "${flags}" flags)
    _smfit_serve_old_device_link(${target} "${flags}")
  endforeach()
endfunction()

# A user outside this build has no launcher, so a library hands it the flags of its link <options> as
# a link item. CMake puts an item that starts with -L on both the device link and the host link. GCC
# and clang take the word after -B for a folder, and so skip the flag. nvcc reads the flag and
# forwards the -B, which then takes the item's last word. None of these folders exists.
function(_smfit_old_device_link_item out options users_must_link)
  list(JOIN options " " words)
  string(REPLACE "$<COMMA>" "," words "${words}")
  string(REGEX REPLACE "\\$<DEVICE_LINK:([^<>]+)>" "-B \\1" words "${words}")
  set(item "$<$<NOT:$<TARGET_POLICY:CMP0105>>:-Lold-CMP0105 ${words} -Bold-CMP0105>")

  # CMake warns where it is asked for a policy that is not set, so only a device link asks.
  set(is_linked "$<BOOL:$<FILTER:$<TARGET_PROPERTY:TYPE>,INCLUDE,EXECUTABLE|SHARED|MODULE>>")
  if(NOT users_must_link)
    set(is_linked "$<AND:${is_linked},$<BOOL:$<TARGET_PROPERTY:CUDA_SEPARABLE_COMPILATION>>>")
  endif()
  set(has_link "$<OR:${is_linked},$<BOOL:$<TARGET_PROPERTY:CUDA_RESOLVE_DEVICE_SYMBOLS>>>")
  set(skips_flag "$<AND:$<PLATFORM_ID:Linux>,$<NOT:$<CXX_COMPILER_ID:NVHPC,PGI>>>")
  set(${out} "$<$<AND:${has_link},${skips_flag}>:${item}>" PARENT_SCOPE)
endfunction()
