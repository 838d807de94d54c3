"""smfit compile --share gives a pass the optimized PTX of a lower one that has its program."""

import pytest

from support import lowering
from support.measuring import (
    NO_STORE,
    PROVED,
    SAME,
    CountedNvcc,
    compile_with,
    compiled,
    same_as_nvcc,
    write,
)
from support.tools import in_ci

pytestmark = pytest.mark.build

SHARE = ["--share"]


@pytest.mark.parametrize(
    ("options", "images", "cuda", "shared"),
    [
        ([], "8.0 9.0 10.0 12.0", "13.0", 0),
        (SHARE, "8.0 9.0 10.0 12.0", "13.0", 2),
        (["--across-10.0"], "8.0 9.0 10.0 12.0", "13.0", 3),
        (["--across-10.0"], "5.2 6.1 7.0 9.0", "12.9", 2),
    ],
)
def test_the_lines_that_sharing_does_not_cross(folder, options, images, cuda, shared):
    codes, log = compiled(folder, options, "a", images, cuda=cuda)
    assert (list(codes), log["shared"]) == (images.split(), shared)


def test_the_source_sees_the_whole_list(folder):
    write(folder, "__device__ int list[] = {__CUDA_ARCH_LIST__};\n" + SAME)
    codes, _ = compiled(
        folder, [*SHARE, "--drop-repeats"], "a", "8.0-virtual 8.6-virtual 9.0-virtual"
    )
    assert b"{32, 3, 0, 0, 92, 3, 0, 0, 132, 3" in codes["8.0-virtual"]


def test_lines_count_where_the_code_records_them(folder):
    write(folder, f"#if __CUDA_ARCH__ < 900\n{SAME}#else\n{SAME}#endif\n")
    assert compiled(folder, SHARE, "a", "8.0 9.0")[1]["shared"] == 1
    assert compiled(folder, SHARE, "a", "8.0 9.0", "-lineinfo")[1]["shared"] == 0


def test_ptx_that_only_a_later_gpu_refuses(folder):
    write(folder, '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }')
    result = compile_with(folder, ["--across-10.0"], "a", "9.0a 10.0-virtual")
    assert result.fails("wgmma.fence").status == 255
    assert not (folder / "a.o").exists()


@pytest.mark.parametrize("threads", [[], ["--threads", "3"]])
@pytest.mark.parametrize(("last", "programs"), [("0", 1), ("ARCH == 860", 2)])
def test_each_program_is_optimized_once(folder, last, programs, threads):
    write(folder, f"__global__ void k(int* out) {{ *out = {last}; }}")
    nvcc = CountedNvcc(folder / "bin")
    same_as_nvcc(folder, SHARE, "a", "8.0 8.6 8.9", *threads, nvcc=nvcc.path, env=NO_STORE)
    assert nvcc.take_runs() == (3, programs)


def test_shared_ptx_never_reaches_a_compile_without_the_option(folder):
    refuse = 'static __device__ __noinline__ void no(int arch) { printf("%d", arch); __trap(); }'
    (folder / "a.cu").write_text(f"#include <cstdio>\n{refuse}\n{CALL.format('no')}")
    assert compiled(folder, SHARE, "a", "8.0 9.0", bare=False)[1]["shared"] == 1
    same_as_nvcc(folder, [], "a", "8.0 9.0", bare=False)


CALL = "__global__ void k() {{\n#ifdef __CUDA_ARCH__\n{}(__CUDA_ARCH__);\n#endif\n}}"
WEAK = """#include <cstdio>
__attribute__((weak)) __device__ __noinline__ void no(int arch) { printf("%d", arch); __trap(); }
"""
NOT_SHARED = {
    "packed": ("__global__ void k(unsigned* p) { *p = __vmaxs2(__vadd2(*p, p[1]), 0); }", "__v"),
    "wide": ("__global__ void k(__int128* p) { *p = *p * p[1] / p[2]; }", "the type __int128"),
    "unknown": (
        'extern "C" __device__ int other(); __global__ void k(int* p) { *p = other(); }',
        "other",
    ),
    "weak": (WEAK + CALL.format("no"), ""),
}


@pytest.mark.parametrize("kind", in_ci(NOT_SHARED, "packed", "weak"))
def test_what_is_never_shared(folder, kind):
    text, named = NOT_SHARED[kind]
    (folder / "a.cu").write_text(text)
    log = same_as_nvcc(folder, SHARE, "a", "8.0 9.0", "-rdc=true", bare=False)
    assert (log["shared"], (log["doubt"] or "").startswith(named)) == (0, True)


def test_fast_tanh_is_that_of_each_architecture(folder):
    (folder / "a.cu").write_text("__global__ void k(float* o) { *o = tanhf(*o); }")
    same_as_nvcc(folder, SHARE, "a", "7.0 9.0", "-use_fast_math", cuda="12.9", bare=False)


UNUSED = """#include <cassert>
struct first { __device__ static void f(int x) { assert(x); } };
#define FIVE const float&, const float&, const float&, const float&, const float&
struct never_called { __device__ static void f(FIVE, FIVE, FIVE, FIVE) {
#if __CUDA_ARCH__ < 900
  assert(0);
#endif
} };
namespace types {
#if __CUDA_ARCH__ < 900
struct one { int a; }; struct two { float b; }; typedef int count;
#else
struct two { float b; }; struct one { int a; }; typedef int number; typedef number count;
#endif
}
__global__ void k(types::one* p, types::two* q) { types::count n = q->b; p->a = n; }
"""


def test_unused_strings_and_the_order_of_types_do_not_count(folder):
    (folder / "a.cu").write_text(UNUSED)
    assert same_as_nvcc(folder, SHARE, "a", "8.0 9.0", bare=False)["shared"] == 1


@pytest.mark.parametrize(
    ("cuda", "architectures"),
    [("13.0", (80, 90)), *(pytest.param(cuda, None, marks=pytest.mark.matrix) for cuda in PROVED)],
)
def test_no_listed_function_is_lowered_by_architecture(cuda, architectures):
    swept, differing = lowering.sweep(cuda, architectures)
    assert len(swept) > 500
    assert "__vadd2" in differing
    assert lowering.listed() & differing == set()
