"""A project whose cmake_minimum_required leaves CMP0105 and other policies old."""

import re
import shutil

import pytest

from support import checked_in, fatbin, linked
from support.program import program
from support.project import LOAD, START
from support.tools import ROOT, executable, in_ci, literal

pytestmark = pytest.mark.build

OLD = START.replace("3.20", "3.16") + LOAD


@pytest.mark.parametrize("generator", in_ci(["Ninja", "Unix Makefiles"], "Ninja"))
def test_each_device_link_gets_its_architectures(project, generator, tmp_path):
    """The links are smfit's own, an unseen one, a plain user's, and one whose flags were moved."""
    project.generator = generator
    project.write("a.cu", f"{fatbin.marked_source('a')}int a() {{ return 0; }}")
    project.write("main.cpp", "int a();\nint main() { return a(); }")
    launcher = executable(tmp_path / "launcher", f'echo "$*" >> "{tmp_path}/links"\nexec "$@"')
    code = f"""
        set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK {literal(launcher)})
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        set(CMAKE_CUDA_ARCHITECTURES OFF)
        set(CMAKE_CUDA_FLAGS "-gencode arch=compute_86,code=sm_86")
        add_library(ops STATIC a.cu)
        smfit_target(ops RDC)
        smfit_kernel(ops hopper SOURCES hopper.cu ARCHS 9.0a)
        set_property(TARGET ops PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
        add_executable(app main.cpp)
        target_link_libraries(app ops)
        add_library(unseen SHARED b.cu)
        smfit_target(unseen)
        set_source_files_properties(b.cu PROPERTIES COMPILE_FLAGS -rdc=true)
        set_property(TARGET unseen PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
        add_library(plain SHARED c.cu)
        set_property(TARGET plain PROPERTY CUDA_SEPARABLE_COMPILATION ON)"""
    project.lists(code, start=OLD).configure(SMFIT_GPUS="8.0 9.0").ok()
    project.build()
    assert [linked.on(gpu, project.binary / "app") for gpu in (80, 90)] == ["a", "a hopper"]
    assert linked.kernels(project.binary / "libunseen.so") == {"8.0": "b", "9.0": "b"}
    assert linked.kernels(project.binary / "libplain.so") == {"8.6": "c"}
    assert (tmp_path / "links").read_text().count(" -dlink ") == 3
    assert project.rewritten_by_a_build() == []


@pytest.mark.parametrize("cmake", ["oldest"], indirect=True)
def test_a_generator_without_launchers_stops_with_the_cure(project):
    code = "set(CMAKE_HOST_UNIX OFF)\nadd_library(ops SHARED a.cu)\nsmfit_target(ops GPUS 8.0 RDC)"
    project.lists(code, start=OLD).configure(CMAKE_POLICY_DEFAULT_CMP0105="OLD").ok()
    assert "cmake_policy(SET CMP0105 NEW)" in project.try_build().out


@pytest.mark.matrix
@pytest.mark.parametrize("cmake", ["oldest", "newest"], indirect=True)
@pytest.mark.parametrize("name", ["minimal", "kernel_library", "inference_ops", "launchers"])
def test_an_example_has_the_same_images_under_old_policies(cmake, tmp_path, name):
    images = {}
    for version in ("3.16", "3.20"):
        home = tmp_path / version
        source = shutil.copytree(ROOT / "example_projects" / name, home / "example_projects" / name)
        for part in ("CMakeLists.txt", "cmake", "include", "tools"):
            (home / part).symlink_to(ROOT / part)
        lists = source / "CMakeLists.txt"
        lists.write_text(re.sub(r"(?<=required\(VERSION )3\.20", version, lists.read_text()))
        options = {"SMFIT_GPUS": "9.0"} | (
            {"SMFIT_PROGRAM": program()} if name == "launchers" else {}
        )
        checked_in.build(cmake, source, home / "build", **options)
        objects = home.glob("build/**/*.o")
        images[version] = {path.relative_to(home): fatbin.images(path) for path in objects}
    assert any(images["3.20"].values())
    assert images["3.16"] == images["3.20"]


def test_lto_for_one_of_two_configurations(project):
    project.generator, project.cuda = "Ninja Multi-Config", "13.2"
    code = """
        add_library(ops SHARED a.cu)
        set_target_properties(ops PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
        set_property(TARGET ops PROPERTY INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
        smfit_target(ops)"""
    start = OLD + "cmake_policy(SET CMP0069 NEW)\n"
    project.lists(code, start=start)
    project.configure(SMFIT_GPUS="9.0", CMAKE_CONFIGURATION_TYPES="Debug;Release").ok()
    for configuration in ("Debug", "Release"):
        project.build("--config", configuration)
        assert linked.on(90, project.binary / configuration / "libops.so") == "a"
