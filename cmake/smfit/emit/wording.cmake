# This file has the words of each kind of note. base/notes.cmake has their data.
#
# record wording.<kind>  This is the sentence for a kind of note.

# @name@ stands for a value. A second text is for a note whose value "kernels" has several.
function(_smfit_wording kind text)
  _smfit_set(_smfit.wording ${kind} "${text}")
  if(ARGC GREATER 2)
    set(text "${ARGV2}")
  endif()
  _smfit_set(_smfit.wording ${kind}.several "${text}")
endfunction()

# Gives a line for each of <notes>. No line has a semicolon.
function(_smfit_word_notes out notes)
  set(lines "")
  foreach(note IN LISTS notes)
    _smfit_word_note(line ${note})
    list(APPEND lines "${line}")
  endforeach()
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

function(_smfit_word_note out note)
  _smfit_get(${note} kind names)
  _smfit_field(kernels ${note} value.kernels)
  if(kernels MATCHES ";")
    string(APPEND kind .several)
  endif()
  _smfit_field(text _smfit.wording ${kind})
  string(REGEX REPLACE "@([a-z_]+)@" "@value_\\1@" text "${text}")
  foreach(name IN LISTS names)
    _smfit_field(value_${name} ${note} value.${name})
  endforeach()
  string(CONFIGURE "${text}" line @ONLY)
  string(REPLACE ";" " " line "${line}")
  set(${out} "${line}" PARENT_SCOPE)
endfunction()

# These notes are about the request.
_smfit_wording(skipped "@problem@: it is skipped")
_smfit_wording(trimmed "@problem@: it is left out")
_smfit_wording(raised "@problem@: it becomes @image@")
_smfit_wording(unfit_defaults "the default list loses @entries@ under @limits@")
_smfit_wording(
  unfit_defaults_with_ptx
  "the default list loses @entries@ under @limits@, and its PTX moves to @gpu@"
)
_smfit_wording(heirs "@entries@ is added, for the GPUs on which a dropped entry also ran")
_smfit_wording(moved_ptx "the PTX of what is dropped moves to @gpu@")
_smfit_wording(empty_word "@word@ names no GPU under @limits@")
_smfit_wording(suffixed_ptx "@owner@ has PTX with a suffix (@codes@), which serves no later GPU")
_smfit_wording(no_suffixed_ptx "@codes@ is built without PTX, which could break the device link")
_smfit_wording(
  competing_cubins
  "@first@ and @second@ are cubins for the same GPU, which loads only one"
)
_smfit_wording(unused_cubins "no GPU loads the cubin for @codes@: each has a more specific one")
_smfit_wording(
  unused_ptx
  "no requested GPU loads the PTX for @codes@, and later GPUs need only @highest@: \
write the others without +PTX, or with -real"
)
_smfit_wording(
  rest_of_family
  "@gpus@ gets nothing, as @entry@ runs on one GPU alone: @family@ would serve its family"
)

# These notes are about kernels.
_smfit_wording(left_out "@kernel@ is left out: @reason@")
_smfit_wording(
  unrequested
  "@kernels@ is left out: it is written for no requested GPU"
  "@kernels@ are left out: they are written for no requested GPU"
)
_smfit_wording(
  covered
  "@kernels@ is left out: the kernels that it is the fallback for serve its GPUs"
  "@kernels@ are left out: the kernels that they are the fallback for serve their GPUs"
)
_smfit_wording(
  no_later
  "@kernels@ cannot serve later GPUs: it has no plain +PTX entry"
  "@kernels@ cannot serve later GPUs: they have no plain +PTX entry"
)
_smfit_wording(
  ptx_too_new
  "@kernels@ cannot serve later GPUs: the toolkit cannot build its +PTX entry"
  "@kernels@ cannot serve later GPUs: the toolkit cannot build their +PTX entries"
)
_smfit_wording(
  reached_gap
  "@kernels@ has no code for @what@, where the request's cubins also run"
  "@kernels@ have no code for @what@, where the request's cubins also run"
)
_smfit_wording(
  serve_reached
  "@kernels@ would get @what@ with SERVE_REACHED: the request reaches such GPUs, but does not name them"
)
_smfit_wording(
  older_source
  "on @what@, @kernels@ runs older source than __CUDA_ARCH_LIST__ suggests: \
host code should ask <kernel>_arch() of the generated header"
  "on @what@, @kernels@ run older source than __CUDA_ARCH_LIST__ suggests: \
host code should ask <kernel>_arch() of the generated header"
)
_smfit_wording(
  older_source_in_others
  "on @what@, the sources outside kernels run older source than __CUDA_ARCH_LIST__ suggests: \
put them in a kernel, and let host code ask <kernel>_arch() of the generated header"
)

