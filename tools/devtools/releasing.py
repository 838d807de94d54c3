"""Makes the files of a release from a repository's last commit."""

from __future__ import annotations

import hashlib
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from devtools import install, locate, python_builds

# PyTorch's wheels need this glibc, and extensions are built in containers that have no newer one.
GLIBC = "2.28"
PLATFORM = f"manylinux_{GLIBC.replace('.', '_')}_x86_64"
_TOOLS = locate.HOME / "release"
_COMPILER = _TOOLS / "bin/x86_64-conda-linux-gnu-g++"


class ReleaseError(Exception):
    """The repository is not fit to be released."""


def provide_tools() -> Path:
    """The oldest Python builds the wheel, which shows that its users can build the sdist."""
    what = f"a compiler for glibc {GLIBC}"
    packages = [f"python={python_builds.OLDEST_PYTHON}", "python-build"]
    packages += ["gxx_impl_linux-64=12", f"sysroot_linux-64={GLIBC}"]
    python_builds.auditwheel()
    return install.provide(what, find_tools, lambda: install.conda(what, _TOOLS, packages))


def find_tools() -> Path | None:
    return _TOOLS if locate.version_of(_COMPILER) and locate.program("auditwheel") else None


def _git(repository: Path, *arguments: str | Path) -> str:
    return subprocess.check_output(["git", *arguments], cwd=repository, text=True).strip()


def version_to_release(repository: Path, tag: str | None) -> str:
    if changes := _git(repository, "status", "--porcelain", "--untracked-files=no"):
        raise ReleaseError(f"a release is made from the last commit, so commit these:\n{changes}")
    entry_point = (repository / "cmake/smfit.cmake").read_text()
    version: str = re.findall(r"(?m)^_smfit_load\(([0-9.]+)", entry_point)[0]
    if tag not in (None, f"v{version}"):
        raise ReleaseError(f'the tag is "{tag}", but cmake/smfit.cmake has the version {version}.')
    return version


def make_source_archive(repository: Path, version: str, folder: Path) -> Path:
    """git writes the same bytes each time, so anyone can check the hash against the commit."""
    archive = folder / f"smfit-{version}-source.tar.gz"
    _git(repository, "archive", f"--prefix=smfit-{version}/", "--output", archive, "HEAD")
    return archive


def make(repository: Path, version: str, folder: Path) -> list[Path]:
    """Each file is made from the one before it: the source archive, the sdist, and the wheel."""
    for earlier in folder.glob("smfit-*-source.tar.gz"):
        earlier.unlink()
    # pip and PyPI would take the source archive for a second sdist, so it stays out of this folder.
    packages = folder / "python"
    shutil.rmtree(packages, ignore_errors=True)
    packages.mkdir(parents=True)
    archive = make_source_archive(repository, version, folder)
    environment = locate.environment() | {
        "CXX": str(_COMPILER),
        # The compiler's own specs would put its folder into the program's search path.
        "LDFLAGS": "-static-libstdc++ -static-libgcc -specs=builtin.specs",
        "CXXFLAGS": "",
        "SMFIT_WITH_LIBRARIES": "",
        "SOURCE_DATE_EPOCH": _git(repository, "log", "-1", "--format=%ct"),
    }
    with tempfile.TemporaryDirectory() as name:
        temporary = Path(name)
        shutil.unpack_archive(archive, temporary)
        build: list[str | Path] = [
            _TOOLS / "bin/python",
            "-m",
            "build",
            "--outdir",
            temporary,
            f"smfit-{version}",
        ]
        subprocess.run(build, cwd=temporary, env=environment, check=True)
        shutil.move(temporary / f"smfit-{version}.tar.gz", packages)
        # auditwheel fails if the program needs more than the tag promises.
        repair = ["auditwheel", "repair", "--plat", PLATFORM, "--only-plat", "-w", str(packages)]
        subprocess.run([*repair, *map(str, temporary.glob("*.whl"))], env=environment, check=True)

    files = [archive, *sorted(packages.iterdir())]
    (folder / "SHA256SUMS").write_text("".join(f"{digest(path)}  {path.name}\n" for path in files))
    return files


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
