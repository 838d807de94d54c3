"""Builds the example PyTorch extension into a wheel."""

import functools

import pytest

from devtools import locate
from support.tools import ROOT, nvcc_program, run

# It serves for both examples of row_sums.
CHECK = """
import torch, row_sums
torch.manual_seed(0)
for shape in [(1, 1), (64, 16), (65, 17), (1000, 333), (0, 4), (4, 0)]:
    matrix = torch.randint(-9, 10, shape).half()
    assert torch.equal(row_sums.row_sums(matrix.cuda()).cpu(), matrix.float().sum(1)), shape
print(row_sums.kernel_for(9, 0))
"""


@functools.cache
def python():
    return locate.torch() or pytest.skip("PyTorch and scikit-build-core are not installed")


def build_wheel(folder, **env):
    """The build folder is folder/build."""
    source = ROOT / "example_projects/torch_extension"
    options = ["--no-build-isolation", "--no-deps", "--no-index", f"--wheel-dir={folder}"]
    options.append(f"--config-settings=build-dir={folder / 'build'}")
    env["CUDACXX"] = str(nvcc_program("13.0"))
    result = run(python(), "-m", "pip", "wheel", *options, source, env=env)
    assert result.status == 0, result.out + result.err
    return next(folder.glob("*.whl"))
