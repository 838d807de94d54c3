"""Why a device link of mixed virtual architectures gets a warning."""

import pytest

from support.gpu import needs_gpu
from support.inspection import Workshop, gencode
from support.tools import ROOT, run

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
