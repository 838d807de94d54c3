"""The smfit program, built once for all test files."""

import functools
import os
import shutil

from devtools import libraries, locate
from support import ccache, labels
from support.tools import ROOT, alone_in, cmake_program, run

WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
# For SMFIT_PROGRAM, where nothing is built.
UNUSED_PROGRAM = shutil.which("false")


def environment(build):
    """Any build of the program that has it is unoptimized, which halves the compile."""
    return ccache.environment(build) | {"CXXFLAGS": WARNINGS, "CMAKE_BUILD_TYPE": "None"}


@functools.cache
def program(with_libraries=True):
    """The program's path. It has the optional libraries that are installed, or none."""
    labels.require("build")
    # Releases word the unity files differently, and ccache is to serve the builds under VERIFY too.
    cmake = cmake_program("newest")
    options = libraries.cmake_options() if with_libraries else ["-DSMFIT_WITH_LIBRARIES=OFF"]
    options = [*options, "-G", locate.generator(), "-DCMAKE_BUILD_TYPE=None"]
    if with_libraries and libraries.find_googletest():
        options.append(f"-DCMAKE_PROJECT_smfit_program_INCLUDE={ROOT}/tests/unit/unit_tests.cmake")
        options.append(f"-DGTest_DIR={libraries.find_googletest()}")
    name = "program" if with_libraries else "program-without-libraries"
    with alone_in(ROOT / "build" / name) as folder:
        env = environment(folder)
        run(cmake, "-S", ROOT / "tools/smfit", "-B", folder, *options, env=env).ok()
        built = run(cmake, "--build", folder, "--parallel", str(os.cpu_count()), env=env)
    assert built.status == 0, built.out + built.err
    return folder / "smfit"
