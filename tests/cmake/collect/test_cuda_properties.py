"""CMake's own CUDA properties keep their meaning on smfit's targets."""

import re

import pytest

from support import fatbin, linked
from support.program import program
from support.project import Project
from support.tools import cmake_program

pytestmark = pytest.mark.configure

SEPARABLE = """
add_library(ops SHARED a.cu)
set_target_properties(ops PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
smfit_kernel(ops family SOURCES f.cu ARCHS 10.0f)
"""


@pytest.fixture
def newest(tmp_path, seeds):
    return Project(cmake_program("newest"), tmp_path / "source", seeds)


@pytest.mark.parametrize(
    ("settings", "has_lto"),
    [
        ({"CMAKE_INTERPROCEDURAL_OPTIMIZATION": "ON"}, True),
        ({"CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE": "ON"}, True),
        ({"CMAKE_INTERPROCEDURAL_OPTIMIZATION_DEBUG": "ON"}, False),
        (
            {
                "CMAKE_INTERPROCEDURAL_OPTIMIZATION": "ON",
                "CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE": "OFF",
            },
            False,
        ),
    ],
)
def test_ipo_is_device_lto(newest, settings, has_lto):
    result = newest.configure(SEPARABLE, SMFIT_GPUS="10.0", CMAKE_BUILD_TYPE="Release", **settings)
    assert ("code=lto_100" in newest.commands()["a.cu"]) == has_lto
    assert ('kernel "family" of ops stays out of LTO' in result.ok().out) == has_lto


def test_ipo_leaves_a_images_whole_on_an_old_toolkit(newest):
    newest.cuda = "12.4"
    code = f"{SEPARABLE}smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)"
    result = newest.configure(code, SMFIT_GPUS="9.0", CMAKE_INTERPROCEDURAL_OPTIMIZATION="ON")
    assert "all its files stay outside LTO" in result.ok().out


@pytest.mark.build
def test_ipo_for_one_of_two_configurations(newest):
    newest.generator, newest.cuda = "Ninja Multi-Config", "13.2"
    newest.configure(
        f"{SEPARABLE}smfit_target(ops VERIFY)",
        SMFIT_GPUS="9.0",
        SMFIT_PROGRAM=program(),
        CMAKE_CONFIGURATION_TYPES="Debug;Release",
        CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE="ON",
    ).ok()
    for configuration in ("Debug", "Release"):
        result = newest.build("--config", configuration, "--verbose")
        assert result.warnings == []
        assert {"-dlto" in result.out, "code=lto_90" in result.out} == {configuration == "Release"}
        assert linked.on(90, newest.binary / configuration / "libops.so") == "a"


def with_output(kind, archs="any"):
    return f"""
        add_library({kind} OBJECT)
        smfit_kernel({kind} k SOURCES k.cu ARCHS {archs})
        set_target_properties({kind} PROPERTIES CUDA_{kind}_COMPILATION ON)"""


@pytest.mark.parametrize(
    ("kind", "gpus", "archs", "image"),
    [
        ("PTX", "9.0a 10.0 12.0+PTX", "any", "9.0-virtual"),
        ("PTX", "9.0a", "any", "9.0a-virtual"),
        ("PTX", "8.6 9.0 12.0", "8.0+PTX 9.0a", "8.0-virtual"),
        ("OPTIX", "8.0 10.0 10.3", "10.0f", "10.0f-virtual"),
        ("CUBIN", "8.0 8.6+PTX", "any", "8.0"),
        ("CUBIN", "9.0", "8.0+PTX", "9.0(8.0)"),
    ],
)
def test_one_image_serves_all_gpus(newest, kind, gpus, archs, image):
    report = newest.configure(with_output(kind, archs), SMFIT_GPUS=gpus).ok().out
    assert newest.planned(kind) == {"k": [image]}
    assert f"CUDA_{kind}_COMPILATION writes one image" in report


@pytest.mark.parametrize(("kind", "archs"), [("PTX", "8.0 9.0a"), ("CUBIN", "any")])
def test_no_image_serves_all_gpus(newest, kind, archs):
    result = newest.configure(with_output(kind, archs), SMFIT_GPUS="8.0 9.0")
    result.fails(
        f"CUDA_{kind}_COMPILATION writes one image of its kind, and none can stand for 8.0"
    )


@pytest.mark.build
def test_nvcc_writes_each_kind(newest):
    code = "".join(map(with_output, ("PTX", "OPTIX", "CUBIN", "FATBIN")))
    newest.configure(code, SMFIT_GPUS="8.0 8.6").ok()
    newest.build()
    made = {path.suffix: path for path in newest.binary.glob("CMakeFiles/*.dir/k.*")}
    assert re.search(r"(?m)^\.target sm_80$", made[".ptx"].read_text())
    assert fatbin.images(made[".fatbin"]) == ["8.0", "8.6"]
    assert made[".cubin"].read_bytes().startswith(b"\x7fELF")
    assert made[".optixir"].stat().st_size > 0
