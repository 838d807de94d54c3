# The names of targets and kernels as C++ identifiers. Macros are upper case, so names that differ
# only in letter case clash too.
#
# record identifier.<target>/<claim>
#     This is the kernel that has a macro or a function of the header.
# record reserved.<word>  This is set for each word that cannot be a name.
# record target_macro.<macro>  This is the name of the target that has a prefix of macros.

# C++ keywords, macros that every CUDA host source has, and the header's own name.
string(
  CONCAT reserved
  "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
  "char32_t class compl concept const consteval constexpr constinit const_cast continue co_await "
  "co_return co_yield decltype default delete do double dynamic_cast else enum explicit export "
  "extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq "
  "nullptr operator or or_eq private protected public register reinterpret_cast requires return "
  "short signed sizeof static static_assert static_cast struct switch template this thread_local "
  "throw true try typedef typeid typename typeof union unsigned using virtual void volatile "
  "wchar_t while xor xor_eq linux unix assert errno NULL smfit_gpu"
)
separate_arguments(reserved)
foreach(word IN LISTS reserved)
  set_property(GLOBAL PROPERTY _smfit.reserved.${word} TRUE)
endforeach()

function(_smfit_claim_kernel_name target name)
  if(NOT name MATCHES "^[A-Za-z0-9_.+-]+$")
    _smfit_quote(quoted "${name}")
    _smfit_fail(
      "${quoted} cannot be the name of a kernel of ${target}."
      "Use letters, digits and the characters _ . + -"
    )
  endif()
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  get_property(reserved GLOBAL PROPERTY _smfit.reserved.${identifier} SET)
  if(reserved)
    _smfit_fail(
      "kernel \"${name}\" of ${target} would be a function, but the name is reserved in C++."
      "Choose another, such as ${identifier}_kernel."
    )
  endif()
  string(TOUPPER ${identifier} macro)
  foreach(claim IN ITEMS macro.${macro} function.${identifier} function.${identifier}_arch)
    get_property(_smfit_owner GLOBAL PROPERTY _smfit.identifier.${target}/${claim})
    if(DEFINED _smfit_owner)
      string(REPLACE "." " " claim ${claim})
      _smfit_fail(
        "kernels \"${_smfit_owner}\" and \"${name}\" of ${target} clash in the header: ${claim}."
        "Rename one of them."
      )
    endif()
    set_property(GLOBAL PROPERTY _smfit.identifier.${target}/${claim} "${name}")
  endforeach()
endfunction()

# Targets may share one NAME, as the static and the shared build of a library do.
function(_smfit_claim_target_name target)
  get_property(name GLOBAL PROPERTY _smfit.target.${target}.name)
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  string(TOUPPER ${identifier} macro)
  set(advice "Give it another name with smfit_target(${target} NAME <identifier>).")
  get_property(reserved GLOBAL PROPERTY _smfit.reserved.${identifier} SET)
  get_property(_smfit_owner GLOBAL PROPERTY _smfit.target_macro.${macro})
  if(reserved)
    _smfit_fail("\"${name}\" would be a namespace, but the name is reserved in C++." "${advice}")
  elseif(DEFINED _smfit_owner AND NOT _smfit_owner STREQUAL name)
    _smfit_fail(
      "the target names \"${_smfit_owner}\" and \"${name}\" clash as identifiers: SMFIT_${macro}."
      "${advice}"
    )
  endif()
  set_property(GLOBAL PROPERTY _smfit.target_macro.${macro} "${name}")
endfunction()
