"""One project, built with each pair of toolkit, CMake release and generator: ./dev matrix."""

import itertools
import re

import pytest

from devtools import matrix
from support import fatbin, linked
from support.project import OPENING, Project
from support.tools import ROOT, cmake_program, run, tool

pytestmark = pytest.mark.script

WORKFLOW = ROOT / ".github/workflows/ci.yml"
# CI's other builds have the newest CMake.
IN_CI = {("12.4", "oldest")}

# The kernels of a static library must survive the device link of a C++ program.
RELOCATABLE = """
add_library(rdc STATIC)
smfit_target(rdc GPUS 8.6 9.0 RDC)
smfit_kernel(rdc wgmma SOURCES wgmma.cu ARCHS 9.0a)
smfit_kernel(rdc mma SOURCES mma.cu ARCHS 8.0+PTX)
add_executable(app main.cpp)
target_link_libraries(app rdc)
"""

UP_TO_HOPPER = {
    "entry": {"8.6", "9.0", "9.0-virtual"},
    "gemm_sm90": {"9.0a"},
    "gemm": {"8.0", "8.0-virtual"},
}
WITHOUT_FAMILIES = {
    "entry": {"8.6", "9.0", "10.0", "12.0", "12.0-virtual"},
    "gemm_sm90": {"9.0a"},
    "gemm_sm100": {"10.0a"},
    "gemm": {"8.0", "12.0(8.0)", "8.0-virtual"},
}
WITH_FAMILIES = WITHOUT_FAMILIES | {"gemm_sm100": {"10.0f"}}
EXPECTED = {"12.0": UP_TO_HOPPER, "12.4": UP_TO_HOPPER, "12.8": WITHOUT_FAMILIES}


@pytest.mark.build
@pytest.mark.parametrize(
    "cell",
    [
        pytest.param(cell, marks=[] if cell[:2] in IN_CI else pytest.mark.matrix)
        for cell in matrix.CELLS
    ],
    ids=str,
)
def test_cell(cell, tmp_path):
    project = Project(
        cmake_program(cell.cmake), tmp_path / "the source", None, cell.cuda, cell.generator
    )
    expected = EXPECTED.get(cell.cuda, WITH_FAMILIES)
    gpus = "8.6 9.0+PTX" if expected is UP_TO_HOPPER else "8.6 9.0 10.0 12.0+PTX"
    for name in ("wgmma", "mma"):
        project.write(f"{name}.cu", f"{fatbin.marked_source(name)}int {name}() {{ return 0; }}")
    project.write("main.cpp", "int wgmma(), mma();\nint main() { return wgmma() + mma(); }")
    project.configure(
        f"{OPENING}smfit_target(ops JOB_MEMORY 256M){RELOCATABLE}",
        fresh=True,
        SMFIT_GPUS=gpus,
        SMFIT_NVCC_THREADS=2,
        CMAKE_CUDA_COMPILER_LAUNCHER=tool("ccache"),
        CMAKE_CONFIGURATION_TYPES="Debug;Release",
    ).ok()
    cache = {"CCACHE_DIR": str(tmp_path / "ccache")}

    def build(*options):
        result = project.build("--config", "Release", *options, env=cache)
        assert result.warnings == []

    def hits_and_misses():
        counts = dict(
            map(str.split, run(tool("ccache"), "--print-stats", env=cache).out.splitlines())
        )
        run(tool("ccache"), "--zero-stats", env=cache).ok()
        hits = int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])
        return hits, int(counts["cache_miss"])

    def check_images():
        assert project.built() == expected
        library = fatbin.images(next(project.binary.rglob("libops.so")))
        assert library == sorted(image for images in expected.values() for image in images)
        app = next(project.binary.rglob("app"))
        assert (linked.on(86, app), linked.on(90, app)) == ("mma", "mma wgmma")

    build()
    check_images()
    assert hits_and_misses() == (0, len(expected) + 2)

    # compile_commands.json has each file's own flags, and no file that is left out.
    commands = project.commands()
    assert {name[:-3] for name in commands} == set(expected)
    assert re.findall(r"arch=\S+", commands["gemm_sm90.cu"]) == ["arch=compute_90a,code=sm_90a"]

    assert project.rewritten_by_a_build("--config", "Release") == []

    build("--clean-first")
    check_images()
    assert hits_and_misses() == (len(expected) + 2, 0)

    # Another request must not be served from the cache.
    project.configure(SMFIT_GPUS=gpus.replace("8.6", "8.9")).ok()
    build()
    assert project.built()["entry"] == expected["entry"] - {"8.6"} | {"8.9"}
    assert hits_and_misses()[1] == 1


def test_every_pair_occurs():
    axes = (matrix.TOOLKITS, matrix.CMAKES, matrix.GENERATORS)
    for first, second in itertools.combinations(range(3), 2):
        pairs = {(cell[first], cell[second]) for cell in matrix.CELLS}
        assert pairs == set(itertools.product(axes[first], axes[second]))


def test_the_workflow_runs_every_cell():
    toolkits = re.findall(r"[\d.]+", re.search(r"cuda: \[.*", WORKFLOW.read_text())[0])
    listed = [run(ROOT / "dev", "matrix", "--list", "--cuda", cuda).ok().out for cuda in toolkits]
    assert "".join(listed).split() == list(map(str, matrix.CELLS))


def test_actionlint():
    result = run(tool("actionlint"), *WORKFLOW.parent.glob("*.yml"))
    assert (result.status, result.out) == (0, "")
