"""Times `smfit compile` beside plain nvcc, on a seeded sample of any nvcc build's sources."""

from __future__ import annotations

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from _measure import cpu_seconds, judge, output, read_options, release_program

Entry = dict[str, Any]
# The options of each, and the most time that it should take beside nvcc.
WAYS = {
    "default": ([], 0.75),
    "drop": (["--drop-repeats"], 0.6),
    "file": (["--drop-repeats", "--measured={file}"], 0.55),
    "across": (["--drop-repeats", "--measured={file}", "--across-10.0"], 0.45),
}


def sample(build: Path, count: int, seed: int) -> list[Entry]:
    entries = json.loads((build / "compile_commands.json").read_text())
    sources = [entry for entry in entries if entry["file"].endswith(".cu")]
    sources.sort(key=lambda entry: (entry["file"], entry.get("output", "")))
    return random.Random(seed).sample(sources, min(count, len(sources)))


def command_for(entry: Entry, path: Path) -> list[str]:
    words = iter(entry.get("arguments") or shlex.split(entry["command"]))
    kept = []
    for word in words:
        if word in ("-o", "-MF", "-MT"):
            next(words)
        elif word != "-MD":
            kept.append(word)
    return [*kept, "-o", str(path)]


def compile_seconds(command: list[str], folder: str) -> float:
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{shlex.join(command)} failed")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("--program", help="an smfit program; by default one is built")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = read_options(parser, rounds=1)
    if options.build is None:
        print("skipped: name a build folder with --build")
        return
    program = str(Path(options.program or release_program(options)).resolve())
    entries = sample(options.build, options.files, options.seed)

    # The measured file stands in the build folder, so that it finds the project's paths.
    with tempfile.TemporaryDirectory(dir=options.build.resolve()) as name:
        measured = Path(name, "measured.json")
        if {"file", "across"} & set(options.ways):
            Path(name, "compile_commands.json").write_text(json.dumps(entries))
            measure = [program, "measure", name, f"--write={measured}", f"--cache={name}/cache"]
            print(f"{cpu_seconds(*measure, f'-j{options.jobs}'):.0f} CPU seconds to measure")

        def build(job: tuple[int, str]) -> tuple[float, int]:
            index, way = job
            path = Path(name, f"{index}-{way}.o")
            own = [word.format(file=measured) for word in WAYS[way][0]] if way in WAYS else []
            launcher = [program, "compile", *own] if way in WAYS else []
            command = [*launcher, *command_for(entries[index], path)]
            seconds = compile_seconds(command, entries[index]["directory"])
            (file,) = json.loads(output(program, "inspect", "--json", path))["files"]
            size = sum(image["bytes"] for image in file["images"])
            source = Path(entries[index]["file"]).name
            print(f"{seconds:7.1f} s {size:>11,} B  {way:8} {source}", flush=True)
            return seconds, size

        jobs = [(index, way) for index in range(len(entries)) for way in ("nvcc", *options.ways)]
        with ThreadPoolExecutor(options.jobs) as pool:
            results = dict(zip(jobs, pool.map(build, jobs)))

    def total(way: str, column: int) -> float:
        return sum(results[index, way][column] for index in range(len(entries)))

    print(f"nvcc: {total('nvcc', 0):.0f} CPU seconds, {total('nvcc', 1):,} bytes of GPU code")
    for way in options.ways:
        ratios = [results[at, way][0] / results[at, "nvcc"][0] for at in range(len(entries))]
        judge(f"{way}: CPU time", total(way, 0) / total("nvcc", 0), WAYS[way][1])
        judge(f"{way}: its worst file", max(ratios), 1.05)
        print(f"{way}: bytes: {total(way, 1) / total('nvcc', 1):.2f}x")


if __name__ == "__main__":
    main()
