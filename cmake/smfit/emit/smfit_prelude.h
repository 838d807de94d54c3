// smfit puts this before every CUDA source of its targets.
#pragma once

#define SMFIT_PASTE_(a, b) a##b
#define SMFIT_PASTE(a, b) SMFIT_PASTE_(a, b)

// Without this check, a source that the plan missed would be built for nvcc's default.
#if defined(__CUDACC__) && defined(SMFIT_LEFT_OUT)
#error smfit: the kernel of this source is left out, but the file also reaches the target through \
INTERFACE_SOURCES or under a computed name. Name it only in smfit_kernel.
#elif defined(__CUDACC__) && !defined(SMFIT_PLANNED)
#error smfit: this source is not in the plan, so it has no GPU architectures. It reached the \
target through INTERFACE_SOURCES or a generator expression. Name it in target_sources or \
smfit_kernel.
#elif defined(__CUDA_ARCH__)
#if !SMFIT_PASTE(SMFIT_PLANNED_, __CUDA_ARCH__)
#error smfit: this source is being compiled for a GPU architecture that is not in the plan. Remove \
the -gencode or -arch flag that comes from NVCC_APPEND_FLAGS, an options file or a dependency.
#endif
#endif

#ifdef SMFIT_OLD_DEVICE_LINK
#error smfit: this target was made under the old CMP0105, so its device link would get no GPU \
architectures. Put cmake_policy(SET CMP0105 NEW) before its add_library or add_executable.
#endif

#if defined(SMFIT_PLANNED_CARRIER) && (defined(__ELF__) || defined(_WIN32))
#include "smfit_carried_plan.h"
#endif

// See plan/cub_namespaces.cmake. The namespace is inline, so that cub:: and thrust:: still work.
#ifdef SMFIT_CUB_NAMESPACE
#if !defined(THRUST_CUB_WRAPPED_NAMESPACE) && !defined(CUB_WRAPPED_NAMESPACE) && \
    !defined(THRUST_WRAPPED_NAMESPACE)
inline namespace SMFIT_CUB_NAMESPACE {}
#define THRUST_CUB_WRAPPED_NAMESPACE SMFIT_CUB_NAMESPACE
#elif !defined(SMFIT_KEEP_CUB_NAMESPACE) && !defined(__CUDA_ARCH__)
#define SMFIT_CUB_ADVICE                                                                        \
  "smfit: this source may share CUB or Thrust launchers with one for other GPUs, and your own " \
  "wrapped namespace stops smfit from keeping them apart. Give each kernel a namespace of its " \
  "own, then define SMFIT_KEEP_CUB_NAMESPACE."
// MSVC has no #warning.
#pragma message("warning: " SMFIT_CUB_ADVICE)
#endif
#endif
