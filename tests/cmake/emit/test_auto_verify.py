"""VERIFY for a target that does not ask for it."""

import os

import pytest

from support.program import program
from support.tools import executable, in_ci

pytestmark = pytest.mark.configure

ON = {"SMFIT_AUTO_VERIFY": "ON"}
OPS = "add_library(ops SHARED a.cu)\n"
HOPPER = "smfit_kernel(ops hopper SOURCES hopper.cu ARCHS 9.0a)\n"
PORTABLE = "add_library(ops SHARED)\nsmfit_kernel(ops k SOURCES k.cu ARCHS 8.0+PTX)\n"


def is_checked(project, target="ops"):
    return f"verify --target {target} " in (project.binary / "build.ninja").read_text()


@pytest.mark.parametrize(
    ("code", "checked"),
    [
        (f"{OPS}smfit_target(ops)", False),
        (OPS + HOPPER, True),
        (f"set(SMFIT_AUTO_VERIFY OFF)\n{OPS}{HOPPER}", False),
        (f"{OPS}smfit_kernel(ops left_out SOURCES b.cu ARCHS 10.0a)", True),
        (f"{OPS}smfit_target(ops RDC)", True),
        (PORTABLE, False),
        (f"set(CMAKE_CUDA_COMPILER_LAUNCHER cached)\n{PORTABLE}", True),
        (OPS.replace("SHARED", "OBJECT") + HOPPER, True),
        (
            f"""{OPS}smfit_target(ops)
            add_library(lib STATIC)
            smfit_kernel(lib hopper SOURCES hopper.cu ARCHS 9.0a)
            target_link_libraries(ops lib)""",
            True,
        ),
    ],
)
def test_which_targets_are_checked(project, code, checked):
    project.generator = "Ninja"
    project.configure(code, env={"SMFIT_AUTO_VERIFY": ""}, SMFIT_GPUS="8.0 9.0").ok()
    assert is_checked(project) == checked
    assert ("smfit-program" in (project.binary / "build.ninja").read_text()) == checked


@pytest.mark.parametrize("version", ["this", "0.0.1"])
def test_an_installed_program_of_the_same_version_is_used(project, script, tmp_path, version):
    own = script("get_property(v GLOBAL PROPERTY _smfit.version)\nshow(v)")["v"][0]
    installed = executable(tmp_path / "bin/smfit", f"echo smfit {version.replace('this', own)}")
    project.generator = "Ninja"
    env = ON | {"PATH": f"{installed.parent}:{os.environ['PATH']}"}
    project.configure(OPS + HOPPER, env=env, SMFIT_GPUS="8.0 9.0").ok()
    rules = (project.binary / "build.ninja").read_text()
    assert (str(installed) in rules) == (version == "this")
    assert ("smfit-program" in rules) == (version != "this")


def test_where_no_program_can_be_had(project):
    code = f"set(CMAKE_HOST_SYSTEM_NAME Darwin)\n{OPS}{HOPPER}"
    report = project.configure(code, env=ON, SMFIT_GPUS="8.0 9.0").ok().out
    assert "note: the linked file is not checked against the plan: SMFIT_PROGRAM is not" in report


@pytest.mark.build
@pytest.mark.parametrize("generator", in_ci(["Ninja", "Unix Makefiles"], "Ninja"))
def test_a_program_that_does_not_build_stops_only_who_asked(project, generator):
    project.generator = generator
    code = f"{OPS}{HOPPER}add_library(unchecked SHARED a.cu)\nsmfit_target(unchecked GPUS 8.0)\n"
    project.configure(code, env=ON, SMFIT_GPUS="8.0 9.0").ok()
    broken = {"CXXFLAGS": "--no-such-flag"}
    result = project.build(env=broken)
    assert "the smfit program does not build, so no link is checked" in result.out + result.err
    assert "smfit: ops is not checked against its plan" in result.out + result.err
    project.configure(f"{code}smfit_target(ops VERIFY)").ok()
    assert project.try_build(env=broken).status != 0


@pytest.mark.build
def test_a_shared_launch_function_stops_a_default_build(project):
    launch = """#pragma once
        static __global__ void kernel() {}
        inline void launch() { kernel<<<1, 1>>>(); }"""
    project.write("sub/launch.cuh", launch)
    for name in ("hopper", "wide"):
        project.write(f"sub/{name}.cu", f'#include "launch.cuh"\nvoid {name}() {{ launch(); }}')
    project.lists(f"add_library(ops SHARED hopper.cu wide.cu)\n{HOPPER}", "sub")
    variables = {"SMFIT_GPUS": "8.0 9.0", "SMFIT_PROGRAM": program()}
    project.configure("add_subdirectory(sub)", env=ON, **variables).ok()
    result = project.try_build("--target", "ops")
    assert result.status != 0
    assert "smfit: error: VERIFY of ops" in result.out + result.err
    assert "set SMFIT_AUTO_VERIFY=OFF to build ops without this check" in result.out + result.err
    project.configure(SMFIT_AUTO_VERIFY="OFF").ok()
    project.build()


@pytest.mark.build
def test_a_call_into_a_kernel_that_is_left_out_stops_a_default_build(project):
    project.write("hopper.cu", "void launch_hopper() {}")
    project.write("host.cpp", "void launch_hopper();\nvoid launch() { launch_hopper(); }")
    code = f"add_library(ops MODULE host.cpp)\n{HOPPER}"
    project.configure(code, env=ON, SMFIT_GPUS="8.0", SMFIT_PROGRAM=program()).ok()
    result = project.try_build()
    assert result.status != 0
    assert "SMFIT_OPS_HAS_HOPPER" in result.out + result.err
