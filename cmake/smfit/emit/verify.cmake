# VERIFY: runs `smfit verify` on a target's file.

# Only the target's own directory can add a step to its link, and it may end before the plan is made.
# So the step is a reference to a property, which stays empty where nothing is checked. A failed step
# fails the link, which Ninja then repeats, and whose file Make deletes.
function(_smfit_hook_verify target)
  _smfit_get(_smfit.target.${target} verify type)
  if(NOT verify STREQUAL "" AND NOT type STREQUAL "OBJECT_LIBRARY")
    _smfit_first_time(first _smfit.emitted hook.${target})
    if(first)
      add_custom_command(
        TARGET ${target}
        POST_BUILD
        COMMAND "$<GENEX_EVAL:$<TARGET_PROPERTY:${target},_SMFIT_VERIFY>>"
        VERBATIM
        COMMAND_EXPAND_LISTS
      )
    endif()
  endif()
endfunction()

# The command, less its --inputs. A new <id> makes the build repeat it.
function(_smfit_verify_words out target id)
  _smfit_get(_smfit.planned.${target} verify verify_is_unasked)
  _smfit_get(_smfit.target.${target} cuobjdump)
  _smfit_get(_smfit.link.${target} may_be_mixed)
  _smfit_get(_smfit.project plan_file)
  set(words "${verify}" verify --target ${target})
  list(APPEND words --plan "${plan_file}" --plan-id "${id}")
  if(NOT cuobjdump STREQUAL "")
    list(APPEND words --cuobjdump "${cuobjdump}")
  endif()
  if(may_be_mixed)
    list(APPEND words --allow-mixed-link)
  endif()
  if(verify_is_unasked)
    get_property(root GLOBAL PROPERTY _smfit.root)
    list(PREPEND words "${CMAKE_COMMAND}" -P "${root}/cmake/smfit/steps/verify_unasked.cmake" --)
    list(APPEND words --unasked)
  endif()
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

function(_smfit_emit_verify target)
  _smfit_get(_smfit.planned.${target} verify verify_is_unasked)
  if(verify STREQUAL "")
    return()
  endif()
  _smfit_get(_smfit.target.${target} type folder)
  if(verify_is_unasked)
    _smfit_wish_for_program(${target} "${verify}")
  else()
    _smfit_depend_on_program(${target} "${verify}")
  endif()
  set(files "$<TARGET_OBJECTS:${target}>")
  _smfit_list_link_inputs(text ${target} "objects;file;paths")
  if(NOT type STREQUAL "OBJECT_LIBRARY")
    set(files "$<TARGET_FILE:${target}>")
    string(APPEND text "file\t${target}\t${files}\n")
  endif()
  set(inputs "${folder}/link-inputs-$<CONFIG>.txt")
  file(GENERATE OUTPUT "${inputs}" CONTENT "${text}")
  _smfit_target_json(json ${target})
  string(MD5 id "${json}${text}")
  _smfit_verify_words(command ${target} ${id})
  list(APPEND command --configuration=$<CONFIG> --inputs "${inputs}")

  _smfit_first_time(has_no_hook _smfit.emitted hook.${target})
  if(has_no_hook)
    _smfit_add_verify_target(${target} "${files}" "${command}")
  else()
    set_property(TARGET ${target} PROPERTY _SMFIT_VERIFY "${command}")
  endif()
endfunction()

# For an object library, which has no link, and for a target whose directory has finished.
function(_smfit_add_verify_target target files command)
  _smfit_get(_smfit.target.${target} folder excluded_from_all wants_verify)
  set(stamp "${folder}/verified-$<CONFIG>")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND ${command}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${target} "${files}"
    COMMENT "Verifying ${target}"
    VERBATIM
  )
  set(all ALL)
  if(excluded_from_all)
    set(all "")
  endif()
  # A check that nobody asked for takes no name that the project may have.
  set(name _smfit_verify_${target})
  if(wants_verify)
    set(name ${target}_verify)
  endif()
  add_custom_target(${name} ${all} DEPENDS "${stamp}")
endfunction()

# A line for each object and library that may be in the link: "input" or "ignored", its owner, and
# its path, with tabs between them. The target's own objects come first.
function(_smfit_list_link_inputs out target kinds)
  _smfit_get(_smfit.planned.${target} verify_inputs)
  set(text "")
  foreach(input IN LISTS verify_inputs)
    _smfit_get(${input} owner kind paths ignored)
    if(NOT kind IN_LIST kinds)
      continue()
    endif()
    set(start "input\t${owner}\t")
    if(ignored)
      set(start "ignored\t${owner}\t")
    endif()
    if(kind STREQUAL "objects")
      set(paths "$<TARGET_OBJECTS:${owner}>")
    elseif(kind STREQUAL "file")
      set(paths "$<TARGET_FILE:${owner}>")
    endif()
    foreach(path IN LISTS paths)
      if(path MATCHES "^\\$<TARGET_OBJECTS:")
        set(path "$<JOIN:${path},\n${start}>")
      endif()
      string(APPEND text "${start}${path}\n")
    endforeach()
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
