"""What builds or links, and then fails. test_gpu_mixed_link.py shows the first on a GPU."""

import random

import pytest

from support import model
from support.program import UNUSED_PROGRAM
from support.tools import in_ci

pytestmark = pytest.mark.configure


def link_of(project, gpus, *all_archs, **variables):
    """Returns the images of a relocatable target's own file, and then those of its kernels."""
    code = "add_library(ops SHARED a.cu)\nsmfit_target(ops RDC)\n"
    for index, archs in enumerate(all_archs):
        code += f"smfit_kernel(ops k{index} SOURCES k{index}.cu ARCHS {archs})\n"
    report = project.configure(code, SMFIT_GPUS=gpus, **variables).ok().out
    assert "mixes virtual architectures" not in report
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


def test_older_code_that_smfit_does_not_build_gets_a_warning(project):
    code = """add_library(lib STATIC l.cu)
        set_target_properties(lib PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 80)
        add_executable(ops a.cu)
        smfit_target(ops GPUS 8.6 RDC)
        target_link_libraries(ops lib)"""
    assert (
        "mixes virtual architectures in 8.6, which breaks CUB" in project.configure(code).ok().out
    )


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
