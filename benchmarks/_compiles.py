"""What the benchmarks of `smfit compile` share: a build's commands, their cost and their images."""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shlex
import struct
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from _measure import output, release_program


@dataclass(frozen=True)
class Compile:
    source: Path
    directory: Path
    # The command names neither an object nor a dependency file.
    words: tuple[str, ...]


@dataclass(frozen=True)
class Cost:
    cpu: float = 0
    wall: float = 0

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.cpu + other.cpu, self.wall + other.wall)


def add_options(parser: argparse.ArgumentParser, files: int) -> None:
    parser.add_argument("--build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("--program", help="an smfit program; by default one is built")
    parser.add_argument("--files", type=int, default=files, help="the size of the sample")
    parser.add_argument("--match", default="", help="a pattern for the sources to sample from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())


def program_of(options: argparse.Namespace) -> str:
    return str(Path(options.program or release_program(options)).resolve())


def _without_outputs(command: Sequence[str]) -> tuple[str, ...]:
    words = iter(command)
    kept = []
    for word in words:
        if word in ("-o", "-MF", "-MT", "--dependency-output"):
            next(words)
        elif word not in ("-MD", "--generate-dependencies-with-compile"):
            kept.append(word)
    # Without a seed, nvcc puts a process's number into the names of some sources.
    has_seed = "--frandom-seed" in output(kept[0], "--help")
    return (*kept, *["--frandom-seed=1"] * has_seed)


def sample(options: argparse.Namespace) -> list[Compile]:
    entries = json.loads((options.build / "compile_commands.json").read_text())
    entries = [each for each in entries if each["file"].endswith(".cu")]
    entries = [each for each in entries if re.search(options.match, each["file"])]
    entries.sort(key=lambda entry: (entry["file"], entry.get("output", "")))
    return [
        Compile(
            Path(entry["directory"], entry["file"]),
            Path(entry["directory"]),
            _without_outputs(entry.get("arguments") or shlex.split(entry["command"])),
        )
        for entry in random.Random(options.seed).sample(entries, min(options.files, len(entries)))
    ]


def cpu_of(child: subprocess.Popen[bytes]) -> float:
    """Waits for the child, and gives its time with that of all that it has waited for."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime


def timed(command: Sequence[str], folder: Path, variables: Mapping[str, str]) -> Cost:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    env = {**os.environ, **variables}
    child = subprocess.Popen(command, cwd=folder, env=env, stdout=quiet, stderr=quiet)
    cpu = cpu_of(child)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, shlex.join(command))
    return Cost(cpu, time.perf_counter() - start)


def fatbin_of(path: Path) -> bytes:
    """All the images of an object, as they are stored."""
    data = path.read_bytes()
    start, count, names = struct.unpack_from("<40xQ12xHH", data)
    # An object with very many sections has these two numbers in its first header.
    more, other_names = struct.unpack_from("<32xQI", data, start)
    headers = [struct.unpack_from("<I20xQQ", data, start + 64 * at) for at in range(count or more)]
    titles = headers[other_names or names][1]
    return b"".join(
        data[offset : offset + size]
        for name, offset, size in headers
        if data.startswith((b".nv_fatbin\0", b"__nv_relfatbin\0"), titles + name)
    )
