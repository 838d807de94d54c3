"""A library of smfit's can be judged without its plan file."""

import pytest

from support.inspection import Workshop, inspect, report, succeed, verdicts
from support.project import Project
from support.tools import cmake_program

pytestmark = pytest.mark.build

CODE = """
add_library(ops SHARED)
smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)
smfit_kernel(ops generic SOURCES g.cu host.cpp ARCHS 8.0+PTX FALLBACK_FOR hopper)"""


def build(folder, seeds, **variables):
    project = Project(cmake_program("newest"), folder / "a [b] c", seeds)
    project.write("host.cpp", "")
    project.configure(CODE, SMFIT_GPUS="8.0+PTX 9.0", **variables).ok()
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory, seeds):
    project = build(tmp_path_factory.mktemp("carried"), seeds)
    project.build()
    return project


def test_the_intended_gaps_do_not_count_even_when_stripped(project, tmp_path):
    succeed("strip", project.binary / "libops.so", "-o", tmp_path / "other.so")
    assert verdicts(report(tmp_path / "other.so"), "7.5 8.0 9.0 12.0") == "none cubin cubin jit"
    # The fallback's PTX would run on 9.0 too, but is not launched there.
    inspect("--require", "8.0 9.0", "--no-jit", tmp_path / "other.so").ok()


def test_a_loss_still_counts(project, tmp_path):
    shop = Workshop(tmp_path)
    hopper = next(path for path in project.objects("ops") if path.name == "h.cu.o")
    inspect("--require", "8.0", shop.shared("lost.so", hopper)).fails("8.0 is required")
    generic = hopper.with_name("g.cu.o")
    assert verdicts(report(shop.shared("generic.so", generic)), "9.0") == "jit"
    foreign = shop.shared("more.so", *project.objects("ops"), shop.compile("dep", "9.0a"))
    inspect("--require", "8.0", foreign).fails("8.0 is required")


def test_it_is_the_same_from_another_folder_and_can_be_left_out(project, tmp_path, seeds):
    name = "smfit-generated/ops/smfit_carried_plan.h"
    text = (project.binary / name).read_text()
    assert text == (build(tmp_path / "other", seeds).binary / name).read_text()
    assert str(project.source.parent) not in text
    without = build(tmp_path / "without", seeds, SMFIT_CARRY_PLAN="OFF")
    assert "CARRIER" not in "".join(without.commands().values())


def test_the_kernels_of_lto_code_keep_their_planned_gaps(tmp_path, seeds):
    project = Project(cmake_program("newest"), tmp_path / "source", seeds)
    project.cuda = "12.9"
    code = """add_library(ops SHARED a.cu)
        smfit_target(ops LTO)
        smfit_kernel(ops newer SOURCES n.cu ARCHS 9.0)"""
    project.configure(code, SMFIT_GPUS="8.0-real 9.0-real").ok()
    project.build()
    library = project.binary / "libops.so"
    assert "lto" in {image["kind"] for image in report(library)["images"]}
    inspect("--require", "8.0 9.0", library).ok()
    inspect("--plan", project.binary / "smfit-plan.json", library).ok()
