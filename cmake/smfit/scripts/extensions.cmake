# Plans the extensions of a setup.py. python/smfit/_plan.py writes their records and calls into the
# file ${calls}, and reads build.json from each target's folder.
cmake_minimum_required(VERSION 3.20...4.4)
include("${CMAKE_CURRENT_LIST_DIR}/start.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/collect_extensions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/emit_extensions.cmake")

include("${calls}")
_smfit_collect_extensions(project)
_smfit_plan(plan ${project})
_smfit_emit_extensions(${plan})
