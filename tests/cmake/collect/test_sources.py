"""Sources that reach a target in less usual ways."""

import pytest

pytestmark = pytest.mark.configure


@pytest.mark.parametrize(
    "entry", ["$<$<BOOL:1>:h.cu>", "$<IF:1,h.cu,a.cu>", '"$<1:${CMAKE_SOURCE_DIR}/h.cu;a.cu>"']
)
def test_a_left_out_file_is_not_compiled_through_an_expression(project, entry):
    code = f"add_library(ops a.cu {entry})\nsmfit_kernel(ops h SOURCES h.cu ARCHS 9.0a)"
    project.configure(code, SMFIT_GPUS="8.0").ok()
    assert set(project.commands()) == {"a.cu"}


@pytest.mark.parametrize("name", ["missing.cu", "${CMAKE_CURRENT_BINARY_DIR}/missing.cu"])
def test_the_output_of_file_generate_is_a_source(project, name):
    code = f"""
        file(GENERATE OUTPUT missing.cu CONTENT "")
        add_library(ops)
        smfit_kernel(ops h SOURCES "{name}" ARCHS 9.0a)"""
    project.configure(code, SMFIT_GPUS="9.0").ok()
    assert "code=sm_90a" in project.commands()["missing.cu"]


def test_a_kernel_of_host_files_is_not_built(project):
    project.write("z.cpp", "")
    code = "add_library(ops a.cu)\nsmfit_kernel(ops h SOURCES z.cpp ARCHS 9.0a {})"
    project.configure(code.format(""), SMFIT_GPUS="9.0").warns("no source that nvcc compiles")
    assert project.planned() == {"h": []}
    assert "z.cpp" in project.commands()
    project.configure(code.format("REQUIRED")).fails("is REQUIRED, but has no code for 9.0")


def test_the_report_tells_of_a_unity_build(project):
    code = "add_library(ops a.cu b.cu)\nsmfit_target(ops)"
    report = project.configure(code, SMFIT_GPUS="9.0", CMAKE_UNITY_BUILD="ON").ok().out
    assert "note: UNITY_BUILD skips its CUDA files" in report
    assert set(project.commands()) == {"a.cu", "b.cu"}
