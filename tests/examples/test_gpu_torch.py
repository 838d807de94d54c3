"""Calls the example PyTorch extension from Python, on a GPU of capability 9.0."""

import zipfile

import pytest

from support import docs, torch_example
from support.gpu import NO_JIT, needs_gpu
from support.tools import run

pytestmark = [pytest.mark.gpu, needs_gpu]

CHECK = """
import torch, row_sums
torch.manual_seed(0)
for shape in [(1, 1), (64, 16), (65, 17), (1000, 333), (0, 4), (4, 0)]:
    matrix = torch.randint(-9, 10, shape).half()
    assert torch.equal(row_sums.row_sums(matrix.cuda()).cpu(), matrix.float().sum(1)), shape
print(row_sums.kernel_for(9, 0))
"""


@pytest.mark.parametrize(
    ("gpus", "kernel", "env"), [("8.0 9.0", "hopper", NO_JIT), ("8.0+PTX", "generic", {})]
)
def test_the_extension_sums_rows(tmp_path, gpus, kernel, env):
    wheel = torch_example.build_wheel(tmp_path, TORCH_CUDA_ARCH_LIST=gpus)
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (snippet,) = docs.run_by("test_the_extension_sums_rows")
    result = run(torch_example.python(), "-c", snippet + CHECK, cwd=tmp_path / "site", env=env)
    assert result.status == 0, result.err
    assert result.out.splitlines()[-1] == kernel
