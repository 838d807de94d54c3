# How a target's sources are compiled, as far as that can change its images.

# Before a plan or an answer is made.
function(_smfit_observe_compilation target)
  _smfit_field(rdc _smfit.target.${target} wants_rdc)
  if(NOT rdc)
    _smfit_is_separable(rdc ${target})
  endif()

  set(output "")
  set(makes_objects 1)
  foreach(kind IN ITEMS FATBIN CUBIN OPTIX PTX)
    get_target_property(chosen ${target} CUDA_${kind}_COMPILATION)
    if(chosen)
      string(REPLACE FATBIN "" output ${kind})
      set(makes_objects 0)
    endif()
  endforeach()

  _smfit_target_property(compiler_launcher ${target} CUDA_COMPILER_LAUNCHER)
  _smfit_rule_launcher(compile_rule ${target} RULE_LAUNCH_COMPILE)
  _smfit_get(_smfit.target.${target} request)
  _smfit_abilities_under(abilities ${request} "${compiler_launcher};${compile_rule}")
  _smfit_put(
    _smfit.target.${target}
    rdc
    output
    makes_objects
    compiler_launcher
    compile_rule
    abilities
  )
endfunction()

# For a compile that has no target.
function(_smfit_abilities_by_settings out request)
  _smfit_value_of(launcher CMAKE_CUDA_COMPILER_LAUNCHER)
  if(NOT DEFINED CMAKE_CUDA_COMPILER_LAUNCHER)
    _smfit_value_of(launcher ENV{CMAKE_CUDA_COMPILER_LAUNCHER})
  endif()
  _smfit_abilities_under(abilities ${request} "${launcher}")
  set(${out} ${abilities} PARENT_SCOPE)
endfunction()

function(_smfit_abilities_under out request launcher)
  _smfit_get(${request} toolkit)
  _smfit_get(${toolkit} compiler)
  _smfit_words_of_compile(words ${toolkit} "${launcher}")
  _smfit_abilities(abilities ${compiler} "${words}")
  set(${out} ${abilities} PARENT_SCOPE)
endfunction()

