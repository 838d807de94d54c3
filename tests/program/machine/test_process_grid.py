"""`smfit run` and the example under the real Open MPI. The GPUs are played by stand-ins."""

import pytest

from support.machines import (
    MPI_FLAGS,
    build_grid_example,
    eight_gpus,
    grid_lines,
    mpirun,
    run_apart,
)
from support.program import program
from support.tools import NO_GPU, cmake_program

pytestmark = pytest.mark.build

LEGACY = "CUDECOMP_USE_COL_MAJOR_RANK_ORDER"
SHOW = "echo $OMPI_COMM_WORLD_RANK $SMFIT_GRID_ROW $SMFIT_GRID_COL $SMFIT_DEVICE_UUID"
SHOW += " $CUDA_VISIBLE_DEVICES"


@pytest.fixture(scope="module")
def row_sums(tmp_path_factory):
    binary = tmp_path_factory.mktemp("grid")
    return build_grid_example(binary, SMFIT_GPUS="8.0", SMFIT_PROGRAM=program())


def ranks(count):
    return (mpirun(), "-n", str(count), *MPI_FLAGS)


@pytest.mark.parametrize("order", ["row-major", "col-major"])
def test_each_rank_gets_its_place_and_gpu(tmp_path, order):
    machine = eight_gpus(tmp_path, nodes=("0-4095", "0-4095"))
    command = (program(), "run", "--grid", "2x3", "--rank-order", order, "--", "sh", "-c", SHOW)
    result = machine.run(*ranks(6), *command, CUDA_VISIBLE_DEVICES="7,6,5,4")
    assert result.status == 0, result.err
    places = [
        divmod(rank, 3) if order == "row-major" else divmod(rank, 2)[::-1] for rank in range(6)
    ]
    assert sorted(result.out.splitlines()) == [
        f"{rank} {row} {col} {machine.gpus[7 - rank % 4].uuid} 7,6,5,4"
        for rank, (row, col) in enumerate(places)
    ]


def test_a_grid_that_does_not_match_the_ranks(tmp_path):
    result = eight_gpus(tmp_path).run(*ranks(2), program(), "run", "--grid", "2x2", "--", "true")
    assert result.fails("a 2x2 grid needs 4 ranks, but the job has 2.").status == 2


@pytest.mark.parametrize(
    ("arguments", "order"),
    [(["row-major"], "row-major"), (["col-major"], "col-major"), ([], "col-major")],
)
def test_the_example_adds_along_the_rows(row_sums, arguments, order):
    result = run_apart(*ranks(6), row_sums, "2", "3", *arguments, env=NO_GPU | {LEGACY: "1"})
    assert result.status == 0, result.err
    assert sorted(result.out.splitlines()) == grid_lines(order, "the CPU", 192)
    assert ("is deprecated" in result.err) == (not arguments)


def test_the_examples_tests_are_skipped_without_a_gpu(row_sums):
    ctest = cmake_program("any").with_name("ctest")
    result = run_apart(ctest, "--test-dir", row_sums.parent, "-V", env=NO_GPU).ok()
    assert result.out.count("(Skipped)") == result.out.count("smfit: no GPU fits: ") == 2
