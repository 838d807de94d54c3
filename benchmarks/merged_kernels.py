"""Runs kernels whose 9.0 pass MEASURED has merged, beside the same from their own pass."""

from __future__ import annotations

import itertools
import tempfile
from pathlib import Path
from statistics import median

from _measure import HERE, configure_command, gpus, output, read_options, release_program


def main() -> None:
    options = read_options(__doc__, rounds=9)
    if not any(gpu.startswith("9.0") for gpu in gpus()):
        print("skipped: this machine has no GPU of capability 9.0")
        return
    with tempfile.TemporaryDirectory() as name:
        own, merged, file = (Path(name, part) for part in ("own", "merged", "measured.json"))
        output(*configure_command(options, HERE / "merged", own))
        output(release_program(options), "measure", own, "--write", file, f"--cache={name}/cache")
        output(*configure_command(options, HERE / "merged", merged), f"-DMEASURED_FILE={file}")
        runs: dict[str, dict[Path, list[list[str]]]] = {}
        for build in (own, merged):
            output(options.cmake, "--build", build)
        for _, build in itertools.product(range(options.rounds), (own, merged)):
            for kernel, *figures in map(str.split, output(build / "kernels").splitlines()):
                runs.setdefault(kernel, {}).setdefault(build, []).append(figures)

    for kernel, sides in runs.items():
        passes = " and ".join(rows[0][0] for rows in sides.values())
        results = {row[1] for rows in sides.values() for row in rows}
        before, after = (median(float(row[2]) for row in rows) for rows in sides.values())
        verdict = "the same bits" if len(results) == 1 else "OTHER BITS"
        print(
            f"{kernel}, passes {passes}: {verdict}, {before} and {after} µs, {after / before:.2f}x"
        )


if __name__ == "__main__":
    main()
