"""Where the parts of the package are. Its folder is laid out as an install of smfit."""

import importlib
from pathlib import Path


class Error(Exception):
    """smfit has refused something. The text says why, and what to do."""


def prefix() -> Path:
    """The folder to put in CMAKE_PREFIX_PATH."""
    return Path(__file__).absolute().parent


def include_dir() -> Path:
    """The folder to put on the include path, for <smfit/arch.hpp> and the other headers."""
    return prefix() / "include"


def program() -> Path:
    """The smfit program."""
    path = prefix() / "bin/smfit"
    if not path.exists():
        raise Error("smfit: this package was built without the program, which needs Linux.")
    return path


def cmake_program() -> Path:
    """The CMake that this package depends on, whether or not it is on the path."""
    # It is slow to import, and most commands do without it.
    return Path(importlib.import_module("cmake").CMAKE_BIN_DIR) / "cmake"
