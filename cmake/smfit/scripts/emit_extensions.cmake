# This file writes what a setup.py builds from. build.json changes only with the plan. Its fields are:
#   units  Each has its files, the flags for its CUDA files, and those for all its files.
#   flags  Every file of the extension gets these flags.
#   dropped  These are the files of kernels that are left out.
#   headers, header  These are the headers that kernels list, and the generated one.
#   placeholder  This empty file is compiled if nothing else is left.
#   nvcc_flags, dlink_flags  These are the extension's own flags, without architectures.
#   device_link  These are the plan's flags for the device link, or null.
#   launcher  These words go before nvcc.
#   cache_settings  These are the arguments of `env` for a compile behind ccache.
#   link_flags  The extension's link gets these flags.
#   jobs  This is the most compiles at a time, or null.
#   verify  This is null, or has the command and the inputs besides the extension's own objects.

function(_smfit_emit_extensions plan)
  _smfit_get(${plan} targets)
  foreach(target IN LISTS targets)
    _smfit_write_header(${target})
    _smfit_write_python_module(${target})
    _smfit_write_carried_plan(${target})
    _smfit_write_extension_build(${plan} ${target})
  endforeach()
  _smfit_print_reports(${plan})
  _smfit_write_plan(${plan})
endfunction()

function(_smfit_write_extension_build plan target)
  _smfit_get(
    _smfit.planned.${target}
    units
    definitions
    dropped
    placeholder
    pooled
  )
  _smfit_get(_smfit.target.${target} folder name)
  _smfit_write_prelude(prelude ${target})
  set(units_json "")
  set(separator "")
  foreach(unit IN LISTS units)
    _smfit_extension_unit_json(json ${unit} "${prelude}")
    string(APPEND units_json "${separator}${json}")
    set(separator ",\n")
  endforeach()

  list(TRANSFORM definitions PREPEND -D)
  _smfit_json_array(flags "${definitions}")
  _smfit_field(headers _smfit.target.${target} host_files)
  _smfit_without_headers(compiled "${headers}")
  list(REMOVE_ITEM headers "" ${compiled})
  _smfit_json_array(headers "${headers}")
  _smfit_json_array(dropped "${dropped}")
  _smfit_json_array(placeholder "${placeholder}")
  _smfit_json_string(header "${folder}/${name}.smfit.h")
  foreach(field IN ITEMS nvcc_flags dlink_flags)
    _smfit_field(own _smfit.extension.${target} ${field})
    _smfit_replace_arch_flags(own "${own}" "")
    _smfit_json_string(${field} "${own}")
  endforeach()
  set(jobs null)
  if(pooled)
    _smfit_get(${plan} jobs)
  endif()
  set(device_link null)
  _smfit_get(_smfit.link.${target} linked lto_in)
  if(linked)
    _smfit_device_link_flags(link_flags ${target})
    if(NOT lto_in STREQUAL "")
      list(APPEND link_flags -dlto)
    endif()
    _smfit_json_array(device_link "${link_flags}")
  endif()
  _smfit_extension_verify_json(verify ${target})
  _smfit_get(_smfit.target.${target} sharing_command)
  _smfit_json_array(launcher "${sharing_command}")
  _smfit_launcher_environment(cache_settings nvcc ccache)
  _smfit_json_array(cache_settings "${cache_settings}")
  _smfit_get(_smfit.target.${target} large)
  set(link_flags "")
  if(large)
    get_property(root GLOBAL PROPERTY _smfit.root)
    set(link_flags "-T${root}/cmake/smfit/emit/large.ld")
  endif()
  _smfit_json_array(link_flags "${link_flags}")

  _smfit_write_if_changed(
    "${folder}/build.json"
    "{\"units\": [${units_json}],
\"flags\": ${flags}, \"dropped\": ${dropped}, \"placeholder\": ${placeholder}, \"header\": ${header},
\"nvcc_flags\": ${nvcc_flags}, \"dlink_flags\": ${dlink_flags}, \"device_link\": ${device_link},
\"cache_settings\": ${cache_settings}, \"link_flags\": ${link_flags},
\"headers\": ${headers}, \"jobs\": ${jobs}, \"launcher\": ${launcher}, \"verify\": ${verify}}
"
  )
endfunction()

function(_smfit_extension_unit_json out unit prelude)
  _smfit_get(
    ${unit}
    target
    files
    images
    options
    definitions
    relocatable
    lto
  )
  # The flag for relocatable code is for the CUDA files alone.
  list(REMOVE_ITEM options -rdc=true)
  set(cuda_flags "")
  if(NOT images STREQUAL "")
    _smfit_unit_flags(cuda_flags ${unit} "${lto}")
    list(PREPEND cuda_flags "${prelude}")
    _smfit_get(_smfit.extension.${target} nvcc_flags)
    _smfit_has_relocatable_flag(flagged "${nvcc_flags} ${options}")
    if(relocatable AND NOT flagged)
      list(APPEND cuda_flags -rdc=true)
    endif()
  endif()
  list(TRANSFORM definitions PREPEND -D)
  list(APPEND options ${definitions})
  foreach(field IN ITEMS files cuda_flags options)
    _smfit_json_array(${field} "${${field}}")
  endforeach()
  set(
    ${out}
    "{\"files\": ${files}, \"cuda_flags\": ${cuda_flags}, \"flags\": ${options}}"
    PARENT_SCOPE
  )
endfunction()

function(_smfit_extension_verify_json out target)
  _smfit_get(_smfit.planned.${target} verify)
  set(${out} null PARENT_SCOPE)
  if(verify STREQUAL "")
    return()
  endif()
  _smfit_target_json(json ${target})
  string(MD5 id "${json}")
  _smfit_verify_words(command ${target} ${id})
  _smfit_json_array(command "${command}")
  _smfit_list_link_inputs(inputs ${target} paths)
  _smfit_json_string(inputs "${inputs}")
  set(${out} "{\"command\": ${command}, \"inputs\": ${inputs}}" PARENT_SCOPE)
endfunction()
