"""ccache and sccache before nvcc, which newer releases of PyTorch put there unasked.

`settings` are the arguments of `env` under which ccache returns no stale object. They come from the
CMake code, and hold only for a compile that has -MD.
"""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock


def has_ccache(command: Sequence[str]) -> bool:
    """A word may also be a link to ccache that is named nvcc."""
    return any(Path(shutil.which(word) or word).resolve().name == "ccache" for word in command)


@contextlib.contextmanager
def planned_compiles(
    nvcc: Sequence[str], cache: Sequence[str], settings: Sequence[str], use_ninja: bool
) -> Iterator[None]:
    """Keeps the `cache` that PyTorch puts before `nvcc` only if it is ccache.

    sccache loses one of two cubins from a pass, so it may run only where the plan knows of it.
    """
    kept_cache = cache if has_ccache(cache) else []
    with mock.patch.dict(os.environ):
        if use_ninja:
            # The user's own command may be a script around ccache.
            may_cache = kept_cache or os.environ.get("PYTORCH_NVCC") or has_ccache(nvcc)
            os.environ.update(ninja_runs([*kept_cache, *nvcc], settings if may_cache else []))
        elif cache and not kept_cache:
            os.environ["TORCH_NO_COMPILER_WRAPPER"] = "1"
        else:
            for name, _, value in (setting.partition("=") for setting in settings):
                if name == "--unset":
                    os.environ.pop(value, None)
                else:
                    os.environ[name] = value
        yield


def ninja_runs(command: Sequence[str], settings: Sequence[str]) -> dict[str, str]:
    """The variable that makes this command the nvcc of PyTorch's Ninja.

    The settings are for nvcc alone. The C++ compiles have -MMD, whose list lacks system headers.
    """
    words = ["env", *settings, *command] if settings else command
    return {"PYTORCH_NVCC": shlex.join(words).replace("$", "$$")}
