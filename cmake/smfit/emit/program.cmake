# This file adds the smfit program to a consumer's build. The program is a project of its own, so that
# it takes none of the consumer's flags and needs none of its languages.
#
# record emitted  This says what has been added to the build, so that nothing is added twice.
#   program, hook.<target>, note.<note>
#     These are set for the program's target, a target's step after the link, and a printed note.
#   link_rule.<target>  This is a target's RULE_LAUNCH_LINK with the scripts that smfit has added.
#   old_links, old_link_flags.<target>
#     These collect the targets and the flags for old_device_links.cmake.

# <target> is built after the program at <path>, if this build compiles that.
function(_smfit_depend_on_program target path)
  _smfit_wish_for_program(${target} "${path}")
  _smfit_field(compiled _smfit.program path)
  if(path STREQUAL compiled)
    set_property(TARGET _smfit_program PROPERTY _SMFIT_NEEDED 1)
  endif()
endfunction()

# <target> waits for the program here too, but the build goes on if the program does not compile.
function(_smfit_wish_for_program target path)
  _smfit_field(compiled _smfit.program path)
  if(path STREQUAL compiled)
    _smfit_first_time(first _smfit.emitted program)
    if(first)
      _smfit_add_program_target("${path}")
    endif()
    add_dependencies(${target} _smfit_program)
  endif()
endfunction()

function(_smfit_add_program_target path)
  get_property(root GLOBAL PROPERTY _smfit.root)
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${root}")
  file(GLOB_RECURSE sources "${pattern}/tools/smfit/*" "${pattern}/include/smfit/*")
  _smfit_get(_smfit.program options)
  add_custom_command(
    OUTPUT "${path}"
    COMMAND
      "${CMAKE_COMMAND}" "-DSOURCE=${root}/tools/smfit" "-DPROGRAM=${path}" "-DOPTIONS=${options}"
      "-DNEEDED=$<TARGET_PROPERTY:_smfit_program,_SMFIT_NEEDED>" -P
      "${root}/cmake/smfit/steps/build_program.cmake"
    DEPENDS ${sources}
    COMMENT "Building the smfit program"
    VERBATIM
  )
  add_custom_target(_smfit_program DEPENDS "${path}")
endfunction()
