"""Holds the verdicts of smfit inspect against what the driver does on a GPU of capability 9.0."""

import pytest

from support.gpu import NO_CACHE, NO_JIT, needs_gpu
from support.inspection import Workshop, kernel_name, kernels_without_code, on, report
from support.tools import run

pytestmark = [pytest.mark.gpu, needs_gpu]
NO_KERNEL_IMAGE = -209

# Prints for each kernel its __CUDA_ARCH__, plus 1 for an `a` image, or else minus the error.
MAIN = """
#include <cuda_runtime.h>
#include <cstdio>
extern "C" __attribute__((weak)) void launch_a(int*), launch_b(int*);
int main() {
  int* out = nullptr;
  const cudaError_t start = cudaMallocHost(&out, sizeof *out);
  for (auto launch : {launch_a, launch_b}) {
    if (launch != nullptr) {
      launch(out);
      const cudaError_t error = start != cudaSuccess ? start : cudaGetLastError();
      std::printf("%d\\n", error == cudaSuccess && !cudaDeviceSynchronize() ? *out : -error);
    }
  }
}
"""


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "main.cpp").write_text(f"#include <initializer_list>\n{MAIN}")
    return Workshop(tmp_path)


def link(shop, *objects):
    return shop.nvcc("program", "--no-device-link", "main.cpp", *objects)


def launches(program, env):
    return [int(line) for line in run(program, env=env).ok().out.split()]


def check_against_the_driver(program):
    """Returns the report for 9.0, and what each launch gave."""
    file = report(program)
    results = launches(program, NO_CACHE)
    failed = [name for name, result in zip("ab", results) if result < 0]
    if failed:
        seen = "none" if len(failed) == len(results) else "partial"
    else:
        seen = "cubin" if launches(program, NO_JIT) == results else "jit"
    assert on(file, "9.0")["verdict"] == seen, results
    if seen == "partial":
        assert kernels_without_code(file, "9.0") == [kernel_name(name) for name in failed]
    return on(file, "9.0"), results


@pytest.mark.parametrize(
    ("images", "loads", "result"),
    [
        *(
            (images, None, NO_KERNEL_IMAGE)
            for images in ("7.5", "8.0", "8.9", "10.0", "10.0-virtual", "10.0f-virtual")
        ),
        ("9.0 9.0a", "9.0a", 901),
        ("9.0a 9.0", "9.0a", 901),
        ("9.0 9.0a-virtual", "9.0", 900),
        ("9.0-virtual 9.0a-virtual", "9.0a-virtual", 901),
        ("7.5-virtual 8.0-virtual 8.9-virtual", "8.9-virtual", 890),
        ("9.0(8.0)", "9.0", 800),
    ],
)
def test_one_module(shop, images, loads, result):
    gpu, results = check_against_the_driver(link(shop, shop.compile("a", images)))
    assert (gpu["loads"], results) == ([loads] if loads else [], [result])


def test_a_module_without_code_fails_only_its_own_launches(shop):
    program = link(shop, shop.compile("a", "8.0"), shop.compile("b", "9.0"))
    assert check_against_the_driver(program)[1] == [NO_KERNEL_IMAGE, 900]


def test_a_module_without_device_code_fails_nothing(shop):
    program = link(shop, shop.compile("a", "9.0"), shop.compile("host", "8.0", source="int x;"))
    assert check_against_the_driver(program)[1] == [900]


@pytest.mark.parametrize(
    ("a", "b", "linked", "verdict"),
    [
        ("9.0", "9.0a", "9.0a", "cubin"),
        ("9.0", "9.0a", "9.0", "cubin"),
        ("9.0", "8.0-virtual", "9.0", "cubin"),
        ("8.0 9.0", "8.0", "8.0 9.0", "partial"),
        ("8.0", "8.0", "8.0 9.0", "none"),
        # No linked image fits, so the driver turns to the relocatable code.
        ("8.0 9.0", "8.0 9.0", "8.0", "cubin"),
        ("9.0", "9.0", "7.5", "cubin"),
        ("8.0 9.0a", "8.0 9.0", "8.0", "cubin"),
        ("8.0 8.0-virtual", "8.0 9.0", "8.0", "jit"),
        ("8.0", "8.0", "8.0", "none"),
        ("8.0 8.0-lto", "8.0 8.0-lto", "8.0", "none"),
        ("8.0 9.0", "8.0", "8.0", "partial"),
        ("8.0", "8.0 9.0", "8.0", "partial"),
        ("8.0 8.0-virtual", "8.0", "8.0", "partial"),
        ("8.0 8.0-virtual", "10.0a", "8.0", "partial"),
    ],
)
def test_relocatable_code(shop, a, b, linked, verdict):
    objects = [shop.compile("a", a, "-rdc=true"), shop.compile("b", b, "-rdc=true")]
    program = link(shop, *objects, shop.device_link("link", linked, *objects))
    assert check_against_the_driver(program)[0]["verdict"] == verdict


def test_relocatable_code_beside_a_file_without_device_code(shop):
    objects = [
        shop.compile("a", "8.0 9.0", "-rdc=true"),
        shop.compile("host", "8.0", "-rdc=true", source="int x;"),
    ]
    check_against_the_driver(link(shop, *objects, shop.device_link("link", "8.0", *objects)))


def test_two_device_links_in_one_program(shop):
    a, b = shop.compile("a", "8.0 9.0", "-rdc=true"), shop.compile("b", "8.0", "-rdc=true")
    links = [shop.device_link("first", "8.0", a), shop.device_link("second", "8.0 9.0", b)]
    assert check_against_the_driver(link(shop, a, b, *links))[0]["verdict"] == "partial"
