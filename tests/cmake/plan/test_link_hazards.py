"""These builds would link, and then fail. test_gpu_mixed_link.py shows the first on a GPU."""

import random
import re

import pytest

from support import model
from support.cub import calls_cub
from support.program import UNUSED_PROGRAM
from support.tools import in_ci

pytestmark = pytest.mark.configure


def link_of(project, gpus, *all_archs, **variables):
    """Returns the images of a relocatable target's own file, and then those of its kernels."""
    code = "add_library(ops SHARED a.cu)\nsmfit_target(ops RDC)\n"
    for index, archs in enumerate(all_archs):
        code += f"smfit_kernel(ops k{index} SOURCES k{index}.cu ARCHS {archs})\n"
    report = project.configure(code, SMFIT_GPUS=gpus, **variables).ok().out
    assert "has older code" not in report
    return [project.plan()["others"]["images"], *project.planned().values()]


@pytest.mark.parametrize(
    ("gpus", "archs", "others", "kernel"),
    [
        ("8.6 12.0", "8.6+PTX", "8.6 12.0", "8.6 12.0"),
        ("8.6 12.0", "8.6+PTX 12.0f", "8.6 12.0", "8.6 12.0f"),
        ("8.0 8.6 9.0+PTX", "8.0+PTX", "8.0 8.6 9.0-virtual 9.0", "8.0 8.6 9.0-virtual 9.0"),
        ("10.0 10.3", "10.0f", "10.0 10.3", "10.0f 10.3f"),
        ("8.0", "8.9 SERVE_REACHED", "8.0 8.9", "8.9"),
        ("8.0 9.0", "8.0+PTX JIT", "8.0 9.0", "8.0 9.0-virtual"),
    ],
)
def test_the_files_of_a_device_link_share_their_passes(project, gpus, archs, others, kernel):
    assert link_of(project, gpus, archs) == [others.split(), kernel.split()]


def test_a_mixed_link_can_be_allowed(project):
    images = link_of(project, "8.6 12.0", "8.6+PTX", SMFIT_ALLOW_MIXED_LINK="ON")
    assert images[1] == ["8.6", "12.0(8.6)"]


def test_files_that_agree_keep_their_savings(project):
    code = """add_library(ops SHARED host_side.cu)
        smfit_kernel(ops a SOURCES a.cu ARCHS 8.0+PTX RDC)
        smfit_kernel(ops b SOURCES b.cu ARCHS 8.0+PTX RDC)"""
    project.configure(code, SMFIT_GPUS="8.0 9.0").ok()
    assert project.planned() == {"a": ["8.0", "9.0(8.0)"], "b": ["8.0", "9.0(8.0)"]}


def test_a_library_follows_its_users_and_its_other_users_follow_it(project):
    code = """add_library(lib STATIC l.cu)
        smfit_target(lib GPUS 8.0 RDC)
        foreach(name first second)
          add_executable(${name} a.cu)
          target_link_libraries(${name} lib)
        endforeach()
        smfit_target(first GPUS 8.0 RDC)
        smfit_target(second GPUS 8.9 RDC)"""
    report = project.configure(code).ok().out
    assert "(others) takes the newer passes of the code that it is linked with" in report
    for target in ("lib", "first"):
        assert project.plan(target)["others"]["images"] == ["8.0", "8.9"]


OLDER = """add_library(lib STATIC l.cu)
    set_target_properties(lib PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 80)
    add_executable(ops main.cpp)
    target_link_libraries(ops lib)
    """


@pytest.mark.parametrize(
    ("gpus", "mixed"),
    [("8.0 8.6 9.0", "8.6 9.0"), ("9.0-virtual", "9.0"), ("8.0", ""), ("7.5 8.0", "")],
)
def test_the_gpus_with_older_code_that_smfit_does_not_build(project, gpus, mixed):
    project.write("main.cpp", "")
    code = f"{OLDER}smfit_target(ops GPUS {gpus} RDC)\nsmfit_kernel(ops k SOURCES k.cu)"
    report = project.configure(code).warns().out
    assert "".join(re.findall(r"has older code from lib on (.*), so it stops", report)) == mixed


def test_without_launchers_older_code_gets_a_warning(project):
    project.write("main.cpp", "")
    code = f"{OLDER}set(CMAKE_HOST_UNIX OFF)\nsmfit_kernel(ops k SOURCES k.cu RDC)"
    report = project.configure(code, SMFIT_GPUS="8.6").ok().out
    assert "warning: the device link of ops has older code from lib on 8.6" in report


