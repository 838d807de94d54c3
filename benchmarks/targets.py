"""Measures how smfit's share of a configure grows with the number of targets."""

from __future__ import annotations

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from _measure import HERE, configure_command, judge, output, read_options

from devtools import locate

SIZES = (100, 400, 2000)


def chain(index: int, rdc: str = "") -> str:
    """Static libraries that each link the two before them."""
    before = " ".join(f"t{other}" for other in range(max(index - 2, 0), index))
    return (
        f"add_library(t{index} STATIC k{index}.cu)\n"
        f"target_link_libraries(t{index} PUBLIC {before})\nsmfit_target(t{index} {rdc})"
    )


def one_source(index: int) -> str:
    return f"add_executable(t{index} k0.cu)\nsmfit_target(t{index})"


SHAPES: dict[str, Callable[[int], str]] = {
    "a chain of libraries": chain,
    "the same with RDC": lambda index: chain(index, "RDC"),
    "one file in all": one_source,
}


def cpu_seconds_so_far(process: int) -> float:
    return int(Path(f"/proc/{process}/schedstat").read_text().split()[0]) / 1e9


def seconds(options: argparse.Namespace, source: Path) -> float:
    """CPU time of the configure. CMake's own generate step is quadratic for a chain."""
    command = configure_command(options, source, source / "build")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as cmake:
        assert cmake.stdout
        start = 0.0
        for line in cmake.stdout:
            if line.startswith("-- targets follow"):
                start = cpu_seconds_so_far(cmake.pid)
            elif line.startswith("-- Configuring done"):
                taken = cpu_seconds_so_far(cmake.pid) - start
                cmake.kill()
                return taken
    sys.exit(f"the configure of {source} failed")


def main() -> None:
    options = read_options(__doc__, rounds=3)
    os.environ["PATH"] = locate.search_path()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        for index in range(max(SIZES)):
            (source / f"k{index}.cu").touch()
        start = "cmake_minimum_required(VERSION 3.20)\nproject(bench CXX CUDA)\n"
        (source / "CMakeLists.txt").write_text(start)
        output(*configure_command(options, source, source / "build"))
        start += f'add_subdirectory("{HERE.parent}" smfit)\nmessage(STATUS "targets follow")\n'

        for name, shape in SHAPES.items():
            best = dict.fromkeys(itertools.product(SIZES, (False, True)), float("inf"))
            for turn, (count, with_smfit) in itertools.product(range(options.rounds), best):
                if turn > 0 and count == max(SIZES):
                    continue
                lines = "\n".join(map(shape, range(count))).splitlines()
                kept = [line for line in lines if with_smfit or not line.startswith("smfit")]
                (source / "CMakeLists.txt").write_text(start + "\n".join(kept))
                best[count, with_smfit] = min(best[count, with_smfit], seconds(options, source))
            share = {count: best[count, True] - best[count, False] for count in SIZES}
            print(f"{name}: " + ", ".join(f"{share[count]:.2f} s for {count}" for count in SIZES))
            judge("  400 targets, against 100", share[400] / share[100], 5)


if __name__ == "__main__":
    main()
