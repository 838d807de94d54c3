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
