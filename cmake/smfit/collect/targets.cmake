# What smfit_target declares, as the record _smfit.target.<target>.
#
# record target.<target>  This is one of smfit's targets.
#   request, default_gpus, arguments, fold  These are its request, and the keywords that shape it.
#   name, kernels  These are its name in the header, and the names of its kernels.
#   type, binary_dir, excluded_from_all, unity_build  These come from its properties.
#   folder, python_module  smfit generates files in this folder, and this module.
#   report, notes, noted.<key>  These say whether it has a report, and what the report notes.
#   source_entries  This is its SOURCES property.
#   others, has_other_sources
#     These are its CUDA files outside kernels, and whether it has any source outside them.
#   files_with_architectures  These files have a CUDA_ARCHITECTURES property, which CMake ignores.
#   host_files  These files of kernels are not compiled as CUDA.
#   owners.<path>, shared  These are the kernels that have a file, and the files that several have.
#   spellings.<path>  SOURCES also has the file under these names.
#   empty_source  This file stands in if all sources are left out.
#   unconfirmed, generated
#     These files did not exist when they were named, and these of them are generated.
#   directory.<path>, list_file.<path>, mention.<path>, typed.<path>
#     These say where and how such a file was named.
#   rdc, wants_rdc, has_rdc_kernel, rdc_files
#     Relocatable code is asked for by any means, by the keyword, by a kernel, or by the flags of
#     these files.
#   lto, ipo, lto_configurations
#     These say whether it has LTO, whether a property asked for that, and in which configurations.
#   allow_mixed_link, large  These are SMFIT_ALLOW_MIXED_LINK and LARGE.
#   no_device_runtime  The toolkit's device runtime lacks these GPUs.
#   abilities, output, makes_objects  These say what its compile can do, and what it writes.
#   carry_plan  This is SMFIT_CARRY_PLAN.
#   compiler_launcher, compile_rule, has_launcher  These say what stands before its compiler.
#   launcher_environment, relative_folder, include_directories
#     emit/launchers.cmake needs these for a cache.
#   drops_repeats, measured_file, sharing_command  MEASURED sets these.
#   compress, has_compress_modes, threads, job_memory, job_pool  cost_settings.cmake sets these.
#   flags, link_flags, flagged_files, flags.<path>  These are the project's own flags.
#   wants_verify, auto_verify  These are VERIFY and SMFIT_AUTO_VERIFY.
#   verify, program_obstacle
#     These are the program that would check the target, or the reason why there is none.
#   ignored, cuobjdump  The check is given these.

function(_smfit_check_target call target)
  get_property(finished GLOBAL PROPERTY _smfit.project.finished SET)
  if(finished)
    _smfit_fail(
      "${call} comes after smfit has applied its plan, at the end of the top directory."
      "Call it earlier, not from a call that keeps deferring itself."
    )
  elseif(DEFINED CMAKE_SCRIPT_MODE_FILE)
    _smfit_fail("${call} needs a project." "In a script, use smfit_intersect.")
  elseif(NOT TARGET "${target}")
    _smfit_fail(
      "\"${target}\" in ${call} is not a target."
      "Create it first, with add_library or add_executable."
    )
  endif()
endfunction()

function(_smfit_require_known_target command target)
  get_property(known GLOBAL PROPERTY "_smfit.target.${target}.request" SET)
  if(NOT known)
    _smfit_fail(
      "\"${target}\" in ${command} is not a target that smfit knows."
      "Call smfit_target or smfit_kernel for it first."
    )
  endif()
endfunction()

function(_smfit_check_compiles_cuda target)
  get_target_property(aliased ${target} ALIASED_TARGET)
  _smfit_is_compiled_target(compiled ${target})
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(aliased)
    _smfit_fail("\"${target}\" is an alias." "Name the target itself, ${aliased}.")
  elseif(NOT compiled)
    _smfit_fail(
      "\"${target}\" compiles nothing: it is an imported, interface or custom target."
      "Name the executable or library that compiles the sources."
    )
  elseif(NOT "CUDA" IN_LIST languages)
    _smfit_fail(
      "the CUDA language is not enabled, so the .cu files of ${target} would be ignored."
      "Add CUDA to project(LANGUAGES), or call enable_language(CUDA) first."
    )
  endif()
endfunction()

# Fixes the request and reads the settings. It needs no real target.
function(_smfit_declare_target target gpus min trim)
  _smfit_get(_smfit.target.${target} default_gpus)
  _smfit_read_request(
    request
    "${gpus}"
    "GPUS of smfit_target(${target})"
    "${default_gpus}"
    1
    "${min}"
    ${trim}
  )
  _smfit_declare_target_for_request(${target} ${request})
  _smfit_read_verify_settings(${target})
  _smfit_set(_smfit.target.${target} arguments "${gpus}/${min}/${trim}")
endfunction()

function(_smfit_declare_target_for_request target request)
  _smfit_switch(report SMFIT_REPORT 1)
  _smfit_switch(carry_plan SMFIT_CARRY_PLAN 1)
  _smfit_switch(allow_mixed_link SMFIT_ALLOW_MIXED_LINK 0)
  _smfit_abilities_by_settings(abilities ${request})
  set(makes_objects 1)
  set(folder "${CMAKE_BINARY_DIR}/smfit-generated/${target}")
  set(name ${target})
  set(kernels "")
  _smfit_put(
    _smfit.target.${target}
    request
    carry_plan
    allow_mixed_link
    abilities
    makes_objects
    name
    kernels
    folder
    report
  )
  _smfit_append(_smfit.project targets ${target})
  _smfit_set(_smfit.project plan_file "${CMAKE_BINARY_DIR}/smfit-plan.json")
  _smfit_read_cost_settings(${target})
