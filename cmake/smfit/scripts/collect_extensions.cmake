# This file turns a setup.py into the records of a project. Its calls go through smfit_target and
# smfit_kernel themselves, so that a keyword is read in one place.
#
# record extension.<target>  This is one extension, as Python describes it.
#   name  This names its header. It is empty if a call gives NAME.
#   sources  These are the absolute paths of its sources, and of its kernels' too.
#   nvcc_flags  These are its own flags for nvcc, as a shell would take them.
#   dlink_flags  These are its flags for a device link, if it asks PyTorch for one.
#   linked  These are the objects and libraries of its link.
#   refuses_verify  This is 1 after verify=False.
# record extension  This is what Python says of the whole build.
#   plan_file  The plan is written to this path.
#   has_launcher  This is 1 if the user gave the compiler's command.
#   no_launcher  This is the reason why PyTorch would run no launcher, or empty.

_smfit_use_front_end(_smfit_extension)
if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
  set(CMAKE_EXECUTABLE_FORMAT ELF)
endif()

function(_smfit_extension_check_target call target)
endfunction()

function(_smfit_extension_add_sources target paths)
endfunction()

function(
  _smfit_extension_adopt_target
  out_variables
  target
  gpus
  min
  trim
)
  set(${out_variables} "" PARENT_SCOPE)
  _smfit_get(_smfit.extension.${target} refuses_verify)
  if(refuses_verify)
    set(SMFIT_AUTO_VERIFY OFF)
  endif()
  _smfit_declare_target(${target} "${gpus}" "${min}" ${trim})
  _smfit_get(_smfit.extension.${target} nvcc_flags dlink_flags)
  _smfit_find_arch_flags(flags "${nvcc_flags}")
  _smfit_get(_smfit.target.${target} request)
  _smfit_get(${request} source)
  if(NOT flags STREQUAL "")
    if(source MATCHES "^the default")
      _smfit_read_request(request "${flags}" extra_compile_args "" 0 "${min}" ${trim})
      _smfit_put(_smfit.target.${target} request)
    endif()
    _smfit_note_replaced(_smfit.target.${target} "${flags}" extra_compile_args)
  endif()
  _smfit_refuse_lto_flag("${nvcc_flags}" "extra_compile_args of ${target}")
  _smfit_has_relocatable_flag(relocatable "${nvcc_flags}")
  if(relocatable OR NOT dlink_flags STREQUAL "")
    _smfit_declare_rdc(${target} FALSE)
  endif()
endfunction()

function(
  _smfit_extension_locate_source
  out
  target
  file
  source_dir
  binary_dir
)
  if(NOT EXISTS "${file}" OR IS_DIRECTORY "${file}")
    _smfit_fail(
      "\"${file}\" in the sources of a kernel of ${target} does not exist as a file."
      "Correct the path. Generate a source before build_ext runs."
    )
  endif()
  set(${out} "${file}" PARENT_SCOPE)
endfunction()

function(_smfit_extension_start_verify target)
  _smfit_declare_verify_program(${target})
endfunction()

# Python's keywords are apart from its values, but a CMake command tells them by their spelling.
# <command> is target or kernel, and the further arguments are the values.
function(_smfit_check_python_keyword command call keyword)
  cmake_language(CALL _smfit_${command}_keywords switches values lists)
  set(keywords ${lists} ${values} ${switches})
  string(TOLOWER "${keyword}" typed)
  if(NOT keyword IN_LIST keywords)
    string(TOLOWER "${keywords}" keywords)
    _smfit_unknown_keyword("${call}" "${typed}" "${keywords}")
  elseif(keyword IN_LIST switches AND ARGC GREATER 3)
    _smfit_quote(quoted "${ARGN}")
    _smfit_fail("${typed} in ${call} is ${quoted}." "Write True or False.")
  elseif(keyword STREQUAL "PYTHON_MODULE")
    _smfit_fail("${typed} in ${call} is for CMake." "The module is always beside the extension.")
  elseif(ARGN MATCHES "\\$<")
    _smfit_fail("${typed} in ${call} has a generator expression." "Use a condition in Python.")
  endif()
  foreach(value IN LISTS ARGN)
    if(value IN_LIST keywords)
      _smfit_fail(
        "\"${value}\" in ${typed} of ${call} is spelled like a keyword."
        "Give a keyword on its own. Write a macro of that name as -D${value}."
      )
    endif()
  endforeach()
endfunction()

function(_smfit_collect_extensions out)
  set(project _smfit.project)
  _smfit_get(${project} targets)
  foreach(target IN LISTS targets)
    _smfit_collect_extension(${target})
  endforeach()
  _smfit_set(_smfit.linkable.python-process type INTERFACE_LIBRARY)
  _smfit_set(${project} linkers python-process)
  _smfit_toolkit(toolkit)
  _smfit_get(_smfit.extension plan_file)
  _smfit_value_of(for_windows CMAKE_HOST_WIN32)
  _smfit_put(${project} toolkit plan_file for_windows)
  # Python limits the jobs itself, as a pool of Ninja would.
  set(CMAKE_GENERATOR Ninja)
  _smfit_collect_machine(${project})
  set(${out} ${project} PARENT_SCOPE)
endfunction()

function(_smfit_collect_extension target)
  set(record _smfit.target.${target})
  _smfit_get(_smfit.extension.${target} sources nvcc_flags dlink_flags linked)
  _smfit_get(${record} folder)
  _smfit_get(_smfit.extension.${target} name)
  if(NOT name STREQUAL "")
    _smfit_put(${record} name)
  endif()

  set(has_other_sources 0)
  foreach(path IN LISTS sources)
    get_property(owned GLOBAL PROPERTY "${record}.owners.${path}" SET)
    if(NOT owned)
      set(has_other_sources 1)
    endif()
    # PyTorch also compiles a .cuh file. In a kernel it is a header, as it is in CMake.
    if(NOT owned AND path MATCHES "\\.cuh?$")
      _smfit_append(${record} others "${path}")
    elseif(owned AND NOT path MATCHES "\\.cu$")
      _smfit_append(${record} host_files "${path}")
    endif()
  endforeach()

  _smfit_copy(${record} _smfit.extension has_launcher)
  _smfit_get(_smfit.extension no_launcher)
  _smfit_observe_measured(${target} "${no_launcher}")

  set(empty_source "${folder}/empty.cpp")
  set(python_module "${folder}/kernels.py")
  _smfit_value_of(first ENV{NVCC_PREPEND_FLAGS})
  _smfit_value_of(last ENV{NVCC_APPEND_FLAGS})
  set(flags "${first} ${nvcc_flags} ${last}")
  set(link_flags "${first} ${dlink_flags} ${last}")
  _smfit_put(
    ${record}
    has_other_sources
    empty_source
    python_module
    flags
    link_flags
  )
  _smfit_set(_smfit.linkable.${target} type MODULE_LIBRARY)
  # Python loads them all into one process.
  _smfit_append(_smfit.linkable.python-process links link/${target})
  _smfit_set(_smfit.linkable.${target} named_files "${linked}")
endfunction()
