"""Fits CUDA kernels to GPUs. The rules are in the CMake code that this package holds."""

from smfit._paths import Error, include_dir, prefix, program

__all__ = ["Error", "include_dir", "prefix", "program"]
