__global__ void add(float* sums, const float* terms) { sums[threadIdx.x] += terms[threadIdx.x]; }
