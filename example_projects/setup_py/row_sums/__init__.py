"""Sums the rows of a float16 matrix on the GPU."""

import torch

from . import _C, _C_kernels  # type: ignore[attr-defined]


def kernel_for(major: int, minor: int) -> str:
    """The kernel that a GPU of this capability gets: "hopper", "generic" or "none"."""
    return next(iter(_C_kernels.kernels_for(major, minor)), "none")


def row_sums(matrix: torch.Tensor) -> torch.Tensor:
    """The sum of each row, as float32."""
    if not (matrix.is_cuda and matrix.dim() == 2 and matrix.dtype == torch.float16):
        raise ValueError("row_sums takes a float16 matrix on a GPU")
    if len(matrix) >= 2**31:
        raise ValueError("row_sums takes under 2^31 rows")
    major, minor = torch.cuda.get_device_capability(matrix.device)
    kernel = kernel_for(major, minor)
    if kernel == "none":
        raise RuntimeError(f"row_sums was not built for capability {major}.{minor}")

    dense = matrix.contiguous()
    sums = dense.new_zeros(len(dense), dtype=torch.float32)
    if dense.numel() > 0:
        with torch.cuda.device(dense.device):
            stream = torch.cuda.current_stream().cuda_stream
            getattr(_C, kernel)(dense.data_ptr(), *dense.shape, sums.data_ptr(), stream)
    return sums
