# This file reads the arguments of smfit_add_test that say which variants there are, and whether they
# are built.
#
# record test_warning.<gpus>  This is set once the warning about these GPUs has been printed.

function(_smfit_check_test_name name call)
  if(DEFINED CMAKE_SCRIPT_MODE_FILE)
    _smfit_fail("${call} needs a project." "Call it from a CMakeLists.txt.")
  elseif(NOT name MATCHES "^[A-Za-z0-9_.+-]+$")
    _smfit_quote(quoted "${name}")
    _smfit_fail(
      "${quoted} cannot be the name of a test, which also names its targets."
      "Use letters, digits and the characters _ . + -"
    )
  endif()
endfunction()

function(_smfit_check_test_sources sources call keywords)
  if(sources STREQUAL "")
    _smfit_fail("${call} has no SOURCES." "Name the files of the test.")
  endif()
  foreach(file IN LISTS sources)
    if(file MATCHES "^[A-Z_]+$" AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
      _smfit_unknown_keyword("${call}" ${file} "${keywords}")
    endif()
  endforeach()
endfunction()

# Gives the launchers that SMFIT_LAUNCHERS leaves, and whether SMFIT_FORCE_RDC applies.
function(_smfit_test_launchers out out_force_rdc text call)
  _smfit_switch(force_rdc SMFIT_FORCE_RDC 0)
  set(launchers host)
  if(NOT text STREQUAL "")
    set(force_rdc 0)
    _smfit_read_launchers(launchers "${text}" "LAUNCHERS of ${call}")
    if(launchers STREQUAL "")
      _smfit_fail_launcher("LAUNCHERS of ${call} names no launcher.")
    endif()
  endif()

  _smfit_value_of(filter SMFIT_LAUNCHERS)
  _smfit_read_launchers(filter "${filter}" SMFIT_LAUNCHERS)
  if(NOT filter STREQUAL "")
    list(JOIN filter " " kept)
    _smfit_tell_once("SMFIT_LAUNCHERS keeps only the test variants for ${kept}")
    list(JOIN filter "|" filter)
    list(FILTER launchers INCLUDE REGEX "^(${filter})$")
  endif()
  set(${out} "${launchers}" PARENT_SCOPE)
  set(${out_force_rdc} ${force_rdc} PARENT_SCOPE)
endfunction()

# Spells ARGS for add_test, which would lose an empty one, and act on one of its own keywords.
function(_smfit_test_arguments out words)
  set(arguments "")
  foreach(word IN LISTS words)
    if(word MATCHES "^[A-Z_]*$")
      set(word "$<1:${word}>")
    endif()
    string(REPLACE ";" "$<SEMICOLON>" word "${word}")
    list(APPEND arguments "${word}")
  endforeach()
  set(${out} "${arguments}" PARENT_SCOPE)
endfunction()

# Gives the reason why a test is skipped, or nothing if it has images.
function(_smfit_why_test_is_not_built out text call)
  _smfit_read_request(request "" "" "" 0 "" FALSE)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  _smfit_read_archs(archs ${toolkit} "${text}" "ARCHS of ${call}")
  _smfit_default_switches(switches)
  _smfit_select(selection ${request} ${archs} "${switches}" none)
  get_property(images GLOBAL PROPERTY ${selection}.images)
  set(reason "")
  if(images STREQUAL "")
    _smfit_spell_archs(written ${archs})
    get_property(requested GLOBAL PROPERTY ${request}.entries)
    get_property(source GLOBAL PROPERTY ${request}.source)
    set(reason "its ARCHS (${written}) serve no requested GPU (${requested}, from ${source})")
    _smfit_archs_facts(dropped ${archs} !)
    if(NOT dropped STREQUAL "")
      list(JOIN dropped ", " dropped)
      string(APPEND reason ", and the toolkit cannot build some of them (${dropped})")
    endif()
  endif()
  string(REPLACE ";" " " reason "${reason}")
  set(${out} "${reason}" PARENT_SCOPE)
endfunction()

function(_smfit_add_skipped_test variant reason)
  add_test(NAME ${variant} COMMAND "${CMAKE_COMMAND}" -E echo "smfit: skipped: ${reason}")
  set_tests_properties(${variant} PROPERTIES SKIP_REGULAR_EXPRESSION "smfit: skipped: ")
endfunction()

function(
  _smfit_add_test_executable
  variant
  launcher
  combination
  rdc
  libraries
  call
)
  if(TARGET ${variant})
    _smfit_fail("${call} would make the target ${variant}, which exists." "Rename the test.")
  endif()
  add_executable(${variant})
  set_target_properties(${variant} PROPERTIES CUDA_SEPARABLE_COMPILATION ${rdc})
  get_property(id GLOBAL PROPERTY _smfit.launcher.${launcher}.id)
  get_property(definitions GLOBAL PROPERTY ${combination}.definitions)
  target_compile_definitions(${variant} PRIVATE SMFIT_LAUNCHER_ID=${id} ${definitions})
  target_link_libraries(${variant} PRIVATE smfit::smfit ${libraries})
endfunction()

function(_smfit_check_device_runtime variant images call)
  _smfit_get(_smfit.target.${variant} request)
  _smfit_get(${request} toolkit)
  _smfit_gpus_without_device_runtime(gpus ${toolkit} "${images}" "${CMAKE_BINARY_DIR}/CMakeFiles")
  _smfit_first_time(first _smfit.test_warning "${gpus}")
  if(first AND NOT gpus STREQUAL "")
    _smfit_get(${toolkit} release)
    list(JOIN gpus " " gpus)
    _smfit_warn(
      "the cdp launcher of ${call} will not link: the device runtime of CUDA ${release} has no code for ${gpus}."
      "Take ${gpus} out of the request, or set SMFIT_LAUNCHERS to host graph."
    )
  endif()
endfunction()
