"""`smfit run` under Hydra, Flux, PALS and MVAPICH. The GPUs are played by stand-ins."""

import pytest

from devtools import mpi
from support.machines import eight_gpus
from support.program import program

pytestmark = pytest.mark.build

SHOW = ("sh", "-c", "echo $SMFIT_GRID_ROW $SMFIT_DEVICE_UUID $CUDA_VISIBLE_DEVICES")
HYDRA = {"PMI_RANK": 5, "PMI_SIZE": 8, "MPI_LOCALRANKID": 1}
SRUN = {"SLURM_STEP_ID": 0, "SLURM_PROCID": 2, "SLURM_NTASKS": 4, "SLURM_LOCALID": 2}
FLUX = {"FLUX_TASK_RANK": 9, "FLUX_JOB_SIZE": 12, "FLUX_TASK_LOCAL_ID": 3}
PALS = {"PALS_RANKID": 9, "PALS_LOCAL_RANKID": 3}
MVAPICH = {"MV2_COMM_WORLD_RANK": 9, "MV2_COMM_WORLD_SIZE": 12, "MV2_COMM_WORLD_LOCAL_RANK": 3}
MVAPICH_3 = {name.replace("MV2", "MVP"): value for name, value in MVAPICH.items()}
PMI = {"PMI_RANK": 9, "PMI_SIZE": 12}
NO_RANK = {"RANK": -1, "WORLD_SIZE": 1, "LOCAL_RANK": -1}


@pytest.fixture
def server(tmp_path):
    return eight_gpus(tmp_path, nodes=("0-4095", "0-4095"))


@pytest.mark.parametrize(
    ("variables", "rank", "gpu"),
    [
        pytest.param(HYDRA, 5, 1, id="Hydra"),
        pytest.param(HYDRA | SRUN, 5, 1, id="Hydra with proxies from srun"),
        pytest.param(SRUN | {"PMI_RANK": 2, "PMI_SIZE": 4}, 2, 2, id="srun --mpi=pmi2"),
        pytest.param(FLUX, 9, 3, id="Flux"),
        pytest.param(SRUN | FLUX | PMI, 9, 3, id="Flux from srun"),
        pytest.param(HYDRA | FLUX | PMI, 9, 3, id="Flux from Hydra"),
        pytest.param(FLUX | HYDRA, 5, 1, id="Hydra from Flux"),
        pytest.param(FLUX | {"PALS_RANKID": 9}, 9, 3, id="Flux with Cray's MPI"),
        pytest.param(PALS, 9, 3, id="PALS"),
        pytest.param(PALS | PMI | {"PMI_LOCAL_RANK": 3}, 9, 3, id="PALS with Cray's PMI"),
        pytest.param(PMI | {"PMI_LOCAL_RANK": 3}, 9, 3, id="Cray's PMI alone"),
        pytest.param(MVAPICH | PMI, 9, 3, id="MVAPICH2"),
        pytest.param(MVAPICH_3 | PMI, 9, 3, id="MVAPICH 3"),
        pytest.param(SRUN | MVAPICH_3, 9, 3, id="MVAPICH 3 from srun"),
        pytest.param(PALS | {"MVP_COMM_WORLD_LOCAL_RANK": 3}, 9, 3, id="PALS and a script's copy"),
        pytest.param(SRUN | NO_RANK, 2, 2, id="srun with LOCAL_RANK=-1"),
    ],
)
def test_the_rank_comes_from_the_innermost_launcher(server, variables, rank, gpu):
    result = server.smfit("run", "--", *SHOW, **variables).ok()
    assert result.out.split() == [str(rank), server.gpus[gpu].uuid]


def test_ranks_without_a_local_rank_do_not_all_take_one_gpu(server):
    server.smfit("run", "--", *SHOW, PMI_RANK=1, PMI_SIZE=2).fails("MPI_LOCALRANKID is not set")


@pytest.mark.parametrize("variables", [NO_RANK, {"LOCAL_RANK": -1}])
def test_a_local_rank_of_minus_one_is_no_rank(server, variables):
    rank, gpu, visible = server.smfit("run", "--", *SHOW, **variables).ok().out.split()
    assert (rank, visible) == ("0", gpu)


def test_a_grid_where_the_launcher_tells_no_size(server):
    assert server.smfit("run", "--grid", "3x4", "--", *SHOW, **PALS).ok().out.split()[0] == "2"
    server.smfit("run", "--grid", "2x4", "--", *SHOW, **PALS).fails("a 2x4 grid needs 8 ranks")


@pytest.mark.full
def test_each_rank_of_mpich_gets_its_own_gpu(server):
    mpiexec = mpi.find_mpich() or pytest.skip("MPICH is not installed")
    ranks = (mpiexec, "-launcher", "fork", "-iface", "lo", "-hosts", "127.0.0.1", "-n", "4")
    result = server.run(*ranks, program(), "run", "--", *SHOW, CUDA_VISIBLE_DEVICES="7,6,5,4").ok()
    assert sorted(result.out.splitlines()) == [
        f"{rank} {server.gpus[7 - rank].uuid} 7,6,5,4" for rank in range(4)
    ]
