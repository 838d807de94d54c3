// One warp leaves the largest of its 32 values in each of them.
__global__ void warp_max(float* values) {
  float value = values[threadIdx.x];
#if defined(__CUDA_ARCH_FAMILY_SPECIFIC__) && __CUDA_ARCH__ / 100 == 10
  asm("redux.sync.max.f32 %0, %0, 0xffffffff;" : "+f"(value));
#else
  for (int distance = 16; distance > 0; distance /= 2) {
    value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
#endif
  values[threadIdx.x] = value;
}
