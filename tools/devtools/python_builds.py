"""What the tests of the pip package need: the newest releases of PyTorch, and auditwheel."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from devtools import install, locate

TORCH_RELEASES = ("2.15", "2.16")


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
    return install.provide(
        what,
        lambda: find_torch(release),
        lambda: install.pip(what, *packages, venv=_torch_folder(release)),
    )


def auditwheel() -> Path:
    """It runs patchelf from the path."""
    return install.provide(
        "auditwheel",
        lambda: locate.program("patchelf") and locate.program("auditwheel"),
        lambda: install.pip("auditwheel", "auditwheel", "patchelf"),
    )
