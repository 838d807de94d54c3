"""`smfit run` under the mpiexec of MPICH and Intel MPI. The GPUs are played by stand-ins."""

import pytest

from devtools import mpi
from support.machines import eight_gpus
from support.program import program

pytestmark = pytest.mark.build

SHOW = ("sh", "-c", "echo $SMFIT_GRID_ROW $SMFIT_DEVICE_UUID $CUDA_VISIBLE_DEVICES")
HYDRA = {"PMI_RANK": 5, "PMI_SIZE": 8, "MPI_LOCALRANKID": 1}
SRUN = {"SLURM_STEP_ID": 0, "SLURM_PROCID": 2, "SLURM_NTASKS": 4, "SLURM_LOCALID": 2}


@pytest.fixture
def server(tmp_path):
    return eight_gpus(tmp_path, nodes=("0-4095", "0-4095"))


@pytest.mark.parametrize(
    ("variables", "rank", "gpu"),
    [(HYDRA, 5, 1), (HYDRA | SRUN, 5, 1), (SRUN | {"PMI_RANK": 2, "PMI_SIZE": 4}, 2, 2)],
    ids=["alone", "with proxies from srun", "srun --mpi=pmi2"],
)
def test_the_rank_comes_from_the_innermost_launcher(server, variables, rank, gpu):
    result = server.smfit("run", "--", *SHOW, **variables).ok()
    assert result.out.split() == [str(rank), server.gpus[gpu].uuid]


def test_ranks_without_a_local_rank_do_not_all_take_one_gpu(server):
    server.smfit("run", "--", *SHOW, PMI_RANK=1, PMI_SIZE=2).fails("MPI_LOCALRANKID is not set")


@pytest.mark.full
def test_each_rank_of_mpich_gets_its_own_gpu(server):
    mpiexec = mpi.find_mpich() or pytest.skip("MPICH is not installed")
    ranks = (mpiexec, "-launcher", "fork", "-iface", "lo", "-hosts", "127.0.0.1", "-n", "4")
    result = server.run(*ranks, program(), "run", "--", *SHOW, CUDA_VISIBLE_DEVICES="7,6,5,4").ok()
    assert sorted(result.out.splitlines()) == [
        f"{rank} {server.gpus[7 - rank].uuid} 7,6,5,4" for rank in range(4)
    ]
