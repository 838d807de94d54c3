"""Runs real CMake and nvcc releases, in an environment that says nothing about GPUs."""

import contextlib
import fcntl
import functools
import json
import os
import re
import subprocess
from dataclasses import dataclass, field, replace

import pytest

from devtools import locate
from support import records

ROOT = locate.ROOT
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
# Each build folder would compile the program. A test of that default sets the variable.
NO_AUTO_VERIFY = {"SMFIT_AUTO_VERIFY": "OFF"}
# A third of a small file's compile goes to <cmath>'s special functions, which no test calls.
QUICK_NVCC = {"NVCC_PREPEND_FLAGS": "-D_GLIBCXX_BITS_SPECFUN_H"}
# As compilers and CMake word it. The word alone could be part of a path.
WARNING = re.compile(r"(?im)(?:^| )warning(?: *:| #| at | \().*")
SETTINGS = re.compile(r"SMFIT_|CMAKE_|NVCC_|TORCH_CUDA|CUDA(ARCHS|CXX|FLAGS|_HOME|_PATH)$")


def cases(name):
    return json.loads((ROOT / "tests/cases" / name).read_text())


@functools.cache
def _find(finder, release):
    return finder(release)


def tool(name):
    return _find(locate.program, name) or pytest.skip(f"{name} is not installed")


def cmake_program(release):
    return _find(locate.cmake, release) or pytest.skip(f"the {release} CMake is not installed")


@functools.cache
def strict(cmake):
    if "-Werror=<category>" in run(cmake, "--help").out:
        return ["-Werror=author", "-Wuninitialized", "-Wno-unused-cli"]
    return ["-Werror=dev", "--warn-uninitialized", "--no-warn-unused-cli"]


def nvcc_program(release):
    return _find(locate.nvcc, release) or pytest.skip(f"CUDA {release} is not installed")


def cuobjdump_program(release):
    return _find(locate.cuobjdump, release) or pytest.skip(f"cuobjdump {release} is not installed")


@dataclass
class Result:
    status: int
    out: str
    err: str
    values: dict = field(default_factory=dict)

    def ok(self):
        """It succeeded, without a warning."""
        assert (self.status, self.err) == (0, ""), self.out + self.err
        return self

    def with_notes(self):
        """A script succeeded, without a warning. Its notes are on standard error."""
        others = [line for line in self.err.splitlines() if not line.startswith("smfit: ")]
        assert (self.status, others) == (0, []), self.out + self.err
        assert "smfit: " not in self.out
        return self

    def fails(self, *phrases):
        assert self.status != 0, self.out + self.err
        return self._says(phrases)

    def warns(self, *phrases):
        assert self.status == 0, self.out + self.err
        return self._says(phrases)

    @property
    def warnings(self):
        return WARNING.findall(self.out + self.err)

    def _says(self, phrases):
        assert "uninitialized variable" not in self.err, self.err
        for phrase in phrases:
            assert phrase in self.err, self.err
        return self

    def __getitem__(self, name):
        return self.values[name]


def run(*command, env=None, cwd=None):
    clean = {key: text for key, text in locate.environment().items() if not SETTINGS.match(key)}
    done = subprocess.run(
        command,
        env=clean | NO_AUTO_VERIFY | (env or {}),
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        text=True,
    )
    values = {
        name: text.split(";") if text else []
        for name, text in re.findall(r"^-- show (\w+)=(.*)$", done.stdout, re.MULTILINE)
    }
    return Result(done.returncode, done.stdout, done.stderr, values)


def run_cmake(cmake, trace, *words, **options):
    """With its warnings on. Later releases warn of their own policies as they trace."""
    if not os.environ.get(records.SWITCH) or cmake != _find(locate.cmake, "oldest"):
        return run(cmake, *strict(cmake), *words, **options)
    result = run(cmake, *strict(cmake), *records.trace_options(trace), *words, **options)
    faults = records.faults(trace)
    assert not faults, "\n".join(faults)
    trace.unlink()
    return replace(result, out=records.CHATTER.sub("", result.out))


def literal(text):
    """Text as one CMake argument that is not evaluated. The first line end is not part of it."""
    return f"[=====[\n{text}]=====]"


# show(a b) hands the values of those variables to the test.
SHOW = """
function(show)
  foreach(_name IN LISTS ARGN)
    message(STATUS "show ${_name}=${${_name}}")
  endforeach()
endfunction()
"""


@dataclass
class Script:
    """Runs CMake code under cmake -P, with smfit loaded."""

    cmake: object
    folder: object

    def __call__(self, code, cuda="13.0", env=None, **variables):
        path = self.folder / "script.cmake"
        settings = "".join(f"set({name} {literal(text)})\n" for name, text in variables.items())
        load = f"include({literal(ROOT / 'cmake/smfit.cmake')})"
        path.write_text(f"cmake_minimum_required(VERSION 3.20)\n{load}{SHOW}{settings}{code}\n")
        compiler = [f"-DCMAKE_CUDA_COMPILER={nvcc_program(cuda)}"] if cuda else []
        # CMake only warns of uninitialized variables in files below the working folder.
        return run_cmake(
            self.cmake, self.folder / "trace", *compiler, "-P", path, env=env, cwd=ROOT
        )

    def images(self, gpus, archs="any", **options):
        code = f"smfit_intersect(images ARCHS {literal(archs)} GPUS {literal(gpus)})\nshow(images)"
        return self(code, **options)


@contextlib.contextmanager
def alone_in(folder):
    """For a folder that test processes share."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def executable(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def recorded(path, program):
    """Puts a wrapper of the program there. The result gives the calls since it was last asked."""
    log = path.with_name(f"{path.name}.calls")
    executable(path, f'echo "$*" >> "{log}"\nexec "{program}" "$@"')

    def calls():
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    return calls


def in_ci(values, *kept):
    """Parameters, of which all but these are left to ./dev matrix."""
    assert set(kept) <= set(values)
    return [pytest.param(each, marks=[] if each in kept else pytest.mark.matrix) for each in values]
