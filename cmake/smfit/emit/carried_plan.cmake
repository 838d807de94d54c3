# The plan as an ELF note, or a section of a Windows file. It is the plan file's entry for the
# target, with numbers in place of the paths and nothing else of this machine, so that builds stay
# reproducible.
#
# record numbers.<target>  This is the state of replacing a plan's paths.
#   text, "<path>"  These are the text so far, and the name that a path has been given.

function(_smfit_write_carried_plan target)
  _smfit_get(_smfit.planned.${target} is_carried units)
  if(NOT is_carried)
    return()
  endif()
  _smfit_target_json(json ${target})
  string(
    REGEX REPLACE
      "\n *\"(header|macro|nvcc|compiler|source|reason|required|archs|archs_left_out|serves)\": [^\n]*"
    ""
    json
    "${json}"
  )
  string(REGEX REPLACE ",\n *\"(notes|later)\": [^\n]*" "" json "${json}")
  string(REGEX REPLACE "\n *" "" json "\n${json}")
  _smfit_number_paths(json ${target} "{\"version\": 1, \"targets\": [${json}]}")
  string(MD5 digest "${json}")
  _smfit_get(_smfit.project for_windows)
  if(for_windows)
    # As numbers, since MSVC limits the length of a string.
    string(HEX "${json}" bytes)
    string(REGEX REPLACE ".." "0x\\0,\n" bytes "${bytes}")
    string(MAKE_C_IDENTIFIER "smfit_plan_${target}" symbol)
    set(template carried_plan_for_windows.h.in)
  else()
    string(REPLACE "\"" "\\\\\\\"" json "${json}")
    set(template carried_plan.h.in)
  endif()
  _smfit_get(_smfit.target.${target} folder)
  configure_file(
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${template}"
    "${folder}/smfit_carried_plan.h"
    @ONLY
  )
endfunction()

# Only a path starts with a slash or a drive. One that nvcc compiles ends in .cu afterwards.
function(_smfit_number_paths out target json)
  string(REGEX REPLACE "\"([A-Za-z]:)?/([^\"\\\\]|\\\\.)*\"" "\n\\0\n" json "${json}")
  string(REPLACE ";" "\\u003b" json "${json}")
  string(REPLACE "[" "<open>" json "${json}")
  string(REPLACE "]" "<close>" json "${json}")
  string(REPLACE "\n" ";" parts "${json}")
  _smfit_get(_smfit.target.${target} host_files)
  _smfit_json_array(host_files "${host_files}")
  set(numbers _smfit.numbers.${target})
  set(count 0)
  foreach(part IN LISTS parts)
    if(part MATCHES "^\"([A-Za-z]:)?/")
      _smfit_field(name ${numbers} "${part}")
      if(name STREQUAL "")
        math(EXPR count "${count} + 1")
        string(FIND "${host_files}" "${part}" position)
        set(name "\"${count}\"")
        if(position EQUAL -1)
          set(name "\"${count}.cu\"")
        endif()
        _smfit_set(${numbers} "${part}" "${name}")
      endif()
      set(part "${name}")
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY ${numbers}.text "${part}")
  endforeach()
  _smfit_take(json ${numbers} text)
  string(REPLACE "<open>" "[" json "${json}")
  string(REPLACE "<close>" "]" json "${json}")
  set(${out} "${json}" PARENT_SCOPE)
endfunction()
