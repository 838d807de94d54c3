"""What `pip install` gives, from a git URL and from a wheel. It needs PyPI and conda-forge."""

import sys
import zipfile

import pytest

from devtools import locate
from support import ccache, docs, fatbin
from support.checkout import copy_checkout
from support.inspection import Workshop, kernel_name, pack, succeed
from support.tools import ROOT, cmake_program, executable, nvcc_program, run

pytestmark = pytest.mark.build


def environment(folder):
    """A fresh one. Its programs are not put on the path."""
    succeed(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def shell(commands, programs, cwd, **env):
    env["PATH"] = f"{programs}:{locate.search_path()}"
    result = run("bash", "-ec", commands, cwd=cwd, env=env)
    assert result.status == 0, result.out + result.err


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("git") / "smfit")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"], ["tag", "release"]):
        run("git", *identity, *command, cwd=folder).ok()
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the git URL, as `pip install` does it, and then repaired."""
    if not locate.program("auditwheel"):
        pytest.skip("auditwheel is not installed")
    folder = tmp_path_factory.mktemp("wheel")
    (commands,) = docs.run_by("test_the_wheel_passes_auditwheel")
    commands = commands.replace("<url>", repository.as_uri()).replace("<tag>", "release")
    cache = ccache.environment(folder) | {"TMPDIR": str(folder)}
    shell(commands, environment(folder / "venv"), folder, SKBUILD_BUILD_DIR="build", **cache)
    return next(folder.glob("wheelhouse/*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    programs = environment(tmp_path_factory.mktemp("installed"))
    succeed(programs / "pip", "install", wheel)
    return programs


@pytest.mark.full
def test_the_wheel_passes_auditwheel(wheel):
    assert "-py3-none-manylinux" in wheel.name
    names = zipfile.ZipFile(wheel).namelist()
    # auditwheel had no library to add, so the wheel that pip builds for itself is as complete.
    assert [name for name in names if ".so" in name] == []
    assert "smfit/py.typed" in names
    assert [name for name in names if "/licenses/libarchive" in name]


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
    assert result.out == "--generate-code=arch=compute_90a,code=sm_90a\n"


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
