// For each kernel it prints the pass that ran, a hash of the result's bits, and the microseconds.
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

constexpr int side = 2048;
constexpr int tile = 16;
constexpr int block = 256;
constexpr std::size_t count = std::size_t{side} * side;

__global__ void square(const float* in, float* out) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const unsigned row = (blockIdx.y * tile) + threadIdx.y;
  const unsigned column = (blockIdx.x * tile) + threadIdx.x;
  float sum = 0;
  for (unsigned start = 0; start < side; start += tile) {
    left[threadIdx.y][threadIdx.x] = in[(row * side) + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = in[((start + threadIdx.y) * side) + column];
    __syncthreads();
    for (int i = 0; i < tile; ++i) {
      sum += left[threadIdx.y][i] * right[i][threadIdx.x];
    }
    __syncthreads();
  }
  out[(row * side) + column] = sum;
}

__global__ void softmax(const float* in, float* out) {
  __shared__ float sums[block];
  const unsigned start = blockIdx.x * side;
  float sum = 0;
  for (unsigned i = threadIdx.x; i < side; i += block) {
    sum += expf(in[start + i]);
  }
  sums[threadIdx.x] = sum;
  for (unsigned half = block / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) {
      sums[threadIdx.x] += sums[threadIdx.x + half];
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < side; i += block) {
    out[start + i] = expf(in[start + i]) / sums[0];
  }
}

bool report(const char* name, void (*kernel)(const float*, float*), dim3 grid, dim3 threads,
            const float* in, float* out) {
  constexpr int launches = 50;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  for (int i = -launches; i < launches; ++i) {
    if (i == 0) {
      cudaEventRecord(start);
    }
    kernel<<<grid, threads>>>(in, out);
  }
  cudaEventRecord(stop);
  std::vector<std::uint32_t> bits(count);
  cudaMemcpy(bits.data(), out, count * sizeof(float), cudaMemcpyDeviceToHost);
  std::uint32_t hash = 0;
  for (const std::uint32_t word : bits) {
    hash = (hash * 31) + word;
  }
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, kernel);
  std::printf("%s %d %08x %.2f\n", name, attributes.ptxVersion, hash,
              milliseconds * 1000 / launches);
  return cudaGetLastError() == cudaSuccess;
}

}  // namespace

int main() {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = static_cast<float>(i * 7919 % 1009) / 1009;
  }
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  cudaMemcpy(in, values.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  const bool worked = report("square", square, {side / tile, side / tile}, {tile, tile}, in, out) &&
                      report("softmax", softmax, side, block, in, out);
  return worked ? 0 : 1;
}
