"""Writes a source that calls CUB and compiles quickly."""


def calls_cub(name):
    """Every device-wide algorithm makes this call, and compiles for much longer."""
    return f"#include <cub/util_device.cuh>\nint {name}(int& v) {{ return cub::PtxVersion(v); }}\n"
