# This file puts steps/mixed_link.sh before a device link that mixes virtual architectures.

function(_smfit_emit_mixed_link target)
  _smfit_get(_smfit.link.${target} mixed_gpus older_members newer_members spared_files)
  if(mixed_gpus STREQUAL "")
    return()
  endif()
  list(JOIN mixed_gpus " " gpus)
  list(JOIN older_members ", " older)
  set(
    text
    "calls CUB or Thrust, which would fail on ${gpus}: the device link of ${target} mixes it with older code from ${older}.
Hand ${older} to smfit_target, or add ${gpus} to its architectures. If those calls never run there, set SMFIT_ALLOW_MIXED_LINK=ON.
"
  )
  foreach(member IN LISTS newer_members)
    string(APPEND text "object $<JOIN:$<TARGET_OBJECTS:${member}>,\nobject >\n")
  endforeach()
  foreach(name IN LISTS spared_files)
    string(APPEND text "spared ${name}.o\n")
  endforeach()

  # The digest in the name changes the command with the text, so the build repeats the check.
  _smfit_get(_smfit.project plan_file)
  get_filename_component(top "${plan_file}" DIRECTORY)
  string(MD5 id "${text}")
  set(prefix "${top}/CMakeFiles/smfit-mixed-link-${id}-")
  file(GENERATE OUTPUT "${prefix}$<CONFIG>" CONTENT "${text}")
  _smfit_put_before_link(${target} mixed_link.sh "${prefix}")
endfunction()
