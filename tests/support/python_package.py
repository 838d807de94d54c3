"""The pip package without a wheel's build: links to the checkout, laid out as pip would."""

import re
import shutil
from pathlib import Path

import pytest

from devtools import python_builds
from support.tools import ROOT, nvcc_program, run


def stage(folder, cmake, program=None):
    """The folder is for PYTHONPATH. Its module `cmake` stands for that package, with this CMake."""
    package = folder / "smfit"
    shutil.copytree(ROOT / "python/smfit", package)
    (package / "share/smfit").mkdir(parents=True)
    for part in ("cmake", "include"):
        (package / "share/smfit" / part).symlink_to(ROOT / part)
    if program:
        (package / "bin").mkdir()
        (package / "bin/smfit").symlink_to(program)
    project = (ROOT / "pyproject.toml").read_text()
    commands = re.search(r'"distutils.commands"\]\n(.*)', project)[1].replace('"', "")
    metadata = folder / "smfit-0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: smfit\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text(f"[distutils.commands]\n{commands}\n")
    # On the path, CMake may be that package's launcher, which would import the module below.
    (folder / "where.cmake").write_text('message("${CMAKE_COMMAND}")\n')
    binary = Path(run(cmake, "-P", folder / "where.cmake").err.strip())
    (folder / "cmake.py").write_text(f"CMAKE_BIN_DIR = {str(binary.parent)!r}\n")
    return folder


def torch_python(release):
    return python_builds.find_torch(release) or pytest.skip(f"PyTorch {release} is not installed")


def oldest_python():
    return python_builds.find_oldest_python() or pytest.skip("the oldest Python is not installed")


def build_environment(site, release=python_builds.NEWEST_TORCH, **more):
    cuda_home = nvcc_program(python_builds.TORCH_RELEASES[release]).resolve().parents[1]
    return {"PYTHONPATH": str(site), "CUDA_HOME": str(cuda_home), "MAX_JOBS": "2", **more}


def copy_example(to):
    ignored = shutil.ignore_patterns("build", "dist", "*.egg-info", "_C*")
    return shutil.copytree(ROOT / "example_projects/setup_py", to, ignore=ignored)


def install_alone(wheel, python, folder):
    """A fresh environment with the wheel, which sees the PyTorch of `python` and has no smfit."""
    where = "import sysconfig; print(sysconfig.get_path('platlib'))"
    run(python, "-m", "venv", "--without-pip", folder).ok()
    fresh = folder / "bin/python"
    site = folder / run(fresh, "-c", where).ok().out.strip()
    (site / "torch.pth").write_text(run(python, "-c", where).ok().out)
    installed = run(fresh, "-m", "pip", "install", "--no-deps", "--no-index", wheel)
    assert installed.status == 0, installed.out + installed.err
    return fresh
