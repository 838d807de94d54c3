# This file puts launchers before a target's commands: `smfit compile` for MEASURED, what a cache of the
# project needs, and the scripts that look after a device link.

function(_smfit_emit_launchers target)
  _smfit_get(_smfit.target.${target} drops_repeats sharing_command launcher_environment)
  if(drops_repeats)
    # `smfit measure` reads the compile commands.
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  endif()
  if(NOT sharing_command STREQUAL "")
    list(GET sharing_command 0 program)
    _smfit_depend_on_program(${target} "${program}")
    _smfit_put_before_launchers(${target} "${sharing_command}")
  elseif(NOT launcher_environment STREQUAL "")
    _smfit_put_before_launchers(${target} "${CMAKE_COMMAND};-E;env;${launcher_environment}")
  endif()
  _smfit_include_by_relative_path(${target})
endfunction()

# A rule stands before the launcher, and is text for the shell. It is for all languages, and smfit
# runs the other compilers as they are.
function(_smfit_put_before_launchers target command)
  _smfit_get(_smfit.target.${target} compiler_launcher compile_rule)
  if(compile_rule MATCHES "ccache")
    _smfit_rule_text(text "${command}")
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE "${text} ${compile_rule}")
  else()
    set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER ${command} ${compiler_launcher})
  endif()
endfunction()

# Puts a <script> of steps/ before a target's link commands, and before the launchers that they have.
function(_smfit_put_before_link target script argument)
  _smfit_field(link_rule _smfit.emitted link_rule.${target})
  if(link_rule STREQUAL "")
    _smfit_get(_smfit.linkable.${target} link_rule)
  endif()
  get_property(root GLOBAL PROPERTY _smfit.root)
  _smfit_rule_text(rule "/bin/sh;${root}/cmake/smfit/steps/${script};${argument}")
  _smfit_set(_smfit.emitted link_rule.${target} "${rule} ${link_rule}")
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "${rule} ${link_rule}")
endfunction()

# Spells a command for a RULE_LAUNCH_* property. Double quotes suit sh, cmd and CMake's link scripts.
function(_smfit_rule_text out command)
  list(TRANSFORM command REPLACE "[\"`$]" "\\\\\\0")
  list(JOIN command "\" \"" text)
  string(REPLACE "$" "$$" text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# A cache's key has the include paths, so the full path of the generated folder would make every file
# miss in a new build folder.
function(_smfit_include_by_relative_path target)
  _smfit_get(_smfit.target.${target} folder relative_folder include_directories)
  if(NOT relative_folder STREQUAL "")
    list(REMOVE_ITEM include_directories "${folder}")
    set_property(TARGET ${target} PROPERTY INCLUDE_DIRECTORIES "${include_directories}")
    target_compile_options(${target} BEFORE PRIVATE "-I${relative_folder}")
  endif()
endfunction()
