"""The program's optional libraries, GoogleTest, and a compiler for its fuzzers."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from devtools import install, locate

LIBRARIES = locate.HOME / "libraries"
CLANG = locate.HOME / "clang"
GOOGLETEST = locate.HOME / "googletest"
SYSTEM = Path("/usr")
HEADERS = ("archive", "zlib", "zstd", "lz4")

_USES_LIBRARIES = """
#include <archive.h>
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>
int main() { return !(archive_version_number() && LZ4_versionNumber() && ZSTD_versionNumber()); }
"""
_FUZZER = 'extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) { return 0; }'


def _links(compiler: str | Path, source: str, *options: str) -> bool:
    if not shutil.which(compiler, path=locate.search_path()):
        return False
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cpp").write_text(source)
        command = [str(compiler), "probe.cpp", *options]
        answer = subprocess.run(
            command, cwd=folder, env=locate.environment(), capture_output=True, check=False
        )
    return answer.returncode == 0


def find_prefix() -> Path | None:
    """The folder that has libarchive, zlib, zstd and lz4, for CMAKE_PREFIX_PATH."""
    if all((LIBRARIES / f"include/{name}.h").exists() for name in HEADERS):
        return LIBRARIES
    compiler = os.environ.get("CXX", "c++")
    return SYSTEM if _links(compiler, _USES_LIBRARIES, "-larchive", "-lzstd", "-llz4") else None


def prefix() -> Path:
    what = "libarchive, zlib, zstd and lz4"
    packages = ["libarchive", "zlib", "zstd", "lz4-c"]
    return install.provide(what, find_prefix, lambda: install.conda(what, LIBRARIES, packages))


@functools.cache
def cmake_options() -> list[str]:
    """With these, tools/smfit is built with all the libraries that are installed."""
    return [f"-DCMAKE_PREFIX_PATH={LIBRARIES}"] if find_prefix() == LIBRARIES else []


def find_googletest() -> Path | None:
    """The folder of its CMake package."""
    patterns = ("lib*/cmake/GTest", "lib/*/cmake/GTest")
    found = [path for top in (GOOGLETEST, SYSTEM) for each in patterns for path in top.glob(each)]
    return found[0] if found else None


def googletest() -> Path:
    what = "GoogleTest"
    return install.provide(
        what, find_googletest, lambda: install.conda(what, GOOGLETEST, ["gtest"])
    )


def find_fuzzing_compiler() -> Path | None:
    """A clang++ with the runtimes of libFuzzer, ASan and UBSan."""
    for compiler in (CLANG / "bin/clang++", shutil.which("clang++")):
        if compiler and _links(compiler, _FUZZER, "-fsanitize=fuzzer,address,undefined"):
            return Path(compiler)
    return None


def fuzzing_compiler() -> Path:
    what = "clang with libFuzzer"
    packages = ["clangxx", "compiler-rt"]
    return install.provide(
        what, find_fuzzing_compiler, lambda: install.conda(what, CLANG, packages)
    )
