"""A copy of the checkout, without its tools and build folders."""

import shutil

from support.tools import ROOT, run


def _ignored(folder, names):
    unwanted = shutil.ignore_patterns(
        ".git", ".dev", ".*_cache", ".hypothesis", "__pycache__", "dist", "build"
    )(folder, names)
    return unwanted | {name for name in names if (ROOT / folder / name / "CMakeCache.txt").exists()}


def copy_checkout(to):
    return shutil.copytree(ROOT, to, ignore=_ignored)


def commit_all(folder):
    """Makes the folder a repository, whose one commit has the tag `release`."""
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"], ["tag", "release"]):
        run("git", *identity, *command, cwd=folder).ok()
    return folder
