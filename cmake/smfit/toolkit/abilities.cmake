# What a compile can do, by its compiler and by what stands before it. Code above this layer asks
# these fields, and never for a name.

# <compiler> is nvcc or clang. <launcher> is a command or a rule, or empty.
function(_smfit_abilities out compiler launcher)
  set(limited_by ${compiler})
  if(compiler STREQUAL "nvcc" AND " ${launcher} " MATCHES "[ /\\\\:,;\"']sccache(\\.exe)?[ >,;\"']")
    set(limited_by sccache)
  endif()
  set(${out} _smfit.abilities.${limited_by} PARENT_SCOPE)
endfunction()

# Gives the arguments of `cmake -E env` under which <launcher> returns no stale object. By default
# ccache keys nvcc on one device pass, and so misses an edit to any other. In its depend mode it reads
# nvcc's own list of headers. Any launcher may be a script around ccache, but sccache and
# `smfit compile` are right as they are.
function(_smfit_launcher_environment out compiler launcher)
  set(${out} "" PARENT_SCOPE)
  _smfit_abilities(abilities ${compiler} "${launcher}")
  if(abilities MATCHES "nvcc$" AND NOT launcher MATCHES "smfit['\"]?[ ;]+['\"]?compile")
    set(
      ${out}
      --unset=CCACHE_NODEPEND
      --unset=CCACHE_NODIRECT
      CCACHE_DEPEND=1
      CCACHE_DIRECT=1
      PARENT_SCOPE
    )
  endif()
endfunction()

function(_smfit_describe_abilities name)
  _smfit_put(_smfit.abilities.${name} name)
  foreach(setting IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.*)" setting "${setting}")
    _smfit_set(_smfit.abilities.${name} ${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endforeach()
endfunction()

# record abilities.<name>  This says what one kind of compile can do.
#   name  Messages call it by this name.
#   pairs  It makes all cubins from other source, as 9.0(8.0), or one for each pass, or none.
#   lone_ptx  It makes PTX without the cubin of its pass.
#   rdc, lto  It makes relocatable code whose link smfit plans, and code for LTO.
#   outputs  It writes a cubin, PTX or OptiX IR in place of an object.
#   cost_options  It takes the options for compression and threads.
#   sharing  `smfit compile` can run it.
#   arch_list  It defines __CUDA_ARCH_LIST__, which CUB and Thrust put into their symbols.
#   caution, caution_from  The report has this sentence from this CUDA release on.
set(
  _smfit_all
  lone_ptx=1
  rdc=1
  outputs=1
  cost_options=1
  sharing=1
  arch_list=1
)
_smfit_describe_abilities(nvcc pairs=all lto=1 ${_smfit_all})
_smfit_describe_abilities(
  sccache
  pairs=one
  ${_smfit_all}
  caution_from=13.3
  "caution=sccache must be 0.18 or later"
)
_smfit_describe_abilities(clang pairs=none)
