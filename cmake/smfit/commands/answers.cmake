# What smfit_kernel_images and smfit_requested_gpus have said of a target. A later call can change
# the plan, and whoever has acted on an answer must hear of it.
#
# record answers.<target>  This is what a project has been told of a target.
#   entries  It was told that the request has these entries.
#   kernels, asked.<kernel>, images.<kernel>
#     It asked about these kernels, and was told these images.
#   request  The answers were last checked against this request.

function(_smfit_answer_images out target name)
  _smfit_observe_compilation(${target})
  _smfit_check_answers(${target} "the target's properties")
  _smfit_foresee_images(images ${target} ${name})
  _smfit_first_time(first _smfit.answers.${target} asked.${name})
  if(first)
    _smfit_append(_smfit.answers.${target} kernels ${name})
  endif()
  _smfit_set(_smfit.answers.${target} images.${name} "${images}")
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# The target's request as it stands. <with_entries> is true if its entries are handed out.
function(_smfit_answer_request out target with_entries)
  _smfit_observe_compilation(${target})
  _smfit_check_answers(${target} "the target's properties")
  _smfit_settle_request(request ${target})
  if(with_entries)
    _smfit_get(${request} entries)
    _smfit_put(_smfit.answers.${target} entries)
  endif()
  set(${out} ${request} PARENT_SCOPE)
endfunction()

# After something that may have changed the target's request. <cause> names it.
function(_smfit_check_answers target cause)
  set(answers _smfit.answers.${target})
  _smfit_settle_request(request ${target})
  _smfit_field(checked ${answers} request)
  if(checked STREQUAL request)
    return()
  endif()
  _smfit_put(${answers} request)
  _smfit_get(${answers} kernels entries)
  foreach(name IN LISTS kernels)
    _smfit_foresee_images(images ${target} ${name})
    _smfit_revise_answer(
      ${target}
      images.${name}
      "${images}"
      "smfit_kernel_images for ${name}"
      "${cause}"
    )
  endforeach()
  if(NOT entries STREQUAL "")
    _smfit_get(${request} entries)
    _smfit_revise_answer(
      ${target}
      entries
      "${entries}"
      "ENTRIES of smfit_requested_gpus"
      "${cause}"
    )
  endif()
endfunction()

function(_smfit_check_answers_against_plan)
  _smfit_get(_smfit.project targets)
  foreach(target IN LISTS targets)
    _smfit_get(_smfit.answers.${target} kernels entries)
    if(NOT "${kernels}${entries}" STREQUAL "")
      _smfit_check_answers(${target} "the target's properties")
    endif()
    # A kernel that is left out for want of a source has its own warning.
    foreach(name IN LISTS kernels)
      _smfit_get(_smfit.choice.${target}/final/${name} selection selection_alone cause)
      # What a device link raises cannot be known earlier, and the report has a note of it.
      if(NOT selection_alone STREQUAL "")
        set(selection ${selection_alone})
      endif()
      _smfit_get(${selection} images)
      if(NOT cause MATCHES "source")
        _smfit_revise_answer(
          ${target}
          images.${name}
          "${images}"
          "smfit_kernel_images for ${name}"
          "the finished plan"
        )
      endif()
    endforeach()
  endforeach()
endfunction()

function(
  _smfit_revise_answer
  target
  field
  now
  question
  cause
)
  _smfit_field(said _smfit.answers.${target} ${field})
  if(NOT said STREQUAL now)
    _smfit_set(_smfit.answers.${target} ${field} "${now}")
    string(REPLACE ";" " " change "gave \"${said}\", which is \"${now}\" after ${cause}")
    _smfit_warn(
      "${question} of ${target} ${change}."
      "Ask after the target has its RDC, LTO and FOLD, and give each kernel with images a source."
    )
  endif()
endfunction()
