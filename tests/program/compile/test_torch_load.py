"""PyTorch's cpp_extension.load, with smfit compile in PYTORCH_NVCC."""

import json

import pytest

from devtools import locate
from support.measuring import SAME, lookups
from support.program import program
from support.tools import nvcc_program, run

pytestmark = [pytest.mark.build, pytest.mark.full]

LOAD = """import ctypes, sys
from torch.utils.cpp_extension import load
load("ops", ["a.cu"], build_directory=sys.argv[1], is_python_module=False)
print(ctypes.CDLL(f"{sys.argv[1]}/ops.so").value())
"""


def test_an_edit_to_host_code_spares_the_optimizer(tmp_path):
    python = locate.torch() or pytest.skip("PyTorch is not installed")
    nvcc = nvcc_program("13.0")
    env = {
        "PYTORCH_NVCC": f"{program()} compile --log={tmp_path}/log {nvcc}",
        "CUDA_HOME": str(nvcc.parents[1]),
        "TORCH_CUDA_ARCH_LIST": "9.0",
    }
    for value in "12":
        (tmp_path / "a.cu").write_text(f'{SAME}extern "C" int value() {{ return {value}; }}')
        (tmp_path / value).mkdir()
        result = run(python, "-c", LOAD, tmp_path / value, cwd=tmp_path, env=env)
        assert (result.status, result.out.split()[-1:]) == (0, [value]), result.err
    logs = [json.loads(line) for line in (tmp_path / "log").open()]
    assert [lookups(log, "cicc") for log in logs] == [["first compile"], ["hit"]]
