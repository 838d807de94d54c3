"""A project whose cmake_minimum_required leaves CMP0105 and other policies old."""

import dataclasses
import re
import shutil

import pytest

from support import checked_in, fatbin, linked
from support.program import program
from support.project import LOAD, START
from support.tools import QUICK_NVCC, ROOT, executable, in_ci, literal, nvcc_program, run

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


def install_library(project, keywords):
    """Installs a library that leaves its link to its users, and returns a project for one."""
    project.write("lib.cu", f"{fatbin.marked_source('lib')}int lib() {{ return 0; }}")
    code = f"""add_library(lib STATIC lib.cu)
        smfit_target(lib {keywords})
        set_property(TARGET lib PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
        install(TARGETS lib EXPORT lib)
        install(EXPORT lib DESTINATION cmake NAMESPACE lib::)"""
    project.configure(code).ok()
    project.build()
    user = dataclasses.replace(project, source=project.source.with_name("user") / "source")
    run(project.cmake, "--install", project.binary, "--prefix", project.binary).ok()
    user.write("main.cpp", "int lib();\nint main() { return lib(); }")
    return user


@pytest.mark.parametrize(
    ("generator", "cuda", "keyword"),
    [
        ("Ninja", "13.0", "RDC"),
        pytest.param("Unix Makefiles", "12.4", "RDC", marks=pytest.mark.matrix),
        pytest.param("Ninja", "13.2", "LTO", marks=pytest.mark.matrix),
    ],
)
def test_an_outside_user_gets_the_architectures_of_a_library(project, generator, cuda, keyword):
    """An image for 8.0 alone would load on 8.6, and lack the library's kernel there."""
    project.generator, project.cuda = generator, cuda
    user = install_library(project, f"GPUS 8.6 9.0 {keyword}")
    code = f"""include({literal(project.binary / "cmake/lib.cmake")})
        set(CMAKE_CUDA_ARCHITECTURES OFF)
        set(CMAKE_CUDA_FLAGS "-gencode arch=compute_80,code=sm_80")
        add_executable(cuda main.cpp own.cu)
        set_property(TARGET cuda PROPERTY CUDA_SEPARABLE_COMPILATION ON)
        add_library(between STATIC main.cpp)
        set_property(TARGET between PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
        add_executable(cpp main.cpp)
        target_link_libraries(cuda lib::lib)
        target_link_libraries(between PRIVATE lib::lib)
        target_link_libraries(cpp between)"""
    user.lists(code, start=START.replace("3.20", "3.16"))
    options = ["-G", generator, f"-DCMAKE_CUDA_COMPILER={nvcc_program(cuda)}"]
    result = run(user.cmake, "-S", user.source, "-B", user.binary, *options, env=QUICK_NVCC)
    result.warns("Policy CMP0105 is not set")
    user.build()
    assert [linked.on(gpu, user.binary / "cuda") for gpu in (86, 90)] == ["lib own", "lib"]
    assert [linked.on(gpu, user.binary / "cpp") for gpu in (86, 90)] == ["lib", "lib"]
