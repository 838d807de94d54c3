"""Replays the last commits of a git checkout through smfit compile, sccache and ccache.

Each sampled source is compiled at the first commit, and again at each commit that touches a file
which it reads. Only those rebuilds are timed. ccache runs in its depend mode, where a miss is plain
nvcc and a hit is never stale, so its objects are those to which smfit's are held.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from _compiles import Compile, Cost, add_options, cpu_of, fatbin_of, program_of, sample, timed
from _measure import judge, output, read_options

from devtools import install, sccache

PEERS = ("sccache", "ccache")


@dataclass
class Totals:
    costs: dict[str, Cost] = field(default_factory=dict)
    rebuilds: int = 0
    failed: int = 0
    differing: list[str] = field(default_factory=list)


class Replay:
    """One source, in a clone of its own. The user's checkout is only read."""

    def __init__(self, options: argparse.Namespace, compile_: Compile, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.clone = folder / "clone"
        self.directory = compile_.directory
        self.source = self.moved(str(compile_.source))
        self.words = [*map(self.moved, compile_.words), *options.flag, "-MD"]
        self.variables = {
            "SMFIT_CACHE_DIR": f"{folder}/smfit",
            "CCACHE_DIR": f"{folder}/ccache",
            "CCACHE_DEPEND": "1",
            "SCCACHE_DIR": f"{folder}/sccache",
            "SCCACHE_CONF": os.devnull,
            "SCCACHE_SERVER_UDS": f"{folder}/socket",
        }

    def moved(self, word: str) -> str:
        """What git does not track, such as a build folder or a submodule, stays where it is."""
        _, found, rest = word.partition(str(self.options.checkout))
        name = os.path.normpath(f".{rest}")
        is_tracked = name == "." or any(
            f"{path}/".startswith(f"{name}/") for path in self.options.tracked
        )
        return word.replace(found, str(self.clone)) if found and is_tracked else word

    @contextlib.contextmanager
    def sccache_server(self, spent: list[float]) -> Iterator[None]:
        """The server does the compiling, so its time is added to `spent`."""
        env = {**os.environ, **self.variables}
        own = {"SCCACHE_START_SERVER": "1", "SCCACHE_NO_DAEMON": "1"}
        quiet = subprocess.DEVNULL
        socket = Path(env["SCCACHE_SERVER_UDS"])
        socket.unlink(missing_ok=True)
        server = subprocess.Popen([self.options.sccache], env=env | own, stderr=quiet)
        while not socket.exists() and server.poll() is None:
            time.sleep(0.01)
        try:
            yield
        finally:
            subprocess.run(
                [self.options.sccache, "--stop-server"], env=env, stdout=quiet, check=True
            )
            spent.append(cpu_of(server))

    def compile(self, way: str) -> Cost:
        launcher = (
            [self.options.program, "compile"] if way == "smfit" else [vars(self.options)[way]]
        )
        outputs = ["-MF", f"{self.folder}/{way}.d", "-o", f"{self.folder}/{way}.o"]
        spent: list[float] = []
        server = self.sccache_server(spent) if way == "sccache" else contextlib.nullcontext()
        with self.options.turns, server:
            cost = timed([*launcher, *self.words, *outputs], self.directory, self.variables)
        return cost + Cost(sum(spent))

    def changes(self) -> Iterator[tuple[str, list[str]]]:
        """Makes each change, and gives its name with the files that it has touched."""
        output("git", "clone", "--shared", "--no-checkout", self.options.checkout, self.clone)
        last = self.options.history[0]
        for commit in self.options.history:
            output("git", "-C", self.clone, "checkout", "--detach", commit)
            touched = output("git", "-C", self.clone, "diff", "--name-only", last, commit)
            yield commit[:8], touched.splitlines()
            last = commit
        for number, (name, old, new) in enumerate(self.options.edit, 1):
            text = (self.clone / name).read_text()
            if old not in text:
                sys.exit(f"{name} does not have {old!r}")
            (self.clone / name).write_text(text.replace(old, new, 1))
            yield f"edit {number}", [name]

    def run(self) -> Totals:
        totals = Totals()
        ways = ("smfit", *self.options.peers)
        read_files: set[str] = set()
        for change, touched in self.changes():
            is_first = not read_files
            is_touched = any(str(self.clone / name) in read_files for name in touched)
            if not Path(self.source).exists() or not (is_first or is_touched):
                continue
            try:
                with ThreadPoolExecutor(len(ways)) as pool:
                    costs = dict(zip(ways, pool.map(self.compile, ways)))
            except subprocess.CalledProcessError as failure:
                print(f"{change}: {failure}", flush=True)
                totals.failed += 1
                continue
            rule = (self.folder / "smfit.d").read_text()
            read_files = set(map(os.path.normpath, re.split(r"(?<!\\)\s+", rule)))
            label = f"{Path(self.source).name} at {change}"
            is_equal = fatbin_of(self.folder / "smfit.o") == fatbin_of(self.folder / "ccache.o")
            totals.differing += [] if is_equal else [label]
            times = "  ".join(f"{way} {cost.cpu:5.1f} s" for way, cost in costs.items())
            remarks = " (first)" * is_first + " DIFFERS" * (not is_equal)
            print(f"{times}  {label}{remarks}", flush=True)
            if not is_first:
                totals.rebuilds += 1
                totals.costs = {way: totals.costs.get(way, Cost()) + costs[way] for way in ways}
        return totals


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, files=4)
    parser.add_argument("--checkout", type=Path, help="the sources of the build")
    parser.add_argument("--commits", type=int, default=40, help="how many of the last to replay")
    parser.add_argument(
        "--paths", nargs="*", default=[], help="count only commits that touch these"
    )
    parser.add_argument(
        "--edit",
        nargs=3,
        action="append",
        default=[],
        metavar=("FILE", "OLD", "NEW"),
        help="one more change, after the commits",
    )
    parser.add_argument("--flag", action="append", default=[], help="one more flag for nvcc")
    parser.add_argument("--no-sccache", action="store_true")
    parser.add_argument("--sccache", help="its path; by default one is installed")
    parser.add_argument("--ccache", help="its path; by default one is installed")
    return read_options(parser, rounds=1)


