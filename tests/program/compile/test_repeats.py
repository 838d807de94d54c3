"""smfit compile --drop-repeats leaves out the images that only repeat others."""

import pytest

from support.inspection import inspect
from support.measuring import NEWER, SAME, compile_with, compiled, write

pytestmark = pytest.mark.build

DROP = ["--drop-repeats"]


@pytest.mark.parametrize(
    ("text", "images", "left"),
    [
        (SAME, "7.5-virtual 8.6 8.9 9.0 9.0-virtual", "7.5-virtual 8.6 9.0"),
        (NEWER, "8.0-virtual 8.9-virtual 9.0-virtual", "8.0-virtual 9.0-virtual"),
        (SAME, "8.6(8.0) 8.9(8.0)", "8.6"),
        (SAME, "12.0a 12.1a", "12.0f"),
        (SAME, "9.0-virtual 12.0-virtual", "9.0-virtual 12.0-virtual"),
        # Tegra parts take no other GPU's cubin.
        (SAME, "8.6 8.7", "8.6 8.7"),
        # 8.9 would get the PTX of 8.6.
        (NEWER.replace(">= 900", "== 860"), "8.0-virtual 8.6-virtual 8.9-virtual", None),
        (NEWER.replace(">= 900", "== 1210"), "12.0a 12.1a", None),
    ],
)
def test_repeats_are_dropped(folder, text, images, left):
    write(folder, text)
    assert sorted(compiled(folder, DROP, "a", images)[0]) == sorted((left or images).split())


@pytest.mark.parametrize(
    ("text", "flags", "said"),
    [
        (SAME, ["-rdc=true"], "it is relocatable"),
        ("#include <cub/util_device.cuh>\n" + SAME, [], "it holds CUB or Thrust"),
        (SAME + "int f(cudaFuncAttributes a) { return a.ptxVersion; }", [], "it reads a kernel's"),
    ],
)
def test_where_labels_count_all_images_stay(folder, text, flags, said):
    (folder / "a.cu").write_text(text)
    codes, log = compiled(folder, DROP, "a", "8.6 8.9", *flags, bare=False)
    assert list(codes) == ["8.6", "8.9"]
    assert said in log["kept"]


def test_the_driver_api_header_alone_keeps_nothing(folder):
    (folder / "a.cu").write_text("#include <cuda.h>\n" + SAME)
    assert list(compiled(folder, DROP, "a", "8.6 8.9", bare=False)[0]) == ["8.6"]


def test_a_family_cubin_meets_what_its_twins_were_asked_for(folder):
    compiled(folder, DROP, "a", "12.0a 12.1a")
    inspect("--require", "12.0a 12.1a", "--strict", folder / "a.o").ok()


BOUNDED = """template <int N> __device__ __forceinline__ void body(float* p, int n) {
  float a[N];
#pragma unroll
  for (int i = 0; i < N; ++i) a[i] = p[i * n];
#pragma unroll 1
  for (int r = 0; r < n; ++r) {
#pragma unroll
    for (int i = 0; i < N; ++i) a[i] = a[i] * a[(i + 7) % N] + p[r];
  }
#pragma unroll
  for (int i = 0; i < N; ++i) p[i * n] = a[i];
}
__global__ void small(float* p, int n) { body<8>(p, n); }
"""


@pytest.mark.parametrize("options", [DROP, [*DROP, "--share"]])
def test_one_kernel_with_other_registers_keeps_its_cubin(folder, options):
    write(
        folder,
        BOUNDED
        + "__global__ void __launch_bounds__(64, 24) k(float* p, int n) { body<48>(p, n); }",
    )
    ours = compiled(folder, options, "a", "8.6 8.9")[0]
    assert ours == compiled(folder, None, "a", "8.6 8.9")[0]


@pytest.mark.parametrize("options", [DROP, [*DROP, "--share"]])
def test_an_error_of_ptxas_for_a_twin_is_not_hidden(folder, options):
    write(folder, SAME + "__global__ void __launch_bounds__(1024, 2) big(int* p) { *p = 1; }")
    result = compile_with(folder, options, "a", "8.0 8.6", "-Werror=all-warnings")
    result.fails("threads per SM")


def test_the_images_that_stay_are_those_of_nvcc(folder):
    images = "8.0-virtual 8.6 8.9 9.0 9.0-virtual"
    ours, theirs = (compiled(folder, way, "a", images)[0] for way in (DROP, None))
    assert ours == {name: theirs[name] for name in ("8.0-virtual", "8.6", "9.0")}