@pytest.mark.build
@pytest.mark.parametrize(
    ("generator", "cuda"),
    [
        ("Ninja", "12.4"),
        pytest.param("Unix Makefiles", "13.0", marks=pytest.mark.matrix),
        pytest.param("Ninja Multi-Config", "13.5", marks=pytest.mark.matrix),
    ],
)
def test_a_link_with_older_code_stops_only_for_a_newer_call_of_cub(project, generator, cuda):
    project.generator, project.cuda = generator, cuda
    project.write("main.cpp", "int main() {}")
    project.write("level.cu", calls_cub("ask_level"))
    project.write("newer.cu", "#include <cub/util_device.cuh>")
    code = f"""{OLDER}smfit_target(ops GPUS 8.0 9.0 RDC)
        smfit_kernel(ops level SOURCES level.cu ARCHS 8.0)
        smfit_kernel(ops newer SOURCES newer.cu ARCHS 9.0a)"""
    project.configure(code).ok()
    project.build()

    project.write("newer.cu", calls_cub("ask_newer"))
    for _ in range(2):
        result = project.try_build()
        assert result.status != 0
        assert re.findall(r"smfit: error: .*", result.out + result.err) == [
            "smfit: error: newer.cu.o calls CUB or Thrust, which would fail on 9.0: "
            "the device link of ops mixes it with older code from lib."
        ]

    project.configure(SMFIT_ALLOW_MIXED_LINK="ON").ok()
    project.build()
    cured = f"{code}\nset_property(TARGET lib APPEND PROPERTY CUDA_ARCHITECTURES 90)"
    assert "older code" not in project.configure(cured, SMFIT_ALLOW_MIXED_LINK="OFF").ok().out
    project.build()


GPUS = [75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121]
ENTRIES = ["any", "7.5+PTX", "8.0+PTX", "8.0", "8.6", "8.9+PTX", "9.0a", "10.0f", "10.3a", "12.0f"]


@pytest.mark.parametrize("launcher", in_ci(["", "sccache"], ""))
def test_no_gpu_gets_a_mixed_image_or_loses_a_kernel(project, launcher):
    choose = random.Random(28)
    code = ""
    for case in range(20):
        gpus = [model.dotted(gpu) for gpu in sorted(choose.sample(GPUS, choose.randint(1, 4)))]
        request = " ".join(gpus) + choose.choice(["", "+PTX"])
        lists = [" ".join(choose.sample(ENTRIES, choose.randint(1, 3))) for _ in range(3)]
        for name, allowed in ((f"level{case}", "OFF"), (f"mixed{case}", "ON")):
            code += f"set(SMFIT_ALLOW_MIXED_LINK {allowed})\nadd_library({name} SHARED a.cu)\n"
            code += f"smfit_target({name} GPUS {request} RDC)\n"
            for index, archs in enumerate(lists):
                code += f"smfit_kernel({name} k{index} SOURCES k{index}.cu ARCHS {archs})\n"
    project.configure(code, CMAKE_CUDA_COMPILER_LAUNCHER=launcher).ok()

    for case in range(20):
        level, mixed = (
            [project.plan(name)["others"]["images"], *project.planned(name).values()]
            for name in (f"level{case}", f"mixed{case}")
        )
        for gpu in model.covered_by(mixed[0], [*GPUS, 130]):
            loaded = [model.loaded(images, gpu) for images in level]
            before = [model.loaded(images, gpu) for images in mixed]
            assert list(map(bool, loaded)) == list(map(bool, before)), (case, gpu)
            sources = {model.number(image.rpartition("(")[2]) for image in loaded if image}
            assert len(sources) == 1, (case, gpu, loaded)


@pytest.mark.build
@pytest.mark.parametrize(("cuda", "lacks"), [("13.0", True), ("13.2", False)])
def test_a_gpu_that_the_device_runtime_lacks(project, cuda, lacks):
    project.cuda = cuda
    code = "enable_testing()\nsmfit_add_test(t SOURCES t.cu LAUNCHERS cdp)"
    result = project.configure(code, SMFIT_GPUS="8.0 8.7", SMFIT_PROGRAM=UNUSED_PROGRAM).warns()
    assert (f"device runtime of CUDA {cuda} has no code for 8.7" in result.err) == lacks
    assert ("a launch from a kernel would not link for 8.7" in result.out) == lacks
