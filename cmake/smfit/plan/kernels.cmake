# Selects for a target's kernels, each after those that it is the fallback for. The result for one
# is a choice, the record _smfit.choice.<target>/<stage>/<kernel>.
#
# The stage "final" is the plan. Any other answers smfit_kernel_images, and assumes that sources are
# still to come.
#
# record choice.<target>/<round>  This holds a target's choices at one stage.
#   order  The kernels were chosen in this order.
# record choice.<target>/<round>/<kernel>  This is the choice for one kernel.
#   selection  This has the kernel's images.
#   selection_alone  The kernel had this selection before a device link raised it.
#   waits  This is set while the kernel waits for those that it is the fallback for.
#   covered, covers
#     These masks have the GPUs that it leaves to other kernels, and those with its own.
#   later  This is 1 if it or one of those kernels serves later GPUs.
#   filled  This mask has the GPUs that it or a fallback of it has code for.
#   cause, left_out  For a kernel that is left out, these say why in a word and in a sentence.

# The images that a kernel has if nothing more is declared but sources.
function(_smfit_foresee_images out target name)
  _smfit_settle_request(request ${target})
  _smfit_choose_for_kernels(${target} ${request} ${name} ${request})
  _smfit_get(_smfit.choice.${target}/${request}/${name} selection)
  _smfit_get(${selection} images)
  set(${out} "${images}" PARENT_SCOPE)
endfunction()

# A walk with its own stack: a chain of fallbacks may be deeper than CMake's recursion limit.
function(_smfit_choose_for_kernels target request names stage)
  set(choices _smfit.choice.${target}/${stage})
  foreach(root IN LISTS names)
    set(path "${root}")
    while(NOT path STREQUAL "")
      list(POP_BACK path name)
      get_property(chosen GLOBAL PROPERTY ${choices}/${name}.selection SET)
      if(chosen)
        continue()
      endif()
      get_property(named GLOBAL PROPERTY _smfit.kernel.${target}/${name}.fallback_for)
      set(waiting "")
      foreach(other IN LISTS named)
        get_property(chosen GLOBAL PROPERTY "${choices}/${other}.selection" SET)
        if(NOT chosen)
          set(waiting "${other}")
          break()
        endif()
      endforeach()
      if(waiting STREQUAL "")
        _smfit_choose_for_kernel(${target} ${request} ${name} "${named}" ${stage})
      else()
        list(APPEND path ${name})
        _smfit_check_fallback_edge(${target} ${choices} "${path}" ${name} "${waiting}")
        list(APPEND path ${waiting})
      endif()
    endwhile()
  endforeach()
endfunction()

function(
  _smfit_check_fallback_edge
  target
  choices
  path
  name
  other
)
  set(kernels _smfit.kernel.${target})
  _smfit_set(${choices}/${name} waits TRUE)
  _smfit_get(${kernels}/${name} origin)
  _smfit_get("${choices}/${other}" waits)
  get_property(declared GLOBAL PROPERTY "${kernels}/${other}.origin" SET)
  set(where "FALLBACK_FOR of smfit_kernel(${target} ${name}) in ${origin}")
  if(NOT declared)
    _smfit_fail_unknown_kernel(${target} "${other}" "${where}")
  elseif(waits)
    list(FIND path ${other} start)
    list(SUBLIST path ${start} -1 cycle)
    list(JOIN cycle " -> " cycle)
    _smfit_fail(
      "${where} forms a cycle: ${cycle} -> ${other}."
      "Let only the more general kernel name the more specific one."
    )
  endif()
endfunction()

function(_smfit_fail_unknown_kernel target name where)
  get_property(names GLOBAL PROPERTY _smfit.target.${target}.kernels)
  _smfit_quote(quoted "${name}")
  _smfit_nearest(nearest "${name}" "${names}")
  set(problem "${quoted} in ${where} names no kernel that ${target} has declared.")
  if(NOT nearest STREQUAL "")
    string(APPEND problem " Did you mean ${nearest}?")
  endif()
  _smfit_fail("${problem}" "Declare it with smfit_kernel first, or correct the name.")
endfunction()

