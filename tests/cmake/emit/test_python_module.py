"""PYTHON_MODULE says what the reference model does."""

import runpy

import pytest

from support import model
from support.project import OPENING

pytestmark = pytest.mark.configure


def test_it_agrees_with_the_plan(project):
    code = f"{OPENING}smfit_target(ops PYTHON_MODULE py/kernels.py)"
    project.configure(code, SMFIT_GPUS="8.7 9.0 12.0+PTX").ok()
    module = runpy.run_path(str(project.binary / "py/kernels.py"))
    assert module["BUILT"] == ("hopper", "generic")
    assert module["kernels_for"](9, 0) == ("hopper", "generic")
    for name, images in project.planned().items():
        for gpu in (75, 80, 86, 87, 90, 101, 103, 110, 121, 140):
            image = model.loaded(images, gpu)
            arch = model.number(image.rpartition("(")[2]) * 10 if image else 0
            assert module["arch"](name, gpu // 10, gpu % 10) == arch, (name, gpu)
    with pytest.raises(ValueError, match="'hoper' is not a kernel"):
        module["has"]("hoper", 9, 0)
