"""smfit inspect --plan. test_torch.py does the same with a real wheel."""

import json

import pytest

from support.inspection import Workshop, inspect
from support.project import OPENING, Project
from support.tools import ROOT, cmake_program

pytestmark = pytest.mark.build

OTHER = "add_library(other STATIC other.cu)\nsmfit_target(other GPUS 7.5)"


@pytest.fixture(scope="module")
def built(tmp_path_factory, seeds):
    project = Project(cmake_program("newest"), tmp_path_factory.mktemp("plan") / "source", seeds)
    project.configure(OPENING + OTHER, SMFIT_GPUS="8.6 9.0 10.0f 12.0+PTX").ok()
    project.build()
    return project


def against_plan(built, *arguments):
    return inspect("--plan", built.binary / "smfit-plan.json", *arguments, cwd=built.binary)


def relinked(built, folder, without):
    objects = [path for path in built.objects("ops") if path.name != f"{without}.cu.o"]
    return Workshop(folder).shared("libops.so", *objects)


def test_the_gaps_of_the_plan_are_accepted(built):
    against_plan(built, "libops.so", "libother.a").ok()
    against_plan(built, "--target=ops", "--require", "8.6 9.0 10.3", "libops.so").ok()
    against_plan(built, "--target=ops", *built.objects("ops")).ok()
    assert inspect("--require=9.0", *built.objects("ops")).status == 1


def test_a_renamed_file_is_matched_by_its_images(built, tmp_path):
    (tmp_path / "_C.so").write_bytes((built.binary / "libops.so").read_bytes())
    against_plan(built, tmp_path, "libother.a").ok()


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("gemm", 'kernel "generic" for 8.6'),
        ("gemm_sm90", 'kernel "hopper" for 9.0'),
        ("entry", "the sources outside its kernels for 8.6 9.0 10.0 10.3 12.0"),
    ],
)
def test_a_missing_part(built, tmp_path, source, said):
    result = against_plan(built, "--target=ops", relinked(built, tmp_path, source))
    assert result.fails(f'target "ops" lacks code of {said}').status == 1


def test_a_missing_target(built):
    said = 'no file holds the code of the plan\'s target "other"'
    assert against_plan(built, "libops.so").fails(said, "--target").status == 1
    assert against_plan(built, "--target=other", "libops.so").fails(said).status == 1
    assert against_plan(built, "--target=opz", "libops.so").fails("It has ops, other").status == 2


def test_a_bundled_library_must_serve_the_plans_gpus(built, tmp_path):
    shop = Workshop(tmp_path)
    bundled = shop.shared("libbundled.so", shop.compile("bundled", "8.0 9.0 10.0"))
    result = against_plan(built, "--target=ops", "libops.so", bundled)
    assert result.err.startswith(f"smfit: {bundled}: 12.0 is required, and has no code\n")


def test_a_gpu_outside_the_plan(built):
    against_plan(built, "--target=ops", "--require=7.5", "libops.so").fails("7.5 is required")


def test_a_stored_plan_of_version_1(built):
    inspect("--plan", ROOT / "tests/cases/plan-version-1.json", built.binary / "libops.so").ok()


def test_a_plan_as_an_editor_saves_it(built, tmp_path):
    plan = json.loads((built.binary / "smfit-plan.json").read_text()) | {"unknown": [1.5e3, None]}
    text = "\ufeff" + json.dumps(plan, indent="\t").replace("\n", "\r\n")
    (tmp_path / "plan.json").write_bytes(text.encode())
    inspect("--plan", tmp_path / "plan.json", "--target=ops", built.binary / "libops.so").ok()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "the file is empty"),
        ('{"version": 1, "targets": [', "JSON"),
        ("[" * 100000, "at most 64 levels"),
        ('{"version": 2, "targets": []}', "it has version 2, and smfit reads 1"),
        ('{"version": 1, "targets": []}', "the plan has no target"),
        ('{"version": 1, "files": []}', '"targets"'),
        ("[" + "0," * 1000000 + "0]", "more than the limit of 1000000 JSON values"),
        (None, "larger than the limit of 64.0 MiB"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_bad_plan(built, tmp_path, text, said):
    with (tmp_path / "plan.json").open("w") as plan:
        plan.write(text) if text is not None else plan.truncate(65 << 20)
    result = inspect("--plan=plan.json", built.binary / "libops.so", cwd=tmp_path)
    assert result.fails("smfit: plan.json: ", said).status == 2
