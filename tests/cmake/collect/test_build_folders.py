"""A build folder keeps its toolkit and its request."""

import pytest

from support.project import LOAD
from support.tools import literal, nvcc_program

pytestmark = pytest.mark.configure


@pytest.mark.build
def test_a_toolkit_that_a_subdirectory_chose(project):
    project.lists(
        f"""
        set(CMAKE_CUDA_COMPILER {literal(nvcc_program("12.4"))})
        enable_language(CUDA)
        add_executable(app app.cu)
        smfit_target(app RDC GPUS 6.0 7.0 8.0)""",
        "sub",
    )
    start = f"cmake_minimum_required(VERSION 3.20)\nproject(top CXX)\n{LOAD}"
    project.lists("add_subdirectory(sub)", start=start).binary.mkdir()
    for folders in ([nvcc_program("13.0").parent], [nvcc_program("13.0").parent], []):
        path = ":".join([*map(str, folders), "/usr/bin:/bin"])
        project.configure(env={"PATH": path, "CMAKE_GENERATOR": "Unix Makefiles"}).ok()
        assert project.plan("app")["device_link"]["images"] == ["6.0", "7.0", "8.0"]


@pytest.mark.parametrize(
    ("entries", "images"),
    [
        ({"_SMFIT_ENV_SMFIT_GPUS:INTERNAL": "8.6 9.0a"}, ["8.6", "9.0a"]),
        ({"_SMFIT_ENV_TORCH_CUDA_ARCH_LIST:INTERNAL": "8.9"}, ["8.9"]),
        ({"SMFIT_GPUS": "native", "_SMFIT_NATIVE_GPUS:INTERNAL": "8.0;12.0"}, ["8.0", "12.0"]),
    ],
)
def test_what_an_earlier_release_remembered_counts(project, entries, images):
    project.configure("add_library(ops a.cu)\nsmfit_target(ops)", **entries).ok()
    assert project.plan()["others"]["images"] == images
