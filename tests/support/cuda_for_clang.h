// Lets clang-tidy read .cu files. clang's own CUDA headers only fit toolkits older than itself.
#pragma once
#pragma clang system_header

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

#include <stdlib.h>
// The wrapper of <new> needs malloc to be declared first.
#include <__clang_cuda_builtin_vars.h>
#include <cuda_runtime.h>
#pragma clang force_cuda_host_device begin
#include <cuda_fp16.h>
#pragma clang force_cuda_host_device end

extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
template <class T>
cudaError_t cudaMemcpyFromSymbol(void*, const T&, size_t);
__device__ void __syncwarp();
__device__ size_t __cvta_generic_to_shared(const void*);
__device__ float __uint_as_float(unsigned);
__device__ float __shfl_down_sync(unsigned, float, unsigned);
__device__ float __shfl_xor_sync(unsigned, float, int);
__device__ float __saturatef(float);
__device__ float fmaxf(float, float);
__device__ cudaError_t cudaGetLastError();
extern "C" __device__ void* cudaGetParameterBuffer(size_t, size_t);
extern "C" __device__ cudaError_t cudaLaunchDevice(void*, void*, dim3, dim3, unsigned = 0,
                                                   cudaStream_t = nullptr);

// Only now, since the toolkit's headers would take it for nvcc.
#define __CUDACC__
#endif
