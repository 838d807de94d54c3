"""Times `smfit compile` with an empty store beside nvcc, on a sample of a build's sources."""

from __future__ import annotations

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from _compiles import add_options, fatbin_of, program_of, sample, timed
from _measure import judge, read_options

# Each way has its options, and the most time that it should take beside nvcc.
WAYS = {
    "default": ([], 0.95),
    "share": (["--share"], 0.7),
    "drop": (["--share", "--drop-repeats"], 0.7),
    "across": (["--across-10.0"], 0.6),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, files=20)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=["default", "share"])
    options = read_options(parser, rounds=1)
    if options.build is None:
        print("skipped: name a build folder with --build")
        return
    program = program_of(options)
    compiles = sample(options)

    with tempfile.TemporaryDirectory() as folder:

        def build(job: tuple[int, str]) -> tuple[float, bytes]:
            index, way = job
            path = Path(folder, f"{index}-{way}.o")
            launcher = [program, "compile", *WAYS[way][0]] if way in WAYS else []
            command = [*launcher, *compiles[index].words, "-o", str(path)]
            store = {"SMFIT_CACHE_DIR": f"{folder}/{way}"}
            seconds = timed(command, compiles[index].directory, store).cpu
            print(f"{seconds:7.1f} s  {way:8} {compiles[index].source.name}", flush=True)
            return seconds, fatbin_of(path)

        places = range(len(compiles))
        jobs = [(index, way) for index in places for way in ("nvcc", *options.ways)]
        with ThreadPoolExecutor(options.jobs) as pool:
            results = dict(zip(jobs, pool.map(build, jobs)))

    def seconds_of(way: str) -> float:
        return sum(results[index, way][0] for index in places)

    def bytes_of(way: str) -> int:
        return sum(len(results[index, way][1]) for index in places)

    print(f"nvcc: {seconds_of('nvcc'):.0f} CPU seconds, {bytes_of('nvcc'):,} bytes of GPU code")
    for way in options.ways:
        ratios = [results[index, way][0] / results[index, "nvcc"][0] for index in places]
        equal = sum(results[index, way][1] == results[index, "nvcc"][1] for index in places)
        judge(f"{way}: CPU time", seconds_of(way) / seconds_of("nvcc"), WAYS[way][1])
        judge(f"{way}: its worst file", max(ratios), 1.05)
        print(f"{way}: bytes: {bytes_of(way) / bytes_of('nvcc'):.2f}x")
        print(f"{way}: {equal} of {len(places)} objects have the images of nvcc")
        if way == "default" and equal < len(places):
            sys.exit("By default every image must be that of nvcc.")


if __name__ == "__main__":
    main()