def main() -> None:
    options = read_arguments()
    if options.build is None or options.checkout is None:
        print("skipped: name a git checkout with --checkout, and a build of it with --build")
        return
    options.checkout = options.checkout.resolve()
    git = ("git", "-C", options.checkout)
    newest_first = output(
        *git, "rev-list", "--first-parent", f"-{options.commits + 1}", "HEAD", "--", *options.paths
    )
    options.history = newest_first.split()[::-1]
    listed = output(*git, "ls-files", "--stage").splitlines()
    options.tracked = [line.split("\t")[1] for line in listed if not line.startswith("160000")]
    options.program = program_of(options)
    options.peers = PEERS[options.no_sccache :]
    options.ccache = options.ccache or str(install.program("ccache"))
    options.sccache = options.no_sccache or options.sccache or str(sccache.provide())
    options.turns = threading.Semaphore(options.jobs)

    def replay(compile_: Compile) -> Totals:
        with tempfile.TemporaryDirectory() as folder:
            return Replay(options, compile_, Path(folder)).run()

    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(replay, sample(options)))
    rebuilds = sum(totals.rebuilds for totals in results)
    if rebuilds == 0:
        sys.exit("No change touches a file that these sources read.")
    costs = {
        way: sum((totals.costs.get(way, Cost()) for totals in results), Cost())
        for way in ("smfit", *options.peers)
    }
    print(f"{rebuilds} rebuilds, and {sum(each.failed for each in results)} that did not compile")
    for way, cost in costs.items():
        print(f"{way}: {cost.cpu:.0f} CPU seconds, {cost.wall:.0f} s of wall time")
    for peer in options.peers:
        judge(f"faster than {peer}", costs[peer].cpu / costs["smfit"].cpu, 2.5, at_least=True)
    if differing := [label for totals in results for label in totals.differing]:
        sys.exit("These images are not those of nvcc:\n" + "\n".join(differing))
    print("Every image is that of nvcc.")


if __name__ == "__main__":
    main()
