"""The build of a wheel, as far as it needs no compile. test_release.py has the rest."""

import pytest

from devtools import locate
from support.tools import ROOT, cmake_program, executable, run, tool


@pytest.mark.configure
def test_a_build_that_cannot_get_the_libraries_says_so(tmp_path):
    frame = 'Traceback:\\n  File "f.py", line 1\\n    fetch()\\nOSError: no route to the channel'
    python = executable(tmp_path / "python", f"printf '{frame}' >&2; exit 1")
    options = ["-DSKBUILD=2", f"-DPython_EXECUTABLE={python}", "-G", locate.generator()]
    options += [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    configure = [cmake_program("any"), "-S", ROOT, "-B", tmp_path / "build", *options]
    run(*configure).fails(
        "cannot get libarchive, libzstd, liblz4",
        'failed: "OSError: no route to the channel"',
        "SMFIT_WITH_LIBRARIES=AUTO",
    )
    assert "without libarchive" in run(*configure, env={"SMFIT_WITH_LIBRARIES": "AUTO"}).ok().out


@pytest.mark.configure
def test_the_program_links_with_libdl_which_an_old_glibc_needs(tmp_path):
    options = ["-G", "Ninja", "-DSMFIT_FOR_BUILDS=ON", "-DSMFIT_WITH_LIBRARIES=OFF"]
    run(cmake_program("any"), "-S", ROOT / "tools/smfit", "-B", tmp_path, *options).ok()
    link = run(tool("ninja"), "-t", "commands", "-s", "smfit", cwd=tmp_path).ok().out
    assert "-ldl" in link.split()
