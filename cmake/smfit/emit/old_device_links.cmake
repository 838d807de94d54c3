# A target that was made under the old CMP0105 gets no link options in its device link, and its policy
# cannot be changed or even read during the configure. So a launcher stands before its link commands,
# and hands nvcc those flags through the environment if the policy turns out to be the old one.

function(_smfit_serve_old_device_link target flags)
  _smfit_get(_smfit.linkable.${target} may_link_device_code link_rule)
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
  get_property(root GLOBAL PROPERTY _smfit.root)
  _smfit_rule_text(rule "/bin/sh;${root}/cmake/smfit/steps/device_link.sh;${flags}")
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "${rule} ${link_rule}")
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
