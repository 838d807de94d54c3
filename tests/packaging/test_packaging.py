"""Every way of taking smfit gives the same build, outside the checkout."""

import hashlib
import re
import shutil
import tarfile
from types import SimpleNamespace

import pytest

from devtools import cpm, locate
from support import docs, fatbin, linked
from support.checkout import commit_all, copy_checkout
from support.project import OPENING, START, Project
from support.tools import ROOT, cmake_program, run, strict

pytestmark = pytest.mark.build

GPUS = "8.6 9.0 10.0f 12.0+PTX"
VERSION = re.search(r"_smfit_load\(([\d.]+)", (ROOT / "cmake/smfit.cmake").read_text())[1]
CPM = cpm.find()
WAYS = {
    "git": "oldest",
    "source archive": None,
    "install archive": None,
    "subdirectory": "newest",
    "install": "newest",
    "function": None,
}
LIBRARIES = {"static": None, "shared": "newest", "static RDC": "oldest", "shared RDC": None}


@pytest.fixture(scope="module")
def made(cmake, tmp_path_factory):
    """A moved install, the archives and a repository, from a copy of the checkout that is gone."""
    folder = tmp_path_factory.mktemp("made")
    source = copy_checkout(folder / "checkout")
    build = source / "out"
    (source / ".dev").mkdir()
    (source / ".dev/tool").touch()
    options = ["-G", locate.generator(), *strict(cmake), "-DSMFIT_BUILD_PROGRAM=OFF"]
    run(cmake, "-S", source, "-B", build, *options).ok()
    for target in ("package", "package_source"):
        run(cmake, "--build", build, "--target", target).ok()
    run(cmake, "--install", build, "--prefix", folder / "first").ok()
    made = SimpleNamespace(
        install=(folder / "first").rename(folder / "moved install"),
        source_archive=(build / f"smfit-{VERSION}.tar.gz").rename(folder / "source.tar.gz"),
        install_archive=(build / f"smfit-{VERSION}-Linux.tar.gz").rename(folder / "linux.tar.gz"),
    )
    shutil.rmtree(source)

    made.repository = commit_all(copy_checkout(folder / "repository"))
    return made


def taking(way, made):
    """The snippets of docs/installing.md, pointed at what was made here."""
    archive, git, by_cpm, subdirectory, install = docs.run_by("test_every_way_in")
    # As package managers do it: from a function, whose variables are lost.
    function = f'function(take)\nadd_subdirectory("{made.repository}" s EXCLUDE_FROM_ALL)\n'

    def unpack(path):
        checked = archive.replace("<hash>", hashlib.sha256(path.read_bytes()).hexdigest())
        return checked.replace("<archive>", f'"{path}"')

    code = {
        "git": git,
        "cpm": by_cpm.replace("cmake/CPM.cmake", f'"{CPM}"'),
        "source archive": unpack(made.source_archive),
        "install archive": unpack(made.install_archive),
        "subdirectory": subdirectory.replace("external/smfit", f'"{made.repository}" s'),
        "install": f'set(CMAKE_PREFIX_PATH "{made.install}")\n{install}',
        "function": f"{function}endfunction()\ntake()\n",
    }[way]
    return code.replace("<url>", made.repository.as_uri()).replace("<tag>", "release")


def consumer(project, code, load):
    # A range, since FetchContent warns of archives under the policies of 3.20.
    project.lists(code, start=f"{START.replace('3.20', '3.20...4.4')}{load}")
    (project.source / "smfit").unlink()
    return project


def on_both(cases):
    """Each case with each CMake. CI runs it with the one that the case maps to, if any."""
    return [
        pytest.param(release, case, marks=[] if cases[case] == release else pytest.mark.matrix)
        for release in ("oldest", "newest")
        for case in cases
    ]


@pytest.mark.parametrize(
    ("cmake", "way"),
    [
        *on_both(WAYS),
        pytest.param("newest", "cpm", marks=pytest.mark.full),
        pytest.param("oldest", "cpm", marks=pytest.mark.full),
    ],
    indirect=["cmake"],
    scope="session",
)
def test_every_way_in(project, made, way):
    if way == "cpm" and CPM is None:
        pytest.skip("CPM is not installed")
    project.write("host.cpp", '#include <smfit/arch.hpp>\n#include "ops.smfit.h"\n')
    code = f"""{OPENING}
        target_sources(ops PRIVATE host.cpp)
        target_link_libraries(ops PRIVATE smfit::smfit)
        install(TARGETS ops DESTINATION lib)"""
    consumer(project, code, f"enable_testing()\n{taking(way, made)}")
    result = project.configure(SMFIT_GPUS=GPUS)
    assert result.status == 0, result.err
    # CPM has warnings of its own.
    # git talks, and CMake's scripts for it are not free of developer warnings.
    assert "cmake/smfit" not in result.err if way in ("git", "cpm") else result.err == ""

    project.build()
    assert project.built() == {
        "entry": {"8.6", "9.0", "10.0f", "12.0", "12.0-virtual"},
        "gemm_sm90": {"9.0a"},
        "gemm_sm100": {"10.0f"},
        "gemm": {"8.0", "12.0(8.0)", "8.0-virtual"},
    }
    assert f"{ROOT}/include" not in project.commands()["host.cpp"]

    # Nothing of smfit's own build comes along.
    assert {path.parent.name for path in project.binary.glob("**/*.dir/*.o")} == {"ops.dir"}
    listed = run(project.cmake.with_name("ctest"), "-N", cwd=project.binary).ok()
    assert "Total Tests: 0" in listed.out
    prefix = project.binary / "prefix"
    run(project.cmake, "--install", project.binary, "--prefix", prefix).ok()
    assert [path.name for path in prefix.rglob("*")] == ["lib", "libops.so"]
    assert not list(project.binary.glob("CPack*"))


