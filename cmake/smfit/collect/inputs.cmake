# Finds the input that says which GPUs the build is for, and makes the request from it.
#
# record inputs  This remembers what has been read from the inputs.
#   <gpus>/<key>  This is the request for a command's arguments and the state of the inputs.
#   handed_out.<source>
#     The project has been given a request that was made from this text of an input.
#   warned_of_torch  This is set once the warning about Torch's flags has been printed.

# <gpus> is the command's own GPUS and <gpus_source> its name in messages. The other inputs are
# read when it has no entries, or to <compare> them with it. <defaults> is DEFAULT_GPUS, or empty.
function(
  _smfit_read_request
  out
  gpus
  gpus_source
  defaults
  compare
  min
  trim
)
  _smfit_input_fingerprint(inputs)
  set(key "_smfit.inputs.${gpus}/${gpus_source}/${defaults}/${min}/${trim}/${inputs}")
  get_property(_smfit_memo GLOBAL PROPERTY "${key}")
  if(NOT DEFINED _smfit_memo)
    _smfit_toolkit(toolkit)
    set(text "${gpus}")
    set(source "${gpus_source}")
    _smfit_parse(entries "${text}" "${source}")
    set(defaults_name DEFAULT_GPUS)
    if(defaults STREQUAL "")
      set(defaults_name SMFIT_DEFAULT_GPUS)
      _smfit_value_of(defaults SMFIT_DEFAULT_GPUS)
    endif()
    if(compare OR entries STREQUAL "")
      _smfit_choose_input(
        entries
        text
        source
        ${toolkit}
        "${entries}"
        "${text}"
        "${source}"
        "${defaults}"
      )
    endif()
    if(entries STREQUAL "")
      _smfit_default_input(entries text source "${defaults}" ${defaults_name})
      if(NOT entries STREQUAL "all-major")
        set(trim defaults)
      endif()
    endif()
    _smfit_request_for_entries(_smfit_memo "${entries}" "${text}" "${source}" "${min}" ${trim})
    set_property(GLOBAL PROPERTY "${key}" ${_smfit_memo})
  endif()
  set(${out} ${_smfit_memo} PARENT_SCOPE)
endfunction()

# Reads the request for a command that hands it to the project.
function(_smfit_hand_out_request out gpus gpus_source)
  _smfit_read_request(request "${gpus}" "${gpus_source}" "" 0 "" 0)
  if(gpus STREQUAL "")
    _smfit_get(${request} source text)
    string(REGEX REPLACE " through .*" "" source "${source}")
    _smfit_set(_smfit.inputs "handed_out.${source}" "${text}")
  endif()
  set(${out} ${request} PARENT_SCOPE)
endfunction()

function(
  _smfit_request_for_entries
  out
  entries
  text
  source
  min
  trim
)
  _smfit_toolkit(toolkit)
  _smfit_switch(skip SMFIT_SKIP_UNSUPPORTED 0)
  if(entries MATCHES "generation:Common")
    _smfit_check_common("${text}" "${source}")
  endif()
  if("native" IN_LIST entries)
    _smfit_replace_native(entries source ${toolkit} "${entries}" "${text}" "${source}")
  endif()
  _smfit_make_request(
    request
    ${toolkit}
    "${entries}"
    "${text}"
    "${source}"
    "${min}"
    ${trim}
    ${skip}
  )
  _smfit_confirm_pairs(${request})
  set(${out} ${request} PARENT_SCOPE)
endfunction()

# Text that changes whenever the compiler or one of the inputs does.
function(_smfit_input_fingerprint out)
  _smfit_toolkit(text)
  foreach(name IN ITEMS SMFIT_GPUS CUDAARCHS TORCH_CUDA_ARCH_LIST)
    if(DEFINED ENV{${name}})
      string(APPEND text "${name}=$ENV{${name}}/")
    endif()
  endforeach()
  if(DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    _smfit_hides_cache(hidden CMAKE_CUDA_ARCHITECTURES)
    string(APPEND text "${hidden}$CACHE{CMAKE_CUDA_ARCHITECTURES}/")
  endif()
  # list(JOIN) is the cheapest way to read a variable that may not be set.
  list(JOIN SMFIT_GPUS ";" gpus)
  list(JOIN SMFIT_DEFAULT_GPUS ";" defaults)
  list(JOIN SMFIT_NATIVE_FALLBACK ";" fallback)
  list(JOIN SMFIT_SKIP_UNSUPPORTED ";" skip)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ";" cmake)
  list(JOIN _SMFIT_CHOSEN_ARCHITECTURES ";" hidden_choice)
  string(APPEND cmake "/${hidden_choice}")
  list(JOIN TORCH_CUDA_ARCH_LIST ";" torch)
  list(JOIN CMAKE_CUDA_FLAGS ";" flags)
  list(JOIN _SMFIT_REMOVED_CUDA_FLAGS ";" removed)
  set(
    ${out}
    "${text}/${gpus}/${defaults}/${fallback}/${skip}/${cmake}/${torch}/${flags}/${removed}"
    PARENT_SCOPE
  )
