"""smfit beside the real find_package(Torch). test_gpu_torch.py runs the extension's kernels."""

import re
import shlex
import zipfile

import pytest

from devtools import locate
from support import docs, fatbin, torch_example
from support.checkout import copy_checkout
from support.program import program
from support.project import LOAD, START, Project
from support.tools import NO_GPU, cmake_program, nvcc_program, run

pytestmark = [pytest.mark.build, pytest.mark.full]

TORCH = "find_package(Torch REQUIRED)\n"
TARGETS = """
add_library(ops a.cu)
smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)
add_library(plain a.cu)
target_link_libraries(ops torch)
target_link_libraries(plain torch)
"""
LIBRARY = "row_sums/librow_sums.so"


def configure(folder, start, code, env=None, **variables):
    prefix = run(torch_example.python(), "-c", "import torch; print(torch.utils.cmake_prefix_path)")
    project = Project(cmake_program("newest"), folder / "source", None).lists(code, start=start)
    # Not Project.configure: Torch's files are not free of developer warnings.
    options = [f"-D{name}={text}" for name, text in variables.items()] + project._options()
    options += [f"-DCMAKE_PREFIX_PATH={prefix.out.strip()}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    result = run(project.cmake, "-S", project.source, "-B", project.binary, *options, env=env)
    assert result.status == 0, result.err
    assert "smfit: " not in result.err
    return project


def other_flags(project, target):
    command = project.commands(target)["a.cu"].replace(f"{target}.dir", "")
    words = shlex.split(command.replace(str(project.source.parent), ""))
    return {word for word in words if not re.search("gencode|arch=|smfit|SMFIT", word)}


@pytest.mark.parametrize("start", [LOAD + TORCH, TORCH + LOAD], ids=["before", "after"])
def test_torchs_flags_reach_the_other_targets_alone(tmp_path, start):
    env = {"TORCH_CUDA_ARCH_LIST": "8.6 9.0+PTX"}
    project = configure(tmp_path / "with", START + start, TARGETS, env)
    project.build()
    requested = {"8.6", "9.0", "9.0-virtual"}
    assert project.built() == {"a": requested, "h": {"9.0a"}}
    assert project.built("plain") == {"a": requested}

    code = re.sub("smfit_.*", "", TARGETS)
    without = configure(tmp_path / "without", START + TORCH, code, env)
    assert "--expt-relaxed-constexpr" in other_flags(without, "ops")
    for target in ("ops", "plain"):
        assert other_flags(project, target) == other_flags(without, target)


@pytest.mark.parametrize(
    ("variables", "source"),
    [
        ({"SMFIT_GPUS": "9.0"}, "SMFIT_GPUS"),
        ({"CMAKE_CUDA_ARCHITECTURES": "90-real"}, "CMAKE_CUDA_ARCHITECTURES"),
    ],
)
def test_a_request_that_comes_before_torchs(tmp_path, variables, source):
    project = configure(
        tmp_path, START + LOAD + TORCH, TARGETS, TORCH_CUDA_ARCH_LIST=8.0, **variables
    )
    project.build()
    assert project.plan()["request"]["source"] == source
    assert project.built() == {"a": {"9.0"}, "h": {"9.0a"}}
    assert project.built("plain") == {"a": {"8.0"}}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The example's folder in a copy of the checkout, after the commands of the docs."""
    folder = copy_checkout(tmp_path_factory.mktemp("wheel") / "checkout")
    folder /= "example_projects/torch_extension"
    path = f"{torch_example.python().parent}:{program().parent}:{locate.search_path()}"
    env = {"PATH": path, "CUDACXX": str(nvcc_program("13.0"))}
    (commands,) = docs.run_by("test_the_commands_of_the_docs")
    return folder, run("bash", "-ec", commands, cwd=folder, env=env)


@pytest.fixture
def wheel(example):
    return next(example[0].glob("dist/*.whl"))


def test_the_commands_of_the_docs(example):
    _, result = example
    assert result.status == 0, result.out + result.err


def test_the_wheel_loads_and_picks_a_kernel(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    assert fatbin.images(tmp_path / LIBRARY) == ["12.0", "7.5-virtual", "8.0", "9.0a"]
    code = "import row_sums; print(*(row_sums.kernel_for(major, 0) for major in (7, 8, 9, 12)))"
    picked = run(torch_example.python(), "-c", code, cwd=tmp_path, env=NO_GPU).ok().out
    assert picked == "none generic hopper generic\n"


def test_the_wheel_keeps_its_plan_until_the_fallback_is_taken_out(wheel, tmp_path):
    build = wheel.parent.with_name("build")
    check = [program(), "inspect", "--plan", build / "smfit-plan.json"]
    run(*check, wheel).ok()

    objects = [
        path for path in build.glob("CMakeFiles/*.dir/src/*.o") if "generic" not in path.name
    ]
    assert len(objects) == 2
    run("g++", "-shared", *objects, "-o", tmp_path / "less.so").ok()
    with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(tmp_path / wheel.name, "w") as less:
        for name in whole.namelist():
            data = (tmp_path / "less.so").read_bytes() if name == LIBRARY else whole.read(name)
            less.writestr(name, data)
    result = run(*check, tmp_path / wheel.name)
    assert result.status == 1
    assert "generic" in result.out + result.err
