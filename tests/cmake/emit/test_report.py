"""The plan as the report and smfit-plan.json show it: fallbacks, REQUIRED and the notes."""

import json

import pytest

from support.project import OPENING
from support.tools import ROOT, literal

pytestmark = pytest.mark.configure

ASK = "ask <kernel>_arch() of the generated header"
SHOULD_ASK = f"host code should {ASK}"
OPENING_GPUS = "8.6 9.0 10.0f 12.0+PTX"
OPENING_TABLE = """\
-- smfit: ops for 8.6 9.0 10.0f 12.0+PTX (from SMFIT_GPUS), nvcc 13.0
--   kernel      8.6   8.9*   9.0    10.0    10.3    12.0        12.1*       later
--   (others)    8.6   8.6    9.0    10.0f   10.0f   12.0        12.0        PTX 12.0
--   hopper      -     -      9.0a   -       -       -           -           -
--   blackwell   -     -      -      10.0f   10.0f   -           -           -
--   generic     8.0   8.0    -      -       -       12.0(8.0)   12.0(8.0)   PTX 8.0
--   * not requested, but reached: the request's cubins also run there
"""


def declare(*kernels):
    """Each kernel is "<name> <keywords>", and gets a source."""
    lines = [f"smfit_kernel(ops {text} SOURCES {text.split()[0]}.cu)" for text in kernels]
    return "\n".join(["add_library(ops entry.cu)", "smfit_target(ops)", *lines])


def test_the_opening_table(project):
    result = project.configure(OPENING, SMFIT_GPUS=OPENING_GPUS).ok()
    cost = "4 files, 7 passes, 8 assembler runs, 10 images"
    cost += " (16, 16 and 20 with the request's images in every file)"
    assert f"{OPENING_TABLE}--   cost: {cost}\n-- Configuring done" in result.out
    assert "smfit:" not in project.configure(SMFIT_REPORT="OFF").ok().out


def test_a_table_without_ptx_has_no_later_column(project):
    result = project.configure(declare("k ARCHS 8.0"), SMFIT_GPUS="8.9 9.0 9.0a").ok()
    table = "--   kernel     8.9   9.0\n--   (others)   8.9   9.0a\n--   k          8.0   -\n"
    assert table in result.out


def test_a_table_without_other_sources_has_no_row_for_them(project):
    code = "add_library(ops)\nsmfit_kernel(ops k SOURCES k.cu ARCHS 9.0a)"
    table = "--   kernel   9.0\n--   k        9.0a\n--   cost"
    assert table in project.configure(code, SMFIT_GPUS="9.0").ok().out


def test_the_plan_file_is_as_documented(project):
    project.configure(OPENING, SMFIT_GPUS=OPENING_GPUS).ok()
    text = (project.binary / "smfit-plan.json").read_text()
    text = text.replace(str(project.binary), "/build").replace(str(project.source), "/src")
    plan = json.loads(text)
    assert plan["targets"][0].pop("nvcc").startswith("13.0.")
    assert plan["targets"][0].pop("compiler") == "nvcc"
    macros = [kernel.pop("macro") for kernel in plan["targets"][0]["kernels"]]
    assert macros == [f"SMFIT_OPS_HAS_{name}" for name in ("HOPPER", "BLACKWELL", "GENERIC")]
    assert plan == json.loads((ROOT / "tests/cases/plan-version-1.json").read_text())


def test_text_in_the_plan_file_stays_text(project):
    name = 'a "b" @name@ ${c} \t\u00e9.cu'
    path = project.write(name, "")
    project.configure(f"add_library(ops a.cu)\nsmfit_kernel(ops k SOURCES {literal(name)})").ok()
    assert project.plan()["kernels"][0]["sources"] == [str(path)]