@pytest.mark.configure
@pytest.mark.parametrize(
    ("request_", "found"),
    [
        ("", "1"),
        ("0.1", "1"),
        (f"{VERSION} EXACT", "1"),
        ("0.1...<99", "1"),
        ("99", "0"),
        ("0.0.1 EXACT", "0"),
        ("COMPONENTS nothing", "0"),
    ],
)
def test_the_version_file(script, made, request_, found):
    code = f"find_package(smfit {request_} QUIET CONFIG)\nshow(smfit_FOUND)"
    assert script(code, CMAKE_PREFIX_PATH=made.install).ok()["smfit_FOUND"] == [found]


@pytest.mark.configure
def test_the_source_archive_has_the_project_and_no_more(made):
    with tarfile.open(made.source_archive) as archive:
        packed = {item.name.split("/", 1)[1] for item in archive if item.isfile()}
    tracked = set(run("git", "ls-files", cwd=made.repository).ok().out.splitlines())
    assert packed <= tracked
    assert not {name for name in tracked - packed if re.match("(cmake|include|tools|tests)/", name)}


@pytest.mark.full
def test_the_program_is_installed(tmp_path):
    cmake = cmake_program("newest")
    source = copy_checkout(tmp_path / "checkout")
    # Unoptimized, which halves the compile.
    env = {"HOME": str(tmp_path), "CMAKE_BUILD_TYPE": "None", "CMAKE_GENERATOR": locate.generator()}
    env["PATH"] = f"{cmake.parent}:{locate.search_path()}"
    (commands,) = docs.run_by("test_the_program_is_installed")
    run("bash", "-ec", f"{commands}cmake --build build --target package", cwd=source, env=env).ok()
    with tarfile.open(source / f"build/smfit-{VERSION}-Linux.tar.gz") as archive:
        assert f"smfit-{VERSION}-Linux/bin/smfit" in archive.getnames()
    shutil.rmtree(source)

    prefix = (tmp_path / ".local").rename(tmp_path / "moved")
    assert VERSION in run(prefix / "bin/smfit", "--version").ok().out
    assert (prefix / "include/smfit/arch.hpp").is_file()
    # VERIFY and smfit_add_test build it from these sources.
    run(cmake, "-S", prefix / "share/smfit/tools/smfit", "-B", tmp_path / "again", env=env).ok()


@pytest.mark.parametrize(("cmake", "kind"), on_both(LIBRARIES), indirect=["cmake"], scope="session")
def test_a_library_exports_without_smfit(project, made, tmp_path, kind):
    (code,) = docs.run_by("test_a_library_exports_without_smfit")
    project.write(
        "entry.cu", "#include <smfit/arch.hpp>\nint hopper();\nint ops() { return hopper(); }"
    )
    project.write("hopper.cu", fatbin.marked_source("h") + "int hopper() { return 0; }")
    consumer(project, code + "smfit_target(ops RDC)" * ("RDC" in kind), taking("install", made))
    project.configure(SMFIT_GPUS="9.0", BUILD_SHARED_LIBS="shared" in kind).ok()
    project.build()
    prefix = tmp_path / "prefix"
    run(project.cmake, "--install", project.binary, "--prefix", prefix).ok()
    shutil.rmtree(project.binary)
    assert not [path for path in prefix.rglob("*.cmake") if "smfit" in path.read_text().lower()]

    user = Project(project.cmake, tmp_path / "user/source", project.seeds)
    user.write("main.cpp", "int ops();\nint main() { return ops(); }")
    code = "find_package(ops REQUIRED)\nadd_executable(app main.cpp)\n"
    consumer(user, f"{code}target_link_libraries(app ops::ops)", "")
    user.configure(CMAKE_PREFIX_PATH=prefix).ok()
    user.build()
    run(user.binary / "app").ok()
    holder = user.binary / "app" if "static" in kind else prefix / "lib/libops.so"
    assert linked.on(90, holder) == "h"
