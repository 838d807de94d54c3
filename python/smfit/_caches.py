"""ccache and sccache before nvcc, which newer releases of PyTorch put there unasked."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

# By default ccache keys nvcc on one device pass, so an edit for another architecture gives a stale
# object. With these, and with -MD, it keys on every file that the compile has read.
_EVERY_FILE = {"CCACHE_DEPEND": "1", "CCACHE_DIRECT": "1"}


def has_ccache(command: Sequence[str]) -> bool:
    """A word may also be a link to ccache that is named nvcc."""
    return any(Path(shutil.which(word) or word).resolve().name == "ccache" for word in command)


def environment(nvcc: Sequence[str], cache: Sequence[str], use_ninja: bool) -> dict[str, str]:
    """The variables under which PyTorch's compiles are those of the plan, and never stale.

    `cache` is what PyTorch would put before `nvcc`. An sccache is taken away, since it loses one of
    two cubins from a pass.
    """
    if has_ccache([*cache, *nvcc]):
        return ninja_runs([*cache, *nvcc]) if use_ninja else _EVERY_FILE
    if cache:
        return ninja_runs(nvcc) if use_ninja else {"TORCH_NO_COMPILER_WRAPPER": "1"}
    return {}


def ninja_runs(command: Sequence[str]) -> dict[str, str]:
    """The variable that makes this command the nvcc of PyTorch's Ninja."""
    # The C++ compiles have -MMD, whose list lacks the system's headers, so they keep ccache's mode.
    if has_ccache(command):
        command = ["env", *(f"{name}={value}" for name, value in _EVERY_FILE.items()), *command]
    return {"PYTORCH_NVCC": shlex.join(command).replace("$", "$$")}
