"""Calls the example PyTorch extension from Python, on a GPU of capability 9.0."""

import zipfile

import pytest

from support import docs, torch_example
from support.gpu import NO_JIT, needs_gpu
from support.tools import run

pytestmark = [pytest.mark.gpu, needs_gpu]


@pytest.mark.parametrize(
    ("gpus", "kernel", "env"), [("8.0 9.0", "hopper", NO_JIT), ("8.0+PTX", "generic", {})]
)
def test_the_extension_sums_rows(tmp_path, gpus, kernel, env):
    wheel = torch_example.build_wheel(tmp_path, TORCH_CUDA_ARCH_LIST=gpus)
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (snippet,) = docs.run_by("test_the_extension_sums_rows")
    result = run(
        torch_example.python(), "-c", snippet + torch_example.CHECK, cwd=tmp_path / "site", env=env
    )
    assert result.status == 0, result.err
    assert result.out.splitlines()[-1] == kernel