@pytest.mark.parametrize(
    ("gpus", "kernels", "images"),
    [
        # A reached GPU is filled, unless an image runs there already.
        ("10.0", ["a ARCHS 10.0a", "f ARCHS 8.0+PTX FALLBACK_FOR a"], "10.3(8.0)"),
        ("10.0", ["a ARCHS 10.0f", "f ARCHS 8.0+PTX FALLBACK_FOR a"], ""),
        ("10.0+PTX", ["a ARCHS 10.0a", "f ARCHS 8.0+PTX FALLBACK_FOR a"], "8.0-virtual"),
        ("10.0a", ["a ARCHS 10.0a", "f ARCHS 8.0+PTX FALLBACK_FOR a"], ""),
        ("10.0", ["a ARCHS 10.0a", "f ARCHS 8.0+PTX JIT FALLBACK_FOR a"], "8.0-virtual"),
        # It is transitive, also through a kernel that is left out, and in any order.
        (
            "8.0 9.0",
            ["f ARCHS 7.5+PTX FALLBACK_FOR b", "b ARCHS 12.0 FALLBACK_FOR a", "a ARCHS 9.0a"],
            "8.0(7.5)",
        ),
        ("9.0", ["a ARCHS 9.0a MIN_CUDA 13.1", "f ARCHS 8.0+PTX FALLBACK_FOR a"], "9.0(8.0)"),
        # An any fallback keeps a cubin that some GPU still needs, and all PTX.
        ("9.0 10.0", ["a ARCHS 9.0a 10.0a", "f FALLBACK_FOR a"], "10.0"),
        ("9.0 10.0+PTX", ["a ARCHS 9.0a 10.0f", "f ARCHS any FALLBACK_FOR a"], "10.0-virtual"),
    ],
)
def test_fallback(project, gpus, kernels, images):
    project.configure(declare(*kernels), SMFIT_GPUS=gpus).ok()
    assert project.planned()["f"] == images.split()


def test_a_chain_deeper_than_cmakes_recursion_limit(project):
    links = [f"smfit_kernel(ops k{i} ARCHS 9.0a FALLBACK_FOR k{i + 1})" for i in range(1100)]
    code = "\n".join([declare(), *links, "smfit_kernel(ops k1100 SOURCES k.cu ARCHS 9.0a)"])
    project.configure(code, SMFIT_GPUS="9.0").ok()
    assert [name for name, images in project.planned().items() if images] == ["k1100"]


def test_a_kernel_without_a_source_leaves_its_gpus_to_the_fallback(project):
    code = declare("f ARCHS 8.0+PTX FALLBACK_FOR a") + "\nsmfit_kernel(ops a ARCHS 9.0a)"
    project.configure(code, SMFIT_GPUS="9.0").warns('"a" of ops', "has images but no source")
    assert project.planned() == {"f": ["9.0(8.0)"], "a": []}


def test_kernel_images_before_the_sources(project):
    result = project.configure(
        """
        add_library(ops entry.cu)
        smfit_kernel(ops a ARCHS 9.0a)
        smfit_kernel(ops b ARCHS 12.0f)
        smfit_kernel(ops f ARCHS 8.0+PTX FALLBACK_FOR a b)
        foreach(name a b f)
          smfit_kernel_images(${name} ops ${name})
        endforeach()
        show(a b f)
        smfit_kernel(ops a SOURCES a.cu)
        smfit_kernel(ops f SOURCES f.cu)""",
        SMFIT_GPUS="8.6 9.0 10.0",
    ).ok()
    assert result.values == project.planned() == {"a": ["9.0a"], "b": [], "f": ["8.0", "10.0(8.0)"]}


def test_settings_count_as_they_stood_at_the_call(project):
    project.configure(
        """
        add_library(ops entry.cu)
        smfit_kernel(ops before SOURCES a.cu ARCHS 8.0+PTX)
        set(SMFIT_GPUS 12.0)
        set(SMFIT_ALLOW_JIT ON)
        set(SMFIT_DEFAULT_KERNEL_ARCHS 7.5+PTX)
        smfit_kernel(ops after SOURCES b.cu)""",
        SMFIT_GPUS="9.0",
    ).ok()
    assert project.planned() == {"before": ["9.0(8.0)"], "after": ["7.5-virtual"]}


@pytest.mark.parametrize(
    ("gpus", "kernels", "outcome", "message"),
    [
        ("7.5 8.0 9.0", ["k ARCHS 8.0 REQUIRED"], "fails", "7.5 9.0, requested by SMFIT_GPUS"),
        ("9.0", ["k ARCHS 9.0a MIN_CUDA 99 REQUIRED"], "fails", "it needs CUDA 99"),
        ("10.0", ["k ARCHS 10.0a REQUIRED"], "warns", "10.3, where the request's cubins also run"),
        ("11.0+PTX", ["k ARCHS 11.0 REQUIRED"], "warns", "12.0 12.1, where the request's PTX runs"),
        ("12.1+PTX", ["k ARCHS 12.0 REQUIRED"], "warns", "later GPUs"),
    ],
)
def test_required(project, gpus, kernels, outcome, message):
    result = project.configure(declare(*kernels), SMFIT_GPUS=gpus)
    getattr(result, outcome)('kernel "k" of ops', "is REQUIRED", message)


