"""clang as the CUDA compiler."""

import json

import pytest

from devtools import platforms
from support.compile_db import diff
from support.inspection import report, verdicts
from support.program import program
from support.project import OPENING, Project
from support.tools import cmake_program, run

pytestmark = pytest.mark.build
matrix = pytest.mark.matrix


@pytest.fixture(scope="module")
def clang():
    return platforms.find_clang() or pytest.skip("clang for CUDA is not installed")


@pytest.fixture(scope="module")
def project(tmp_path_factory, clang):
    cmake = cmake_program(platforms.CLANG_CMAKE)
    project = Project(cmake, tmp_path_factory.mktemp("clang") / "source", None, compiler=clang)
    project.configure(
        f"{OPENING}smfit_target(ops VERIFY)",
        fresh=True,
        CMAKE_CUDA_FLAGS=platforms.CLANG_FLAGS,
        CUDAToolkit_ROOT=platforms.CLASSIC_TOOLKIT,
        SMFIT_PROGRAM=program(),
        SMFIT_GPUS="8.6 9.0 10.0f 12.0+PTX",
    ).ok()
    return project


def test_each_gpu_gets_its_own_pass(project):
    out = project.configure(f"{OPENING}smfit_target(ops VERIFY)").ok().out
    assert "clang with CUDA 12.9" in out
    assert "clang gives each cubin its own pass, so 12.0(8.0) is built as 12.0" in out
    assert project.build().warnings == []
    assert project.built() == {
        "entry": {"8.6", "9.0", "10.0f", "12.0", "12.0-virtual"},
        "gemm_sm90": {"9.0a"},
        "gemm_sm100": {"10.0f"},
        "gemm": {"8.0", "8.0-virtual", "12.0"},
    }
    file = report(project.binary / "libops.so")
    assert (file["targets"], verdicts(file, "8.6 9.0 12.0")) == (["ops"], "cubin cubin cubin")

    before = project.binary.with_name("before.json")
    before.write_text((project.binary / "compile_commands.json").read_text())
    project.configure(SMFIT_GPUS="8.6 9.0 10.0f 12.0").ok()
    result = diff("--json", "--gpus", "8.6 12.0+PTX", before, project.binary)
    assert json.loads(result.out)["lost"] == ["later"]


@matrix
def test_what_it_cannot_do_is_an_error_only_where_it_is_asked_for(project):
    out = project.configure(f"{OPENING}smfit_target(ops MEASURED)", SMFIT_COMPRESS="size").ok().out
    assert "cannot share the passes of clang" in out
    assert "have no effect with clang" in out
    project.configure(f"{OPENING}smfit_target(ops RDC)").fails("cannot plan with clang")
    project.configure(OPENING, SMFIT_GPUS="11.0 8.8").fails("asks for 8.8")


@matrix
def test_the_default_of_cmake_is_no_choice_and_the_header_compiles(project):
    project.write("entry.cu", '#include "ops.smfit.h"\n__global__ void k() {}')
    project.configure(OPENING, SMFIT_GPUS="", SMFIT_DEFAULT_GPUS="8.0 9.0-virtual").ok()
    project.build()
    assert project.built()["entry"] == {"8.0", "9.0", "9.0-virtual"}


@matrix
def test_flags(clang):
    compiler = f"{clang} --cuda-path={platforms.CLASSIC_TOOLKIT}"
    result = run(program(), "flags", "--nvcc", compiler, "--gpus", "9.0+PTX", "--archs", "8.0+PTX")
    assert result.ok().out.split()[:-6] == [
        "--no-cuda-include-ptx=all",
        "--cuda-include-ptx=sm_80",
        "--cuda-gpu-arch=sm_80",
        "--cuda-gpu-arch=sm_90",
    ]
