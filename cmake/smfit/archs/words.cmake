# Splits a list into words, and says what each stands for.

# Splits text into lower-case words. An nvcc flag is one word, whatever separators it holds.
# Past a limit there are no words, and <out_problem> is "size" or "count".
function(_smfit_split_words out out_problem text)
  string(LENGTH "${text}" size)
  if(size GREATER 65536)
    set(${out} "" PARENT_SCOPE)
    set(${out_problem} "size" PARENT_SCOPE)
    return()
  endif()
  string(TOLOWER "${text}" text)
  if(text MATCHES "[^0-9a-z.+; ]")
    set(flags "")
    # CMake splits an unquoted 9.0(8.0) into four arguments.
    string(REGEX REPLACE "([0-9af]);\\(;([0-9.af]+);\\)" "\\1(\\2)" text "${text}")
    string(REPLACE ");+ptx" ")+ptx" text "${text}")
    _smfit_plain_separators(text "${text}")
    if(text MATCHES "arch|code|-gpu=")
      _smfit_take_flag_words(flags text "${text}")
    endif()
    string(REGEX REPLACE "[][,\"'`]" " " text "${text}")
    # Round and curly brackets enclose a list, unless they follow a word as in 9.0(8.0).
    string(REGEX MATCHALL "[^ (){}]+([({][^ (){}]*[)}]?[^ (){}]*)?" words "${text}")
    list(APPEND words ${flags})
  else()
    string(REGEX MATCHALL "[^ ;]+" words "${text}")
  endif()
  list(LENGTH words count)
  if(count GREATER 1000)
    set(${out} "" PARENT_SCOPE)
    set(${out_problem} "count" PARENT_SCOPE)
    return()
  endif()
  set(${out} "${words}" PARENT_SCOPE)
  set(${out_problem} "" PARENT_SCOPE)
endfunction()

# Turns semicolons and all white space into spaces, and drops the backslashes that escape them.
function(_smfit_plain_separators out text)
  if(text MATCHES "[^ -~]")
    # In UTF-8: no-break, typographic and ideographic spaces, line separators, the byte order mark.
    foreach(
      bytes
      IN
      ITEMS "194 160" "194 133" "226 128 175" "226 129 159" "227 128 128" "239 187 191"
    )
      separate_arguments(bytes)
      string(ASCII ${bytes} space)
      string(REPLACE "${space}" " " text "${text}")
    endforeach()
    string(
      ASCII 226 128 91 128 45 139 168 169 93
      spaces
    )
    string(
      ASCII 91 9 45 13 93
      controls
    )
    string(REGEX REPLACE "${spaces}|${controls}" " " text "${text}")
    string(
      ASCII 226 128 91 152 153 156 157 93
      curly_quotes
    )
    string(REGEX REPLACE "${curly_quotes}" "\"" text "${text}")
  endif()
  string(REPLACE ";" " " text "${text} ")
  string(REGEX REPLACE "\\\\+([][ ,\"'`(){}])" "\\1" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The entries that one word stands for, or none.
function(_smfit_read_word out word)
  set(entries "")
  get_property(_smfit_named GLOBAL PROPERTY "_smfit.data.name.${word}")
  if(DEFINED _smfit_named)
    set(entries ${_smfit_named})
  elseif(word MATCHES "^(all|all-major|native)$")
    set(entries ${word})
  elseif(word STREQUAL "auto")
    set(entries auto native)
  elseif(word MATCHES "^(-gpu=)?cc(all|all-major|native)$")
    set(entries ${CMAKE_MATCH_2})
  elseif(word MATCHES "^(-gpu=)?cc([0-9af]+)$")
    _smfit_read_number_word(entries sm_${CMAKE_MATCH_2})
  elseif(word MATCHES "^(-arch=|arch=.*,code=)")
    _smfit_read_flag_word(entries "${word}")
  elseif(word MATCHES "^([0-9.af]+)\\(([0-9.af]+)\\)(\\+ptx)?$")
    set(source ${CMAKE_MATCH_2})
    _smfit_read_capability(code ${CMAKE_MATCH_1})
    _smfit_read_capability(source ${source})
    if(NOT code STREQUAL "" AND NOT source STREQUAL "")
      _smfit_cubin(entries ${code} ${source})
      if(word MATCHES "ptx$")
        list(APPEND entries ${source}-virtual)
      endif()
    endif()
  elseif(word MATCHES "^([a-z].*)\\+ptx$")
    _smfit_read_name_with_ptx(entries "${CMAKE_MATCH_1}")
  else()
    _smfit_read_number_word(entries "${word}")
  endif()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# The entries of a product or a generation that +PTX follows, or none.
function(_smfit_read_name_with_ptx out name)
  _smfit_field(named _smfit.data "name.${name}")
  if(named MATCHES "^generation:" AND NOT name MATCHES "ptx$")
    set(${out} ${named}+PTX PARENT_SCOPE)
  elseif(named MATCHES "^[0-9]")
    set(${out} ${named} ${named}-virtual PARENT_SCOPE)
  else()
    set(${out} "" PARENT_SCOPE)
  endif()
endfunction()
