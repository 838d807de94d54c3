// Sums the rows of a matrix of ones with the kernel that fits. The build defines HAS_<kernel> for
// those that it has compiled.
#include <cstddef>
#include <cstdio>
#include <vector>

#include "launchers.hpp"

namespace {

constexpr std::size_t rows = 100;
constexpr std::size_t columns = 50;

struct Kernel {
  const char* name;
  void (*launch)(Matrix, float*, cudaStream_t);
};

Kernel pick([[maybe_unused]] const cudaDeviceProp& gpu) {
#ifdef HAS_hopper
  if (gpu.major == 9 && gpu.minor == 0) {
    return {"hopper", launch_hopper};
  }
#endif
#ifdef HAS_generic
  return {"generic", launch_generic};
#else
  return {"none", nullptr};
#endif
}

}  // namespace

int main() {
  cudaDeviceProp gpu{};
  if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
    std::puts("no GPU");
    return 0;
  }
  const Kernel kernel = pick(gpu);
  const std::vector<__half> ones(rows * columns, __float2half(1));
  std::vector<float> sums(rows);
  __half* matrix = nullptr;
  float* results = nullptr;
  if (kernel.launch != nullptr) {
    cudaMalloc(reinterpret_cast<void**>(&matrix), ones.size() * sizeof(__half));
    cudaMalloc(reinterpret_cast<void**>(&results), rows * sizeof(float));
    cudaMemcpy(matrix, ones.data(), ones.size() * sizeof(__half), cudaMemcpyHostToDevice);
    kernel.launch({matrix, rows, columns}, results, nullptr);
    cudaMemcpy(sums.data(), results, rows * sizeof(float), cudaMemcpyDeviceToHost);
  }
  const cudaError_t status = cudaGetLastError();
  const bool right = status == cudaSuccess && sums == std::vector<float>(rows, columns);
  std::printf("%s: %s (%s)\n", kernel.name, right ? "right" : "wrong", cudaGetErrorString(status));
  return right ? 0 : 1;
}
