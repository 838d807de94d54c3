# All the files of a target, at the end of the configure.

function(_smfit_observe_sources target)
  set(record _smfit.target.${target})
  get_property(_smfit_entries TARGET ${target} PROPERTY SOURCES)
  _smfit_default_to_empty(_smfit_entries)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  set(unowned "")
  foreach(entry IN LISTS _smfit_entries)
    set(files "${entry}")
    if(entry MATCHES "[<>]")
      # A file that a generator expression spells out can still be planned.
      string(REGEX MATCHALL "[^<>:,$]+" files "${entry}")
      list(FILTER files INCLUDE REGEX ".\\.[^/]+$")
      if(files STREQUAL "")
        list(APPEND unowned "${entry}")
      endif()
    endif()
    foreach(file IN LISTS files)
      set(path "${file}")
      get_property(owned GLOBAL PROPERTY "${record}.owners.${path}" SET)
      if(NOT owned)
        _smfit_locate_source(path ${target} "${file}" "${source_dir}" "${binary_dir}")
        get_property(owned GLOBAL PROPERTY "${record}.owners.${path}" SET)
      endif()
      if(NOT owned)
        list(APPEND unowned "${file}")
      elseif(NOT path STREQUAL entry)
        _smfit_append(${record} "spellings.${path}" "${file}")
      endif()
      _smfit_observe_source(${target} "${path}" ${owned})
    endforeach()
  endforeach()

  _smfit_get(${record} others flagged_files folder)
  list(REMOVE_DUPLICATES others)
  list(REMOVE_DUPLICATES flagged_files)
  _smfit_without_headers(unowned "${unowned}")
  string(COMPARE NOTEQUAL "${unowned}" "" has_other_sources)
  get_directory_property(has_cxx DIRECTORY "${binary_dir}" DEFINITION CMAKE_CXX_COMPILER_LOADED)
  set(empty_source "${folder}/empty.cu")
  if(has_cxx)
    set(empty_source "${folder}/empty.cpp")
  endif()
  set(source_entries "${_smfit_entries}")
  _smfit_put(
    ${record}
    others
    flagged_files
    has_other_sources
    empty_source
    source_entries
    binary_dir
  )
endfunction()

function(_smfit_observe_source target path owned)
  get_source_file_property(language "${path}" TARGET_DIRECTORY ${target} LANGUAGE)
  get_source_file_property(header "${path}" TARGET_DIRECTORY ${target} HEADER_FILE_ONLY)
  if(NOT header AND (language STREQUAL "CUDA" OR (NOT language AND path MATCHES "\\.cu$")))
    _smfit_observe_source_flags(${target} "${path}")
    if(NOT owned)
      set_property(GLOBAL APPEND PROPERTY _smfit.target.${target}.others "${path}")
    endif()
  elseif(owned)
    set_property(GLOBAL APPEND PROPERTY _smfit.target.${target}.host_files "${path}")
  endif()
endfunction()
