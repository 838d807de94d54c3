"""A real ccache before nvcc returns no stale object, and hits in a new build folder."""

import shutil

import pytest

from support.tools import executable, in_ci, nvcc_program, run, tool

pytestmark = pytest.mark.build

EDITED = """#include "ops.smfit.h"
#if __CUDA_ARCH__ == 800
#define TEXT "low-1"
#elif __CUDA_ARCH__ == 900
#define TEXT "high-1"
#else
#define TEXT ""
#include "host.h"
#endif
__device__ char text[16] = TEXT;
"""
OPS = """add_library(ops STATIC a.cu host.cpp)
smfit_kernel(ops k SOURCES k.cu ARCHS 8.0 9.0a)
"""


@pytest.fixture
def cache(tmp_path):
    return {"CCACHE_DIR": str(tmp_path / "cache")}


def counts(cache):
    """Returns the hits and the misses since the last call."""
    stats = dict(map(str.split, run(tool("ccache"), "--print-stats", env=cache).out.splitlines()))
    run(tool("ccache"), "--zero-stats", env=cache).ok()
    hits = int(stats["direct_cache_hit"]) + int(stats["preprocessed_cache_hit"])
    return hits, int(stats["cache_miss"])


@pytest.mark.parametrize("way", in_ci(["launcher", "rule", "script", "compiler"], "launcher"))
def test_an_edit_to_any_pass_is_compiled(project, cache, tmp_path, way):
    script = executable(tmp_path / "wrapper", f'exec "{tool("ccache")}" "$@"')
    setting = {
        "launcher": f"set(CMAKE_CUDA_COMPILER_LAUNCHER {tool('ccache')})",
        "rule": f"set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE {tool('ccache')})",
        "script": f"set(CMAKE_CUDA_COMPILER_LAUNCHER {script})",
        "compiler": "",
    }[way]
    if way == "compiler":
        text = f'exec {tool("ccache")} {nvcc_program("13.0")} "$@"'
        project.compiler = executable(tmp_path / "bin/nvcc", text)
    source = project.write("a.cu", EDITED)
    header = project.write("host.h", 'char host[] = "host-1";')
    code = f"{setting}\nadd_library(ops a.cu)\nsmfit_target(ops GPUS 8.0 9.0)"
    project.configure(code, fresh=way == "compiler", env=cache).ok()
    project.build(env=cache)
    for path, name in ((source, "low"), (source, "high"), (header, "host")):
        path.write_text(path.read_text().replace(f"{name}-1", f"{name}-2"))
        project.build(env=cache)
        assert f"{name}-2".encode() in project.objects("ops")[0].read_bytes()


def test_the_carried_plan_follows_the_request_behind_an_unseen_ccache(project, cache, tmp_path):
    hidden = tmp_path.parent / "hidden"
    executable(hidden, f'exec {tool("ccache")} {nvcc_program("13.0")} "$@"')
    project.compiler = executable(tmp_path / "bin/nvcc", f'exec {hidden} "$@"')
    code = """add_library(ops STATIC)
        smfit_kernel(ops first SOURCES a.cu ARCHS 8.0)
        smfit_kernel(ops second SOURCES b.cu ARCHS 9.0a 10.0a)"""
    project.lists(code).configure(fresh=True, env=cache, SMFIT_GPUS="8.0").ok()
    for gpus in ("8.0", "8.0 9.0", "8.0 10.0"):
        project.configure(SMFIT_GPUS=gpus).ok()
        project.build(env=cache)
        carrier = project.objects("ops")[0].read_bytes()
        assert (f'"entries": ["8.0", "{gpus[4:]}"]'.encode() in carrier) == (gpus != "8.0")


@pytest.mark.parametrize("cmake", ["newest"], indirect=True)
@pytest.mark.parametrize("generator", in_ci(["Ninja", "Unix Makefiles"], "Ninja"))
def test_a_new_build_folder_hits(project, cache, generator):
    project.generator = generator
    project.write("sub/host.cpp", '#include "ops.smfit.h"')
    project.lists(OPS, "sub").lists("add_subdirectory(sub)")
    launchers = {f"CMAKE_{name}_COMPILER_LAUNCHER": tool("ccache") for name in ("CUDA", "CXX")}
    project.configure(SMFIT_GPUS="8.0 9.0", **launchers).ok()
    project.build(env=cache)
    assert counts(cache) == (0, 3)
    assert project.rewritten_by_a_build() == []

    other = project.binary.with_name("elsewhere")
    options = [f"-D{name}={path}" for name, path in launchers.items()] + project._options()
    run(project.cmake, "-S", project.source, "-B", other, "-DSMFIT_GPUS=8.0 9.0", *options).ok()
    shutil.rmtree(project.binary)
    project.binary.symlink_to(other)
    project.build(env=cache)
    assert counts(cache) == (3, 0)


def test_a_target_that_takes_over_the_include_directories_finds_the_header(project, cache):
    project.write("host.cpp", "")
    project.write("user.cpp", '#include "ops.smfit.h"')
    code = f"""{OPS}add_library(user user.cpp)
        target_include_directories(user PRIVATE $<TARGET_PROPERTY:ops,INCLUDE_DIRECTORIES>)"""
    project.configure(code, CMAKE_CUDA_COMPILER_LAUNCHER=tool("ccache")).ok()
    project.build("--target", "user", env=cache)
