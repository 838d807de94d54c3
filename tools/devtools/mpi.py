"""MPI for the tests. Open MPI is the machine's own if it has one. The rest is conda-forge's."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from devtools import install, locate

FOLDER = locate.HOME / "openmpi"
MPICH = locate.HOME / "mpich"


def _is_open_mpi(launcher: Path) -> bool:
    """The tests also compile against it, so a launcher without its compiler wrapper won't do."""
    if not launcher.with_name("mpicxx").exists() or locate.version_of(launcher) is None:
        return False
    return "open-mpi.org" in subprocess.check_output([launcher, "--version"], text=True)


def find() -> Path | None:
    candidates = [shutil.which("mpirun"), FOLDER / "bin/mpirun"]
    return next((Path(path) for path in candidates if path and _is_open_mpi(Path(path))), None)


def provide() -> Path:
    return install.provide(
        "Open MPI", find, lambda: install.conda("Open MPI", FOLDER, ["openmpi=5"])
    )


def find_mpich() -> Path | None:
    launcher = MPICH / "bin/mpiexec"
    return launcher if locate.version_of(launcher) else None


def provide_mpich() -> Path:
    return install.provide("MPICH", find_mpich, lambda: install.conda("MPICH", MPICH, ["mpich"]))
