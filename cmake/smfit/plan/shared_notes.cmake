# A large target has many kernels of which the same is true. They share one note.
#
# record group.<target>  This collects the notes that kernels share.
#   keys, has.<key>  A key is a kind of note with its value.
#   kernels.<key>  The note is true of these kernels.

# The note gets the values "kernels" and "what".
function(_smfit_note_about_kernel target kernel kind what)
  set(group _smfit.group.${target})
  string(REPLACE ";" " " key "${kind}/${what}")
  _smfit_first_time(first ${group} "has.${key}")
  if(first)
    _smfit_append(${group} keys "${key}")
  endif()
  _smfit_append(${group} "kernels.${key}" "${kernel}")
endfunction()

function(_smfit_finish_kernel_notes target)
  set(group _smfit.group.${target})
  _smfit_take(keys ${group} keys)
  foreach(key IN LISTS keys)
    _smfit_field(kernels ${group} "kernels.${key}")
    string(REGEX MATCH "^[a-z_]+" kind "${key}")
    string(REPLACE "${kind}/" "" what "${key}")
    _smfit_note(_smfit.planned.${target} ${kind} kernels "${kernels}" what "${what}")
  endforeach()
endfunction()
