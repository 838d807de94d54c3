"""The example setup.py, as a wheel in a fresh environment."""

import os
import zipfile

import pytest

from devtools import locate, python_builds
from support import docs, fatbin, python_package, torch_example
from support.gpu import NO_JIT, needs_gpu
from support.program import program
from support.tools import NO_GPU, ROOT, cmake_program, run

pytestmark = pytest.mark.build


def build_wheel(folder, python, commands, release=python_builds.NEWEST_TORCH):
    site = python_package.stage(folder / "site", cmake_program("newest"), program())
    path = os.pathsep.join([str(python.parent), str(program().parent), locate.search_path()])
    env = python_package.build_environment(site, release, PATH=path)
    example = python_package.copy_example(folder / "example")
    result = run("bash", "-ec", commands, cwd=example, env=env)
    assert result.status == 0, result.out + result.err
    return next(example.glob("dist/*.whl"))


@pytest.mark.full
@pytest.mark.parametrize("release", python_builds.TORCH_RELEASES)
def test_the_example_wheel(tmp_path, release):
    python = python_package.torch_python(release)
    commands, question = docs.run_by("test_the_example_wheel")
    wheel = build_wheel(tmp_path, python, commands, release)
    zipfile.ZipFile(wheel).extractall(tmp_path / "unpacked")
    (library,) = tmp_path.glob("unpacked/row_sums/*.so")
    assert fatbin.images(library) == ["12.0", "7.5-virtual", "8.0", "9.0a"]

    fresh = python_package.install_alone(wheel, python, tmp_path / "fresh")
    assert "No module named 'smfit'" in run(fresh, "-I", "-c", "import smfit").err
    (tmp_path / "question.txt").write_text(question)
    run(fresh, "-I", "-m", "doctest", tmp_path / "question.txt", env=NO_GPU).ok()


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize(
    ("gpus", "kernel", "env"), [("8.0 9.0", "hopper", NO_JIT), ("8.0+PTX", "generic", {})]
)
def test_it_sums_rows(tmp_path, gpus, kernel, env):
    python = torch_example.python()
    command = "python -m pip wheel --no-build-isolation --no-deps --no-index -w dist ."
    wheel = build_wheel(tmp_path, python, f"TORCH_CUDA_ARCH_LIST='{gpus}' {command}")
    fresh = python_package.install_alone(wheel, python, tmp_path / "fresh")
    result = run(fresh, "-I", "-c", torch_example.CHECK, env=env)
    assert (result.status, result.out) == (0, f"{kernel}\n"), result.err


@pytest.mark.script
def test_the_docs_show_its_setup_py():
    shown = docs.run_by("test_the_docs_show_its_setup_py")
    assert shown == [(ROOT / "example_projects/setup_py/setup.py").read_text()]
