"""Runs built kernels on a GPU of capability 9.0."""

import functools

import pytest

from support import checked_in
from support.gpu import NO_JIT, needs_gpu
from support.tools import Script, cmake_program, run

LIBRARY = "example_projects/kernel_library"
pytestmark = [pytest.mark.gpu, needs_gpu]


@pytest.fixture
def build(tmp_path):
    return functools.partial(checked_in.build, cmake_program("any"), binary=tmp_path)


def checked(program, env=None):
    return [line for line in run(program, env=env).ok().out.splitlines() if "the CPU" in line]


def test_the_library_runs_its_wgmma_kernel(build, tmp_path):
    build(LIBRARY, SMFIT_GPUS="8.0 9.0 10.0 12.0")
    assert checked(tmp_path / "gemm_check", NO_JIT) == [
        "wgmma (__CUDA_ARCH__ 900): matches the CPU",
        "multiply picks wgmma: matches the CPU",
    ]


def test_without_hopper_the_fallback_needs_no_jit(build, tmp_path):
    build(LIBRARY, SMFIT_GPUS="8.0 9.0 10.0 12.0", GEMM_HOPPER="OFF")
    assert checked(tmp_path / "gemm_check", NO_JIT) == [
        "mma (__CUDA_ARCH__ 800): matches the CPU",
        "multiply picks mma: matches the CPU",
    ]

    # The control: as PTX, the same kernel does fail under that setting.
    build(LIBRARY, SMFIT_ALLOW_JIT="ON")
    result = run(tmp_path / "gemm_check", env=NO_JIT)
    assert result.status == 1
    assert "mma (__CUDA_ARCH__ 800): FAILED" in result.out


def test_every_kernel_with_code_for_the_gpu_is_right(build, tmp_path):
    build(LIBRARY, SMFIT_GPUS="all-major")
    assert checked(tmp_path / "gemm_check") == [
        "wgmma (__CUDA_ARCH__ 900): matches the CPU",
        "mma (__CUDA_ARCH__ 800): matches the CPU",
        "plain (__CUDA_ARCH__ 750): matches the CPU",
        "multiply picks wgmma: matches the CPU",
    ]


def test_a_build_for_other_gpus_says_so(build, tmp_path):
    build(LIBRARY, SMFIT_GPUS="8.0")
    result = run(tmp_path / "gemm_check")
    assert result.status == 1
    assert "No kernel was built for this GPU" in result.out


@pytest.mark.parametrize(
    ("gpus", "arch"), [("native", 900), ("9.0(8.0)", 800), ("7.5+PTX 8.9+PTX 10.0+PTX", 890)]
)
def test_the_driver_loads_the_expected_image(build, tmp_path, gpus, arch):
    build("example_projects/minimal", SMFIT_GPUS=gpus)
    assert run(tmp_path / "which_arch").ok().out == f"The kernel ran with __CUDA_ARCH__ {arch}\n"


def test_native_is_the_real_gpu(tmp_path):
    assert Script(cmake_program("any"), tmp_path).images("native").ok()["images"] == ["9.0"]


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
def test_cub_and_thrust_work_in_either_link_order(build, tmp_path, build_type):
    build("tests/projects/shared_launchers", CMAKE_BUILD_TYPE=build_type)
    for program in ("objects_narrow_first", "objects_wide_first", "control_wide_first"):
        assert run(tmp_path / program, env=NO_JIT).ok().out == "sorted\n"
    assert run(tmp_path / "control_narrow_first", env=NO_JIT).status != 0
