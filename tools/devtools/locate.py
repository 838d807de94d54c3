"""Finds tools on the machine or in the checkout's own folder. It installs nothing."""

from __future__ import annotations

import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOME = ROOT / ".dev"
VENV = HOME / "venv"
HOST_COMPILER = HOME / "gcc"
TORCH = HOME / "torch"

OLDEST_CMAKE = (3, 20)
# An installed CMake from this release on stands for the newest.
RECENT_CMAKE = (4, 4)
# From this release on it skips the system's headers, which more than halves its time.
OLDEST_PROGRAMS = {"clang-tidy": (23, 0)}
OLDEST_CUDA = (12, 0)
# The releases that the tests need, and the one that is installed where there is no nvcc at all.
TOOLKITS = ("12.4", "12.8", "12.9", "13.0", "13.2")
USUAL_TOOLKIT = "13.0"

Version = tuple[int, int]


def search_path() -> str:
    folders = (HOST_COMPILER, VENV, HOME / "make")
    own = [str(folder / "bin") for folder in folders if folder.is_dir()]
    return os.pathsep.join([*own, os.environ.get("PATH", os.defpath)])


def environment() -> dict[str, str]:
    return {**os.environ, "PATH": search_path()}


def version_of(program: Path) -> Version | None:
    """None for a program that is missing or does not start, such as a stale shim."""
    if not os.access(program, os.X_OK):
        return None
    answer = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    found = re.search(r"(\d+)\.(\d+)", answer.stdout)
    return (int(found[1]), int(found[2])) if found and answer.returncode == 0 else None


def _numbers(release: str) -> Version:
    major, minor = map(int, release.split("."))
    return major, minor


def _on_path(name: str) -> list[Path]:
    found = shutil.which(name, path=search_path())
    return [Path(found)] if found else []


def _first(programs: Iterable[Path], oldest: Version, newest: Version = (999, 0)) -> Path | None:
    for path in programs:
        version = version_of(path)
        if version is not None and oldest <= version <= newest:
            return path
    return None


def program(name: str) -> Path | None:
    return _first([*_on_path(name), HOME / name / "bin" / name], OLDEST_PROGRAMS.get(name, (0, 0)))


def cmake_folder(release: str) -> Path:
    return HOME / f"cmake-{release}"


def cmake(release: str) -> Path | None:
    """`release` is "oldest", "newest", "any", or one such as "3.24"."""
    if release[0].isdigit():
        version = _numbers(release)
        return _first([cmake_folder(release) / "cmake/data/bin/cmake"], version, version)
    own = [cmake_folder(name) / "cmake/data/bin/cmake" for name in ("newest", "oldest")]
    if release == "oldest":
        return _first([*own, *_on_path("cmake")], OLDEST_CMAKE, OLDEST_CMAKE)
    if release == "newest":
        return _first([*own, *_on_path("cmake")], RECENT_CMAKE)
    return _first([*_on_path("cmake"), *own], OLDEST_CMAKE)


def toolkit_folder(release: str) -> Path:
    return HOME / f"cuda-{release}"


def nvcc(release: str) -> Path | None:
    """`release` is one such as "12.9", or "any"."""
    installed = _on_path(os.environ.get("CUDACXX", "nvcc"))
    if release == "any":
        return _first([*installed, toolkit_folder(USUAL_TOOLKIT) / "bin/nvcc"], OLDEST_CUDA)
    version = _numbers(release)
    return _first([*installed, toolkit_folder(release) / "bin/nvcc"], version, version)


def toolkit_library(compiler: Path, name: str) -> Path | None:
    """A shared library of the compiler's toolkit, such as cublasLt."""
    found = sorted(compiler.resolve().parents[1].glob(f"lib*/lib{name}.so.*"))
    return found[0] if found else None


def cuobjdump_folder(release: str) -> Path:
    return HOME / f"cuobjdump-{release}"


def cuobjdump(release: str) -> Path | None:
    compiler = nvcc(release)
    beside = [compiler.resolve().with_name("cuobjdump")] if compiler else []
    return _first([*beside, cuobjdump_folder(release) / "bin/cuobjdump"], (0, 0))


def python_with(*modules: str, venv: Path = VENV) -> Path | None:
    for python in (Path(sys.executable), venv / "bin/python"):
        command = [str(python), "-c", f"import {', '.join(modules)}"]
        if python.exists() and not subprocess.call(command, stderr=subprocess.DEVNULL):
            return python
    return None


def torch() -> Path | None:
    """A Python that can build the example extension."""
    return python_with("torch", "scikit_build_core", "pip", venv=TORCH)


@functools.cache
def generator() -> str:
    return "Ninja" if program("ninja") else "Unix Makefiles"
