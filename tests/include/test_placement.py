"""placement.hpp and device.hpp, on machines played by stand-ins for NVML and the driver."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.machines import A100, B200, H100, L40, T4, probe, run_apart, workstation
from support.tools import ROOT, nvcc_program, run

pytestmark = pytest.mark.build

DEFAULT, ROW_MAJOR, COL_MAJOR = range(3)
LEGACY = "CUDECOMP_USE_COL_MAJOR_RANK_ORDER"
BY_ROW, BY_COLUMN = "row-major 0 1 2 3 4 5", "col-major 0 2 4 1 3 5"
MIXED = [T4.at(1), H100.at(2), A100.at(3), L40.at(4)]


def lines(*arguments, **variables):
    return run_apart(probe(), *map(str, arguments), env=variables).ok().out.splitlines()


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 9), st.integers(1, 9))
def test_every_rank_has_one_place(rows, cols):
    places = [(row, col) for row in range(rows) for col in range(cols)]
    down_the_columns = sorted(places, key=lambda place: place[::-1])
    grid = ("grid", rows, cols, rows * cols)
    assert lines(*grid, ROW_MAJOR, "then", *grid, COL_MAJOR) == [
        f"{name} {' '.join(str(order.index(place)) for place in places)}"
        for name, order in (("row-major", places), ("col-major", down_the_columns))
    ]


@pytest.mark.parametrize("variables", [{}, {LEGACY: ""}, {LEGACY: "0"}])
def test_the_default_is_row_major(variables):
    assert lines("grid", 2, 3, 6, DEFAULT, **variables) == [BY_ROW]


@pytest.mark.parametrize("value", ["1", " 1\r", '"1"'])
def test_the_deprecated_variable_turns_only_a_default_grid(value):
    grid = ("grid", 2, 3, 6)
    steps = (*grid, DEFAULT, "then", *grid, ROW_MAJOR, "then", *grid, COL_MAJOR)
    notice, *grids = lines(*steps, **{LEGACY: value})
    assert notice.startswith(f"deprecation: {LEGACY} is deprecated")
    assert grids == [BY_COLUMN, BY_ROW, BY_COLUMN]


@pytest.mark.parametrize("value", ["true", "2", "1x"])
def test_a_malformed_variable_matters_only_to_a_default_grid(value):
    steps = ("grid", 2, 3, 6, DEFAULT, "then", "grid", 2, 3, 6, ROW_MAJOR)
    error = f'error: {LEGACY} is "{value}", which is neither 0 nor 1.'
    assert lines(*steps, **{LEGACY: value}) == [error, BY_ROW]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((2, 3, 4, DEFAULT), "a 2x3 grid needs 6 ranks, but the job has 4."),
        ((-2, -3, 6, DEFAULT), "a -2x-3 grid needs at least one row and column."),
        ((0, 3, 0, DEFAULT), "a 0x3 grid needs at least one row and column."),
        ((65536, 65537, 65536, DEFAULT), "needs 4295032832 ranks, but the job has 65536."),
        ((2, 3, 6, 7), "7 is not a rank_order."),
    ],
)
def test_a_bad_grid(arguments, error):
    (line,) = lines("grid", *arguments)
    assert line.startswith("error: ")
    assert line.endswith(error)


@pytest.mark.parametrize(
    ("images", "index"),
    [
        ("", 3),
        ("7.5+PTX", 3),
        ("7.5 9.0a", 1),
        ("8.0", 3),
        ("7.5", 0),
        ("9.0(8.0)", 1),
        ("10.0f", None),
    ],
)
def test_the_fastest_gpu_that_can_run_the_images(tmp_path, images, index):
    chosen = workstation(tmp_path, MIXED).probe("fastest", images).ok().out.strip()
    assert chosen == ("none" if index is None else MIXED[index].uuid)


def test_an_unknown_capability_fits_no_image(tmp_path):
    gpu = H100.at(1, fails=("nvmlDeviceGetCudaComputeCapability", 999))
    result = workstation(tmp_path, [gpu]).probe("fastest", "7.5+PTX", "then", "fastest", "")
    assert result.ok().out.split() == ["none", gpu.uuid]


@pytest.mark.parametrize(
    ("order", "images", "indices"),
    [
        ("PCI_BUS_ID", "", [0, 1, 2, 3, 0]),
        (None, "", [3, 1, 2, 0, 3]),
        (None, "8.0", [3, 2, 3, 2, 3]),
    ],
)
def test_ranks_take_the_gpus_in_turn(tmp_path, order, images, indices):
    steps = [word for rank in range(-1, 5) for word in ("then", "for-rank", images, rank)]
    result = workstation(tmp_path, MIXED).probe(*steps[1:], CUDA_DEVICE_ORDER=order).ok()
    assert result.out.split() == ["none", *(MIXED[index].uuid for index in indices)]


def asked(folder, gpus, *arguments, **variables):
    machine = workstation(folder, [], cuda=gpus)
    return machine.probe(*arguments, **variables).ok().out.splitlines(), machine.calls()


A10 = replace(A100, capability="8.6", multiprocessors=72, clock=1695)


@pytest.mark.parametrize(
    ("gpus", "ordinal"),
    [
        pytest.param([T4, H100, A100], 1, id="the fastest"),
        pytest.param([T4, H100, H100], 1, id="the first of equals"),
        pytest.param([A100, A10], 1, id="cores and not multiprocessors"),
        pytest.param([B200, L40], 1, id="clock and not capability"),
        pytest.param([H100, replace(B200, capability="14.0")], 1, id="a future GPU"),
        pytest.param([replace(H100, prohibited=True), T4], 1, id="not a prohibited one"),
    ],
)
def test_max_flops_device(tmp_path, gpus, ordinal):
    assert asked(tmp_path, gpus, "max-flops")[0] == [str(ordinal)]


def test_max_flops_device_is_computed_once_across_threads(tmp_path):
    steps = ("max-flops-in-threads", "then", "max-flops")
    assert asked(tmp_path, [T4, H100], *steps) == (["1"] * 17, ["cuInit"])


def test_max_flops_device_keeps_no_failure(tmp_path):
    steps = ("max-flops", "then", "max-flops", "then", "max-flops")
    assert asked(tmp_path, [T4, H100], *steps, FAKE_CUDA_INIT_FAILURES=1) == (
        ["none", "error: cuInit failed: CUDA_ERROR_SYSTEM_NOT_READY (802).", "1", "1"],
        ["cuInit", "cuInit"],
    )


@pytest.mark.parametrize(
    ("gpus", "cause"),
    [
        (None, "the CUDA driver cannot be loaded"),
        ([], "CUDA sees no GPU."),
        ([replace(H100, prohibited=True)], "compute mode prohibits"),
        ([T4, replace(H100, fails=("cuDeviceGetAttribute", 999))], "cuDeviceGetAttribute failed"),
    ],
)
def test_max_flops_device_says_why_there_is_none(tmp_path, gpus, cause):
    (value, reason), _ = asked(tmp_path, gpus, "max-flops")
    assert value == "none"
    assert cause in reason


def test_ordinal_of(tmp_path):
    instance = A100.at(3, mig=[(1, 14, 9728)]).instances[0]
    gpus = [H100.at(2), T4.at(1), instance]
    for number, (text, expected) in enumerate(
        [
            (gpus[1].uuid, "1"),
            (f"{gpus[0].uuid.upper()}\n", "0"),
            (instance.uuid, "2"),
            (L40.uuid, "error: CUDA sees no GPU"),
            (gpus[0].uuid[:12], "is not a whole UUID"),
            ("", "is not a whole UUID"),
        ]
    ):
        last = asked(tmp_path / str(number), gpus, "ordinal", text)[0][-1]
        assert last == expected if expected.isdigit() else expected in last


@pytest.mark.parametrize(
    ("gpus", "ordinal", "version", "answer", "cause"),
    [
        ([H100, B200], 1, 13000, "yes", None),
        ([H100, B200], 0, 13000, "no", None),
        ([replace(B200, decompression=False)], 0, 13000, "no", None),
        ([H100], 0, 12040, "no", None),
        ([B200], 1, 13000, "unknown", "CUDA has no GPU 1; it sees 1."),
        ([H100], -1, 12040, "unknown", "CUDA has no GPU -1"),
        (None, 0, 13000, "unknown", "cannot be loaded"),
        ([replace(B200, fails=("cuDeviceGetAttribute", 1))], 0, 13000, "unknown", "failed"),
    ],
)
def test_hw_decompression(tmp_path, gpus, ordinal, version, answer, cause):
    said, _ = asked(tmp_path, gpus, "decompression", ordinal, FAKE_CUDA_VERSION=version)
    assert said[0] == answer
    assert cause in said[1] if cause else len(said) == 1


@pytest.mark.matrix
@pytest.mark.parametrize("cuda", ["12.4", "13.2"])
def test_nvcc_compiles_the_headers_beside_nvidias(tmp_path, cuda):
    source = tmp_path / "all.cu"
    headers = ["cuda.h", "sys/sysmacros.h", "smfit/device.hpp", "smfit/placement.hpp"]
    source.write_text("".join(f"#include <{name}>\n" for name in headers))
    options = ["-std=c++17", "-arch=sm_80", f"-I{ROOT / 'include'}", "-c"]
    run(nvcc_program(cuda), *options, source, cwd=tmp_path).ok()


@pytest.mark.full
@pytest.mark.parametrize("header", ["topology", "device", "placement"])
def test_a_header_stands_alone(header):
    options = ["-std=c++20", "-fsyntax-only", "-fno-exceptions", "-Wall", "-Wextra", "-Wconversion"]
    include = ["-include", ROOT / f"include/smfit/{header}.hpp", f"-I{ROOT / 'include'}"]
    run("g++", *options, *include, "-xc++", "/dev/null").ok()
