"""Fits CUDA kernels to GPUs. The rules are in the CMake code that this package holds.

A setup.py declares kernels with `target` and `kernel`, and builds with smfit.torch.BuildExtension.
"""

from smfit._declarations import kernel, target
from smfit._paths import Error, include_dir, prefix, program

__all__ = ["Error", "include_dir", "kernel", "prefix", "program", "target"]
