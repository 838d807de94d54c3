"""The commands of ./dev."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from devtools import (
    cpm,
    install,
    libraries,
    lint,
    locate,
    matrix,
    mpi,
    nvml,
    platforms,
    python_builds,
    releasing,
    results,
    sccache,
)

BUILD = locate.ROOT / "build"
# Programs that the quick tests do without.
FOR_BUILDS = ("ccache", "clang-tidy", "meson")


class UsageError(Exception):
    """An argument that only the command itself can judge."""


def _run(*command: str | Path, **variables: str) -> None:
    subprocess.run(command, env=locate.environment() | variables, check=True)


def _generator() -> str:
    if not locate.program("make"):
        install.program("ninja")
    return locate.generator()


def _configure(cmake: Path, source: Path, build: Path, *options: str) -> None:
    # Settings from an earlier call must not outlive it.
    (build / "CMakeCache.txt").unlink(missing_ok=True)
    _run(cmake, "-S", source, "-B", build, "-G", _generator(), *options)


def example(arguments: list[str]) -> None:
    cmake = install.cmake("any")
    options = [f"-DCMAKE_CUDA_COMPILER={install.nvcc('any')}", "-DCMAKE_BUILD_TYPE=Release"]
    build = BUILD / "example"
    _configure(cmake, locate.ROOT / "example_projects/kernel_library", build, *options, *arguments)
    _run(cmake, "--build", build, "--parallel", str(os.cpu_count()))
    _run(build / "gemm_check")


def _test_python() -> Path:
    return install.python_with(pytest="pytest", hypothesis="hypothesis")


def _install_test_tools(*further: Callable[[], Path], quick: bool = False) -> None:
    programs = [*install.PROGRAMS, *install.CONDA_PROGRAMS]
    steps: list[Callable[[], Path]] = [
        *(partial(install.program, name) for name in programs if name not in FOR_BUILDS),
        *(partial(install.cmake, release) for release in ("oldest", "newest")),
        *(partial(install.nvcc, release) for release in locate.TOOLKITS),
        *further,
    ]
    if not quick:
        steps += [
            *(partial(install.program, name) for name in FOR_BUILDS),
            *(partial(install.cuobjdump, release) for release in locate.TOOLKITS),
            libraries.prefix,
            libraries.googletest,
            sccache.provide,
            mpi.provide,
            mpi.provide_mpich,
            nvml.provide,
            platforms.clang,
            python_builds.oldest_python,
        ]
    for step in steps:
        try:
            step()
        except install.InstallError as error:
            if os.environ.get("CI"):
                raise
            print(f"dev: {error}\ndev: the tests that need it are skipped.", file=sys.stderr)


def _ctest(marks: str, *arguments: str) -> None:
    cmake = install.cmake("any")
    build = BUILD / "tests"
    shutil.rmtree(build, ignore_errors=True)
    settings = [f"-DPython3_EXECUTABLE={_test_python()}", f"-DSMFIT_TEST_MARKS={marks}"]
    _configure(cmake, locate.ROOT, build, *settings, "-DSMFIT_BUILD_PROGRAM=OFF")
    options = ["--output-on-failure", "--no-tests=error", "--parallel", str(os.cpu_count())]
    try:
        _run(cmake.with_name("ctest"), "--test-dir", build, *options, *arguments)
    finally:
        print(results.summary(build / "results"), flush=True)


def test(arguments: list[str]) -> None:
    quick = "--quick" in arguments
    _install_test_tools(quick=quick)
    options = [word for word in arguments if word != "--quick"]
    _ctest("not (full or matrix)", *(["-L", "^script$"] if quick else []), *options)


def full(arguments: list[str]) -> None:
    python = _test_python()
    _install_test_tools(
        install.torch,
        cpm.provide,
        libraries.fuzzing_compiler,
        sccache.provide_sandbox,
        releasing.provide_tools,
        partial(install.nvcc, matrix.TOOLKITS[-1]),
        *(partial(python_builds.torch, release) for release in python_builds.TORCH_RELEASES),
    )
    os.chdir(locate.ROOT)
    _run(python, "-m", "pytest", "-m", "full", *arguments)


def build_matrix(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev matrix", description=COMMANDS["matrix"][1])
    parser.add_argument("--cuda", choices=matrix.TOOLKITS, help="only this toolkit")
    parser.add_argument("--cmake", choices=matrix.CMAKES, help="only this CMake")
    parser.add_argument("--repeats", action="store_true", help="only the repeats of CI's tests")
    parser.add_argument(
        "--platforms", action="store_true", help="only clang, CUDA 11.8, aarch64 and Windows"
    )
    parser.add_argument("--list", action="store_true", help="print the builds, and run none")
    options = parser.parse_args(arguments)
    cells = [cell for cell in matrix.CELLS if options.cuda in (None, cell.cuda)]
    cells = [cell for cell in cells if options.cmake in (None, cell.cmake)]
    if (
        options.repeats + options.platforms + bool(options.cuda or options.cmake or options.list)
        > 1
    ):
        parser.error("--repeats and --platforms take no other option")
    if options.list:
        print(*cells, sep="\n")
        return
    if not (options.repeats or options.platforms):
        _build_cells(cells)
    if not (options.cuda or options.cmake or options.repeats):
        _install_test_tools()
        platforms.provide_all()
        _ctest("matrix and not full", "-R", "^platforms/")
    if not (options.cuda or options.cmake or options.platforms):
        _install_test_tools(
            *(partial(install.nvcc, release) for release in matrix.FURTHER_TOOLKITS),
            partial(sccache.provide, sccache.OLDEST),
            *(partial(install.cmake, release) for release in matrix.CMAKES),
        )
        _ctest("matrix and not full", "-E", "^(cmake/matrix[.]|platforms/)")


def _build_cells(cells: list[matrix.Cell]) -> None:
    python = _test_python()
    for name in ("ninja", "ccache", "make"):
        install.program(name)
    for release in sorted({"any", *(cell.cmake for cell in cells)}):
        install.cmake(release)
    for release in sorted({cell.cuda for cell in cells}):
        install.nvcc(release)
    libraries.prefix()
    os.chdir(locate.ROOT)
    tests = [f"tests/cmake/test_matrix.py::test_cell[{cell}]" for cell in cells]
    _run(python, "-m", "pytest", "-v", "-m", "", *tests)


def make_release(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev release", description=COMMANDS["release"][1])
    parser.add_argument("--tag", help="stop unless this is v<version>")
    version = releasing.version_to_release(locate.ROOT, parser.parse_args(arguments).tag)
    python = _test_python()
    releasing.provide_tools()
    python_builds.oldest_python()
    install.program("ninja")
    for cmake in ("oldest", "newest"):
        install.cmake(cmake)
    for toolkit in ("12.9", "13.0"):
        install.nvcc(toolkit)
    folder = locate.ROOT / "dist"
    files = releasing.make(locate.ROOT, version, folder)
    tests = locate.ROOT / "tests/packaging/test_release.py"
    _run(python, "-m", "pytest", "-m", "full", tests, RELEASE_FOLDER=str(folder))
    for path in files:
        print(f"{releasing.digest(path)}  {path.relative_to(locate.ROOT)}")


def bench(arguments: list[str]) -> None:
    scripts = {path.stem: path for path in sorted(locate.ROOT.glob("benchmarks/[a-z]*.py"))}
    names = list(scripts)
    if arguments and arguments[0] in scripts:
        names = [arguments.pop(0)]
    elif arguments in (["-h"], ["--help"]):
        print(f"usage: ./dev bench [name [options]]\n\nThe benchmarks are {', '.join(names)}.")
        return
    elif arguments and arguments[0].startswith("-"):
        names = ["selection"]
    elif arguments:
        raise UsageError(f'"{arguments[0]}" is not a benchmark. They are {", ".join(names)}.')
    _generator()
    failed = None
    for name in names:
        print(f"== {name}", flush=True)
        try:
            _run(sys.executable, scripts[name], *arguments, PYTHONPATH=str(locate.ROOT / "tools"))
        except subprocess.CalledProcessError as error:
            failed = subprocess.CalledProcessError(error.returncode, [scripts[name]])
    if failed:
        raise failed


def reformat(arguments: list[str]) -> None:
    for linter in lint.LINTERS.values():
        if linter.fix:
            _run(install.program(linter.program), *linter.fix, *arguments, *linter.files())


COMMANDS: dict[str, tuple[Callable[[list[str]], None], str]] = {
    "example": (example, "build and run the kernel library; further arguments go to cmake"),
    "test": (test, "run the linters and tests, or the --quick ones; further arguments go to ctest"),
    "full": (full, "run the tests that are too slow for CI; further arguments go to pytest"),
    "matrix": (
        build_matrix,
        "build and test with the other toolkits, CMake releases and generators",
    ),
    "release": (make_release, "make and test the source archive, sdist and wheel, in dist/"),
    "bench": (bench, "run all benchmarks, or the one that is named"),
    "format": (reformat, "reformat the CMake, C++ and Python files"),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev", description="Missing tools go into .dev/.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (_, purpose) in COMMANDS.items():
        own_help = name in ("matrix", "release", "bench")
        commands.add_parser(
            name, help=purpose, description=purpose, allow_abbrev=False, add_help=not own_help
        )
    known, rest = parser.parse_known_args()
    try:
        COMMANDS[known.command][0](rest)
    except UsageError as error:
        parser.error(str(error))
    except (install.InstallError, releasing.ReleaseError) as error:
        print(f"dev: {error}", file=sys.stderr)
        return 1
    except subprocess.CalledProcessError as error:
        print(f"dev: {Path(error.cmd[0]).name} failed ({error.returncode}).", file=sys.stderr)
        return 1
    return 0
