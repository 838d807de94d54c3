"""The files of a release, used outside the checkout. It needs PyPI and conda-forge.

`./dev release` names its files in RELEASE_FOLDER. Without that, they are made from a copy.
"""

import os
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from devtools import locate, releasing
from support import docs, fatbin, python_package
from support.checkout import commit_all, copy_checkout
from support.inspection import Workshop, kernel_name, pack, succeed
from support.project import OPENING, START
from support.tools import nvcc_program, run

pytestmark = pytest.mark.build


def environment(folder, python=sys.executable):
    """A fresh one. Its programs are not put on the path."""
    succeed(python, "-m", "venv", folder)
    return folder / "bin"


def shell(commands, programs, cwd, **env):
    env["PATH"] = f"{programs}:{locate.search_path()}"
    result = run("bash", "-ec", commands, cwd=cwd, env=env)
    assert result.status == 0, result.out + result.err


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return commit_all(copy_checkout(tmp_path_factory.mktemp("git") / "smfit"))


@pytest.fixture(scope="module")
def released(request, tmp_path_factory):
    if "RELEASE_FOLDER" in os.environ:
        return Path(os.environ["RELEASE_FOLDER"])
    if not releasing.find_tools():
        pytest.skip("the tools for a release are not installed")
    repository, folder = request.getfixturevalue("repository"), tmp_path_factory.mktemp("dist")
    releasing.make(repository, releasing.version_to_release(repository, None), folder)
    return folder


@pytest.fixture(scope="module")
def wheel(released):
    (path,) = released.glob("python/*.whl")
    return path


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    """The wheel in the oldest Python. Nothing may be compiled for that."""
    programs = environment(tmp_path_factory.mktemp("installed"), python_package.oldest_python())
    succeed(programs / "pip", "install", "--only-binary=:all:", wheel)
    return programs


def listed_digests(released):
    lines = (released / "SHA256SUMS").read_text().splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def test_a_release_is_of_one_commit_and_its_version(tmp_path):
    entry_point = tmp_path / "smfit/cmake/smfit.cmake"
    entry_point.parent.mkdir(parents=True)
    entry_point.write_text('_smfit_load(1.2.3 "here")\n')
    repository = commit_all(tmp_path / "smfit")
    assert releasing.version_to_release(repository, "v1.2.3") == "1.2.3"
    with pytest.raises(releasing.ReleaseError, match=r"has the version 1\.2\.3"):
        releasing.version_to_release(repository, "v1.2.4")

    first = releasing.make_source_archive(repository, "1.2.3", tmp_path).read_bytes()
    (repository / "untracked").touch()
    os.utime(entry_point, (1, 1))
    assert releasing.make_source_archive(repository, "1.2.3", tmp_path).read_bytes() == first

    entry_point.write_text('_smfit_load(1.2.4 "here")\n')
    with pytest.raises(releasing.ReleaseError, match=r"commit these:\n.*cmake/smfit\.cmake"):
        releasing.version_to_release(repository, None)


@pytest.mark.full
def test_each_file_has_its_hash(released):
    digests = listed_digests(released)
    assert len(digests) == 3
    for name, digest in digests.items():
        assert run("sha256sum", next(released.rglob(name))).ok().out.split()[0] == digest


@pytest.mark.full
def test_fetchcontent_takes_the_source_archive_by_its_hash(released, project):
    (archive,) = released.glob("*-source.tar.gz")
    digest = listed_digests(released)[archive.name]
    load = f"""include(FetchContent)
        FetchContent_Declare(smfit URL "{archive.as_uri()}" URL_HASH SHA256={digest})
        FetchContent_MakeAvailable(smfit)
    """
    project.lists(OPENING, start=START.replace("3.20", "3.20...4.4") + load)
    (project.source / "smfit").unlink()
    project.configure(SMFIT_GPUS="8.6 9.0").ok()
    project.build()
    assert project.built() == {"entry": {"8.6", "9.0"}, "gemm_sm90": {"9.0a"}, "gemm": {"8.0"}}
    # VERIFY builds the program from these sources.
    sources = project.binary / "_deps/smfit-src/tools/smfit"
    succeed(project.cmake, "-S", sources, "-B", project.binary / "program")


@pytest.mark.full
def test_the_sdist_has_the_files_of_the_source_archive(released):
    def names(pattern):
        with tarfile.open(next(released.glob(pattern))) as archive:
            return {item.name for item in archive if not item.isdir()}

    different = names("python/*.tar.gz") ^ names("*-source.tar.gz")
    assert {name.partition("/")[2] for name in different} == {"PKG-INFO"}


