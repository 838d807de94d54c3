"""Times what smfit adds to a setup.py: the run of CMake that plans it. It needs no PyTorch."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from _measure import HERE, read_options, wall_seconds

KERNELS = (2, 50)
SETUP = """
import sys, types
from pathlib import Path
sys.modules["cmake"] = types.SimpleNamespace(CMAKE_BIN_DIR={cmake!r})
sys.path.insert(0, {site!r})
import smfit
from smfit import _plan

lists = "sources include_dirs depends extra_objects libraries library_dirs"
lists += " extra_compile_args extra_link_args undef_macros"
ops = types.SimpleNamespace(name="ops", **{{name: [] for name in lists.split()}})
for index in range(int(sys.argv[1])):
    source = Path({site!r}, f"k{{index}}.cu")
    source.touch()
    smfit.kernel(ops, f"k{{index}}", sources=[source], archs=["9.0a", "8.0+PTX"][index % 2])
sys.stderr = open("/dev/null", "w")
nvcc = _plan.Compiler([{nvcc!r}], "--nvcc", uses_ninja=True)
_plan.make([ops], nvcc, Path({site!r}, "temp"), Path({site!r}, "plan.json"))
"""


def main() -> None:
    options = read_options(__doc__, rounds=7)
    with tempfile.TemporaryDirectory() as site:
        package = Path(site, "smfit")
        (package / "share").mkdir(parents=True)
        (package / "share/smfit").symlink_to(HERE.parent)
        for module in (HERE.parent / "python/smfit").glob("*.py"):
            (package / module.name).symlink_to(module)
        code = SETUP.format(
            cmake=str(Path(options.cmake).parent), site=site, nvcc=str(options.nvcc)
        )
        commands = {str(count): [sys.executable, "-c", code, str(count)] for count in KERNELS}
        seconds = wall_seconds({"0": [sys.executable, "-c", ""], **commands}, options.rounds)
    for count in commands:
        added = seconds[count] - seconds["0"]
        print(f"{count} kernels add {added:.2f} s ({'met' if added < 1 else 'MISSED'}: under 1 s)")


if __name__ == "__main__":
    main()
