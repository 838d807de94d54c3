"""The example projects build, and hold the planned images. test_gpu.py runs their kernels."""

import pytest

from support import checked_in, fatbin
from support.tools import NO_GPU, cmake_program, run

pytestmark = pytest.mark.build


def test_minimal(cmake, tmp_path):
    checked_in.build(cmake, "example_projects/minimal", tmp_path, SMFIT_GPUS="8.6 9.0a")
    assert fatbin.images(next(tmp_path.rglob("which_arch.cu.o"))) == ["8.6", "9.0a"]
    assert run(tmp_path / "which_arch", env=NO_GPU).ok().out.startswith("No GPU to run on")


@pytest.mark.parametrize(
    ("release", "cuda", "gpus", "images"),
    [
        (
            "newest",
            "13.0",
            "7.5 8.0 9.0 10.0 12.0",
            {"tcgen05": "10.0f", "mma": "12.0 8.0", "plain": "7.5"},
        ),
        pytest.param(
            "oldest",
            "12.9",
            "7.5 9.0 10.3",
            {"tcgen05": "10.0f", "plain": "7.5"},
            marks=pytest.mark.matrix,
        ),
        pytest.param("newest", "12.8", "9.0 10.0", {"tcgen05": "10.0a"}, marks=pytest.mark.matrix),
        pytest.param(
            "oldest",
            "12.4",
            "7.5 8.6 9.0",
            {"mma": "8.0", "plain": "7.5"},
            marks=pytest.mark.matrix,
        ),
    ],
)
def test_kernel_library(tmp_path, release, cuda, gpus, images):
    source = "example_projects/kernel_library"
    checked_in.build(cmake_program(release), source, tmp_path, cuda, SMFIT_GPUS=gpus)
    objects = tmp_path.glob("CMakeFiles/gemm.dir/src/*.cu.o")
    built = {path.name[:-5]: " ".join(fatbin.images(path)) for path in objects}
    assert built == images | {"wgmma": "9.0a"}

    lines = run(tmp_path / "gemm_check", env=NO_GPU).ok().out.splitlines()
    assert lines[0].startswith("No GPU to run on")
    assert sorted(lines[1].split()[2:]) == sorted(built)
    assert "   9.0  wgmma" in lines