endfunction()

# It is read here, so that a mistake shows in the builds that do not use it too.
function(_smfit_declare_default_gpus target known default_gpus)
  _smfit_parse(entries "${default_gpus}" "DEFAULT_GPUS of smfit_target(${target})")
  _smfit_field(earlier _smfit.target.${target} default_gpus)
  if(known AND NOT earlier STREQUAL default_gpus)
    _smfit_fail(
      "DEFAULT_GPUS of smfit_target(${target}) comes after the target's request was fixed."
      "Give it in the first smfit_target call, before the target's first smfit_kernel."
    )
  endif()
  _smfit_put(_smfit.target.${target} default_gpus)
endfunction()

function(_smfit_check_same_request target gpus min trim)
  get_property(arguments GLOBAL PROPERTY _smfit.target.${target}.arguments)
  if(NOT arguments STREQUAL "${gpus}/${min}/${trim}")
    _smfit_fail(
      "GPUS or MIN of smfit_target(${target}) comes after the target's request was fixed."
      "Give them in one smfit_target call, before the target's first smfit_kernel."
    )
  endif()
endfunction()

function(_smfit_name_target target name)
  get_property(current GLOBAL PROPERTY _smfit.target.${target}.name)
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    _smfit_quote(quoted "${name}")
    _smfit_fail(
      "${quoted} in NAME of smfit_target(${target}) is not an identifier."
      "Use letters, digits and _, and start with no digit."
    )
  elseif(NOT current STREQUAL target AND NOT current STREQUAL name)
    _smfit_fail("${target} is given the NAME ${name}, but has ${current} already." "Keep one.")
  endif()
  set_property(GLOBAL PROPERTY _smfit.target.${target}.name ${name})
endfunction()

function(_smfit_parse_min out text origin)
  _smfit_parse(entries "${text}" "${origin}")
  string(REPLACE "-virtual" "" numbers "${entries}")
  list(REMOVE_DUPLICATES numbers)
  if(NOT numbers MATCHES "^[0-9.]+$")
    _smfit_quote(quoted "${text}")
    _smfit_fail("${quoted} in ${origin} is not one plain capability." "Write one such as 7.5.")
  endif()
  _smfit_present_number(min ${numbers})
  set(${out} ${min} PARENT_SCOPE)
endfunction()

function(_smfit_declare_fold target text origin)
  _smfit_parse(entries "${text}" "${origin}")
  string(REPLACE "-virtual" "" entries "${entries}")
  if(entries STREQUAL "")
    _smfit_fail("${origin} names no GPU." "Name one such as 10.3, or leave the keyword out.")
  endif()
  foreach(entry IN LISTS entries)
    if(NOT entry MATCHES "^[0-9.]+$")
      string(REPLACE "generation:" "" entry "${entry}")
      _smfit_fail(
        "${entry} in ${origin} is not one GPU."
        "Name each by its plain capability or as a product, such as 10.3 or GB10."
      )
    endif()
    _smfit_present_number(gpu ${entry})
    _smfit_get(_smfit.data capabilities)
    _smfit_get(_smfit.target.${target} request)
    _smfit_get(${request} toolkit)
    _smfit_get(${toolkit} present)
    if(NOT gpu IN_LIST capabilities AND NOT gpu IN_LIST present)
      _smfit_warn(
        "${entry} in ${origin} never was a GPU, as far as smfit and the toolkit know."
        "FOLD takes compute capabilities, such as 10.3."
      )
    endif()
    _smfit_append(_smfit.target.${target} fold ${gpu})
  endforeach()
endfunction()

function(_smfit_declare_rdc target lto)
  _smfit_set(_smfit.target.${target} wants_rdc TRUE)
  _smfit_set(_smfit.target.${target} rdc TRUE)
  if(lto)
    _smfit_put(_smfit.target.${target} lto)
  endif()
endfunction()

function(_smfit_declare_python_module target file)
  get_filename_component(python_module "${file}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  _smfit_field(earlier _smfit.target.${target} python_module)
  if(NOT file MATCHES "\\.py$" OR file MATCHES "\\$<")
    _smfit_fail(
      "\"${file}\" in PYTHON_MODULE of smfit_target(${target}) is not the plain path of a .py file."
      "Write one such as ${target}_kernels.py."
    )
  elseif(NOT earlier STREQUAL "" AND NOT earlier STREQUAL python_module)
    _smfit_fail("${target} is given a second PYTHON_MODULE, after ${earlier}." "Keep one.")
  endif()
  _smfit_put(_smfit.target.${target} python_module)
endfunction()

function(_smfit_declare_large target)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    _smfit_set(_smfit.target.${target} large 1)
  else()
    _smfit_note(_smfit.target.${target} not_large)
  endif()
endfunction()

function(_smfit_hide_report target)
  _smfit_set(_smfit.target.${target} report 0)
endfunction()
