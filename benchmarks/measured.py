"""Measures what `smfit measure` costs and saves on a sample of any nvcc build's sources."""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from _measure import cpu_seconds, judge, output, read_options, release_program

Entry = dict[str, Any]
ARCH_FLAG = re.compile(r"(--generate-code|-gencode|-arch)(=|$)")


def sample(build: Path, count: int, seed: int) -> list[Entry]:
    entries = json.loads((build / "compile_commands.json").read_text())
    sources = [entry for entry in entries if entry["file"].endswith(".cu")]
    sources.sort(key=lambda entry: (entry["file"], entry.get("output", "")))
    return random.Random(seed).sample(sources, min(count, len(sources)))


def flag_for(image: str) -> str:
    code, *source = re.findall(r"[\d.]+[af]?", image.replace(".", ""))
    kind = "compute" if image.endswith("-virtual") else "sm"
    return f"--generate-code=arch=compute_{(source or [code])[0]},code={kind}_{code}"


def command_for(entry: Entry, found: Entry, side: str, path: Path) -> list[str]:
    """Both sides see the same __CUDA_ARCH_LIST__, as they do under MEASURED."""
    words = iter(entry.get("arguments") or shlex.split(entry["command"]))
    kept = []
    for word in words:
        if word in ("-o", "-MF", "-MT") or ARCH_FLAG.fullmatch(word):
            next(words)
        elif not ARCH_FLAG.match(word) and word != "-MD" and "compress-mode" not in word:
            kept.append(word)
    passes = {re.findall(r"[\d.]+", image)[-1].replace(".", "") + "0" for image in found["images"]}
    header = path.with_suffix(".h")
    numbers = ",".join(sorted(passes, key=int))
    header.write_text(f"#undef __CUDA_ARCH_LIST__\n#define __CUDA_ARCH_LIST__ {numbers}\n")
    flags = [*map(flag_for, sorted(set(found[side]))), "--compress-mode=size"]
    return [*kept, *flags, f"--pre-include={header}", "-o", str(path)]


def compile_seconds(command: list[str], folder: str) -> float:
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{shlex.join(command)} failed")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = read_options(parser, rounds=1)
    if options.build is None:
        print("skipped: name a build folder with --build")
        return
    program = release_program(options)
    entries = sample(options.build, options.files, options.seed)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "compile_commands.json").write_text(json.dumps(entries))
        measure = [str(program), "measure", name, "--json", f"--cache={name}/cache"]
        cold = cpu_seconds(*measure, f"-j{options.jobs}")
        result = json.loads(output(*measure))
        by_path = {found["path"]: found for found in result["sources"]}

        def build(index: int) -> list[float]:
            entry = entries[index]
            found = by_path[os.path.normpath(Path(entry["directory"], entry["file"]))]
            figures: list[float] = []
            for side in ("images", "merged"):
                path = folder / f"{index}-{side}.o"
                figures.append(
                    compile_seconds(command_for(entry, found, side, path), entry["directory"])
                )
                (file,) = json.loads(output(program, "inspect", "--json", path))["files"]
                figures.append(sum(image["bytes"] for image in file["images"]))
            merged = " ".join(dict.fromkeys(found["merged"]))
            print(f"{figures[0]:6.1f} {figures[2]:6.1f} s  {found['source']}: {merged}", flush=True)
            return figures

        with ThreadPoolExecutor(options.jobs) as pool:
            rows = list(pool.map(build, range(len(entries))))

    time, size, merged_time, merged_size = map(sum, zip(*rows))
    print(f"passes {result['passes']}, images {result['images']}")
    print(f"CPU seconds: {time:.0f} in full, {merged_time:.0f} merged, {cold:.0f} to measure")
    print(f"bytes: {size:,.0f} in full, {merged_size:,.0f} merged")
    judge(f"build time (estimated: {result['estimated_time']})", merged_time / time, 0.6)
    judge("bytes of GPU code", merged_size / size, 0.8)
    judge("smfit measure, against a full build", cold / time, 0.5)


if __name__ == "__main__":
    main()
