// Prints the virtual architecture that CUB detects, and what some of its algorithms then do.
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

void launch_other();

namespace {

constexpr int count = 1 << 20;

// The input counts down to 0. `expected` gives each of the first `checked` outputs.
template <class Algorithm, class Expected>
bool check(const char* name, int checked, Algorithm algorithm, Expected expected) {
  std::vector<unsigned> values(count);
  for (int i = 0; i < count; ++i) {
    values[i] = count - 1 - i;
  }
  constexpr std::size_t size = count * sizeof(unsigned);
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  void* storage = nullptr;
  std::size_t bytes = 0;
  cudaMalloc(&in, size);
  cudaMalloc(&out, size);
  cudaMemcpy(in, values.data(), size, cudaMemcpyHostToDevice);
  cudaError_t status = algorithm(storage, bytes, in, out);
  if (status == cudaSuccess) {
    cudaMalloc(&storage, bytes);
    status = algorithm(storage, bytes, in, out);
  }
  if (status == cudaSuccess) {
    status = cudaMemcpy(values.data(), out, size, cudaMemcpyDeviceToHost);
  }
  bool right = status == cudaSuccess;
  for (int i = 0; i < checked; ++i) {
    right = right && values[i] == expected(i);
  }
  const char* verdict = right ? "right" : "wrong";
  std::printf("%s: %s\n", name, status == cudaSuccess ? verdict : cudaGetErrorName(status));
  std::fflush(stdout);
  cudaGetLastError();
  return right;
}

unsigned sum_up_to(long long last) { return (last + 1) * (2LL * (count - 1) - last) / 2; }

}  // namespace

int main() {
  launch_other();
  int version = 0;
  cub::PtxVersion(version);
  std::printf("detected: %d\n", version);
  bool right = check(
      "reduce", 1, [](auto&... all) { return cub::DeviceReduce::Sum(all..., count); },
      [](int) { return sum_up_to(count - 1); });
  right &= check(
      "scan", count, [](auto&... all) { return cub::DeviceScan::InclusiveSum(all..., count); },
      sum_up_to);
  right &= check(
      "sort", count, [](auto&... all) { return cub::DeviceRadixSort::SortKeys(all..., count); },
      [](int i) { return static_cast<unsigned>(i); });
  return right ? 0 : 1;
}
