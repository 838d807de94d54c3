"""What PyTorch 2.16 takes in TORCH_CUDA_ARCH_LIST, on its Python and its CMake side."""

import pytest

from support.tools import NO_GPU, executable, nvcc_program

pytestmark = pytest.mark.script

ASK = "smfit_requested_gpus(gpus ENTRIES entries SOURCE source)\nshow(entries source)"
COMMON = "8.0 8.6 8.9 9.0 9.0a 10.0 10.0a 11.0a 12.0 12.0a"


def only_in_full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("cuda", "text", "entries"),
    [
        ("13.0", "Hopper+PTX", "9.0+PTX"),
        ("13.0", "ampere+ptx", "8.0+PTX 8.6+PTX"),
        ("13.0", "Ampere+Tegra+PTX", "8.7+PTX"),
        ("13.0", "Blackwell+PTX", "10.0+PTX 10.3 12.0+PTX 12.1"),
        ("13.0", "H100+PTX", "9.0+PTX"),
        ("13.0", "8.6(8.0)+PTX", "8.0-virtual 8.6(8.0)"),
        ("13.0", "Common", COMMON),
        ("12.4", "Common", "5.0 8.0 8.6 8.9 9.0 9.0a"),
        ("12.4", "Common+PTX", "5.0 8.0 8.6 8.9 9.0+PTX 9.0a"),
        ("12.9", "Common", "5.0 " + COMMON.replace("11.0a", "10.1a")),
        ("13.0", "Hopper Rubin", "9.0+PTX"),
        only_in_full("13.5", "Rubin", "10.7+PTX"),
        only_in_full("13.5", "VR200", "10.7"),
        only_in_full("13.5", "Common", COMMON.replace("11.0a", "10.7 10.7a 11.0a")),
    ],
)
def test_value(script, cuda, text, entries):
    assert script(ASK, cuda=cuda, TORCH_CUDA_ARCH_LIST=text).ok()["entries"] == entries.split()


def test_a_pair_with_ptx_that_cmake_has_split(script):
    result = script(f"set(TORCH_CUDA_ARCH_LIST 8.6(8.0) +PTX)\n{ASK}").ok()
    assert result["entries"] == ["8.0-virtual", "8.6(8.0)"]


@pytest.mark.parametrize("text", ["Hoper+PTX", "Ampere+PTX+PTX", "all+PTX", "sm_90+PTX"])
def test_ptx_after_anything_else_is_refused(script, text):
    script(ASK, TORCH_CUDA_ARCH_LIST=text).fails(f'"{text}" in TORCH_CUDA_ARCH_LIST is not a GPU')


@pytest.fixture
def with_gpu(script, tmp_path):
    """A stand-in for __nvcc_device_query plays an 8.6 GPU."""
    executable(tmp_path / "__nvcc_device_query", "printf 86")
    nvcc = executable(tmp_path / "nvcc", f'exec {nvcc_program("13.0")} "$@"')
    return lambda **variables: script(ASK, cuda=None, CMAKE_CUDA_COMPILER=nvcc, **variables)


def test_auto_is_the_machines_gpus(with_gpu):
    assert with_gpu(TORCH_CUDA_ARCH_LIST="Auto").ok()["entries"] == ["8.6"]


def test_auto_without_a_gpu_is_common(script):
    result = script(ASK, env=NO_GPU, TORCH_CUDA_ARCH_LIST="Auto").with_notes()
    assert result["entries"] == COMMON.split()
    assert "says Auto and no GPU was found, so Common is used" in result.err
    result = script(ASK, env=NO_GPU, TORCH_CUDA_ARCH_LIST="Auto", SMFIT_NATIVE_FALLBACK="9.0")
    assert result.with_notes()["entries"] == ["9.0"]


def test_a_cross_build_never_takes_the_machines_gpus(with_gpu):
    cross = {"CMAKE_CROSSCOMPILING": "TRUE", "SMFIT_GPUS": "native"}
    with_gpu(**cross).fails("says native, but this is a cross build", "SMFIT_NATIVE_FALLBACK")
    assert with_gpu(**cross, SMFIT_NATIVE_FALLBACK="Orin").with_notes()["entries"] == ["8.7"]
