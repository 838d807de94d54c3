"""native. A stand-in for __nvcc_device_query plays the GPUs; test_gpu.py has a real one."""

import pytest

from support.tools import NO_GPU, executable, nvcc_program

pytestmark = pytest.mark.script

ASK = "smfit_requested_gpus(gpus SOURCE source)\nshow(gpus source)"


def toolkit_with_gpus(folder, answer, cuda="13.0"):
    executable(folder / "__nvcc_device_query", f"echo asked >> {folder}/log\nprintf '{answer}'")
    return executable(folder / "nvcc", f'exec "{nvcc_program(cuda)}" "$@"')


def ask(script, nvcc, **variables):
    return script(ASK, cuda=None, CMAKE_CUDA_COMPILER=nvcc, SMFIT_GPUS="Native", **variables)


def test_several_gpus(script, tmp_path):
    nvcc = toolkit_with_gpus(tmp_path, "120,86,86")
    assert ask(script, nvcc, SMFIT_NATIVE_FALLBACK="7.5").ok()["gpus"] == ["8.6", "12.0"]


@pytest.mark.parametrize(
    ("answer", "cuda", "message"),
    [
        ("120", "12.4", "found a 12.0 GPU, which is newer than the toolkit, CUDA 12.4"),
        ("103", "12.8", "found a 10.3 GPU, which is newer than the toolkit, CUDA 12.8"),
        ("130", "13.0", "ask for 12.1+PTX"),
        ("61", "13.0", "found a 6.1 GPU, which CUDA 13.0 no longer supports"),
    ],
)
def test_a_gpu_that_the_toolkit_lacks(script, tmp_path, answer, cuda, message):
    ask(script, toolkit_with_gpus(tmp_path, answer, cuda)).fails(message)


def test_no_gpu_stops_with_advice(script, tmp_path):
    # The real query, found through a wrapper that does not have it alongside.
    nvcc = executable(tmp_path / "nvcc", f'exec "{nvcc_program("13.0")}" "$@"')
    ask(script, nvcc, env=NO_GPU).fails(
        "SMFIT_GPUS says native, but no GPU was found",
        "__nvcc_device_query failed",
        "SMFIT_NATIVE_FALLBACK",
    )


def test_no_gpu_uses_the_fallback(script):
    result = script(ASK, env=NO_GPU, SMFIT_GPUS="native 8.0", SMFIT_NATIVE_FALLBACK="Hopper")
    assert result.with_notes()["gpus"] == ["8.0", "9.0"]
    assert result["source"] == ["SMFIT_GPUS through SMFIT_NATIVE_FALLBACK"]


@pytest.mark.parametrize(
    ("fallback", "message"),
    [("native", "cannot be native"), ("ON", '"ON" in SMFIT_NATIVE_FALLBACK')],
)
def test_bad_fallback(script, fallback, message):
    script(ASK, SMFIT_GPUS="native", SMFIT_NATIVE_FALLBACK=fallback).fails(message)


def test_hardware_is_asked_only_for_a_winning_native(script, tmp_path):
    nvcc = toolkit_with_gpus(tmp_path, "86")
    result = script(
        ASK, cuda=None, CMAKE_CUDA_COMPILER=nvcc, SMFIT_GPUS="9.0", TORCH_CUDA_ARCH_LIST="native"
    )
    assert result.with_notes()["gpus"] == ["9.0"]
    assert not (tmp_path / "log").exists()


@pytest.mark.configure
def test_a_build_folder_asks_once(project, tmp_path):
    nvcc = toolkit_with_gpus(tmp_path / "toolkit", "86")
    project.lists(f'set(CMAKE_CUDA_COMPILER "{nvcc}")\n{ASK}\nsmfit_format(x TORCH native)')
    for _ in range(2):
        assert project.configure(SMFIT_GPUS="native").ok()["gpus"] == ["8.6"]
    assert (tmp_path / "toolkit/log").read_text() == "asked\n"


@pytest.mark.configure
def test_a_native_gpu_below_min(project, tmp_path):
    nvcc = toolkit_with_gpus(tmp_path / "toolkit", "75,90")
    code = f'set(CMAKE_CUDA_COMPILER "{nvcc}")\nadd_library(ops a.cu)\nsmfit_target(ops MIN 8.0'
    project.configure(code + ")", SMFIT_GPUS="native").fails("found a 7.5 GPU, which is below")
    project.configure(code + " TRIM)").ok()
    assert project.plan()["request"]["gpus"] == ["9.0"]
