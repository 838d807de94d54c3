# This file defines the ways to launch an algorithm.
#
# record launchers  This lists the names of all launchers.
# record launcher_called.<word>  This is the launcher that a name or an id stands for.
# record launcher.<name>  This is one launcher.
#   id, rdc  These are its number, and 1 if it needs relocatable code.

function(_smfit_define_launcher name id rdc)
  set_property(GLOBAL APPEND PROPERTY _smfit.launchers ${name})
  set_property(GLOBAL PROPERTY _smfit.launcher.${name}.id ${id})
  set_property(GLOBAL PROPERTY _smfit.launcher.${name}.rdc ${rdc})
  set_property(GLOBAL PROPERTY _smfit.launcher_called.${name} ${name})
  set_property(GLOBAL PROPERTY _smfit.launcher_called.${id} ${name})
endfunction()

# Only a launch from a kernel needs relocatable code. A graph is captured on the host.
_smfit_define_launcher(host 0 0)
_smfit_define_launcher(cdp 1 1)
_smfit_define_launcher(graph 2 0)

# Turns names and ids, as people type them, into names without duplicates.
function(_smfit_read_launchers out text origin)
  string(REGEX MATCHALL "[^][;,: \t\r\n\"'\\\\]+" words "${text}")
  set(names "")
  foreach(word IN LISTS words)
    string(TOLOWER "${word}" lower)
    get_property(_smfit_name GLOBAL PROPERTY "_smfit.launcher_called.${lower}")
    if(NOT DEFINED _smfit_name)
      _smfit_quote(quoted "${word}")
      _smfit_fail_launcher("${quoted} in ${origin} is not a launcher.")
    endif()
    list(APPEND names ${_smfit_name})
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

function(_smfit_fail_launcher problem)
  get_property(names GLOBAL PROPERTY _smfit.launchers)
  set(valid "")
  foreach(name IN LISTS names)
    get_property(id GLOBAL PROPERTY _smfit.launcher.${name}.id)
    list(APPEND valid "${name} (${id})")
  endforeach()
  list(JOIN valid ", " valid)
  _smfit_fail("${problem}" "The launchers are ${valid}.")
endfunction()