endfunction()

# The first input with entries wins, starting with the one passed in. Each later one that disagrees
# gets a line, even if it cannot be read.
function(
  _smfit_choose_input
  out_entries
  out_text
  out_source
  toolkit
  entries
  text
  source
  defaults
)
  foreach(
    input
    IN
    ITEMS
      SMFIT_GPUS
      ENV{SMFIT_GPUS}
      CMAKE_CUDA_ARCHITECTURES
      TORCH_CUDA_ARCH_LIST
      ENV{TORCH_CUDA_ARCH_LIST}
      CMAKE_CUDA_FLAGS
  )
    string(COMPARE EQUAL "${entries}" "" matters)
    _smfit_read_input(input_text input_source ${toolkit} ${input} ${matters} "${defaults}")
    if(entries STREQUAL "")
      set(text "${input_text}")
      set(source "${input_source}")
      _smfit_parse(entries "${text}" "${source}")
    else()
      # A project that has asked for the request, and then names GPUS, has made them from it.
      _smfit_field(handed_out _smfit.inputs "handed_out.${input_source}")
      if(source MATCHES "^GPUS" AND NOT handed_out STREQUAL "" AND handed_out STREQUAL input_text)
        break()
      endif()
      _smfit_try_parse(losing problem "${input_text}")
      if(NOT losing STREQUAL "" AND text MATCHES "[Cc][Uu][Bb][Ii][Nn][Ss]")
        _smfit_try_parse(losing problem "cubins;${input_text}")
      endif()
      if(NOT problem STREQUAL "" OR NOT (losing STREQUAL "" OR losing STREQUAL entries))
        _smfit_quote(quoted "${input_text}")
        set(line "${quoted} from ${input_source} is not used: ${source} comes first")
        if(source MATCHES "CUDAARCHS" AND input MATCHES "TORCH")
          string(
            APPEND line
            ". To use it, set SMFIT_GPUS to it, or unset CUDAARCHS and start a new build folder"
          )
        endif()
        _smfit_tell_once("${line}")
      endif()
    endif()
  endforeach()
  set(${out_entries} "${entries}" PARENT_SCOPE)
  set(${out_text} "${text}" PARENT_SCOPE)
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()

function(
  _smfit_default_input
  out_entries
  out_text
  out_source
  defaults
  name
)
  set(text "${defaults}")
  set(source "the default, ${name}")
  _smfit_parse(entries "${text}" ${name})
  if(entries STREQUAL "")
    set(entries all-major)
    set(text all-major)
    set(source "the default, all-major")
  endif()
  _smfit_warn_if_torch_chose("${defaults}" "${text}")
  set(${out_entries} "${entries}" PARENT_SCOPE)
  set(${out_text} "${text}" PARENT_SCOPE)
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()

function(
  _smfit_read_input
  out
  out_source
  toolkit
  input
  matters
  defaults
)
  set(source ${input})
  if(input MATCHES "^ENV{(.+)}$")
    set(source "${CMAKE_MATCH_1} in the environment")
    _smfit_environment(text ${CMAKE_MATCH_1})
  elseif(input STREQUAL "CMAKE_CUDA_ARCHITECTURES")
    _smfit_chosen_cmake_architectures(text source ${toolkit} ${matters})
  else()
    _smfit_value_of(text ${input})
    if(input STREQUAL "CMAKE_CUDA_FLAGS")
      _smfit_value_of(removed _SMFIT_REMOVED_CUDA_FLAGS)
      _smfit_find_arch_flags(text "${removed} ${text}")
      _smfit_torch_guess(guess "${defaults}")
      if(NOT guess STREQUAL "")
        string(REPLACE "${guess}" "" text "${text}")
      endif()
    endif()
  endif()
  set(${out} "${text}" PARENT_SCOPE)
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()
