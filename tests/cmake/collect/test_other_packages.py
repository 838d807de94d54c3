"""A project that uses FindCUDA or Torch, or that rewrites the request."""

import pytest

from support.project import LOAD
from support.tools import NO_GPU, nvcc_program

pytestmark = pytest.mark.configure

ASK = "smfit_requested_gpus(gpus ENTRIES entries)\nshow(entries)"


@pytest.mark.script
@pytest.mark.parametrize(
    "name", ["CUDA_NVCC_EXECUTABLE", "CUDA_TOOLKIT_ROOT_DIR", "CUDAToolkit_NVCC_EXECUTABLE"]
)
def test_the_nvcc_of_a_find_module_is_asked(script, name):
    nvcc = nvcc_program("12.4")
    value = nvcc.parents[1] if name.endswith("DIR") else nvcc
    env = {"CUDACXX": str(nvcc_program("13.0"))}
    result = script(ASK, cuda=None, env=env, SMFIT_GPUS="7.0", **{name: value}).ok()
    assert result["entries"] == ["7.0"]


@pytest.mark.parametrize("cmake", ["oldest"], indirect=True)
def test_with_the_real_findcuda(project):
    root = nvcc_program("12.4").parents[1]
    start = "cmake_minimum_required(VERSION 3.20)\nproject(demo CXX)\n"
    code = "unset(CMAKE_CUDA_COMPILER CACHE)\nfind_package(CUDA QUIET)\n"
    project.lists(f"{code}unset(CUDA_TOOLKIT_ROOT_DIR CACHE)\n{ASK}", start=start + LOAD)
    result = project.configure(CUDA_TOOLKIT_ROOT_DIR=root, SMFIT_GPUS="Volta").warns()
    assert result["entries"] == ["7.0+PTX"]


@pytest.mark.script
@pytest.mark.parametrize(
    "code",
    [
        "smfit_intersect(images GPUS Common)",
        "smfit_format(flags NVCC common+PTX)",
        f"set(SMFIT_GPUS 7.5 Common)\n{ASK}",
        f"set(SMFIT_GPUS native)\nset(SMFIT_NATIVE_FALLBACK Common)\n{ASK}",
    ],
)
def test_common_is_ambiguous_outside_the_list_of_pytorch(script, code):
    script(code, env=NO_GPU).fails("Common in", "is ambiguous: FindCUDA's list")


@pytest.mark.script
def test_auto_falls_back_only_in_the_list_of_pytorch(script):
    script(ASK, env=NO_GPU, SMFIT_GPUS="Auto").fails("SMFIT_GPUS says Auto, but no GPU was found")
    script("smfit_format(x NVCC ${TORCH_CUDA_ARCH_LIST})", TORCH_CUDA_ARCH_LIST="Common").ok()


# These are the variables that Torch leaves. tests/examples/test_torch.py has the real one.
TORCH = """
set(Torch_FOUND TRUE)
set(NVCC_FLAGS_EXTRA -gencode arch=compute_50,code=sm_50 -gencode arch=compute_80,code=sm_80)
list(JOIN NVCC_FLAGS_EXTRA " " flags)
string(APPEND CMAKE_CUDA_FLAGS " -DONNX ${flags} --expt-relaxed-constexpr")
add_library(ops a.cu)
smfit_target(ops)
"""
DEFAULTS = {"SMFIT_DEFAULT_GPUS": "8.6 9.0"}
DETECTED = {"CUDA_GPU_DETECT_OUTPUT": "5.0;8.0"}
ALL_MAJOR = ["5.0", "6.0", "7.0", "8.0", "9.0+PTX"]


@pytest.mark.parametrize(
    ("variables", "entries"),
    [
        ({}, ALL_MAJOR),
        (DEFAULTS, ["8.6", "9.0"]),
        (DEFAULTS | DETECTED, ["8.6", "9.0"]),
        (DEFAULTS | {"CMAKE_CUDA_FLAGS": "-gencode arch=compute_89,code=sm_89"}, ["8.9"]),
        (DETECTED, ["5.0", "8.0"]),
    ],
)
def test_a_guess_of_torch_is_no_choice(project, variables, entries):
    project.cuda = "12.4"
    report = project.configure(TORCH, **variables).ok().out
    assert project.plan()["request"]["entries"] == entries
    is_default = project.plan()["request"]["source"].startswith("the default")
    assert ("its guess gives way to" in report) == is_default
    assert "is not used" not in report


@pytest.mark.parametrize(
    ("before", "gpus", "is_used"),
    [
        ("smfit_requested_gpus(gpus ENTRIES list)", "${list} 12.0a", True),
        ("", "cubins ${CMAKE_CUDA_ARCHITECTURES}", True),
        ("", "12.0a", False),
        ("smfit_requested_gpus(gpus)\nset(CMAKE_CUDA_ARCHITECTURES 90)", "${gpus}", False),
    ],
)
def test_an_input_that_the_project_rewrites_is_not_called_unused(project, before, gpus, is_used):
    code = f"{before}\nadd_library(ops a.cu)\nsmfit_target(ops GPUS {gpus})"
    report = project.configure(code, CMAKE_CUDA_ARCHITECTURES="80;89").ok().out
    assert ("CMAKE_CUDA_ARCHITECTURES is not used" not in report) == is_used


def test_architectures_on_a_source_get_a_note_until_it_is_in_a_kernel(project):
    code = """add_library(ops a.cu b.cu)
        set_source_files_properties(b.cu PROPERTIES CUDA_ARCHITECTURES 120f)
        smfit_target(ops GPUS 8.0 12.0)
        """
    note = "CMake ignores CUDA_ARCHITECTURES on a source such as b.cu"
    assert note in project.configure(code).ok().out
    assert note not in project.configure(f"{code}smfit_kernel(ops k SOURCES b.cu)").ok().out


def test_targets_that_share_a_request_print_its_notes_once(project):
    code = "add_library(ops a.cu)\nadd_library(two a.cu)\nsmfit_target(ops)\nsmfit_target(two)"
    report = project.configure(code, SMFIT_DEFAULT_GPUS="7.0 8.0").ok().out
    assert report.count("7.5 is added, for the GPUs on which a dropped entry also ran") == 1
    assert len(project.plan("two")["notes"]) == 2


@pytest.mark.script
def test_a_project_that_only_takes_flags_hears_what_its_default_list_loses(script):
    result = script("smfit_intersect(images FLAGS flags)", SMFIT_DEFAULT_GPUS="6.0 8.0")
    assert "the default list loses 6.0 under CUDA 13.0" in result.with_notes().err
