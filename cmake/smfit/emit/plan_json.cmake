# Writes smfit-plan.json. docs/plan-file.md has the fields.
#
# record json  This is the state of writing JSON.
#   targets, kernels  These collect the text of an array.
#   target.<target>, _smfit.<record>
#     These remember the JSON of a target, and of a selection or an ARCHS list.

function(_smfit_write_plan plan)
  _smfit_get(${plan} project targets)
  _smfit_get(${project} plan_file)
  set(separator "")
  foreach(target IN LISTS targets)
    _smfit_target_json(json ${target})
    set_property(GLOBAL APPEND_STRING PROPERTY _smfit.json.targets "${separator}\n${json}")
    set(separator ",")
  endforeach()
  _smfit_take(json _smfit.json targets)
  _smfit_write_if_changed("${plan_file}" "{\n  \"version\": 1,\n  \"targets\": [${json}\n  ]\n}\n")
endfunction()

function(_smfit_target_json out target)
  _smfit_field(json _smfit.json target.${target})
  if(json STREQUAL "")
    _smfit_make_target_json(json ${target})
    _smfit_set(_smfit.json target.${target} "${json}")
  endif()
  set(${out} "${json}" PARENT_SCOPE)
endfunction()

function(_smfit_make_target_json out target)
  set(record _smfit.target.${target})
  _smfit_get(_smfit.planned.${target} request notes)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  _smfit_get(${toolkit} compiler version)
  get_property(name GLOBAL PROPERTY ${record}.name)
  get_property(folder GLOBAL PROPERTY ${record}.folder)
  _smfit_json_string(header "${folder}/${name}.smfit.h")
  get_property(source GLOBAL PROPERTY ${request}.source)
  _smfit_json_string(source "${source}")
  _smfit_json_field(entries ${request}.entries)
  _smfit_json_field(other_sources _smfit.planned.${target}.others)
  _smfit_word_notes(notes "${notes}")
  _smfit_json_array(notes "${notes}")
  _smfit_get(${request} folded)
  if(NOT folded STREQUAL "")
    _smfit_json_array(folded "${folded}")
    set(folded "\n        \"folded\": ${folded},")
  endif()
  foreach(kind IN ITEMS named reached)
    get_property(mask GLOBAL PROPERTY ${request}.${kind})
    _smfit_mask_gpus(gpus ${toolkit} ${mask})
    _smfit_json_array(${kind} "${gpus}")
  endforeach()
  _smfit_get(_smfit.planned.${target} selection)
  _smfit_selection_json(others ${request} ${selection})

  get_property(names GLOBAL PROPERTY ${record}.kernels)
  set(separator "")
  foreach(name IN LISTS names)
    _smfit_kernel_json(json ${target} ${name} ${request})
    set_property(GLOBAL APPEND_STRING PROPERTY _smfit.json.kernels "${separator}\n${json}")
    set(separator ",")
  endforeach()
  _smfit_take(kernels _smfit.json kernels)
  _smfit_device_link_json(device_link ${target})
  _smfit_compiled_json(compiled ${target})
  _smfit_get(${record} drops_repeats)
  if(drops_repeats)
    string(APPEND compiled "\n      \"drops_repeats\": true,")
  endif()

  set(
    ${out}
    "    {
      \"name\": \"${target}\",
      \"nvcc\": \"${version}\",
      \"compiler\": \"${compiler}\",
      \"header\": ${header},
      \"request\": {
        \"source\": ${source},
        \"entries\": ${entries},
        \"gpus\": ${named},${folded}
        \"reached\": ${reached}
      },
      \"others\":
        {
          \"sources\": ${other_sources},${others}
        },
      \"kernels\": [${kernels}
      ],${device_link}${compiled}
      \"notes\": ${notes}
    }"
    PARENT_SCOPE
  )
endfunction()

# Empty for a target that neither has relocatable code nor links any.
function(_smfit_device_link_json out target)
  _smfit_relocatable_units(units ${target})
  _smfit_get(_smfit.link.${target} linked)
  set(${out} "" PARENT_SCOPE)
  if(units STREQUAL "" AND NOT linked)
    return()
  endif()
  set(images null)
  if(linked)
    _smfit_json_field(images _smfit.link.${target}.images)
  endif()
  set(sources "")
  set(lto_sources "")
  foreach(unit IN LISTS units)
    _smfit_get(${unit} files lto)
    list(APPEND sources ${files})
    if(lto)
      list(APPEND lto_sources ${files})
    endif()
  endforeach()
  _smfit_json_array(sources "${sources}")
  _smfit_json_array(lto_sources "${lto_sources}")
  _smfit_field(configurations _smfit.target.${target} lto_configurations)
  if(NOT configurations STREQUAL "")
    _smfit_json_array(configurations "${configurations}")
    string(PREPEND configurations ",\n        \"lto_configurations\": ")
  endif()
  set(
    ${out}
    "
      \"device_link\": {
        \"images\": ${images},
        \"sources\": ${sources},
        \"lto_sources\": ${lto_sources}${configurations}
      },"
    PARENT_SCOPE
  )
