"""Why the files of a device link get one virtual architecture, and that it works."""

import pytest

from support.gpu import needs_gpu
from support.inspection import Workshop, gencode
from support.tools import ROOT, literal, run

pytestmark = [pytest.mark.gpu, needs_gpu]
SOURCES = ROOT / "tests/projects/mixed_link"


def test_cub_fails_beside_older_source(tmp_path):
    shop = Workshop(tmp_path)
    cub = shop.nvcc("cub.o", "-dc", *gencode("9.0"), SOURCES / "algorithms.cu")
    said = {}
    for image in ("9.0", "9.0(8.0)"):
        other = shop.nvcc("other.o", "-dc", *gencode(image), SOURCES / "other.cu")
        said[image] = run(shop.nvcc("program", *gencode("9.0"), cub, other)).out
    assert said["9.0"].count(": right") == 3
    assert said["9.0(8.0)"].count("cudaErrorInvalidDeviceFunction") == 3


@pytest.mark.parametrize("archs", ["8.0+PTX", "8.0+PTX JIT"])
def test_cub_works_in_a_planned_link(project, archs):
    code = f"""set(from {literal(SOURCES)})
        add_executable(app "${{from}}/algorithms.cu")
        smfit_target(app GPUS 8.0 9.0+PTX RDC)
        smfit_kernel(app older SOURCES "${{from}}/other.cu" ARCHS {archs})"""
    project.configure(code).ok()
    project.build()
    assert run(project.binary / "app").out.count(": right") == 3


@pytest.mark.parametrize("allowed", ["OFF", "ON"])
def test_the_link_that_is_refused_would_fail_and_the_advice_cures_it(project, allowed):
    code = f"""set(from {literal(SOURCES)})
        add_library(older STATIC "${{from}}/other.cu")
        set_target_properties(older PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 80)
        add_executable(app "${{from}}/algorithms.cu")
        smfit_target(app GPUS 9.0 RDC)
        target_link_libraries(app older)"""
    project.configure(code, SMFIT_ALLOW_MIXED_LINK=allowed).ok()
    if allowed == "ON":
        project.build()
        assert run(project.binary / "app").out.count("cudaErrorInvalidDeviceFunction") == 3
        return
    assert "algorithms.cu.o calls CUB or Thrust" in project.try_build().out
    project.configure(
        f"{code}\nset_property(TARGET older APPEND PROPERTY CUDA_ARCHITECTURES 90)"
    ).ok()
    project.build()
    assert run(project.binary / "app").out.count(": right") == 3
