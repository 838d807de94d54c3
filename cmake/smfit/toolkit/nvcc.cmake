# What the compiler says of itself. Each toolkit has the record _smfit.nvcc.<toolkit>, with the fields
#   command         nvcc, with any words that come with it
#   host_compiler   the one that nvcc is told to use, or empty

# <origin> says in messages where <command> came from.
function(_smfit_probe_toolkit out command host_compiler origin)
  # The answer is kept in the build folder for as long as the compiler's file stays the same.
  list(GET command 0 program)
  set(stamp "")
  if(IS_ABSOLUTE "${program}" AND EXISTS "${program}" AND NOT IS_DIRECTORY "${program}")
    file(TIMESTAMP "${program}" time UTC)
    file(SIZE "${program}" size)
    set(stamp "${time}/${size}")
  endif()
  string(MD5 key "${command}/${stamp}")
  _smfit_value_of(codes CACHE{_SMFIT_NVCC_${key}})
  if(codes STREQUAL "")
    _smfit_ask_version_and_codes(codes "${command}" "${origin}")
    if(NOT stamp STREQUAL "")
      set(_SMFIT_NVCC_${key} "${codes}" CACHE INTERNAL "Version and architectures of ${program}")
    endif()
  endif()
  list(POP_FRONT codes version)
  _smfit_make_toolkit(toolkit ${version} "${codes}")
  _smfit_put(_smfit.nvcc.${toolkit} command host_compiler)
  set(${out} ${toolkit} PARENT_SCOPE)
endfunction()

function(_smfit_ask_version_and_codes out command origin)
  list(JOIN command " " shown)
  set(compiler "the CUDA compiler \"${shown}\" (from ${origin})")
  set(advice "Set CMAKE_CUDA_COMPILER or CUDACXX to the nvcc of CUDA 12.0 or later.")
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
      if(NOT answer MATCHES "Cuda compilation tools, release [0-9.]+, V([0-9]+\\.[0-9.]+)")
        _smfit_quote(said "${answer}")
        _smfit_fail("${compiler} is not nvcc: its --version says ${said}." "${advice}")
      elseif(CMAKE_MATCH_1 VERSION_LESS 12.0)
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

function(_smfit_toolkit_has_option out toolkit option)
  _smfit_dry_run(answer ${toolkit} "${option}")
  if(answer MATCHES "Unknown option")
    set(${out} 0 PARENT_SCOPE)
  else()
    set(${out} 1 PARENT_SCOPE)
  endif()
endfunction()
