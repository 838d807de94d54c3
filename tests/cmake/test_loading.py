"""Loading smfit defines its commands and changes nothing else."""

import re
import shutil

import pytest

from devtools import locate
from support.project import START
from support.tools import ROOT, literal, run

pytestmark = pytest.mark.configure

FETCH = f"""
include(FetchContent)
FetchContent_Declare(smfit SOURCE_DIR {literal(ROOT)})
FetchContent_MakeAvailable(smfit)
"""

SNAPSHOT = """
function(snapshot file)
  get_cmake_property(names VARIABLES)
  list(REMOVE_ITEM names ARGC ARGN ARGV ARGV0 file)
  list(FILTER names EXCLUDE REGEX "_DEPRECATED$")
  foreach(name IN LISTS names)
    file(APPEND "${CMAKE_BINARY_DIR}/${file}" "${name}=${${name}}\\n")
  endforeach()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  file(APPEND "${CMAKE_BINARY_DIR}/${file}" "${languages}")
endfunction()
"""


def test_loading_changes_nothing(cmake, tmp_path):
    for name, load in {
        "include": f"include({literal(ROOT / 'cmake/smfit.cmake')} NO_POLICY_SCOPE)",
        "subdirectory": f"add_subdirectory({literal(ROOT)} smfit)",
    }.items():
        source = tmp_path / name
        source.mkdir()
        (source / "CMakeLists.txt").write_text(
            f"""cmake_minimum_required(VERSION 3.10)
            {SNAPSHOT}
            snapshot(before)
            {load}
            snapshot(after)
            cmake_policy(GET CMP0115 policy)
            message(STATUS "show policy=${{policy}}")
            project(demo NONE)"""
        )
        options = ["-S", source, "-B", source / "b", "-G", locate.generator()]
        result = run(cmake, *options, env={"CUDACXX": "/no/nvcc"}).ok()
        assert (source / "b/after").read_text() == (source / "b/before").read_text()
        assert result["policy"] == []
        assert not list((source / "b").rglob("CTestTestfile.cmake"))


@pytest.mark.build
def test_fetchcontent_before_project(project):
    start = START.replace("project(", f"{FETCH}project(")
    project.lists("add_library(ops a.cu)\nsmfit_kernel(ops k SOURCES k.cu ARCHS 9.0a)", start=start)
    project.configure(SMFIT_GPUS="9.0").ok()
    project.build()
    assert project.built() == {"a": {"9.0"}, "k": {"9.0a"}}


def test_two_dependencies_load_it(project):
    for name in ("one", "two"):
        copy = project.source / name / "copy"
        for part in ("cmake", "include"):
            shutil.copytree(ROOT / part, copy / part)
        code = f"include(copy/cmake/smfit.cmake)\nadd_library({name} a.cu)\nsmfit_target({name})"
        project.lists(code, folder=name)
    project.lists("add_subdirectory(one)\nadd_subdirectory(two)", start=START)
    project.configure(SMFIT_GPUS="8.0").ok()
    assert [project.plan(name)["others"]["images"] for name in ("one", "two")] == [["8.0"]] * 2

    entry = copy / "cmake/smfit.cmake"
    entry.write_text(entry.read_text().replace("_smfit_load(", "_smfit_load(9"))
    project.configure().warns("is already loaded", str(copy))


def test_the_callers_variables_do_not_leak_in(project):
    """A function sees its caller's variables and the cache, so each local has to be set first."""
    code = "add_library(ops a.cu)\nsmfit_kernel(ops k SOURCES k.cu ARCHS 9.0a)\n"
    code += "smfit_kernel(ops f SOURCES f.cu ARCHS 8.0+PTX FALLBACK_FOR k REQUIRED)"
    project.configure(code, SMFIT_GPUS="Hopper 10.0").ok()
    expected = project.plan(), project.commands()

    text = "".join(path.read_text() for path in (ROOT / "cmake").rglob("*.cmake"))
    words = set(re.findall(r"\b(?!arg_)[a-z]\w*", text)) - {"env", "fresh"}
    project.configure(**dict.fromkeys(words, "junk")).ok()
    assert (project.plan(), project.commands()) == expected