# These notes are about flags and cost.
_smfit_wording(replaced "@flags@ from @place@ is replaced by the plan")
_smfit_wording(
  source_architectures
  "CMake ignores CUDA_ARCHITECTURES on a source such as @file@: put it in a kernel with those ARCHS"
)
_smfit_wording(
  no_unity_build
  "UNITY_BUILD skips its CUDA files and its kernels: CMake batches no file with flags of its own"
)
_smfit_wording(
  no_compress_modes
  "CUDA @release@ has no mode @mode@, so it compresses in its only way"
)
_smfit_wording(own_option "@setting@ gives way where the project's own flags have @option@")
_smfit_wording(
  no_job_pools
  "JOB_MEMORY needs Ninja, and limits nothing under @generator@: build with -j @jobs@ or fewer"
)
_smfit_wording(not_large "LARGE has no effect, as only ELF files can hold more than 2 GiB")
_smfit_wording(plain_build "MEASURED has no effect, and all passes are compiled: @reason@")
_smfit_wording(no_measured_file "@file@ is not there, so the build compares the passes itself")
_smfit_wording(leaves_job_pool "JOB_MEMORY takes it out of the job pool @pool@")
_smfit_wording(threads_cut "nvcc's threads are cut from @from@ to @to@ by JOB_MEMORY")
_smfit_wording(
  cub_namespace
  "@kernels@ gets the namespace @namespace@, as it could share launch functions with @other@"
  "@kernels@ get the namespace @namespace@, as they could share launch functions with @other@"
)

# These notes are about device links.
_smfit_wording(link "the device link is for @codes@")
_smfit_wording(link_with_lto "the device link is for @codes@, with LTO")
_smfit_wording(link_without_image "the device link makes no image: the driver links the PTX")
_smfit_wording(
  link_left_to_users
  "the device link is left to its users, as its code meets @other@'s"
)
_smfit_wording(outside_lto "@subject@ stays out of LTO: CUDA @release@ would break @codes@")
_smfit_wording(no_lto "all its files stay outside LTO, which @name@ cannot compile")
_smfit_wording(
  no_ipo
  "all its files stay outside LTO: with it, the linker of CUDA @release@ would drop the \"a\" images"
)
_smfit_wording(
  no_device_runtime
  "a launch from a kernel would not link for @gpus@: the toolkit's device runtime has no such code"
)
_smfit_wording(
  raised_for_link
  "@kernels@ takes the newer passes of the code that it is linked with, since CUB and Thrust fail in \
a device link that mixes them. Without those, SMFIT_ALLOW_MIXED_LINK=ON saves the passes"
  "@kernels@ take the newer passes of the code that they are linked with, since CUB and Thrust fail in \
a device link that mixes them. Without those, SMFIT_ALLOW_MIXED_LINK=ON saves the passes"
)
_smfit_wording(
  mixed_link
  "the device link of @target@ has older code from @older@ on @gpus@, so it stops if a file with \
newer code calls CUB or Thrust"
)
_smfit_wording(
  mixed_link_unchecked
  "warning: the device link of @target@ has older code from @older@ on @gpus@, which breaks CUB \
and Thrust in the files with newer code. Hand all its relocatable targets to smfit_target"
)

# These notes are about VERIFY.
_smfit_wording(not_verified "the linked file is not checked against the plan: @reason@")

# These notes are about the limits of the compile.
_smfit_wording(pairs_one "@name@ takes one cubin from a pass, so @codes@ is built as @own@")
_smfit_wording(pairs_none "@name@ gives each cubin its own pass, so @codes@ is built as @own@")
_smfit_wording(no_cost_options "SMFIT_COMPRESS and SMFIT_NVCC_THREADS have no effect with @name@")
_smfit_wording(caution "with CUDA @release@, @caution@")
_smfit_wording(single_image "@property@ writes one image for each file, which serves all its GPUs")
