"""LARGE: a library with more than 2 GiB of GPU code."""

import os
import re

import pytest

from support import fatbin
from support.gpu import needs_gpu
from support.tools import NO_GPU, ROOT, literal, run

pytestmark = pytest.mark.build

COPIES = 68
MAIN = 'extern "C" void launch_all();\nint main() { launch_all(); }'


def build_large_library(project):
    """The object is compiled once, and the link takes it under many names."""
    project.write("main.cpp", MAIN)
    start = f"""set(from {literal(ROOT / "tests/projects/large")})
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(table OBJECT "${{from}}/table.cu")
        smfit_target(table)
        """
    project.configure(start, SMFIT_GPUS="9.0", SMFIT_COMPRESS="none").ok()
    project.build()
    copies = [project.source / f"copy{index}.o" for index in range(COPIES)]
    for copy in copies:
        os.link(project.objects("table")[0], copy)
    code = f"""{start}add_library(ops SHARED a.cu "${{from}}/launches.cpp")
        target_sources(ops PRIVATE {" ".join(copy.name for copy in copies)})
        add_executable(app main.cpp)
        target_link_libraries(app ops)
        smfit_target(ops ${{keyword}})"""
    project.configure(code, keyword="").ok()
    assert "relocation truncated to fit" in project.try_build().out
    project.configure(keyword="LARGE").ok()
    assert project.build().warnings == []
    assert (project.binary / "libops.so").stat().st_size > 2 << 30


@pytest.fixture
def large_program(project):
    build_large_library(project)
    yield project.binary / "app"
    (project.binary / "libops.so").unlink()


@pytest.mark.full
def test_it_links_and_loads(large_program):
    assert run(large_program, env=NO_GPU).ok().out == f"0 of {COPIES} modules ran\n"


@pytest.mark.gpu
@needs_gpu
def test_every_module_runs(large_program):
    assert run(large_program).ok().out == f"{COPIES} of {COPIES} modules ran\n"


def test_a_static_library_hands_the_layout_to_its_users(project):
    project.write("a.cu", f"{fatbin.marked_source('a')}int a() {{ return 0; }}")
    project.write("main.cpp", "char zeros[1 << 26];\nint a();\nint main() { return a() + *zeros; }")
    code = """add_library(ops STATIC a.cu)
        smfit_target(ops GPUS 8.0 RDC LARGE)
        add_executable(app main.cpp)
        target_link_libraries(app ops)
        smfit_target(app GPUS 8.0 LARGE)"""
    project.configure(code).ok()
    assert project.build().warnings == []
    app = project.binary / "app"
    order = re.findall(r"\] (\.bss|\.nv_fatbin|__nv_relfatbin) ", run("readelf", "-SW", app).out)
    assert order == [".bss", ".nv_fatbin", "__nv_relfatbin"]
    assert app.stat().st_size < 1 << 26
    run(app, env=NO_GPU).ok()
