"""smfit_target(MEASURED), with the pinned file and with one that smfit measure writes."""

import json
import re

import pytest

from support import fatbin
from support.compile_db import diff
from support.measuring import measure
from support.program import program
from support.tools import QUICK_NVCC, ROOT, cases, run
from support.verified import findings

pytestmark = pytest.mark.configure

PINNED = (ROOT / "tests/cases/measured-version-1.json").read_text()
MEASURED = "8.0-virtual 8.6 8.9 9.0"
CODE = "add_library(ops SHARED same.cu newer.cu {})\nsmfit_target(ops MEASURED m.json {})"


def codes(project, name):
    flags = re.findall(r"arch=compute_(\w+),code=(\w+)", project.commands()[f"{name}.cu"])
    return " ".join(f"{source}:{code}" for source, code in flags)


@pytest.mark.parametrize(
    ("gpus", "more", "flags", "covered"),
    [
        (MEASURED, {}, "80:compute_80 80:sm_86 80:sm_90", True),
        (
            MEASURED,
            {"CMAKE_CUDA_COMPILER_LAUNCHER": "sccache"},
            "80:compute_80 86:sm_86 90:sm_90",
            True,
        ),
        (f"{MEASURED} 12.0", {}, "80:compute_80 80:sm_86 80:sm_90 120:sm_120", False),
        # Host code would not know of a pass that the build lacks.
        ("8.9 9.0", {}, "89:sm_89 90:sm_90", True),
        ("8.0-virtual 8.6 8.9 9.0a", {}, "80:compute_80 80:sm_86 90a:sm_90a", False),
    ],
)
def test_the_flags(project, gpus, more, flags, covered):
    project.write("m.json", PINNED)
    report = project.configure(CODE.format("", ""), SMFIT_GPUS=gpus, **more).ok().out
    assert codes(project, "same") == flags
    assert report.count("MEASURED does not cover") == (not covered)


@pytest.mark.parametrize(("cuda", "keyword"), [("12.9", ""), ("13.0", "RDC")])
def test_another_toolkit_and_relocatable_code_are_built_in_full(project, cuda, keyword):
    project.cuda = cuda
    project.write("m.json", PINNED)
    report = project.configure(CODE.format("", keyword), SMFIT_GPUS=MEASURED).ok().out
    assert codes(project, "same") == "80:compute_80 86:sm_86 89:sm_89 90:sm_90"
    assert ("keep all their passes: 2" if keyword else "not cover same.cu newer.cu") in report


def test_a_new_source_and_a_file_as_an_editor_saves_it(project):
    data = cases("measured-version-1.json")
    data["toolkits"]["13.0"][0]["source"] = 'a;[b} "c".cu'
    project.write("m.json", "\ufeff" + json.dumps(data, indent=4).replace("\n", "\r\n"))
    report = project.configure(CODE.format("added.cu", ""), SMFIT_GPUS=MEASURED).ok().out
    assert "MEASURED does not cover added.cu for" in report
    assert "measured: files with fewer passes or images than the table shows: 2" in report
    assert [len(group["images"]) for group in project.plan()["compiled"]] == [3, 3]


def test_only_merged_files_with_cub_get_a_namespace(project):
    data = cases("measured-version-1.json")
    data["toolkits"]["13.0"][-1]["cub"] = True
    project.write("m.json", json.dumps(data))
    report = project.configure(CODE.format("added.cu", ""), SMFIT_GPUS=MEASURED).ok().out
    assert [name for name, text in project.commands().items() if "CUB_NAME" in text] == ["same.cu"]
    assert "CUB: same.cu gets the namespace" in report


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (None, "does not exist as a file"),
        ("", "CMake's JSON reader says"),
        ('{"version": 2}', "it has version 2"),
        (PINNED.replace("9.0(8.0)", "9.0(-O0)"), '"9.0(-O0)" is not an image of CUDA 13.0'),
        (PINNED.replace(" 9.0(8.0)", ""), "differ in length"),
        (PINNED.replace('"pruned"', '"other"'), 'an entry has no "pruned"'),
    ],
    ids=range(6),
)
def test_a_bad_file(project, text, said):
    if text is not None:
        project.write("m.json", text)
    project.configure(CODE.format("", ""), SMFIT_GPUS="8.0").fails(said)


@pytest.mark.build
def test_from_a_measurement_to_a_stale_file(project):
    source = """
        constexpr int passes[] = {__CUDA_ARCH_LIST__};
        static_assert(sizeof passes == 3 * sizeof(int) && passes[2] == 900);
        __global__ void fill(int* out) { *out = VALUE; }"""
    project.write("same.cu", source.replace("VALUE", "1"))
    start = "add_library(ops SHARED same.cu)\nsmfit_target(ops VERIFY)\n"
    project.configure(start, SMFIT_GPUS="8.6 8.9 9.0", SMFIT_PROGRAM=program()).ok()
    before = project.source / "compile_commands.json"
    before.write_text((project.binary / before.name).read_text())
    assert measure(project.binary, "--write", project.source / "m.json", env=QUICK_NVCC).status == 0

    project.configure(f"{start}smfit_target(ops MEASURED m.json)").ok()
    assert findings(project.build()) == [
        "smfit: [1/1] same.cu\n1 source: 1 unchanged. No GPU loses code."
    ]
    assert codes(project, "same") == "86:sm_86 86:sm_90"
    library = project.binary / "libops.so"
    assert fatbin.images(library) == ["8.6", "9.0"]
    run(program(), "inspect", "--plan", project.binary / "smfit-plan.json", library).ok()
    diff(before, project.binary).ok()

    project.write("same.cu", source.replace("VALUE", "1\n#if __CUDA_ARCH__ == 890\n+ 1\n#endif\n"))
    result = project.try_build()
    assert result.status != 0
    assert "same.cu: 8.9 gets the 8.6 pass in place of the 8.9 pass" in result.out + result.err
