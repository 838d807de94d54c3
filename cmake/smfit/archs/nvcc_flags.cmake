# nvcc's architecture flags: finding them among other flags, and reading them for the parser.
#
# record arch_flag_pattern  This is the regular expression that finds an architecture flag.

# Matches a flag in text that starts with a space. Group 1 is the character before the flag, and
# group 2 the flag with its value. It also matches inside a generator expression.
string(
  CONCAT pattern
  "([ \t\n;:])([\"']?"
  "(-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code|--cuda-gpu-arch|--offload-arch)[= \t;]+[[\"'\\\\]*"
  "(arch=|code=|sm_|compute_|lto_|all|native)([^ \t\n;>$]|\\$<COMMA>)*)"
)
set_property(GLOBAL PROPERTY _smfit.arch_flag_pattern "${pattern}")

# The architecture flags of a command line or an option list, as one line.
function(_smfit_find_arch_flags out text)
  get_property(pattern GLOBAL PROPERTY _smfit.arch_flag_pattern)
  string(REPLACE ";" " " text " ${text}")
  string(REGEX MATCHALL "${pattern}" flags "${text}")
  string(REGEX REPLACE ";." " " flags ";${flags}")
  string(REGEX REPLACE "^[ ;]" "" flags "${flags}")
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# In <replacement>, \2 is the flag.
function(_smfit_replace_arch_flags out text replacement)
  get_property(pattern GLOBAL PROPERTY _smfit.arch_flag_pattern)
  string(REGEX REPLACE "${pattern}" "\\1${replacement}" text " ${text}")
  string(SUBSTRING "${text}" 1 -1 text)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The same words, each after a comma where it had just that, and otherwise after one space.
function(_smfit_plain_gaps out text)
  string(REGEX REPLACE "[][\"'`]" " " text " ${text}")
  set(gap "[ ,(){}]")
  set(letter "[^ ,(){}]")
  string(REGEX MATCHALL "${gap}*${letter}+([({]${letter}*[)}]?${letter}*)?" words "${text}")
  list(TRANSFORM words REPLACE "^(,?[ (){}]|,,)${gap}*(.*)" " \\2")
  list(JOIN words "" text)
  set(${out} "${text} " PARENT_SCOPE)
endfunction()

# Takes the flags out of a list's text, as words of two forms: "-arch=X" and "arch=X,code=Y,Z".
function(_smfit_take_flag_words out out_rest text)
  # Close up a bracketed or quoted code list, so that its end still shows without the brackets.
  set(spaced "(code=[[\"']+[a-z0-9_,]*,) +")
  while(text MATCHES "${spaced}")
    string(REGEX REPLACE "${spaced}" "\\1" text "${text}")
  endwhile()
  string(REGEX REPLACE "=[[\"']+" "=" text "${text}")
  _smfit_plain_gaps(text "${text}")
  string(REGEX REPLACE "([ ,])--(cuda-gpu|offload)-arch=" "\\1" text "${text}")
  string(REGEX REPLACE "([ ,])--generate-code([ ,=])" "\\1-gencode\\2" text "${text}")
  string(REGEX REPLACE "([ ,])--gpu-architecture([ ,=])" "\\1-arch\\2" text "${text}")
  string(REGEX REPLACE "([ ,])--gpu-code([ ,=])" "\\1-code\\2" text "${text}")
  string(REGEX REPLACE "[ ,]-gencode(=?[ ,]|=)(arch|code)=" " \\2=" text "${text}")
  string(REGEX REPLACE "([ ,]-arch|[ ,]-code)=?[ ,]" "\\1=" text "${text}")

  set(name "[^ ,]+")
  set(codes "${name}(,sm_${name}|,compute_${name}|,lto_${name})*")
  set(pair "[ ,](arch=${name}[ ,]+code=${codes}|code=${codes}[ ,]arch=${name})")
  string(REGEX MATCHALL "${pair}" words "${text}")
  string(REGEX REPLACE "${pair}" " " text "${text}")
  list(TRANSFORM words REPLACE "^.(arch=${name})[ ,]+(.*)" "\\1,\\2")
  list(TRANSFORM words REPLACE "^.(code=.*)[ ,](arch=.*)" "\\2,\\1")

  string(REGEX MATCHALL "[ ,]-arch=${name}" archs "${text}")
  string(REGEX REPLACE "[ ,]-arch=${name}" " " text "${text}")
  list(TRANSFORM archs REPLACE "[ ,]" "")
  list(REMOVE_DUPLICATES archs)
  # -code belongs to the one -arch. With none or several it stays in the text, and is refused.
  string(REGEX MATCHALL "[ ,]-code=${codes}" targets "${text}")
  if(archs MATCHES "^-([^;]+)$" AND NOT targets STREQUAL "")
    list(TRANSFORM targets REPLACE "^.-(.*)" "${CMAKE_MATCH_1},\\1" OUTPUT_VARIABLE archs)
    string(REGEX REPLACE "[ ,]-code=${codes}" " " text "${text}")
  endif()
  list(APPEND words ${archs})
  set(${out} "${words}" PARENT_SCOPE)
  set(${out_rest} "${text}" PARENT_SCOPE)
endfunction()

# The entries that nvcc makes of one such word, or none.
function(_smfit_read_flag_word out word)
  set(${out} "" PARENT_SCOPE)
  set(entries "")
  if(word MATCHES "^-arch=(all|all-major|native)$")
    set(entries ${CMAKE_MATCH_1})
  elseif(word MATCHES "^-arch=((sm|compute)_[0-9af]+)$")
    _smfit_read_number_word(entries ${CMAKE_MATCH_1})
    # The shorthand also embeds PTX, and for a suffixed name the plain PTX as well.
    if(entries MATCHES "^(([0-9.]+)[af]?)")
      list(APPEND entries ${CMAKE_MATCH_1}-virtual ${CMAKE_MATCH_2}-virtual)
    endif()
  elseif(word MATCHES "^arch=(compute_[0-9af]+),code=(.+)$")
    set(virtual ${CMAKE_MATCH_1})
    string(REPLACE "," ";" codes "${CMAKE_MATCH_2}")
    _smfit_read_number_word(ptx ${virtual})
    string(REPLACE "-virtual" "" source "${ptx}")
    foreach(code IN LISTS codes)
      set(entry "")
      if(code STREQUAL virtual)
        set(entry "${ptx}")
      elseif(code MATCHES "^sm_[0-9af]+$")
        _smfit_read_number_word(entry ${code})
      endif()
      if(entry STREQUAL "" OR source STREQUAL "")
        return()
      elseif(NOT entry STREQUAL ptx)
        _smfit_cubin(entry ${entry} ${source})
      endif()
      list(APPEND entries ${entry})
    endforeach()
  endif()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()
