# meson setup build -Dgpus="8.0 9.0 12.0+PTX"
project('row_sums', 'cpp', 'cuda', default_options: ['cpp_std=c++17', 'cuda_std=c++17'])

nvcc = meson.get_compiler('cuda').cmd_array()[-1]
smfit_flags = [find_program('smfit'), 'flags', '--nvcc', nvcc, '--gpus', get_option('gpus')]
kernels = {
  'hopper': ['--archs', '9.0a'],
  'generic': ['--archs', '7.5+PTX', '--fallback-for', '9.0a'],
}

libraries = []
macros = []
foreach name, options : kernels
  answer = run_command(smfit_flags, options, check: false)
  # 1 means that the kernel is left out, and more is an error.
  assert(answer.returncode() in [0, 1], answer.stderr())
  if answer.stderr() != ''
    message(name + ':', answer.stderr().strip())
  endif
  if answer.returncode() == 0
    libraries += static_library(name, 'src' / name + '.cu', cuda_args: answer.stdout().split())
    macros += '-DHAS_' + name
  endif
endforeach

executable(
  'row_sums',
  'src/main.cpp',
  cpp_args: macros,
  link_with: libraries,
  # nvcc would link in an empty module for its default GPU.
  link_language: 'cpp',
  dependencies: dependency('cuda', static: true),
)
