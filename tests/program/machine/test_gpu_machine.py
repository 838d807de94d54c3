"""Holds the run-time headers, `smfit devices` and `smfit run` against one real GPU and driver."""

import json
import re
import shutil

import pytest

from support import checked_in
from support.gpu import needs_gpu, smi
from support.machines import (
    MPI_FLAGS,
    build_grid_example,
    grid_lines,
    mpirun,
    probe,
    run_apart,
    visibility_cases,
    with_uuid,
)
from support.program import program
from support.tools import cmake_program

pytestmark = [
    pytest.mark.gpu,
    needs_gpu,
    pytest.mark.skipif(len(smi("uuid")) > 1, reason="it needs one GPU alone"),
]
NOT_INITIALIZED = "status 3"


def ask(steps, **variables):
    return run_apart(probe(), *steps.split(), env=variables).ok().out.splitlines()


def smfit(*arguments, **variables):
    return run_apart(program(), *arguments, env=variables)


def leaves_cuda_alone(step):
    lines = ask(f"{step} then driver count then driver fork")
    return [lines[-2] == NOT_INITIALIZED, lines[-1] == "the child can"]


def test_discover_does_not_initialise_cuda():
    assert ask("count") == ["1"]
    assert leaves_cuda_alone("count") == leaves_cuda_alone("fastest 9.0") == [True, True]


@pytest.mark.parametrize("control", ["count then driver init", "max-flops"])
def test_a_control_that_initialises_fails_the_same_test(control):
    assert leaves_cuda_alone(control) == [False, False]


def test_the_visible_devices_can_still_be_set_afterwards():
    assert ask("count then set CUDA_VISIBLE_DEVICES -1 then driver init") == ["1", "status 100"]


@pytest.mark.parametrize(("value", "kind"), visibility_cases())
def test_visible_devices_agree_with_the_driver(value, kind):
    is_bare_uuid = value == "{hex}"
    value = with_uuid(value, smi("uuid")[0])
    if is_bare_uuid and re.match(r"0+\D", value):
        # CUDA reads the digits that it starts with as an index.
        kind = "visible"
    ours, status, count = ask(
        "count then driver init then driver count", CUDA_VISIBLE_DEVICES=value
    )
    assert status == {"visible": "status 0", "hidden": "status 100", "refused": "status 101"}[kind]
    assert ours == (count if kind == "visible" else "0")


@pytest.mark.parametrize("order", ["PCI_BUS_ID", "FASTEST_FIRST", "pci_bus_id", "other", ""])
def test_the_device_order_agrees_with_the_driver(order):
    ours, status = ask("count then driver init", CUDA_DEVICE_ORDER=order)
    assert (ours == "1") == (status == "status 0")


def test_the_gpu_is_as_nvidia_smi_describes_it():
    (gpu,) = json.loads(smfit("devices", "--json").out)["gpus"]
    fields = {"uuid": "uuid", "name": "name", "capability": "compute_cap"}
    for ours, theirs in (fields | {"clock_mhz": "clocks.max.sm"}).items():
        assert [str(gpu[ours])] == smi(theirs)
    assert smi("pci.bus_id")[0].lower().endswith(gpu["pci_id"])
    assert [str(gpu["memory_bytes"] >> 20)] == smi("memory.total")
    assert gpu["cores"] > 0
    assert gpu["ordinal"] == 0


def test_the_drivers_answers_make_no_context():
    steps = f"max-flops then ordinal {smi('uuid')[0]} then decompression 0 then driver context"
    assert ask(steps) == ["0", "0", "no", "none"]
    assert ask("driver use then max-flops then driver context") == ["status 0", "0", "current"]
    assert ask("max-flops-in-threads") == ["0"] * 16


def test_run_picks_the_gpu_or_says_why_not():
    show = ("--", "sh", "-c", "echo $CUDA_VISIBLE_DEVICES $SMFIT_DEVICE_UUID")
    assert smfit("run", "--images", "9.0a", *show).out.split() == smi("uuid") * 2
    assert smfit("run", "--images", "8.0 10.0", *show).fails("no visible GPU (9.0)").status == 77
    assert smfit("run", "--requires", "hw_decompression", *show).fails("lack it").status == 77
    assert smfit("run", *show, CUDA_VISIBLE_DEVICES="").fails("sees no GPU").status == 77


@pytest.fixture(scope="module")
def row_sums(tmp_path_factory):
    binary = tmp_path_factory.mktemp("grid")
    return build_grid_example(binary, SMFIT_GPUS="9.0", SMFIT_PROGRAM=program())


def starter(name):
    if name == "mpirun":
        return (mpirun(), "-n", "6", *MPI_FLAGS)
    torchrun = shutil.which("torchrun") or pytest.skip("torchrun is not installed")
    return (torchrun, "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=6", "--no-python")


@pytest.mark.parametrize("through_run", [False, True])
@pytest.mark.parametrize("order", ["row-major", "col-major"])
@pytest.mark.parametrize(("launcher", "columns"), [("mpirun", 192), ("torchrun", 64)])
def test_the_grid_example(row_sums, launcher, columns, order, through_run):
    command = (row_sums, "2", "3", order)
    if through_run:
        command = (program(), "run", "--grid", "2x3", "--rank-order", order, row_sums)
    result = run_apart(*starter(launcher), *command, env={})
    assert result.status == 0, result.err
    assert sorted(result.out.splitlines()) == grid_lines(order, smi("uuid")[0], columns)


def test_the_grid_examples_own_tests(row_sums):
    ctest = cmake_program("any").with_name("ctest")
    result = run_apart(ctest, "--test-dir", row_sums.parent, "-V", env={}).ok()
    assert result.out.count("columns are right") == 12


def test_ctest_schedules_the_gpu_with_a_program_that_the_build_made(tmp_path):
    cmake = cmake_program("any")
    settings = {"SMFIT_GPUS": "9.0", "SMFIT_SCHEDULE_GPUS": "ON"}
    checked_in.build(cmake, "tests/projects/launch", tmp_path, **settings)
    result = run_apart(cmake.with_name("ctest"), "--test-dir", tmp_path, "-V", "-j3", env={}).ok()
    assert result.out.count("error=cudaSuccess") == 3
