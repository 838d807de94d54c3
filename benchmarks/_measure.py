"""What the benchmarks share."""

from __future__ import annotations

import argparse
import itertools
import random
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from devtools import install, libraries, locate

HERE = Path(__file__).resolve().parent
ENTRIES = ("7.5", "8.0", "8.0+PTX", "8.6", "8.7", "8.9", "8.9+PTX", "9.0", "9.0+PTX", "9.0a")
ENTRIES_FROM_10 = ("10.0a", "10.0f", "10.3a", "11.0f", "12.0a", "12.0f", "12.1a")


def read_options(purpose: str | argparse.ArgumentParser | None, rounds: int) -> argparse.Namespace:
    """`purpose` is a description, or a parser that has the benchmark's own options."""
    parser = (
        purpose
        if isinstance(purpose, argparse.ArgumentParser)
        else argparse.ArgumentParser(description=purpose)
    )
    parser.add_argument("--cmake", help="the path of a cmake")
    parser.add_argument(
        "--nvcc", help=f"the path of an nvcc; the default is {locate.USUAL_TOOLKIT}"
    )
    parser.add_argument("--generator", default=locate.generator())
    parser.add_argument("--rounds", type=int, default=rounds)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    options.cmake = options.cmake or install.cmake("any")
    options.nvcc = options.nvcc or install.nvcc(locate.USUAL_TOOLKIT)
    cmake = output(options.cmake, "--version").splitlines()[0]
    nvcc = output(options.nvcc, "--version").splitlines()[-2]
    print(f"{cmake}; {nvcc}; {options.generator}; {options.rounds} rounds", flush=True)
    return options


def output(*command: str | Path, **variables: str) -> str:
    environment = locate.environment() | variables
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def cpu_seconds(*command: str | Path) -> float:
    """Of the command and all that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def wall_seconds(commands: Mapping[str, Sequence[str | Path]], rounds: int) -> dict[str, float]:
    """Medians. The commands take turns, after one round that fills the caches."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _, (name, command) in itertools.product(range(rounds + 1), commands.items()):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times[name].append(time.perf_counter() - start)
    return {name: median(taken[1:]) for name, taken in times.items()}


def release_program(options: argparse.Namespace) -> Path:
    build = locate.ROOT / "build/program-release"
    command = configure_command(options, locate.ROOT / "tools/smfit", build)
    output(*command, *libraries.cmake_options())
    output(options.cmake, "--build", build, "--parallel", "4")
    return build / "smfit"


def gpus() -> list[str]:
    """Each GPU's capability, name and driver."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=compute_cap,name,driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return answer.stdout.splitlines() if answer.returncode == 0 else []


def configure_command(options: argparse.Namespace, source: Path, build: Path) -> list[str]:
    tools = ["-G", options.generator, f"-DCMAKE_CUDA_COMPILER={options.nvcc}"]
    return [str(options.cmake), "-S", str(source), "-B", str(build), *tools]


def judge(what: str, value: float, aim: float, *, at_least: bool = False) -> None:
    met = value >= aim if at_least else value <= aim
    bound = "at least" if at_least else "at most"
    print(f"{what}: {value:.2f}x ({'met' if met else 'MISSED'}: {bound} {aim:g}x)", flush=True)


def archs_lists(count: int, distinct: int) -> list[str]:
    """A seeded sample of ARCHS lists with up to four entries."""
    pool = [
        " ".join(entries)
        for size in (1, 2, 3, 4)
        for entries in itertools.combinations(ENTRIES + ENTRIES_FROM_10, size)
    ]
    lists = random.Random(0).sample(pool, distinct)
    return [lists[index % distinct] for index in range(count)]
