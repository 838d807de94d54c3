// Each copy of this file's object brings a module of 32 MiB, and adds its launch to the list.
// nvcc gives the names of an unnamed namespace external linkage, so only static ones can be copied.
// NOLINTBEGIN(misc-use-anonymous-namespace)
#include <cstddef>

bool add_launch(int (*launch)()) noexcept;

constexpr std::size_t table_size = std::size_t{32} << 20U;
static __device__ int result;

static __global__ void read_table(std::size_t last) {
  // Outside the kernel, the table would have a host copy of the same size.
  static volatile char table[table_size] = {7};
  result = table[0] + table[last];
}

static int launch() {
  read_table<<<1, 1>>>(table_size - 1);
  int value = 0;
  return cudaMemcpyFromSymbol(&value, result, sizeof value) == cudaSuccess ? value : -1;
}

[[maybe_unused]] static const bool is_added = add_launch(launch);
// NOLINTEND(misc-use-anonymous-namespace)
