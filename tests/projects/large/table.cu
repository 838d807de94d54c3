// Each copy of this file's object brings a module of 32 MiB, and adds its launch to the list.
#include <cstddef>
#include <vector>

std::vector<int (*)()>& launches();

namespace {

constexpr std::size_t table_size = std::size_t{32} << 20U;
__device__ char table[table_size] = {7};
__device__ int result;

__global__ void read_table(std::size_t last) { result = table[0] + table[last]; }

int launch() {
  read_table<<<1, 1>>>(table_size - 1);
  int value = 0;
  return cudaMemcpyFromSymbol(&value, result, sizeof value) == cudaSuccess ? value : -1;
}

struct registration {
  registration() { launches().push_back(launch); }
} const registered;

}  // namespace
