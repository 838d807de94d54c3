"""Compiles each source of an extension with flags of its own.

PyTorch gives all sources of one call of `compile` the same flags, so each gets its own call. With
Ninja the calls run side by side, each in a folder of its own, where Ninja knows what is up to date.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from smfit._declarations import absolute
from smfit._paths import Error
from smfit._plan import NAME_KEY, Build

Compile = Callable[..., list[str]]


def job_count() -> int:
    """As many as PyTorch's Ninja would run."""
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    wanted = os.environ.get("MAX_JOBS", "")
    return (wanted.isdigit() and int(wanted)) or cpus + 2


class Compiles:
    """Stands in for the `compile` method of setuptools' compiler."""

    def __init__(
        self, builds: Mapping[str, Build], original: Compile, pool: ThreadPoolExecutor
    ) -> None:
        self._original = original
        self._compilers = {
            name: _SourceCompiler(build, original, pool) for name, build in builds.items()
        }

    def __call__(self, sources: Sequence[str], **options: Any) -> list[str]:
        flags = options.get("extra_postargs")
        if isinstance(flags, dict) and NAME_KEY in flags:
            return self._compilers[flags[NAME_KEY][0]](sources, **options)
        return self._original(sources, **options)

    def objects_of(self, extension: str) -> list[str]:
        return self._compilers[extension].objects


class _SourceCompiler:
    """Compiles the sources of one planned extension."""

    def __init__(self, build: Build, original: Compile, pool: ThreadPoolExecutor) -> None:
        self._build = build
        self._original = original
        self._pool = pool
        self._turns = threading.Semaphore(build.jobs or job_count())
        self._failed = threading.Event()
        self.objects: list[str] = []

    def __call__(self, sources: Sequence[str], **options: Any) -> list[str]:
        try:
            results = [self._pool.submit(self._compile, source, options) for source in sources]
            # Waits for all, since a compile that is under way goes on after another has failed.
            failures = [result.exception() for result in results]
        except BaseException:
            self._failed.set()
            raise
        for failure in failures:
            if failure is not None:
                raise failure
        self.objects = [path for result in results for path in result.result()]
        return self.objects + self._link_device_code()

    def _compile(self, source: str, options: Mapping[str, Any]) -> list[str]:
        path = absolute(source)
        flags = self._build.flags.get(path, [])
        by_compiler = options["extra_postargs"]
        own = {
            "output_dir": str(self._build.folder / "objects" / _short_name(source)),
            "extra_postargs": {name: [*words, *flags] for name, words in by_compiler.items()},
        }
        with self._turns:
            if self._failed.is_set():
                return []
            try:
                # An absolute path keeps the object of ../file.cu inside its folder.
                return self._original([path if ".." in source else source], **{**options, **own})
            except BaseException:
                self._failed.set()
                raise

    def _link_device_code(self) -> list[str]:
        if not self._build.device_link:
            return []
        linked = str(self._build.folder / "objects/device_link.o")
        if subprocess.call([*self._build.device_link, *self.objects, "-o", linked]) != 0:
            raise Error(f"smfit: the device link of {self._build.target} has failed.")
        return [linked]


def _short_name(source: str) -> str:
    return f"{Path(source).name}-{hashlib.sha256(os.fsencode(source)).hexdigest()[:8]}"
