"""Times smfit inspect and smfit size against cuobjdump and unzip."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Union

from _measure import cpu_seconds, judge, output, read_options, release_program, wall_seconds

from devtools import install, locate

MODULES = 2000
Commands = Mapping[str, list[Union[str, Path]]]


def compare(what: str, commands: Commands, rounds: int) -> float:
    """The first command's time over the second's."""
    seconds = wall_seconds(commands, rounds)
    print(what, *(f"{name} {1000 * taken:.1f} ms" for name, taken in seconds.items()), sep="; ")
    first, second = seconds.values()
    return first / second


def peak_heap(*command: str | Path) -> int:
    """In bytes, by glibc's own counter."""
    environment = os.environ | {"LD_PRELOAD": "libmemusage.so"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return int(re.findall(r"heap peak: (\d+)", done.stderr)[-1])


def write_wheel(path: Path, members: Mapping[str, Path]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, member in members.items():
            wheel.write(member, name)
    return path


def described(path: Path) -> str:
    return f"{path.name}, {path.stat().st_size / 1e6:.0f} MB"


def measure_library(smfit: Path, library: Path, folder: Path, rounds: int) -> None:
    cuobjdump = install.cuobjdump(locate.USUAL_TOOLKIT)

    def against_listing(path: Path) -> float:
        both: Commands = {
            "cuobjdump": [cuobjdump, "-lelf", "-lptx", path],
            "smfit": [smfit, "inspect", "--quick", path],
        }
        return compare(described(path), both, rounds)

    print(f"cuobjdump against smfit inspect --quick: {against_listing(library):.0f}x")
    # That is all that cuobjdump reads.
    registered = folder / "registered.fatbin"
    output("objcopy", "-O", "binary", "-j", ".nv_fatbin", library, registered)
    judge("the same for its registered code", against_listing(registered), 100, at_least=True)

    wheel = write_wheel(folder / "cublas.whl", {f"lib/{library.name}": library})
    commands: Commands = {"smfit": [smfit, "inspect", wheel], "unzip -t": ["unzip", "-t", wheel]}
    judge("smfit inspect against unzip -t", compare(described(wheel), commands, rounds), 1.2)
    for path in (library, wheel):
        heap = peak_heap(smfit, "inspect", path) / 1e6
        print(f"heap for {path.name}: {heap:.1f} MB ({'met' if heap < 64 else 'MISSED'}: under 64)")


def measure_gate(smfit: Path, files: list[Path], rounds: int) -> None:
    """`-ltext` is cuobjdump's quickest listing of the kernels in every cubin."""
    for path in files:
        commands: Commands = {
            "cuobjdump -ltext": [install.cuobjdump(locate.USUAL_TOOLKIT), "-ltext", path],
            "smfit": [smfit, "inspect", "--require=9.0", "--allow-partial", path],
        }
        ratio = compare(described(path), commands, rounds)
        judge("cuobjdump against smfit inspect --require", ratio, 2, at_least=True)


def measure_rules(smfit: Path, options: argparse.Namespace, folder: Path) -> None:
    """Modules of 100 kernels for 9.0 alone, with one pattern for each 50 kernels."""
    source = "".join(f"__global__ void m0000h{i % 2}k{i}() {{}}\n" for i in range(100))
    (folder / "m.cu").write_text(source)
    for arch in ("80", "90"):
        output(
            options.nvcc,
            "-fatbin",
            f"-gencode=arch=compute_{arch},code=sm_{arch}",
            folder / "m.cu",
            "-o",
            folder / arch,
        )
    commands = {}
    for modules in (500, 50):
        names = [f"m{index:04}" for index in range(modules)]
        code = b"".join((folder / "90").read_bytes().replace(b"m0000", n.encode()) for n in names)
        path, policy = folder / f"rules{modules}.fatbin", folder / f"{modules}.policy"
        path.write_bytes((folder / "80").read_bytes() + code)
        rules = [f"gap 8.0 in *.fatbin kernels *{name}h{half}*" for name in names for half in "01"]
        policy.write_text("\n".join(["smfit-policy 2", "require 8.0", *rules]))
        command: list[str | Path] = [smfit, "inspect", "--strict", "--policy", policy, path]
        commands[f"{len(rules)} rules over {100 * modules} kernels"] = command
    judge("ten times the rules and the kernels", compare("a policy", commands, options.rounds), 15)


def measure_size(smfit: Path, library: Path) -> None:
    """One round, as cuobjdump takes long."""
    commands: Commands = {
        "cuobjdump -res-usage": [install.cuobjdump(locate.USUAL_TOOLKIT), "-res-usage", library],
        "smfit size": [smfit, "size", library],
    }
    seconds = {name: cpu_seconds(*command) for name, command in commands.items()}
    print("CPU time", *(f"{name} {taken:.1f} s" for name, taken in seconds.items()), sep="; ")
    slow, quick = seconds.values()
    judge("cuobjdump against smfit size", slow / quick, 10, at_least=True)
    print(f"the same in wall time: {compare(described(library), commands, 1):.1f}x")
    print(f"heap for smfit size: {peak_heap(smfit, 'size', library) / 1e6:.1f} MB")


def measure_growth(smfit: Path, options: argparse.Namespace, folder: Path) -> None:
    (folder / "k.cu").write_text("__global__ void k(int* out) { *out = 1; }")
    output(options.nvcc, "-fatbin", "-arch=sm_90", folder / "k.cu", "-o", folder / "k.fatbin")
    files, wheels = [], []
    for factor in (10, 1):
        files.append(folder / f"{factor}.fatbin")
        files[-1].write_bytes((folder / "k.fatbin").read_bytes() * MODULES * factor)
    for factor in (10, 1):
        members = {f"{index}.fatbin": files[-1] for index in range(factor)}
        wheels.append(write_wheel(folder / f"{factor}.whl", members))
    for what, (large, small) in (("the modules", files), ("the files of a wheel", wheels)):
        commands: Commands = {
            "large": [smfit, "inspect", large],
            "small": [smfit, "inspect", small],
        }
        judge(f"ten times {what}", compare(described(large), commands, 5 * options.rounds), 10)


def main() -> None:
    options = read_options(__doc__, rounds=5)
    smfit = release_program(options)
    library = locate.toolkit_library(Path(options.nvcc), "cublasLt")
    with tempfile.TemporaryDirectory() as folder:
        if library:
            measure_library(smfit, library, Path(folder), options.rounds)
            measure_size(smfit, library)
        else:
            print("skipped: cuBLASLt is not in the toolkit of --nvcc")
        measure_growth(smfit, options, Path(folder))
        measure_rules(smfit, options, Path(folder))
        small = [Path(folder) / "k.fatbin", Path(folder) / "90"]
        large = [Path(folder) / "registered.fatbin", library] if library else []
        measure_gate(smfit, [*small, *large], options.rounds)


if __name__ == "__main__":
    main()
