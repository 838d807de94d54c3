# Writes <name>.smfit.h, which tells host code what was built.
#
# record header  This is the state of writing headers.
#   macros, functions  These collect the text of the present header.
#   function.<key>, statement.<key>  These remember the C++ for a set of images, and for one image.

function(_smfit_write_header target)
  set(record _smfit.target.${target})
  _smfit_get(_smfit.planned.${target} request)
  get_property(toolkit GLOBAL PROPERTY ${request}.toolkit)
  get_property(name GLOBAL PROPERTY ${record}.name)
  get_property(kernels GLOBAL PROPERTY ${record}.kernels)
  get_property(folder GLOBAL PROPERTY ${record}.folder)
  string(MAKE_C_IDENTIFIER "${name}" namespace)
  string(TOUPPER "SMFIT_${namespace}" prefix)

  foreach(kernel IN LISTS kernels)
    get_property(selection GLOBAL PROPERTY _smfit.choice.${target}/final/${kernel}.selection)
    get_property(images GLOBAL PROPERTY ${selection}.images)
    string(MAKE_C_IDENTIFIER "${kernel}" function)
    _smfit_kernel_macro(macro ${target} ${kernel})
    string(COMPARE NOTEQUAL "${images}" "" built)
    _smfit_arch_function(body ${toolkit} "${images}")
    set_property(GLOBAL APPEND_STRING PROPERTY _smfit.header.macros "#define ${macro} ${built}\n")
    set_property(
      GLOBAL
      APPEND_STRING
      PROPERTY
        _smfit.header.functions
          "
SMFIT_FUNCTION int ${function}_arch${body}
SMFIT_FUNCTION bool ${function}(int major, int minor) {
  return ${function}_arch(major, minor) != 0;
}
"
    )
  endforeach()
  _smfit_take(macros _smfit.header macros)
  _smfit_take(functions _smfit.header functions)

  set(renames "")
  get_property(old_numbers GLOBAL PROPERTY _smfit.data.old_numbers)
  foreach(old IN LISTS old_numbers)
    _smfit_present_number(new ${old})
    string(APPEND renames "gpu == ${old} ? ${new} : ")
  endforeach()
  string(REPLACE "." "" renames "${renames}")
  configure_file(
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/target.smfit.h.in"
    "${folder}/${name}.smfit.h"
    @ONLY
  )
endfunction()

# Gives the macro that says whether a kernel is built.
function(_smfit_kernel_macro out target kernel)
  get_property(name GLOBAL PROPERTY _smfit.target.${target}.name)
  string(MAKE_C_IDENTIFIER "${name}" namespace)
  string(MAKE_C_IDENTIFIER "${kernel}" function)
  string(TOUPPER "SMFIT_${namespace}_HAS_${function}" macro)
  set(${out} ${macro} PARENT_SCOPE)
endfunction()

# The parameters and body of <kernel>_arch. It tries the images in the driver's order.
function(_smfit_arch_function out toolkit images)
  get_property(_smfit_memo GLOBAL PROPERTY "_smfit.header.function.${toolkit}/${images}")
  if(images STREQUAL "")
    set(_smfit_memo "(int, int) { return 0; }")
  elseif(NOT DEFINED _smfit_memo)
    set(_smfit_memo "(int major, int minor) {\n  const int gpu = smfit_gpu(major, minor);\n")
    _smfit_driver_order(ordered "${images}")
    foreach(image IN LISTS ordered)
      _smfit_arch_statement(statement ${toolkit} "${image}")
      string(APPEND _smfit_memo "${statement}")
    endforeach()
    string(APPEND _smfit_memo "  return 0;\n}")
    set_property(GLOBAL PROPERTY "_smfit.header.function.${toolkit}/${images}" "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()

function(_smfit_arch_statement out toolkit image)
  get_property(_smfit_memo GLOBAL PROPERTY "_smfit.header.statement.${toolkit}/${image}")
  if(NOT DEFINED _smfit_memo)
    _smfit_image_span(span ${toolkit} "${image}")
    string(REPLACE "." "" span "${span}")
    list(POP_FRONT span first last)
    if(last STREQUAL first)
      set(condition "gpu == ${first}")
    elseif(last STREQUAL "later")
      set(condition "gpu >= ${first}")
    else()
      set(condition "gpu >= ${first} && gpu <= ${last}")
    endif()
    foreach(excluded IN LISTS span)
      string(APPEND condition " && gpu != ${excluded}")
    endforeach()
    _smfit_arch_macros(arch "${image}")
    set(_smfit_memo "  if (${condition}) {\n    return ${arch};  // ${image}\n  }\n")
    set_property(GLOBAL PROPERTY "_smfit.header.statement.${toolkit}/${image}" "${_smfit_memo}")
  endif()
  set(${out} "${_smfit_memo}" PARENT_SCOPE)
endfunction()
