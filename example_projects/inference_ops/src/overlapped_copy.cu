// May start before the kernel that writes `from` has ended. The wait needs 9.0.
__global__ void overlapped_copy(float* to, const float* from) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  to[threadIdx.x] = from[threadIdx.x];
}
