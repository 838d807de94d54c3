# Questions to nvcc.
#
# record nvcc.<toolkit>  This is how a toolkit's nvcc is run, and what it has answered.
#   command, host_compiler  These make up its command line.
#   help, dry_run.<flags>  These remember its answers.

# Of nvcc or ptxas: the version and then the codes. For clang it is just that word.
function(_smfit_ask_version_and_codes out command compiler)
  set(advice "Set CMAKE_CUDA_COMPILER or CUDACXX to clang, or to the nvcc of CUDA 11.8 or later.")
  foreach(question IN ITEMS version help)
    execute_process(
      COMMAND ${command} --${question}
      RESULT_VARIABLE status
      OUTPUT_VARIABLE answer
      ERROR_VARIABLE errors
      TIMEOUT 60
    )
    if(NOT status EQUAL 0)
      if(status MATCHES "^[0-9]+$")
        set(status "exit status ${status}")
      endif()
      _smfit_quote(cause "${status} ${errors}")
      _smfit_fail("${compiler} cannot be asked for --${question}: ${cause}." "${advice}")
    elseif(question STREQUAL "version")
      if(answer MATCHES "clang version")
        set(${out} clang PARENT_SCOPE)
        return()
      elseif(NOT answer MATCHES "Cuda compilation tools, release [0-9.]+, V([0-9]+\\.[0-9.]+)")
        _smfit_quote(said "${answer}")
        _smfit_fail("${compiler} is not nvcc or clang: its --version says ${said}." "${advice}")
      elseif(CMAKE_MATCH_1 VERSION_LESS 11.8)
        _smfit_fail("${compiler} is from CUDA ${CMAKE_MATCH_1}, which is too old." "${advice}")
      endif()
      set(version ${CMAKE_MATCH_1})
    endif()
  endforeach()

  # Only the lists of allowed values quote a name on its own. --list-gpu-code has no suffixes.
  string(REGEX MATCHALL "'sm_[0-9][0-9]+[af]?'[,.]" codes "${answer}")
  if(codes STREQUAL "")
    _smfit_fail("${compiler} lists no architectures in its --help." "${advice}")
  endif()
  list(TRANSFORM codes REPLACE "'sm_([0-9]+)([0-9][af]?)'." "\\1.\\2")
  _smfit_sort_images(codes "${codes}")
  set(${out} "${version};${codes}" PARENT_SCOPE)
endfunction()

function(_smfit_nvcc_command out toolkit)
  _smfit_get(_smfit.nvcc.${toolkit} command host_compiler)
  if(NOT host_compiler STREQUAL "")
    list(APPEND command "-ccbin=${host_compiler}")
  endif()
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

# What nvcc would run for a CUDA source with these flags, or its complaint.
function(_smfit_dry_run out toolkit flags)
  set(nvcc _smfit.nvcc.${toolkit})
  _smfit_field(answer ${nvcc} "dry_run.${flags}")
  if(answer STREQUAL "")
    _smfit_nvcc_command(command ${toolkit})
    execute_process(
      COMMAND ${command} --dryrun ${flags} -c smfit.cu
      OUTPUT_VARIABLE answer
      ERROR_VARIABLE answer
      TIMEOUT 60
    )
    _smfit_set(${nvcc} "dry_run.${flags}" "${answer}")
  endif()
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

# By its --help, which needs no host compiler.
function(_smfit_toolkit_has_option out toolkit option)
  _smfit_get(_smfit.nvcc.${toolkit} command help)
  if(help STREQUAL "")
    execute_process(
      COMMAND ${command} --help
      RESULT_VARIABLE status
      OUTPUT_VARIABLE help
      ERROR_VARIABLE errors
      TIMEOUT 60
    )
    if(NOT status EQUAL 0)
      _smfit_quote(cause "${status} ${errors}")
      _smfit_fail("the CUDA compiler cannot be asked for --help: ${cause}." "Mend that.")
    endif()
    _smfit_put(_smfit.nvcc.${toolkit} help)
  endif()
  string(FIND "${help}" "\n${option} " position)
  string(COMPARE NOTEQUAL ${position} -1 has)
  set(${out} ${has} PARENT_SCOPE)
endfunction()

# One line for a question that has failed for a reason of its own.
function(_smfit_tell_of_no_answer question said)
  string(REGEX REPLACE "#[^\n]*\n" "" said "${said}")
  _smfit_quote(said "${said}")
  _smfit_tell_once("it is not known whether ${question}, so the build will tell: nvcc says ${said}")
endfunction()
