"""sccache and sccache-dist for the tests, from their makers' wheels, and the latter's sandbox."""

from __future__ import annotations

from pathlib import Path

from devtools import install, locate

# The first release that takes nvcc's steps apart, and the last one on PyPI.
OLDEST, NEWEST = RELEASES = ("0.10", "0.16")
SANDBOX = locate.HOME / "bubblewrap"


def _folder(release: str) -> Path:
    return locate.HOME / f"sccache-{release}"


def find(release: str = NEWEST) -> Path | None:
    """sccache-dist is beside it."""
    program = _folder(release) / "bin/sccache"
    return program if locate.version_of(program) else None


def provide(release: str = NEWEST) -> Path:
    what = f"sccache {release}"
    return install.provide(
        what,
        lambda: find(release),
        lambda: install.pip(
            what, "--upgrade", "--target", _folder(release), f"sccache=={release}.*"
        ),
    )


def find_sandbox() -> Path | None:
    program = SANDBOX / "bin/bwrap"
    return program if locate.version_of(program) else None


def provide_sandbox() -> Path:
    what = "bubblewrap"
    return install.provide(what, find_sandbox, lambda: install.conda(what, SANDBOX, [what]))
