__global__ void scale(float2* pairs, float factor) {
  float2& pair = pairs[threadIdx.x];
#if defined(__CUDA_ARCH_SPECIFIC__) && __CUDA_ARCH__ == 1030
  pair = __fmul2_rn(pair, {factor, factor});
#else
  pair = {pair.x * factor, pair.y * factor};
#endif
}