endfunction()

# The files whose images are not just those of their kernels.
function(_smfit_compiled_json out target)
  set(${out} "" PARENT_SCOPE)
  _smfit_get(_smfit.planned.${target} request units)
  _smfit_get(${request} pairs)
  if(NOT pairs MATCHES "one|none")
    return()
  endif()
  set(json "")
  foreach(unit IN LISTS units)
    _smfit_get(${unit} kernels images)
    if(kernels MATCHES ";" AND NOT images STREQUAL "")
      _smfit_json_field(files ${unit}.files)
      _smfit_json_array(images "${images}")
      string(
        APPEND json
        ",\n        {\"sources\": ${files}, \"images\": ${images}, \"stands_for\": ${images}}"
      )
    endif()
  endforeach()
  if(NOT json STREQUAL "")
    string(SUBSTRING "${json}" 1 -1 json)
    set(${out} "\n      \"compiled\": [${json}\n      ]," PARENT_SCOPE)
  endif()
endfunction()

function(_smfit_kernel_json out target name request)
  set(kernel _smfit.kernel.${target}/${name})
  get_property(selection GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.selection)
  get_property(archs GLOBAL PROPERTY ${kernel}.archs)
  get_property(required GLOBAL PROPERTY ${kernel}.required)
  get_property(left_out GLOBAL PROPERTY _smfit.choice.${target}/final/${name}.left_out)
  string(TOLOWER ${required} required)
  set(built true)
  set(reason null)
  if(NOT left_out STREQUAL "")
    set(built false)
    _smfit_json_string(reason "${left_out}")
  endif()
  _smfit_kernel_macro(macro ${target} ${name})
  _smfit_json_field(sources ${kernel}.sources)
  _smfit_json_field(fallback_for ${kernel}.fallback_for)
  _smfit_archs_json(archs ${archs})
  _smfit_selection_json(selection ${request} ${selection})
  set(
    ${out}
    "        {
          \"name\": \"${name}\",
          \"built\": ${built},
          \"macro\": \"${macro}\",
          \"reason\": ${reason},
          \"required\": ${required},
          \"fallback_for\": ${fallback_for},
          \"sources\": ${sources},${archs},${selection}
        }"
    PARENT_SCOPE
  )
endfunction()

function(_smfit_archs_json out archs)
  get_property(_smfit_memo GLOBAL PROPERTY _smfit.json.${archs})
  if(NOT DEFINED _smfit_memo)
    _smfit_spell_archs(entries ${archs})
    _smfit_json_array(entries "${entries}")
    _smfit_archs_facts(left_out ${archs} !)
    list(TRANSFORM left_out REPLACE "^(.+): (.+)$" "\"\\1\": \"\\2\"")
    list(JOIN left_out ", " left_out)
    set(
      _smfit_memo
      "\n          \"archs\": ${entries},\n          \"archs_left_out\": {${left_out}}"
    )
    set_property(GLOBAL PROPERTY _smfit.json.${archs} "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

function(_smfit_selection_json out request selection)
  get_property(_smfit_memo GLOBAL PROPERTY _smfit.json.${selection})
  if(NOT DEFINED _smfit_memo)
    get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
    get_property(named GLOBAL PROPERTY ${request}.named)
    _smfit_mask_gpus(gpus ${toolkit} ${named})
    _smfit_served_images(cells ${request} ${selection})
    set(serves "")
    foreach(gpu image IN ZIP_LISTS gpus cells)
      if(NOT image STREQUAL "-")
        list(APPEND serves "\"${gpu}\": \"${image}\"")
      endif()
    endforeach()
    list(JOIN serves ", " serves)
    _smfit_json_field(images ${selection}.images)
    _smfit_later_image(ptx ${selection})
    set(later null)
    if(NOT ptx STREQUAL "")
      set(later "\"${ptx}\"")
    endif()
    set(
      _smfit_memo
      "
          \"images\": ${images},
          \"serves\": {${serves}},
          \"later\": ${later}"
    )
    set_property(GLOBAL PROPERTY _smfit.json.${selection} "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

# A record's list as an array of strings.
function(_smfit_json_field out property)
  get_property(items GLOBAL PROPERTY ${property})
  _smfit_json_array(json "${items}")
  set(${out} "${json}" PARENT_SCOPE)
endfunction()