def test_required_is_met_through_a_chain(project):
    kernels = [
        "a ARCHS 9.0+PTX",
        "b ARCHS 8.0 FALLBACK_FOR a",
        "c ARCHS 7.5 FALLBACK_FOR b REQUIRED",
    ]
    project.configure(declare(*kernels), SMFIT_GPUS="7.5 8.0 9.0+PTX").ok()
    assert project.plan()["notes"] == []


@pytest.mark.parametrize(
    ("gpus", "kernels", "notes"),
    [
        ("9.0+PTX", ["k ARCHS 9.0a"], ["k cannot serve later GPUs: it has no plain +PTX entry"]),
        ("90a", [], ["the request has PTX with a suffix (9.0a), which serves no later GPU"]),
        ("9.0", ["k ARCHS 90a"], ["k has PTX with a suffix (9.0a), which serves no later GPU"]),
        (
            "12.0",
            ["k ARCHS 12.0a"],
            ["k has no code for 12.1, where the request's cubins also run"],
        ),
        ("12.0+PTX", ["k ARCHS 12.0a", "f ARCHS 8.0+PTX FALLBACK_FOR k"], []),
        ("8.0", ["k ARCHS 9.0a"], ["k is left out: it is written for no requested GPU"]),
        (
            "80;86;90",
            [],
            [
                "no requested GPU loads the PTX for 8.0 8.6, and later GPUs need only 9.0: "
                "write the others without +PTX, or with -real"
            ],
        ),
        ("75-virtual 9.0+PTX", [], []),
        ("all", [], []),
        ("9.0 9.0a", [], ["no GPU loads the cubin for 9.0: each has a more specific one"]),
        ("10.0 10.0a", [], []),
        (
            "10.0a",
            [],
            ["10.3 gets nothing, as 10.0a runs on one GPU alone: 10.0f would serve its family"],
        ),
        ("12.0a 12.1a", [], []),
        ("Volta 9.0", [], ["Volta names no GPU under CUDA 13.0"]),
        (
            "9.0 9.0(8.0)",
            [],
            [
                "9.0(8.0) and 9.0 are cubins for the same GPU, which loads only one",
                "on 9.0, the sources outside kernels run older source than __CUDA_ARCH_LIST__ "
                f"suggests: put them in a kernel, and let host code {ASK}",
            ],
        ),
        (
            "8.0 9.0 10.0",
            ["k ARCHS 8.0+PTX 9.0"],
            [f"on 10.0 10.3, k runs older source than __CUDA_ARCH_LIST__ suggests: {SHOULD_ASK}"],
        ),
        ("8.0 9.0 10.0", ["k ARCHS 8.0+PTX 9.0+PTX"], []),
        (
            "10.0",
            ["k ARCHS 10.0 10.3a"],
            [
                "k would get 10.3a with SERVE_REACHED: "
                "the request reaches such GPUs, but does not name them"
            ],
        ),
        # Nobody expects a Turing kernel on Blackwell, and like notes are one.
        ("7.5 10.0 12.0+PTX", ["turing ARCHS 7.5"], []),
        (
            "8.0",
            ["a ARCHS 9.0a", "b ARCHS 10.0f"],
            ["a b are left out: they are written for no requested GPU"],
        ),
        (
            "12.0+PTX",
            ["k ARCHS 12.0 10.7+PTX"],
            ["k cannot serve later GPUs: the toolkit cannot build its +PTX entry"],
        ),
    ],
)
def test_notes(project, gpus, kernels, notes):
    result = project.configure(declare(*kernels), SMFIT_GPUS=gpus).ok()
    printed = [line[11:] for line in result.out.splitlines() if line.startswith("--   note: ")]
    assert printed == project.plan()["notes"] == notes


def test_the_plan_says_why_an_entry_is_left_out(project):
    project.configure(declare("k ARCHS 6.0 10.7f"), SMFIT_GPUS="9.0").ok()
    kernel = project.plan()["kernels"][0]
    assert kernel["archs_left_out"] == {
        "6.0": "older than CUDA 13.0 supports",
        "10.7f": "not known to CUDA 13.0",
    }
    assert not kernel["built"]
    assert kernel["reason"].startswith("the toolkit can build none of its ARCHS")
