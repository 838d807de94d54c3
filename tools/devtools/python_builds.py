"""What the tests of the pip package need: the oldest Python, PyTorch, and auditwheel."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from devtools import install, locate

OLDEST_PYTHON = "3.9"
# The first is the last release for the oldest Python. Each maps to a toolkit that it accepts.
TORCH_RELEASES = {"2.8": "12.8", "2.15": "13.0", "2.16": "13.0"}
OLDEST_TORCH, *_, NEWEST_TORCH = TORCH_RELEASES
_PYTHON_FOLDER = locate.HOME / f"python-{OLDEST_PYTHON}"


def find_oldest_python() -> Path | None:
    python = _PYTHON_FOLDER / "bin/python"
    return python if locate.version_of(python) else None


def oldest_python() -> Path:
    what = f"Python {OLDEST_PYTHON}"
    packages = [f"python={OLDEST_PYTHON}", "setuptools"]
    return install.provide(
        what, find_oldest_python, lambda: install.conda(what, _PYTHON_FOLDER, packages)
    )


def _torch_folder(release: str) -> Path:
    return locate.HOME / f"torch-{release}"


def find_torch(release: str) -> Path | None:
    """A Python with that release of PyTorch, and with what a setup.py and smfit need."""
    check = (
        "from importlib.metadata import version\n"
        "[version(name) for name in ('cmake', 'pip', 'setuptools')]\n"
        f"assert version('torch').startswith('{release}.')"
    )
    for python in (_torch_folder(release) / "bin/python", Path(sys.executable)):
        if python.exists() and not subprocess.call(
            [python, "-c", check], stderr=subprocess.DEVNULL
        ):
            return python
    return None


def torch(release: str) -> Path:
    what = f"PyTorch {release}"
    packages = (f"torch=={release}.*", "numpy", "cmake", "setuptools>=77")
    folder = _torch_folder(release)

    def make() -> None:
        if release == OLDEST_TORCH:
            install.run([oldest_python(), "-m", "venv", folder], what)
        install.pip(what, "--no-compile", *packages, venv=folder)

    return install.provide(what, lambda: find_torch(release), make)


def auditwheel() -> Path:
    """It runs patchelf from the path."""
    return install.provide(
        "auditwheel",
        lambda: locate.program("patchelf") and locate.program("auditwheel"),
        lambda: install.pip("auditwheel", "auditwheel", "patchelf"),
    )
