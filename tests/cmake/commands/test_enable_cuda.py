"""smfit_enable_cuda takes the lists that CMake's own compiler check refuses."""

import re

import pytest

from support.project import LOAD, Project
from support.tools import QUICK_NVCC, cmake_program, in_ci

pytestmark = pytest.mark.build

START = f"cmake_minimum_required(VERSION 3.20)\nproject(demo CXX)\n{LOAD}"
CODE = """
smfit_enable_cuda()
add_library(ops a.cu)
smfit_target(ops MIN 8.0 TRIM)
add_library(plain a.cu)"""


def configure(tmp_path, release, env=None, code=CODE, **variables):
    project = Project(cmake_program(release), tmp_path / "source", None)
    project.lists(code, start=START)
    return project, project.configure(fresh=True, env=QUICK_NVCC | (env or {}), **variables)


@pytest.mark.parametrize("release", in_ci(["oldest", "3.24", "3.28", "newest"], "oldest"))
@pytest.mark.parametrize("way", in_ci(["CMAKE_CUDA_ARCHITECTURES", "CUDAARCHS"], "CUDAARCHS"))
def test_any_spelling(tmp_path, release, way):
    setting = {way: "T4;9.0a;120f-real"}
    arguments = {"env": setting} if way == "CUDAARCHS" else setting
    project, result = configure(tmp_path, release, **arguments)
    assert "is not used" not in result.ok().out
    for _ in range(2):
        assert project.plan()["others"]["images"] == ["9.0a", "12.0f"]
        assert way in project.plan()["request"]["source"]
        assert re.findall(r"sm_\w+", project.commands("plain")["a.cu"]) == [
            "sm_75",
            "sm_90a",
            "sm_120f",
        ]
        project.configure().ok()


def test_a_bad_entry_gets_smfits_message_before_the_compiler_check(tmp_path):
    project, result = configure(tmp_path, "newest", CMAKE_CUDA_ARCHITECTURES="60;70;80")
    result.fails("smfit: CMAKE_CUDA_ARCHITECTURES asks for 6")
    assert "CUDA compiler identification" not in result.out
    project.configure(env=QUICK_NVCC, SMFIT_SKIP_UNSUPPORTED="ON").warns("asks for 7")
    assert project.plan()["request"]["gpus"] == ["8.0"]
