"""any beside numbers, SERVE_REACHED, FOLD and KEEP_PTX, from the plan to the built file."""

import pytest

from support.program import program
from support.tools import in_ci, run

pytestmark = pytest.mark.configure

RELEASE = "9.0 10.0 10.3 12.0 12.1"


@pytest.mark.parametrize(
    ("gpus", "fold", "keywords", "images"),
    [
        ("8.0 10.0 10.3 12.0+PTX", "", "ARCHS any 10.0f", "8.0 10.0f 12.0-virtual 12.0"),
        ("8.0 10.0", "", "ARCHS 10.0a ANY", "8.0 10.0a 10.3(8.0)"),
        ("8.0", "", "ARCHS any 10.0f", "8.0"),
        ("10.0", "", "ARCHS 10.0 10.3a", "10.0"),
        ("10.0", "", "ARCHS 10.0 10.3a SERVE_REACHED", "10.0 10.3a"),
        ("10.0a", "", "ARCHS 10.0 10.3a SERVE_REACHED", "10.0"),
        (RELEASE, "10.3 12.1", "", "9.0 10.0 12.0"),
        (RELEASE, "B300,sm_121", "ARCHS any 10.3a", "9.0 10.0 10.3a 12.0"),
        ("10.3 12.0a 12.1", "10.3 12.1", "", "10.3 12.0a 12.1"),
        ("8.0 9.0", "", "ARCHS 8.0+PTX KEEP_PTX", "8.0-virtual 8.0 9.0(8.0)"),
        ("8.0 9.0", "", "KEEP_PTX", "8.0 9.0-virtual 9.0"),
    ],
)
def test_images(project, gpus, fold, keywords, images):
    code = f"""
        add_library(ops)
        smfit_target(ops {f"FOLD {fold}" if fold else ""})
        smfit_kernel(ops k SOURCES k.cu {keywords})"""
    project.configure(code, SMFIT_GPUS=gpus).ok()
    assert project.planned()["k"] == images.split()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("smfit_target(ops FOLD 10.0f)", "10.0f in FOLD of smfit_target(ops) is not one GPU"),
        ("smfit_target(ops FOLD)", "FOLD in smfit_target(ops) has no value"),
        ("smfit_kernel(ops k ARCHS 9.0a KEEP_PTX)", "has nothing to keep"),
    ],
)
def test_refusals(project, call, message):
    project.configure(f"add_library(ops a.cu)\n{call}").fails(message)


@pytest.mark.build
@pytest.mark.parametrize("rdc", in_ci(["", "RDC"], "RDC"))
def test_the_file_the_header_and_verify_follow(project, rdc):
    project.write(
        "host.cpp",
        """#include "ops.smfit.h"
        using namespace smfit_kernels::ops;
        static_assert(wide_arch(10, 3) == 1000 && wide_arch(8, 9) == 800);
        static_assert(tuned_arch(10, 3) == 1030 && tuned_arch(10, 0) == 0);
        static_assert(kept_arch(12, 0) == 800 && !wide(12, 0));""",
    )
    code = f"""
        set(SMFIT_ALLOW_MIXED_LINK ON)
        add_library(ops SHARED a.cu host.cpp)
        smfit_target(ops FOLD 8.9 VERIFY {rdc})
        smfit_kernel(ops wide SOURCES wide.cu ARCHS any 10.0f)
        smfit_kernel(ops tuned SOURCES tuned.cu ARCHS 10.3a SERVE_REACHED)
        smfit_kernel(ops kept SOURCES kept.cu ARCHS 8.0+PTX KEEP_PTX)"""
    project.configure(code, SMFIT_GPUS="8.0 8.9 10.0", SMFIT_PROGRAM=program()).ok()
    assert project.build().warnings == []
    assert project.plan()["request"]["folded"] == ["8.9"]
    built = project.built()
    assert (built["a"], built["wide"]) == ({"8.0", "10.0"}, {"8.0", "10.0f"})
    assert (built["tuned"], len(built["kept"])) == ({"10.3a"}, 3)
    plan = project.binary / "smfit-plan.json"
    run(program(), "inspect", "--plan", plan, project.binary / "libops.so").ok()


@pytest.mark.script
@pytest.mark.parametrize(
    ("gpus", "archs", "images"),
    [
        ("90;100;120", "any 10.0a 12.0f", "9.0-virtual 9.0 10.0a 12.0f"),
        ("100;120", "any 10.0a 12.0f", "9.0-virtual 10.0a 12.0f"),
        ("9.0 10.0", "any 10.0a", "9.0 10.0a 10.3(9.0)"),
        ("all-major", "any 10.0a 11.0f 12.0f", "7.5 8.0 9.0 10.0a 10.3-virtual 10.3 11.0f 12.0f"),
        ("9.0 12.0+PTX", "any 12.0f 12.0+PTX", "9.0 12.0-virtual 12.0f"),
        ("8.0 9.0+PTX", "any 9.0a 9.0", "8.0 9.0-virtual 9.0a"),
    ],
)
def test_any_makes_no_plain_pass_for_a_gpu_that_needs_a_suffix(script, gpus, archs, images):
    assert script.images(gpus, archs).ok()["images"] == images.split()


@pytest.mark.parametrize("shared", ["common.cuh", "common.h", "common.cpp"])
def test_a_file_that_nvcc_does_not_compile_may_be_in_any_kernels(project, shared):
    project.write(shared, "")
    value = "" if shared.endswith(".cpp") else "DEFINITIONS TILE="
    code = f"""
        add_library(ops SHARED)
        smfit_kernel(ops plain SOURCES a.cu {shared} ARCHS 9.0 10.0 {value and value + "1"})
        smfit_kernel(ops family SOURCES b.cu {shared} ARCHS 10.0f {value and value + "2"})
        smfit_kernel(ops hopper SOURCES c.cu {shared} ARCHS 8.0+PTX)"""
    report = project.configure(code, SMFIT_GPUS="9.0 10.0").ok().out
    assert "CUB:" not in report
    assert "cost: 3 files, 4 passes" in report
