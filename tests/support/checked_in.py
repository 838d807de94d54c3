"""Builds a project of this repository."""

from devtools import locate
from support.tools import QUICK_NVCC, ROOT, nvcc_program, run


def build(cmake, source, binary, cuda="13.0", target="all", **variables):
    """Returns what the configure printed."""
    options = [f"-D{name}={text}" for name, text in variables.items()]
    options += ["-G", locate.generator(), f"-DCMAKE_CUDA_COMPILER={nvcc_program(cuda)}"]
    configured = run(cmake, "-S", ROOT / source, "-B", binary, *options, env=QUICK_NVCC).ok()
    if target:
        built = run(cmake, "--build", binary, "--target", target, env=QUICK_NVCC)
        assert built.status == 0, built.out + built.err
        assert built.warnings == []
    return configured.out
