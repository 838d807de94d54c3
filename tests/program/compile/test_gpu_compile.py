"""The programs that sharing by flags would break, run on the GPU."""

import pytest

from support.gpu import NO_JIT, needs_gpu
from support.inspection import gencode, succeed
from support.measuring import compiled, lookups
from support.tools import nvcc_program

pytestmark = [pytest.mark.gpu, needs_gpu]

FILL = """#include <thrust/execution_policy.h>
#include <thrust/fill.h>
void fill(unsigned* keys, int count) { thrust::fill(thrust::device, keys, keys + count, 7U); }
"""
SORT = """#include <cub/device/device_radix_sort.cuh>
#include <cstdio>
void fill(unsigned* keys, int count);
int main() {
  const int count = 1 << 22;
  unsigned *in, *out;
  cudaMallocManaged(&in, count * 4);
  cudaMallocManaged(&out, count * 4);
  fill(in, count);
  cudaDeviceSynchronize();
  for (int at = 0; at < count; ++at) in[at] = at * 2654435761U % count;
  void* scratch = nullptr;
  size_t size = 0;
  cub::DeviceRadixSort::SortKeys(scratch, size, in, out, count);
  cudaMalloc(&scratch, size);
  cub::DeviceRadixSort::SortKeys(scratch, size, in, out, count);
  cudaDeviceSynchronize();
  int right = 0;
  for (int at = 0; at < count; ++at) right += out[at] == at;
  std::printf("%d", right);
}
"""
MAIN = """#include <cstdio>
int main() {
  int* out;
  cudaMallocManaged(&out, 1024);
  cudaMemset(out, 0, 1024);
  kernel<<<1, THREADS>>>(out);
  cudaDeviceSynchronize();
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  std::printf("%d %d", out[255], attributes.ptxVersion);
}
"""
ASSUMED = """#define THREADS 256
__global__ void kernel(int* out) {
#ifdef __CUDA_ARCH__
  __builtin_assume(threadIdx.x < (__CUDA_ARCH__ < 900 ? 128 : 256));
#endif
  out[threadIdx.x] = threadIdx.x / 128;
}
"""
LOCK = """#define THREADS 32
__global__ void kernel(int* out) {
  for (int tries = 0; atomicCAS(out, 0, 1) != 0; ++tries) {
    if (tries == 1000000) return;
  }
  atomicAdd(out + 255, 1);
  __threadfence();
  atomicExch(out, 0);
}
"""


def linked_and_run(folder, *words, cuda="13.0"):
    succeed(nvcc_program(cuda), "-Wno-deprecated-gpu-targets", *words, "-o", "program", cwd=folder)
    return succeed(folder / "program", env=NO_JIT)


@pytest.mark.parametrize("flags", [[], ["-rdc=true"]])
def test_a_shared_thrust_file_beside_a_plain_cub_sort(tmp_path, flags):
    (tmp_path / "fill.cu").write_text(FILL)
    (tmp_path / "sort.cu").write_text(SORT)
    log = compiled(tmp_path, ["--share", "--drop-repeats"], "fill", "8.0 9.0", *flags, bare=False)[
        1
    ]
    assert (log["plain"], log["dropped"]) == (None, 0)
    words = [*gencode("8.0 9.0"), *flags, "fill.o", "sort.cu"]
    assert linked_and_run(tmp_path, *words) == str(1 << 22)


@pytest.mark.parametrize(
    ("text", "images", "cuda", "shared", "said"),
    [
        (ASSUMED, "8.0 9.0", "13.0", 0, "1 90"),
        (LOCK, "7.5 9.0", "13.0", 1, "32 90"),
        (LOCK, "6.1 7.0 9.0", "12.9", 1, "32 90"),
    ],
    ids=["assumed", "lock", "lock-beside-pascal"],
)
def test_a_kernel_gives_what_it_gives_under_nvcc(tmp_path, text, images, cuda, shared, said):
    (tmp_path / "a.cu").write_text(text + MAIN)
    options = ["--drop-repeats", "--across-10.0"]
    assert compiled(tmp_path, options, "a", images, cuda=cuda, bare=False)[1]["shared"] == shared
    assert linked_and_run(tmp_path, *gencode("9.0"), "a.o", cuda=cuda) == said


@pytest.mark.parametrize("flags", [[], ["-rdc=true"], ["-g", "-G"]])
def test_a_stored_host_step_runs_the_new_kernel(tmp_path, flags):
    for value in (7, 8):
        kernel = f"__global__ void kernel(int* out) {{ out[255] = {value}; }}\n"
        (tmp_path / "a.cu").write_text("#define THREADS 1\n" + kernel + MAIN)
        log = compiled(tmp_path, [], "a", "8.0 9.0", "-t2", *flags, bare=False)[1]
        assert linked_and_run(tmp_path, *gencode("9.0"), *flags, "a.o") == f"{value} 90"
    assert lookups(log, "host compiler") == ["hit"]
