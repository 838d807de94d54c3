"""Has the CMake code plan the extensions of a setup.py, and reads what it has decided."""

from __future__ import annotations

import copy
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from smfit._declarations import absolute
from smfit._paths import Error, cmake_program, prefix
from smfit._script import command, describe, flags_by_compiler

if TYPE_CHECKING:
    from setuptools import Extension

# See cmake/smfit/scripts/start.cmake.
_END_OF_MESSAGES = "--- smfit has stopped ---"


@dataclass(frozen=True)
class Compiler:
    """The nvcc that PyTorch runs."""

    command: list[str]
    # Where that is from, for messages.
    origin: str
    takes_launcher: bool


@dataclass(frozen=True)
class Build:
    """How to build one extension."""

    target: str
    folder: Path
    # A copy of the declared one, with the sources that are built and no architecture flags.
    extension: Extension
    # What each source adds to the extension's flags, by its absolute path.
    flags: Mapping[str, list[str]]
    # The start of the command, which is empty without relocatable code.
    device_link: list[str]
    # What goes before nvcc, for `measured`.
    launcher: list[str]
    jobs: int | None
    verification: Mapping[str, Any] | None

    @property
    def kernels_module(self) -> Path:
        return self.folder / "kernels.py"

    def verify(self, library: Path, objects: Sequence[str]) -> None:
        if self.verification is None:
            return
        own = "".join(f"input\t{self.target}\t{path}\n" for path in objects)
        inputs = self.folder / "link-inputs.txt"
        text = f"{own}{self.verification['inputs']}file\t{self.target}\t{library}\n"
        inputs.write_bytes(os.fsencode(text))
        if subprocess.call([*self.verification["command"], "--inputs", inputs]) != 0:
            # Or the next build would take it for up to date.
            library.unlink()
            raise Error(f"smfit: {self.extension.name} has failed VERIFY.")


def make(
    extensions: Sequence[Extension], compiler: Compiler, temporary: Path, plan_file: Path
) -> dict[str, Build]:
    nvcc = compiler.command
    no_launcher = "" if compiler.takes_launcher else "PyTorch runs a launcher only with Ninja"
    # A plan's target is named as its file is, unless that does not tell two apart.
    endings = [extension.name.rpartition(".")[2] for extension in extensions]
    targets = [
        ending if endings.count(ending) == 1 else extension.name
        for extension, ending in zip(extensions, endings)
    ]
    temporary = Path(absolute(temporary))
    code = [
        command("set", "CMAKE_BINARY_DIR", temporary),
        command("set", "CMAKE_CURRENT_LIST_FILE", "setup.py"),
        command("_smfit_set", "_smfit.extension", "plan_file", absolute(plan_file)),
        command("_smfit_set", "_smfit.extension", "no_launcher", no_launcher),
        command("_smfit_choose_compiler", ";".join(nvcc), compiler.origin),
    ]
    for extension, target in zip(extensions, targets):
        if not re.fullmatch(r"[\w.]+", target, re.ASCII):
            raise Error(f'smfit: "{target}" is not the name of a module in letters and digits.')
        code += describe(extension, target)
    _run_cmake("".join(code), temporary)
    return {
        extension.name: _read_build(extension, target, temporary / "smfit-generated" / target, nvcc)
        for extension, target in zip(extensions, targets)
    }


def _run_cmake(code: str, temporary: Path) -> None:
    calls = temporary / "smfit-generated/calls.cmake"
    calls.parent.mkdir(parents=True, exist_ok=True)
    calls.write_text(code, encoding="utf-8")
    script = prefix() / "share/smfit/cmake/smfit/scripts/extensions.cmake"
    done = subprocess.run(
        [cmake_program(), f"-Dcalls={calls}", "-P", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    said = re.sub("(?m)^-- ", "", unquote(done.stdout).partition(_END_OF_MESSAGES)[0])
    if done.returncode != 0:
        raise Error(said.rstrip())
    print(said, end="", file=sys.stderr, flush=True)


def _read_build(declared: Extension, target: str, folder: Path, nvcc: list[str]) -> Build:
    answer = folder / "build.json"
    build = json.loads(answer.read_text(encoding="utf-8"))

    extension = copy.copy(declared)
    extension.undef_macros = declared.undef_macros[:]
    # A kernel may list its headers, which setuptools would try to compile.
    headers = set(build["headers"])
    left = headers.union(build["dropped"])
    extension.sources = [path for path in declared.sources if absolute(path) not in left]
    for path in build["placeholder"]:
        if not Path(path).exists():
            Path(path).touch()
        extension.sources.append(path)
    extension.include_dirs = [str(folder), *declared.include_dirs]
    extension.depends = [*declared.depends, *sorted(headers), str(answer), build["header"]]
    own = {**flags_by_compiler(declared), "nvcc": shlex.split(build["nvcc_flags"])}
    own.pop("nvcc_dlink", None)
    extension.extra_compile_args = own

    flags = {absolute(path): build["flags"] for path in extension.sources}
    for unit in build["units"]:
        for path in unit["files"]:
            cuda_flags = unit["cuda_flags"] if path.endswith((".cu", ".cuh")) else []
            flags[path] = [*cuda_flags, *build["flags"], *unit["flags"]]

    device_link = []
    if build["device_link"] is not None:
        device_link = [*nvcc, "-dlink", "-Xcompiler=-fPIC", *_host_compiler(own["nvcc"])]
        device_link += [*build["device_link"], *shlex.split(build["dlink_flags"])]
        device_link += map(os.fspath, declared.extra_objects)
        extension.libraries = [*declared.libraries, "cudadevrt"]
    flags = {path: [unquote(flag) for flag in words] for path, words in flags.items()}
    return Build(
        target,
        folder,
        extension,
        flags,
        device_link,
        build["launcher"],
        build["jobs"],
        build["verify"],
    )


def _host_compiler(flags: list[str]) -> list[str]:
    """The option that PyTorch's compiles have."""
    for index, flag in enumerate(flags):
        if flag.startswith(("-ccbin", "--compiler-bindir")):
            return flags[index : index + (1 if "=" in flag else 2)]
    return ["-ccbin", os.environ["CC"]] if "CC" in os.environ else []
