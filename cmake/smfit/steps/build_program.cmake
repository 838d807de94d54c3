# Builds the project SOURCE with the configure's OPTIONS, to give the file PROGRAM. Unless that is
# NEEDED, a failure leaves the file out and does not stop the consumer's build.

cmake_minimum_required(VERSION 3.20...4.4)

get_filename_component(folder "${PROGRAM}" DIRECTORY)
set(log "${folder}/build.log")
set(output "")
if(NOT NEEDED)
  file(MAKE_DIRECTORY "${folder}")
  set(output OUTPUT_FILE "${log}" ERROR_FILE "${log}")
endif()

# An outer make's job server does not reach this one.
unset(ENV{MAKEFLAGS})
execute_process(
  COMMAND "${CMAKE_COMMAND}" -S "${SOURCE}" -B "${folder}" ${OPTIONS} --log-level=WARNING
  RESULT_VARIABLE status
  ${output}
)
if(status EQUAL 0)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" --build "${folder}" --parallel 4
    RESULT_VARIABLE status
    ${output}
  )
endif()

if(status EQUAL 0)
  file(TOUCH_NOCREATE "${PROGRAM}")
elseif(NEEDED)
  message(
    FATAL_ERROR
    " smfit: the smfit program does not build. Set SMFIT_PROGRAM to an installed one."
  )
else()
  file(REMOVE "${PROGRAM}")
  message(NOTICE "smfit: the smfit program does not build, so no link is checked. See ${log}")
endif()