function(
  _smfit_choose_for_kernel
  target
  request
  name
  named
  stage
)
  set(kernel _smfit.kernel.${target}/${name})
  set(choices _smfit.choice.${target}/${stage})
  set(covers 0)
  set(later 0)
  set(covered none)
  foreach(other IN LISTS named)
    get_property(mask GLOBAL PROPERTY ${choices}/${other}.covers)
    get_property(has_later GLOBAL PROPERTY ${choices}/${other}.later)
    math(EXPR covers "${covers} | ${mask}")
    math(EXPR later "${later} | ${has_later}")
    set(covered ${covers})
  endforeach()

  get_property(left_out GLOBAL PROPERTY ${kernel}.excuse)
  set(cause excused)
  if(left_out STREQUAL "")
    get_property(archs GLOBAL PROPERTY ${kernel}.archs)
    get_property(switches GLOBAL PROPERTY ${kernel}.switches)
    _smfit_select(selection ${request} ${archs} "${switches}" ${covered})
    set(cause "")
    if(stage STREQUAL "final")
      _smfit_why_left_out(cause left_out ${target} ${request} ${name} ${selection})
    endif()
  endif()
  if(NOT left_out STREQUAL "")
    _smfit_select_nothing(selection ${request})
  endif()

  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  get_property(images GLOBAL PROPERTY ${selection}.images)
  _smfit_runs_on(runs ${toolkit} "${images}")
  math(EXPR covers "${covers} | ${runs}")
  if(images MATCHES "[0-9]-virtual")
    set(later 1)
  endif()
  _smfit_put(
    ${choices}/${name}
    selection
    covered
    covers
    later
    cause
    left_out
  )
  set_property(GLOBAL APPEND PROPERTY ${choices}.order ${name})
endfunction()

# Both results are empty for a kernel that is built.
function(
  _smfit_why_left_out
  out_cause
  out_reason
  target
  request
  name
  selection
)
  set(kernel _smfit.kernel.${target}/${name})
  get_property(images GLOBAL PROPERTY ${selection}.images)
  get_property(sources GLOBAL PROPERTY ${kernel}.sources)
  _smfit_cuda_files(cuda_files ${target} "${sources}")
  set(cause "")
  set(reason "")
  if(images STREQUAL "")
    _smfit_get(${kernel} archs switches)
    _smfit_get(${archs} entries any)
    _smfit_select(alone ${request} ${archs} "${switches}" none)
    _smfit_get(${alone} images)
    if(NOT images STREQUAL "")
      set(cause covered)
      set(reason "the kernels that it is the fallback for serve its GPUs")
    elseif(entries STREQUAL "" AND NOT any)
      _smfit_archs_facts(dropped ${archs} !)
      list(JOIN dropped ", " dropped)
      set(cause unbuildable)
      set(reason "the toolkit can build none of its ARCHS (${dropped})")
    else()
      set(cause unrequested)
      set(reason "it is written for no requested GPU")
    endif()
  elseif(cuda_files STREQUAL "")
    _smfit_get(${kernel} origin may_be_host_code)
    set(cause no_source)
    set(reason "it has no source")
    set(advice "Add its files with smfit_kernel(${target} ${name} SOURCES ...).")
    if(NOT sources STREQUAL "")
      set(cause no_cuda_source)
      set(reason "it has no source that nvcc compiles")
      set(
        advice
        "Add a .cu file, or give a file the LANGUAGE CUDA. Its host files are still built."
      )
    endif()
    string(REPLACE "it has" "has images but" problem "${reason}")
    if(NOT may_be_host_code)
      _smfit_warn(
        "kernel \"${name}\" of ${target} in ${origin} ${problem}, so it is left out."
        "${advice}"
      )
    endif()
  endif()
  set(${out_cause} "${cause}" PARENT_SCOPE)
  set(${out_reason} "${reason}" PARENT_SCOPE)
endfunction()

# A kernel may also list headers and host sources.
function(_smfit_cuda_files out target paths)
  get_property(_smfit_host_files GLOBAL PROPERTY _smfit.target.${target}.host_files)
  if(DEFINED _smfit_host_files)
    list(REMOVE_ITEM paths "" ${_smfit_host_files})
  endif()
  set(${out} "${paths}" PARENT_SCOPE)
endfunction()

function(_smfit_without_headers out files)
  list(FILTER files EXCLUDE REGEX "(^|\\.(h|H|hh|hpp|hxx|h\\+\\+|cuh|inl|inc|ipp|tpp|tcc|def))$")
  set(${out} "${files}" PARENT_SCOPE)
endfunction()
