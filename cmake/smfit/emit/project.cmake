# Applies a plan to the build. Nothing in this folder reads CMake's state, or decides anything.

function(_smfit_emit plan)
  _smfit_get(${plan} project targets links)
  _smfit_get(${project} edits directories)
  # An edit replaces a whole value, so it comes before all that is appended.
  _smfit_apply_edits("${edits}")
  _smfit_emit_job_pool(${plan})
  foreach(target IN LISTS targets)
    _smfit_take_architectures(${target})
    _smfit_emit_sources(${target})
    _smfit_emit_flags(${target})
    _smfit_write_header(${target})
  endforeach()
  foreach(directory IN LISTS directories)
    _smfit_move_flags("${directory}")
  endforeach()
  foreach(target IN LISTS links)
    _smfit_emit_device_link(${target})
  endforeach()

  _smfit_print_reports(${plan})
  _smfit_write_plan(${plan})
  foreach(target IN LISTS targets)
    _smfit_emit_verify(${target})
  endforeach()
endfunction()

# What a target needs at once, as the project may look at it before the end.
function(_smfit_prepare_target target)
  _smfit_get(_smfit.target.${target} folder)
  target_include_directories(${target} PRIVATE "${folder}")
  _smfit_take_architectures(${target})
endfunction()
