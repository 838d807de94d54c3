"""Builds the example that takes its flags from smfit flags."""

import shutil

import pytest

from devtools import locate
from support import docs, fatbin
from support.gpu import NO_JIT, needs_gpu
from support.program import program
from support.tools import NO_GPU, ROOT, cmake_program, nvcc_program, run

pytestmark = pytest.mark.build

TOOLS = ("make", "meson")


@pytest.fixture
def build(tmp_path, tool):
    """Runs the commands of the docs in a copy of the example, for these GPUs."""
    if not locate.program(tool):
        pytest.skip(f"{tool} is not installed")
    example = ROOT / "example_projects/make_and_meson"
    shutil.copytree(example, tmp_path, ignore=shutil.ignore_patterns("build"), dirs_exist_ok=True)
    folders = (program().parent, nvcc_program("13.0").parent, locate.search_path())
    env = {"PATH": ":".join(map(str, folders)), "SMFIT_CMAKE": str(cmake_program("any"))}
    commands = dict(zip(TOOLS, docs.run_by("test_the_example")))[tool]
    assert "8.0 9.0" in commands
    return lambda gpus: run("bash", "-ec", commands.replace("8.0 9.0", gpus), cwd=tmp_path, env=env)


def succeeds(result):
    assert result.status == 0, result.out + result.err
    return result.out + result.err


@pytest.mark.parametrize("tool", TOOLS)
def test_the_example(build, tmp_path):
    succeeds(build("8.0 9.0"))
    assert fatbin.images(tmp_path / "build/row_sums") == ["8.0", "9.0a"]
    assert run(tmp_path / "build/row_sums", env=NO_GPU).ok().out == "no GPU\n"


@pytest.mark.full
@pytest.mark.parametrize("tool", TOOLS)
def test_other_gpus_rebuild_it_and_leave_a_kernel_out(build, tmp_path):
    succeeds(build("8.0"))
    assert fatbin.images(tmp_path / "build/row_sums") == ["8.0"]
    succeeds(build("9.0"))
    assert fatbin.images(tmp_path / "build/row_sums") == ["9.0a"]


@pytest.mark.parametrize("tool", ["make", pytest.param("meson", marks=pytest.mark.full)])
def test_a_bad_list_stops_the_build(build, tmp_path):
    result = build("9.0.a")
    assert result.status != 0
    assert '"9.0.a" in --gpus' in result.out + result.err
    assert not (tmp_path / "build/row_sums").exists()


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    ("gpus", "kernel", "env"), [("8.0 9.0", "hopper", NO_JIT), ("8.0+PTX", "generic", {})]
)
def test_on_a_gpu(build, tmp_path, gpus, kernel, env):
    succeeds(build(gpus))
    assert run(tmp_path / "build/row_sums", env=env).ok().out == f"{kernel}: right (no error)\n"