@pytest.mark.full
@pytest.mark.parametrize("way", ["sdist", "git"])
def test_pip_builds_it_from_source(request, released, tmp_path, way):
    """The release's wheel came from the sdist, so the program's long compile is left out here."""
    source = next(released.glob("python/*.tar.gz"))
    if way == "git":
        source = f"git+{request.getfixturevalue('repository').as_uri()}@release"
    programs = environment(tmp_path / "venv")
    without_program = ["--config-settings", "cmake.define.SMFIT_BUILD_PROGRAM=OFF"]
    succeed(programs / "pip", "install", "--no-deps", "--no-cache-dir", *without_program, source)
    code = "import smfit; assert (smfit.prefix() / 'share/smfit/cmake/smfit.cmake').exists()"
    run(programs / "python", "-I", "-c", code).ok()


@pytest.mark.full
def test_the_wheel_needs_only_an_old_glibc(wheel, programs):
    assert wheel.name.endswith(f"-py3-none-{releasing.PLATFORM}.whl")
    names = zipfile.ZipFile(wheel).namelist()
    # auditwheel had no library to add, so the wheel that pip builds for itself is as complete.
    assert [name for name in names if name.startswith("smfit.libs/lib")] == []
    assert "smfit/py.typed" in names
    assert [name for name in names if "/licenses/libarchive" in name]
    program = run(programs / "python", "-c", "import smfit; print(smfit.program())").ok().out
    dynamic = run("readelf", "--dynamic", program.strip()).ok().out
    assert "libc.so" in dynamic
    assert not [word for word in ("libstdc++", "RPATH", "RUNPATH") if word in dynamic]
    assert wheel.name.split("-")[1] in run(programs / "smfit", "--version").ok().out


@pytest.mark.full
def test_a_setup_py_has_the_command_that_plans(programs, tmp_path):
    (tmp_path / "setup.py").write_text("from setuptools import setup\nsetup(name='ops')\n")
    run(programs / "python", "setup.py", "smfit_plan", cwd=tmp_path).fails("nothing to plan")


@pytest.mark.full
@pytest.mark.parametrize("cuda", ["12.9", "13.0"], ids=["lz4", "zstd"])
@pytest.mark.parametrize("kind", ["whl", "conda", "tar.gz", "tar.bz2", "tar.xz"])
def test_the_program_reads_packages_and_compressed_images(programs, tmp_path, cuda, kind):
    built = Workshop(tmp_path, cuda).compile("only", "8.0", "-Xfatbin=-compress-all")
    package = pack(tmp_path / f"ops.{kind}", {"opś/only.o": built.read_bytes()})
    # With no cuobjdump to turn to.
    env = {"PATH": "", "CUDA_HOME": "", "CUDA_PATH": ""}
    result = run(programs / "smfit", "size", "--json", package, env=env).ok()
    assert kernel_name("only") in result.out


@pytest.mark.full
def test_flags_uses_the_cmake_that_came_with_it(programs):
    options = ["--nvcc", nvcc_program("13.0"), "--gpus", "9.0", "--archs", "9.0a"]
    result = run(programs / "smfit", "flags", *options, env={"PATH": ""}).ok()
    assert result.out.startswith("--generate-code=arch=compute_90a,code=sm_90a -DCUB_NS_")


@pytest.mark.full
def test_scikit_build_core_finds_it_and_verify_builds_no_program(wheel, programs, tmp_path):
    settings, code = docs.run_by("test_scikit_build_core_finds_it_and_verify_builds_no_program")
    (tmp_path / "pyproject.toml").write_text(f'{settings}[project]\nname = "ops"\nversion = "1"\n')
    start = "cmake_minimum_required(VERSION 3.20)\nproject(ops CXX CUDA)\n"
    (tmp_path / "CMakeLists.txt").write_text(start + code)
    (tmp_path / "hopper.cu").write_text(fatbin.marked_source("hopper"))
    options = ["--find-links", wheel.parent, "-Cbuild-dir=build", "-Cbuild.verbose=true", "-v"]
    env = {"SMFIT_GPUS": "9.0", "CUDACXX": str(nvcc_program("13.0"))}
    builder = environment(tmp_path / "venv")
    result = run(builder / "pip", "wheel", *options, "-w", "dist", ".", cwd=tmp_path, env=env)
    assert result.status == 0, result.out + result.err
    assert "site-packages/smfit/bin/smfit verify" in result.out + result.err
    assert not (tmp_path / "build/smfit-program").exists()
    run(programs / "smfit", "inspect", "--require", "9.0", *tmp_path.glob("dist/*.whl")).ok()


@pytest.mark.full
def test_plain_cmake_finds_it(programs, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nfind_package(smfit REQUIRED)\n"
    )
    (commands,) = docs.run_by("test_plain_cmake_finds_it")
    shell(commands, programs, tmp_path)
    code = "import smfit; assert (smfit.include_dir() / 'smfit/arch.hpp').exists()"
    run(programs / "python", "-c", code).ok()
