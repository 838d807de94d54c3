# Turns the records of a project into its plan. Nothing in this folder reads or writes CMake's state.
# A field that is not set counts as empty.
#
# record plan.<id>  This is the plan of the whole build.
#   project, targets, links
#     It is for this project, these targets of smfit, and the device links of these targets.
#   notes  These notes are about no single target.
#   jobs, job_size, memory  These describe the job pool.
# record planned.<target>  This is the plan of one target.
#   request  This is its request after RDC, FOLD and the limits of its compile.
#   others, selection, selection_alone
#     These are its CUDA files outside kernels, and their selections as in a kernel's choice.
#   units  These are the groups of files that are compiled alike.
#   dropped, placeholder  These files are left out, and this empty one is added.
#   kept, compiled  These collect the files that stay, and the images of all units.
#   given_up  Its compile cannot make these cubins.
#   definitions, link_options, inherited_options
#     It gets these macros and link options from the plan, and these options from its dependencies.
#   pooled, threads  These say whether it is in the job pool, and how many threads nvcc gets.
#   is_carried  This is 1 if one of its objects carries the plan.
#   verify, verify_is_unasked, verify_inputs
#     This program checks it, perhaps without being asked, and reads these inputs.
#   file_count, work, work_for_request  The report's line on the cost has these.
#   notes, noted.<option>  These are the notes of its report.

function(_smfit_plan out project)
  _smfit_new_record(plan plan)
  _smfit_get(${project} targets)
  _smfit_put(${plan} project targets)

  foreach(target IN LISTS targets)
    _smfit_select_for_target(${target})
  endforeach()
  _smfit_level_device_links(${project})
  foreach(target IN LISTS targets)
    _smfit_plan_files(${target})
  endforeach()
  # These look across targets.
  _smfit_plan_inherited_options(${project})
  _smfit_plan_build_cost(${plan} ${project})
  _smfit_plan_cub_namespaces(${project})
  _smfit_plan_device_links(${plan} ${project})
  _smfit_plan_verify(${project})
  foreach(target IN LISTS targets)
    _smfit_count_work(${target})
    _smfit_choose_carrier(${target})
  endforeach()
  set(${out} ${plan} PARENT_SCOPE)
endfunction()

function(_smfit_select_for_target target)
  set(planned _smfit.planned.${target})
  _smfit_claim_target_name(${target})
  _smfit_refuse_what_it_cannot_do(${target})
  _smfit_settle_request(request ${target})
  _smfit_put(${planned} request)
  _smfit_pass_on_notes(${target} ${request})

  _smfit_get(_smfit.target.${target} kernels)
  _smfit_choose_for_kernels(${target} ${request} "${kernels}" final)
  _smfit_check_gaps(${target} ${request})
  _smfit_select_for_others(selection ${request})
  _smfit_put(${planned} selection)
endfunction()

function(_smfit_plan_files target)
  _smfit_get(_smfit.planned.${target} request)
  _smfit_make_units(${target} ${request})
  _smfit_check_limits(${target} ${request})
  _smfit_note_older_source(${target} ${request})
  _smfit_note_waste(${target} ${request})
  _smfit_plan_relocatable_units(${target} ${request})
endfunction()

function(_smfit_pass_on_notes target request)
  set(planned _smfit.planned.${target})
  foreach(record IN ITEMS ${request} _smfit.target.${target})
    _smfit_get(${record} notes)
    _smfit_append(${planned} notes "${notes}")
  endforeach()
  _smfit_get(${request} no_ptx)
  if(NOT no_ptx STREQUAL "")
    _smfit_note(${planned} no_suffixed_ptx codes "${no_ptx}")
  endif()
  _smfit_get(_smfit.target.${target} unity_build others files_with_architectures)
  foreach(path IN LISTS files_with_architectures)
    if(path IN_LIST others)
      get_filename_component(name "${path}" NAME)
      _smfit_note(${planned} source_architectures file "${name}")
      break()
    endif()
  endforeach()
  if(unity_build)
    _smfit_note(${planned} no_unity_build)
  endif()
endfunction()
