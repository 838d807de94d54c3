"""Every plan builds under a real sccache, and comes from its cache the second time."""

import re

import pytest

from devtools.sccache import NEWEST, RELEASES
from support import checked_in, sccache
from support.program import program
from support.project import OPENING
from support.tools import cmake_program, executable, in_ci, run

pytestmark = pytest.mark.configure

PORTABLE = "add_library(ops)\nsmfit_kernel(ops k SOURCES k.cu ARCHS 8.0+PTX)\n"
NOTE = "note: sccache takes one cubin from a pass, so 9.0(8.0) 12.0(8.0) is built as 9.0 12.0"


@pytest.mark.parametrize(
    ("before", "after", "is_sccache"),
    [
        ("set(CMAKE_CUDA_COMPILER_LAUNCHER env X=1 /opt/bin/sccache)", "", True),
        ("", "set_property(TARGET ops PROPERTY CUDA_COMPILER_LAUNCHER sccache)", True),
        ('set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "env A=b sccache")', "", True),
        ("set_property(DIRECTORY PROPERTY RULE_LAUNCH_COMPILE sccache)", "", True),
        ("set(CMAKE_CUDA_COMPILER_LAUNCHER /opt/sccache/ccache)", "", False),
        (
            "set(CMAKE_CUDA_COMPILER_LAUNCHER sccache)",
            "set_property(TARGET ops PROPERTY CUDA_COMPILER_LAUNCHER)",
            False,
        ),
    ],
)
def test_where_the_launcher_is_named(project, before, after, is_sccache):
    report = project.configure(f"{before}\n{PORTABLE}{after}", SMFIT_GPUS="8.0 9.0 12.0").ok().out
    images = "8.0 9.0 12.0" if is_sccache else "8.0 9.0(8.0) 12.0(8.0)"
    assert project.planned()["k"] == images.split()
    assert report.count(NOTE) == is_sccache


@pytest.mark.parametrize(
    ("text", "is_sccache"),
    [
        ('exec sccache "$@"', True),
        ('CACHE=$(command -v sccache)\nexec "$CACHE" "$@"', True),
        ('# This was sccache once.\nexec ccache "$@"', False),
    ],
)
def test_a_wrapper_script_is_read(project, tmp_path, text, is_sccache):
    wrapper = executable(tmp_path / "wrapper", text)
    result = project.configure(
        PORTABLE, SMFIT_GPUS="8.0 9.0 12.0", CMAKE_CUDA_COMPILER_LAUNCHER=wrapper
    )
    assert (NOTE in result.ok().out) == is_sccache


@pytest.mark.build
def test_it_builds_behind_a_wrapper_script(project, tmp_path):
    with sccache.cache() as cache:
        wrapper = executable(tmp_path / "wrapper", f'exec "{cache.program}" "$@"')
        project.configure(PORTABLE, SMFIT_GPUS="8.0 9.0", CMAKE_CUDA_COMPILER_LAUNCHER=wrapper).ok()
        project.build(env=cache.env)
    assert project.built()["k"] == {"8.0", "9.0"}


def test_the_launcher_of_the_environment(project):
    env = {"CMAKE_CUDA_COMPILER_LAUNCHER": "sccache"}
    assert NOTE in project.configure(PORTABLE, env=env, SMFIT_GPUS="8.0 9.0 12.0").ok().out


@pytest.mark.script
@pytest.mark.parametrize(
    ("gpus", "archs", "images"),
    [
        ("9.0 12.0+PTX", "8.0+PTX", "8.0-virtual 9.0(8.0) 12.0"),
        ("8.0 9.0(8.0) 10.0(9.0)", "any", "8.0 9.0 10.0"),
        ("10.0(10.0f) 10.3(10.0f)", "any", "10.0(10.0f) 10.3f"),
    ],
)
def test_one_cubin_a_pass(script, gpus, archs, images):
    result = script.images(gpus, archs, CMAKE_CUDA_COMPILER_LAUNCHER="sccache")
    assert result.ok()["images"] == images.split()


def test_a_file_in_two_kernels_and_lto(project):
    code = """
        add_library(ops)
        smfit_target(ops LTO)
        smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)
        smfit_kernel(ops a SOURCES k.cu ARCHS 8.0)
        smfit_kernel(ops b SOURCES k.cu ARCHS 8.0+PTX FALLBACK_FOR a hopper)"""
    settings = {"SMFIT_GPUS": "8.0 9.0 12.0", "CMAKE_CUDA_COMPILER_LAUNCHER": "sccache"}
    assert "outside LTO, which sccache cannot" in project.configure(code, **settings).ok().out
    flags = re.findall(r"arch=(\S+)", project.commands()["k.cu"])
    assert flags == ["compute_80,code=sm_80", "compute_120,code=sm_120"]
    assert [group["images"] for group in project.plan()["compiled"]] == [["8.0", "12.0"]]


@pytest.mark.build
@pytest.mark.parametrize("release", in_ci(RELEASES, NEWEST))
@pytest.mark.parametrize("cuda", in_ci(["12.9", "13.0", "13.2"], "13.0"))
@pytest.mark.parametrize("rdc", in_ci(["", "RDC"], ""))
def test_it_builds_and_then_comes_from_the_cache(project, release, cuda, rdc):
    project.cuda = cuda
    with sccache.cache(release) as cache:
        project.configure(
            f"{OPENING}smfit_target(ops VERIFY {rdc})",
            SMFIT_GPUS="8.0 12.0+PTX",
            SMFIT_PROGRAM=program(),
            CMAKE_CUDA_COMPILER_LAUNCHER=f"env;X=1;{cache.program}",
        ).ok()
        project.build(env=cache.env)
        steps = sccache.device_steps(cache.take_stats()["cache_misses"])
        project.build("--clean-first", env=cache.env)
        stats = cache.take_stats()
    assert (sccache.device_steps(stats["cache_hits"]), stats["cache_misses"]["counts"]) == (
        steps,
        {},
    )
    assert steps > 0
    assert rdc or project.built()["gemm"] == {"8.0", "12.0", "8.0-virtual"}


@pytest.mark.build
@pytest.mark.full
def test_the_kernel_library_through_a_cluster(tmp_path):
    cmake, build = cmake_program("newest"), tmp_path / "build"
    verify = tmp_path / "verify.cmake"
    verify.write_text("cmake_language(DEFER CALL smfit_target gemm VERIFY)")
    with sccache.cluster(tmp_path / "cluster") as cache:
        checked_in.build(
            cmake,
            "example_projects/kernel_library",
            build,
            target=None,
            SMFIT_GPUS="8.0 9.0 12.0",
            SMFIT_PROGRAM=program(),
            CMAKE_PROJECT_INCLUDE=verify,
            CMAKE_CUDA_COMPILER_LAUNCHER=cache.program,
        )
        result = run(cmake, "--build", build, "--verbose", env=cache.env)
        stats = cache.take_stats()
    assert result.status == 0, result.out + result.err
    assert "verify --target gemm" in result.out
    assert stats["dist_errors"] == 0, stats
    assert sum(stats["dist_compiles"].values()) >= sccache.device_steps(stats["cache_misses"]) > 0
