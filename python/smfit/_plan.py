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

from smfit._caches import has_ccache
from smfit._declarations import absolute, calls_of
from smfit._paths import Error, cmake_program, prefix
from smfit._script import command, decoded, describe, flags_by_compiler

if TYPE_CHECKING:
    from setuptools import Extension

# See cmake/smfit/scripts/start.cmake.
_END_OF_MESSAGES = "--- smfit has stopped ---"
# In a planned extension's flags by compiler, the list under this key starts with its name. Those
# flags are all that `compile` is told of an extension.
NAME_KEY = "smfit"


@dataclass(frozen=True)
class Compiler:
    """The nvcc that PyTorch runs."""

    command: list[str]
    # Where that is from, for messages.
    origin: str
    uses_ninja: bool
    # What PyTorch would put before the command by itself.
    cache: Sequence[str] = ()

    @property
    def is_users(self) -> bool:
        """Whether the user gave the command, which may then hide a cache."""
        return self.origin == "PYTORCH_NVCC"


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
    # The arguments of `env` for a compile behind ccache.
    cache_settings: list[str]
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
        try:
            if subprocess.call([*self.verification["command"], "--inputs", inputs]) != 0:
                raise Error(f"smfit: {self.extension.name} has failed VERIFY.")
        except BaseException:
            # The next build would take a file that has not passed for up to date.
            library.unlink()
            raise


def make(
    extensions: Sequence[Extension], compiler: Compiler, temporary: Path, plan_file: Path
) -> dict[str, Build]:
    no_launcher = "" if compiler.uses_ninja else "PyTorch runs a launcher only with Ninja"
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
        command("_smfit_set", "_smfit.extension", "has_launcher", str(int(compiler.is_users))),
        command("_smfit_choose_compiler", ";".join(compiler.command), compiler.origin),
    ]
    for extension, target in zip(extensions, targets):
        if not re.fullmatch(r"[\w.]+", target, re.ASCII):
            raise Error(f'smfit: "{target}" is not the name of a module in letters and digits.')
        # Only `smfit compile` keeps any cache before nvcc, and the plan must know of that.
        is_measured = any(call.keywords.get("MEASURED") is not None for call in calls_of(extension))
        cache = compiler.cache if is_measured and compiler.uses_ninja else ()
        code.append(command("set", "CMAKE_CUDA_COMPILER_LAUNCHER", ";".join(cache)))
        code += describe(extension, target)
    _run_cmake("".join(code), temporary)
    generated = temporary / "smfit-generated"
    return {
        extension.name: _read_build(extension, target, generated / target, compiler)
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
    said = re.sub("(?m)^-- ", "", decoded(done.stdout).partition(_END_OF_MESSAGES)[0])
    if done.returncode != 0:
        raise Error(said.rstrip())
    print(said, end="", file=sys.stderr, flush=True)


def _read_build(declared: Extension, target: str, folder: Path, compiler: Compiler) -> Build:
    answer = folder / "build.json"
    build = json.loads(answer.read_text(encoding="utf-8"))

    extension = copy.copy(declared)
    extension.undef_macros = declared.undef_macros[:]
    # A kernel may list its headers, which setuptools would try to compile.
    headers = set(build["headers"])
    left = headers.union(build["dropped"])
    extension.sources = [path for path in declared.sources if absolute(path) not in left]
    extension.extra_link_args = [*declared.extra_link_args, *build["link_flags"]]
    for path in build["placeholder"]:
        _write_placeholder(Path(path), declared.name)
        extension.sources.append(path)
        # What the kernels would have needed may not be on this machine.
        extension.libraries, extension.extra_link_args = [], []
    extension.depends = [*declared.depends, *sorted(headers), str(answer), build["header"]]
    own = {**flags_by_compiler(declared), "nvcc": shlex.split(build["nvcc_flags"])}
    own.pop("nvcc_dlink", None)
    # A cache would miss in each new build folder if the flag named that. Ninja runs a compile in
    # <folder>/objects/<source>.
    include = "-I../.." if compiler.uses_ninja else f"-I{os.path.relpath(folder)}"
    own["cxx"].append(include)
    own["nvcc"].append(include)
    if has_ccache([*compiler.cache, *compiler.command]):
        own["nvcc"].append("-MD")
    extension.extra_compile_args = {**own, NAME_KEY: [declared.name]}

    flags = {absolute(path): build["flags"] for path in extension.sources}
    for unit in build["units"]:
        for path in unit["files"]:
            cuda_flags = unit["cuda_flags"] if path.endswith((".cu", ".cuh")) else []
            flags[path] = [*cuda_flags, *build["flags"], *unit["flags"]]

    device_link = []
    if build["device_link"] is not None:
        device_link = [
            *compiler.command,
            "-dlink",
            "-Xcompiler=-fPIC",
            *_host_compiler(own["nvcc"]),
        ]
        device_link += [*build["device_link"], *shlex.split(build["dlink_flags"])]
        device_link += map(os.fspath, declared.extra_objects)
        extension.libraries = [*declared.libraries, "cudadevrt"]
    flags = {path: [decoded(flag) for flag in words] for path, words in flags.items()}
    return Build(
        target,
        folder,
        extension,
        flags,
        device_link,
        build["launcher"],
        build["cache_settings"],
        build["jobs"],
        build["verify"],
    )


def _write_placeholder(path: Path, module: str) -> None:
    """The source of a library that loads, and that Python refuses to import, with the reason."""
    reason = f"{module} has no kernel for the GPUs that it was built for"
    text = (
        "#include <Python.h>\n"
        f"PyMODINIT_FUNC PyInit_{module.rpartition('.')[2]}() {{\n"
        f"  PyErr_SetString(PyExc_ImportError, {json.dumps(reason)});\n"
        "  return nullptr;\n}\n"
    )
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def _host_compiler(flags: list[str]) -> list[str]:
    """The option that PyTorch's compiles have."""
    for index, flag in enumerate(flags):
        if flag.startswith(("-ccbin", "--compiler-bindir")):
            return flags[index : index + (1 if "=" in flag else 2)]
    return ["-ccbin", os.environ["CC"]] if "CC" in os.environ else []