# Gives <launcher>, the rule for all compiles and the compiler's own command as one text, with what
# each program among them hides.
function(_smfit_words_of_compile out toolkit launcher)
  _smfit_get(_smfit.nvcc.${toolkit} command)
  get_property(_smfit_rule GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  set(words "")
  foreach(word IN LISTS launcher command _smfit_rule)
    get_property(_smfit_memo GLOBAL PROPERTY "_smfit.behind.${word}")
    if(NOT DEFINED _smfit_memo)
      _smfit_look_behind(_smfit_memo "${word}")
      set_property(GLOBAL PROPERTY "_smfit.behind.${word}" "${_smfit_memo}")
    endif()
    string(APPEND words " ${_smfit_memo} ")
  endforeach()
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# Gives a word of a command with its links followed. If it is a script, the lines in which that names
# a cache come after it.
#
# record behind.<word>  This remembers the result for a word.
function(_smfit_look_behind out word)
  set(${out} "${word}" PARENT_SCOPE)
  set(path "${word}")
  if(word MATCHES "^[A-Za-z0-9_.-]+$")
    get_filename_component(path "${word}" PROGRAM)
  endif()
  if(NOT IS_ABSOLUTE "${path}" OR NOT EXISTS "${path}" OR IS_DIRECTORY "${path}")
    return()
  endif()
  get_filename_component(path "${path}" REALPATH)
  file(READ "${path}" start LIMIT 2 HEX)
  set(lines "")
  if(start STREQUAL "2321")
    file(STRINGS "${path}" lines REGEX "^[^#]*ccache")
    string(REGEX REPLACE "[][;(){}=`]" " " lines "${lines}")
  endif()
  set(${out} "${word} ${path} ${lines}" PARENT_SCOPE)
endfunction()

# Finds out whether something may cache the target's objects. <obstacle> is a reason why the build
# runs no launcher, or empty.
function(_smfit_observe_launcher target obstacle)
  set(record _smfit.target.${target})
  _smfit_get(${record} request compiler_launcher compile_rule sharing_command)
  _smfit_get(${request} toolkit)
  _smfit_words_of_compile(words ${toolkit} "${compiler_launcher};${compile_rule}")
  _smfit_target_property(cxx_launcher ${target} CXX_COMPILER_LAUNCHER)
  if(NOT obstacle STREQUAL "")
    return()
  elseif(NOT "${compiler_launcher}${compile_rule}" STREQUAL "" OR words MATCHES "ccache[^/]")
    _smfit_set(${record} has_launcher 1)
    if(sharing_command STREQUAL "")
      _smfit_get(${toolkit} compiler)
      _smfit_launcher_environment(launcher_environment ${compiler} "${words}")
      _smfit_put(${record} launcher_environment)
    endif()
  elseif(cxx_launcher STREQUAL "" AND sharing_command STREQUAL "")
    return()
  endif()

  _smfit_targets_with_forwarded_includes(forwarded)
  if(target IN_LIST forwarded)
    return()
  endif()
  # Ninja compiles in the top build folder, and Make in the target's.
  _smfit_get(${record} folder binary_dir)
  if(CMAKE_GENERATOR MATCHES "Ninja")
    set(binary_dir "${CMAKE_BINARY_DIR}")
  elseif(CMAKE_VERSION VERSION_LESS 3.25 AND NOT binary_dir STREQUAL CMAKE_BINARY_DIR)
    # Older releases misread a relative path among the dependencies there, and always rebuild.
    return()
  endif()
  file(RELATIVE_PATH relative_folder "${binary_dir}" "${folder}")
  _smfit_target_property(include_directories ${target} INCLUDE_DIRECTORIES)
  _smfit_put(${record} relative_folder include_directories)
endfunction()

# Gives the targets whose INCLUDE_DIRECTORIES another target takes by a generator expression. That one
# may need the generated header, so its folder must stay in the property.
function(_smfit_targets_with_forwarded_includes out)
  get_property(known GLOBAL PROPERTY _smfit.project.forwarded_includes SET)
  if(NOT known)
    _smfit_set(_smfit.project forwarded_includes "")
    _smfit_all_targets(all "${CMAKE_SOURCE_DIR}")
    foreach(target IN LISTS all)
      get_target_property(own ${target} INCLUDE_DIRECTORIES)
      get_target_property(interface ${target} INTERFACE_INCLUDE_DIRECTORIES)
      string(
        REGEX MATCHALL "[^:<>,]+(::[^:<>,]+)*,INCLUDE_DIRECTORIES>"
        names
        "${own};${interface}"
      )
      _smfit_named_targets(forwarded "${names}")
      _smfit_append(_smfit.project forwarded_includes "${forwarded}")
    endforeach()
  endif()
  _smfit_field(forwarded _smfit.project forwarded_includes)
  set(${out} "${forwarded}" PARENT_SCOPE)
endfunction()

# INTERPROCEDURAL_OPTIMIZATION means device LTO where it does to CMake: from 3.25, on a separable
# target.
function(_smfit_observe_ipo target)
  _smfit_get(_smfit.target.${target} rdc lto)
  if(lto OR NOT rdc OR CMAKE_VERSION VERSION_LESS 3.25)
    return()
  endif()
  get_target_property(folder ${target} BINARY_DIR)
  get_property(is_multi GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  get_directory_property(all DIRECTORY "${folder}" DEFINITION CMAKE_BUILD_TYPE)
  if(is_multi)
    get_directory_property(all DIRECTORY "${folder}" DEFINITION CMAKE_CONFIGURATION_TYPES)
  elseif(all STREQUAL "")
    set(all NOCONFIG)
  endif()
  set(lto_configurations "")
  foreach(configuration IN LISTS all)
    string(TOUPPER "INTERPROCEDURAL_OPTIMIZATION_${configuration}" property)
    _smfit_target_property(wanted ${target} ${property})
    if(wanted STREQUAL "")
      _smfit_target_property(wanted ${target} INTERPROCEDURAL_OPTIMIZATION)
    endif()
    if(wanted)
      list(APPEND lto_configurations ${configuration})
    endif()
  endforeach()
  if(NOT lto_configurations STREQUAL "")
    if(lto_configurations STREQUAL all)
      set(lto_configurations "")
    endif()
    set(lto TRUE)
    set(ipo TRUE)
    _smfit_put(_smfit.target.${target} lto ipo lto_configurations)
  endif()
endfunction()

function(_smfit_observe_device_runtime target)
  _smfit_get(_smfit.target.${target} abilities)
  _smfit_field(can_link ${abilities} rdc)
  _smfit_get(_smfit.target.${target} rdc has_rdc_kernel request)
  if(can_link AND (rdc OR has_rdc_kernel))
    _smfit_get(${request} toolkit images)
    _smfit_gpus_without_device_runtime(gpus ${toolkit} "${images}" "${CMAKE_BINARY_DIR}/CMakeFiles")
    _smfit_set(_smfit.target.${target} no_device_runtime "${gpus}")
  endif()
endfunction()
