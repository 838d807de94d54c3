# smfit_target and smfit_kernel also serve a setup.py, whose extensions are no CMake targets.
#
# record front_end  This says how the commands reach what they are declared for.
#   check_target, adopt_target, locate_source, add_sources, start_verify
#     Each of these names a function.
#   last_line  Whoever runs a script cuts its output at this line after an error.

function(_smfit_use_front_end prefix)
  foreach(
    step
    IN
    ITEMS check_target adopt_target locate_source add_sources start_verify
  )
    set_property(GLOBAL PROPERTY _smfit.front_end.${step} ${prefix}_${step})
  endforeach()
endfunction()

_smfit_use_front_end(_smfit)
