# Turns the records of a project into its plan. Nothing in this folder reads or writes CMake's state.
# A field that is not set counts as empty.
#
# record plan.<id>
#   project, targets, links, notes
#   jobs, job_size, memory  the job pool
# record planned.<target>
#   request  after RDC, FOLD and the limits of its compile
#   selection, selection_alone  as in a choice
#   verify, verify_is_unasked
#   units, others, dropped, kept, placeholder, definitions, link_options, verify_inputs,
#   inherited_options, compiled, given_up, is_carried, pooled, threads, file_count, work,
#   work_for_request, notes, noted.<option>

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
  _smfit_get(_smfit.target.${target} unity_build)
  if(unity_build)
    _smfit_note(${planned} no_unity_build)
  endif()
endfunction()
