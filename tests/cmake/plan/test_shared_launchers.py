"""Files that would share CUB's or Thrust's launchers are kept apart. test_gpu.py runs them."""

import re

import pytest

from support import checked_in
from support.tools import cmake_program, run

pytestmark = pytest.mark.build


def launchers(path):
    """The functions of CUB and Thrust of which the linker keeps one copy."""
    symbols = run("nm", "--defined-only", path).ok().out
    return set(re.findall(r" W (_ZZ?NK?(?:\d+smfit_\w{8})?(?:3cub|6thrust)\w+)", symbols))


def build_launchers(folder, cuda, target):
    checked_in.build(cmake_program("any"), "tests/projects/shared_launchers", folder, cuda, target)
    return map(launchers, sorted(folder.glob(f"CMakeFiles/{target}.dir/*.o")))


@pytest.mark.full
@pytest.mark.parametrize("cuda", ["12.4", "12.9", "13.0"])
def test_no_launcher_is_shared(tmp_path, cuda):
    narrow, wide = build_launchers(tmp_path, cuda, "objects")
    assert narrow
    assert wide
    assert not narrow & wide


@pytest.mark.full
def test_without_smfit_they_are_shared(tmp_path):
    narrow, wide = build_launchers(tmp_path, "13.0", "control")
    assert narrow & wide


def namespaces(project, target="ops"):
    return {
        name[:-3]: "".join(re.findall(r"SMFIT_CUB_NAMESPACE=(\w+)", command))
        for name, command in project.commands(target).items()
    }


@pytest.mark.configure
def test_only_files_that_collide_get_a_namespace(project):
    project.configure(
        """
        add_library(ops entry.cu)
        smfit_kernel(ops same_as_entry SOURCES a.cu ARCHS 8.0 9.0)
        smfit_kernel(ops collides_with_entry SOURCES b.cu ARCHS 8.0 9.0a)
        smfit_kernel(ops alone SOURCES c.cu ARCHS 9.0a)
        smfit_kernel(ops wide SOURCES d.cu ARCHS 8.0+PTX)
        smfit_kernel(ops also_wide SOURCES e.cu ARCHS 80)
        add_library(other)
        smfit_kernel(other narrow SOURCES f.cu ARCHS 8.0)
        add_executable(both main.cu)
        target_link_libraries(both ops other)""",
        SMFIT_GPUS="8.0 9.0",
    ).ok()
    found = namespaces(project) | namespaces(project, "other")
    assert found["entry"] == found["a"] == found["c"] == ""
    assert found["d"] == found["e"]
    assert len({"", found["b"], found["d"], found["f"]}) == 4


@pytest.mark.configure
@pytest.mark.parametrize("linked", [False, True])
def test_only_files_that_meet_in_a_link_affect_each_other(project, linked):
    code = f"""
        add_library(unrelated EXCLUDE_FROM_ALL u.cu)
        smfit_target(unrelated GPUS 9.0+PTX)
        add_library(ops a.cu)
        smfit_target(ops GPUS 9.0)
        add_executable(user main.cu)
        target_link_libraries(user ops {"unrelated" * linked})"""
    report = project.configure(code).ok().out
    assert namespaces(project, "unrelated") == {"u": ""}
    # Objects that people have built hold this name.
    assert namespaces(project) == {"a": "smfit_cf5f238f" * linked}
    why = "as it could share launch functions with the code of unrelated"
    assert (f"CUB: (others) gets the namespace smfit_cf5f238f, {why}" in report) == linked


@pytest.mark.configure
@pytest.mark.parametrize(
    ("architectures", "link", "kept_apart"),
    [
        ("90", "ops plain", True),
        ("90", "plain ops", True),
        ("90", "ops m", False),
        ("90-real", "ops plain", False),
        ("80;90", "ops plain", False),
    ],
)
def test_a_kernel_gives_way_to_a_target_that_is_not_smfits(
    project, architectures, link, kept_apart
):
    """With the kernel's launchers, the other target would lose the GPUs after 9.0."""
    code = f"""
        add_library(plain p.cu)
        set_property(TARGET plain PROPERTY CUDA_ARCHITECTURES {architectures})
        add_library(ops)
        smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)
        target_link_libraries({link})"""
    report = project.configure(code, SMFIT_GPUS="9.0+PTX").ok().out
    assert bool(namespaces(project)["h"]) == kept_apart
    assert ("could share launch functions with the target plain" in report) == kept_apart


@pytest.mark.configure
def test_ordinary_sources_still_pass_thrusts_types_to_such_a_target(project):
    code = """
        add_library(plain p.cu)
        set_property(TARGET plain PROPERTY CUDA_ARCHITECTURES 80 90)
        add_library(ops a.cu)
        smfit_kernel(ops k SOURCES k.cu)
        target_link_libraries(ops plain)"""
    project.configure(code, SMFIT_GPUS="8.0 9.0").ok()
    assert namespaces(project) == {"a": "", "k": ""}


def test_a_namespace_of_the_users_own_is_kept_with_a_warning(project):
    project.write("a.cu", "namespace THRUST_CUB_WRAPPED_NAMESPACE { int x; }\nint y = mine::x;")
    project.configure(
        """
        add_library(ops)
        smfit_kernel(ops a SOURCES a.cu ARCHS 8.0 DEFINITIONS THRUST_CUB_WRAPPED_NAMESPACE=mine)
        smfit_kernel(ops b SOURCES b.cu ARCHS 8.0+PTX)""",
        SMFIT_GPUS="8.0 9.0",
    ).ok()
    result = project.build()
    assert "may share CUB or Thrust launchers" in result.out + result.err
