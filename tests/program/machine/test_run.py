"""`smfit run`, on machines played by stand-ins. test_process_grid.py has the real Open MPI."""

import os
import signal
import subprocess

import pytest

from support.machines import A100, B200, H100, T4, eight_gpus, workstation
from support.program import program

pytestmark = pytest.mark.build

LEGACY = "CUDECOMP_USE_COL_MAJOR_RANK_ORDER"
MIXED = [T4.at(1), H100.at(2), A100.at(3)]
SHOW = ("sh", "-c", "env; grep Cpus_allowed_list /proc/self/status | sed 's/:\\s*/=/'")


@pytest.fixture
def mixed(tmp_path):
    return workstation(tmp_path, MIXED)


@pytest.fixture
def server(tmp_path):
    return eight_gpus(tmp_path, nodes=("0-4095", "0-4095"))


def variables_in(result):
    assert result.status == 0, result.err
    return dict(line.split("=", 1) for line in result.out.splitlines() if "=" in line)


def placed(machine, *options, **variables):
    """The variables that the command gets."""
    return variables_in(machine.smfit("run", *options, "--", *SHOW, **variables))


def chosen(machine, *options, **variables):
    got = placed(machine, *options, **variables)
    assert got["CUDA_VISIBLE_DEVICES"] == got["SMFIT_DEVICE_UUID"]
    return got["SMFIT_DEVICE_UUID"]


def refusal(machine, *options, **variables):
    result = machine.smfit("run", *options, "--", "echo", "ran", **variables)
    assert result.out == ""
    return result


def place(got):
    return int(got["SMFIT_GRID_ROW"]), int(got["SMFIT_GRID_COL"])


def torchrun(rank, size, local):
    return {"RANK": rank, "WORLD_SIZE": size, "LOCAL_RANK": local}


def open_mpi(rank, size, local):
    values = {"RANK": rank, "SIZE": size, "LOCAL_RANK": local}
    return {f"OMPI_COMM_WORLD_{name}": value for name, value in values.items()}


def srun(rank, size, local):
    values = {"PROCID": rank, "STEP_NUM_TASKS": size, "LOCALID": local, "STEP_ID": 0, "NTASKS": 64}
    return {f"SLURM_{name}": value for name, value in values.items()}


@pytest.mark.parametrize(
    ("options", "index"),
    [((), 1), (("--images", "7.5;8.0"), 2), (("--images=sm_75",), 0), (("--images", "75"), 1)],
)
def test_alone_it_takes_the_fastest_gpu_that_fits(mixed, options, index):
    assert chosen(mixed, *options) == MIXED[index].uuid
    assert mixed.calls() == ["nvmlInit_v2"]


def test_it_never_leaves_the_inherited_gpus(mixed):
    inherited = {"CUDA_VISIBLE_DEVICES": f"{MIXED[0].uuid},{MIXED[2].uuid}"}
    assert chosen(mixed, **inherited) == MIXED[2].uuid
    assert chosen(mixed, CUDA_VISIBLE_DEVICES="0", CUDA_DEVICE_ORDER="PCI_BUS_ID") == MIXED[0].uuid
    result = refusal(mixed, "--images", "9.0a", **inherited)
    assert result.fails("the images (9.0a) run on no visible GPU (7.5, 8.0).").status == 77
    result = refusal(mixed, CUDA_VISIBLE_DEVICES="")
    assert result.fails('CUDA sees no GPU with CUDA_VISIBLE_DEVICES="".').status == 77


def test_it_takes_the_largest_mig_instance(tmp_path):
    sliced = A100.at(1, mig=[(1, 14, 9728), (2, 42, 40192)])
    assert chosen(workstation(tmp_path, [sliced])) == sliced.instances[1].uuid


def test_what_nvml_cannot_tell_is_asked_of_the_driver(mixed):
    result = refusal(mixed, CUDA_VISIBLE_DEVICES="1")
    assert result.fails("PCI_BUS_ID", "driver cannot be loaded", "GPUs are unknown").status == 77
    mixed.cuda = [MIXED[2]]
    assert chosen(mixed, CUDA_VISIBLE_DEVICES="1") == MIXED[2].uuid
    mixed.cuda, mixed.has_nvml = MIXED, False
    assert chosen(mixed) == MIXED[1].uuid
    assert chosen(mixed, "--images", "8.0") == MIXED[2].uuid
    assert refusal(mixed, FAKE_CUDA_CRASH=1).fails("asked the CUDA driver died").status == 77


@pytest.mark.parametrize(
    ("value", "status"), [("1", 1), ("ON", 1), (" true\r", 1), ("0", 77), ("", 77), ("maybe", 2)]
)
def test_a_required_gpu(mixed, value, status):
    result = refusal(mixed, "--images", "10.0f", SMFIT_REQUIRE_GPU=value)
    assert result.status == status
    assert ("SMFIT_REQUIRE_GPU" in result.err) == (status != 77)


def test_hw_decompression(tmp_path):
    slow = B200.at(2, clock=500)
    machine = workstation(tmp_path, [H100.at(1), slow])
    needs = ("--requires", "HW_DECOMPRESSION")
    assert refusal(machine, *needs).fails("whether a GPU has it is unknown").status == 77
    machine.cuda = machine.gpus
    assert chosen(machine) == machine.gpus[0].uuid
    assert chosen(machine, *needs) == slow.uuid
    assert refusal(machine, *needs, "--images", "9.0").fails("would fit (9.0) lack it").status == 77


@pytest.fixture
def two_cpus():
    cpus = sorted(os.sched_getaffinity(0))
    return [str(cpu) for cpu in cpus[:2]] if len(cpus) > 1 else pytest.skip("it takes two CPUs")


@pytest.mark.parametrize("has_nvml", [True, False])
def test_it_binds_to_the_gpus_cpus(tmp_path, two_cpus, has_nvml):
    machine = workstation(tmp_path, MIXED, nodes=two_cpus, has_nvml=has_nvml, cuda=MIXED)
    assert placed(machine, "--images", "7.5")["Cpus_allowed_list"] == two_cpus[0]
    assert placed(machine, "--images", "9.0")["Cpus_allowed_list"] == two_cpus[1]


def test_it_binds_within_the_inherited_affinity(tmp_path, two_cpus):
    first, second = two_cpus
    machine = workstation(tmp_path, MIXED, nodes=(f"{first},{second}", second))
    pinned = ("taskset", "-c", first, program(), "run", "--images")
    assert variables_in(machine.run(*pinned, "7.5", *SHOW).ok())["Cpus_allowed_list"] == first
    result = machine.run(*pinned, "9.0", *SHOW).warns(f"none of its GPU's CPUs ({second})")
    assert variables_in(result)["Cpus_allowed_list"] == first


def test_arguments_and_the_exit_status_pass_through(mixed):
    words = ["a b", "", "--images", "$HOME;*", "--"]
    result = mixed.smfit("run", "--", "sh", "-c", 'printf "%s\\n" "$@"; exit 42', "sh", *words)
    assert (result.status, result.out.splitlines(), result.err) == (42, words, "")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGPIPE])
def test_the_command_gets_the_signals(mixed, number):
    command = [program(), "run", "--", "sh", "-c", "echo $$; exec cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # A shell ignores SIGINT for a job in the background, and that is inherited.
    pipes["preexec_fn"] = lambda: signal.signal(number, signal.SIG_DFL)
    with subprocess.Popen(command, env=mixed.env(PATH=os.defpath), **pipes) as process:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(number)
        assert process.wait(30) == -number


@pytest.mark.parametrize("launcher", [torchrun, open_mpi, srun])
@pytest.mark.parametrize("inherited", [None, "7,5,6"])
def test_under_a_launcher(server, launcher, inherited):
    job = launcher(rank=7, size=12, local=1)
    got = placed(server, "--grid", "3x4", CUDA_VISIBLE_DEVICES=inherited, **job)
    assert got["SMFIT_DEVICE_UUID"] == server.gpus[5 if inherited else 1].uuid
    assert got.get("CUDA_VISIBLE_DEVICES") == inherited
    assert got.get("LOCAL_RANK") == ("1" if launcher is torchrun else None)
    assert place(got) == (1, 3)


def test_the_innermost_launcher_counts(server):
    outer = srun(1, 4, 1)
    assert place(placed(server, **outer, **open_mpi(2, 4, 2), **torchrun(3, 4, 3))) == (3, 0)
    assert place(placed(server, **outer, **open_mpi(2, 4, 2), LOCAL_RANK=2)) == (2, 0)
    assert place(placed(server, **outer, RANK=3, WORLD_SIZE=4)) == (1, 0)


@pytest.mark.parametrize("step", [None, "4294967290", "-5"])
def test_a_batch_script_is_not_a_step(server, step):
    script = srun(0, 8, 0) | {"SLURM_STEP_ID": step, "SLURM_STEP_NUM_TASKS": None}
    assert chosen(server, **script) == server.gpus[0].uuid


@pytest.mark.parametrize(
    ("order", "legacy", "expected", "deprecated"),
    [
        (None, None, (0, 1), False),
        ("default", "1", (1, 0), True),
        (None, "1", (1, 0), True),
        ("row-major", "1", (0, 1), False),
        ("ROW_MAJOR", "junk", (0, 1), False),
        ("col-major", "0", (1, 0), False),
        ("Column Major", None, (1, 0), False),
    ],
)
def test_rank_orders(server, order, legacy, expected, deprecated):
    options = ["--grid", "2 X 3", *(["--rank-order", order] if order else [])]
    result = server.smfit("run", *options, *SHOW, **open_mpi(1, 6, 1), **{LEGACY: legacy})
    assert place(variables_in(result)) == expected
    assert f"{LEGACY} is deprecated" in result.err if deprecated else result.err == ""


@pytest.mark.parametrize(
    ("options", "variables", "cause"),
    [
        (["--grid", "2x2"], open_mpi(0, 6, 0), "a 2x2 grid needs 4 ranks, but the job has 6.\n"),
        (["--grid", "2x2"], {}, "the job has 1. Start it through torchrun, mpirun or srun."),
        (["--grid", "0x1"], {}, "at least one row and column"),
        *((["--grid", text], {}, "<rows>x<cols>") for text in ("4", "2x", "1x1x1", "1.0x1", "")),
        (["--grid", "1x99999999999"], {}, "<rows>x<cols>"),
        (["--grid", "1x1", "--rank-order", "snake"], {}, '"snake" is not a rank order'),
        (["--rank-order", "col-major"], {}, "--rank-order needs --grid"),
        (["--grid", "1x1"], {LEGACY: "yes"}, f'{LEGACY} is "yes"'),
        (["--images", "9.0.a"], {}, '"9.0.a"'),
        (["--images", ""], {}, "the list is empty"),
        (["--requires", "fp4"], {}, '"fp4" is not a feature'),
        (["--image", "9.0"], {}, "unknown option"),
        (["--check", "--grid", "1x1"], {}, "--check picks no GPU"),
        ([], torchrun("one", 2, 0), 'RANK is "one", which is not a whole number'),
        ([], torchrun(2, 2, 0), "RANK is 2, but WORLD_SIZE is only 2"),
        ([], open_mpi(0, 0, 0), 'OMPI_COMM_WORLD_SIZE is "0"'),
        ([], open_mpi(0, 2, -1), 'OMPI_COMM_WORLD_LOCAL_RANK is "-1"'),
        ([], srun(0, 2, None), "SLURM_LOCALID is not set"),
        ([], {"LOCAL_RANK": 1}, "WORLD_SIZE is not set"),
        ([], {"CUDA_VISIBLE_DEVICES": "0,0"}, "names a GPU twice"),
        ([], {"CUDA_DEVICE_ORDER": "pci"}, 'CUDA_DEVICE_ORDER is "pci"'),
        (["--ctest"], {"CTEST_RESOURCE_GROUP_0_GPUS": "id:8,slots:1"}, 'allocated the GPU "8"'),
    ],
)
def test_bad_input(server, options, variables, cause):
    assert refusal(server, *options, **variables).fails(cause).status == 2


def test_bad_input_is_no_skip_on_a_machine_without_gpus(tmp_path):
    assert refusal(workstation(tmp_path, []), "--grid", "2x2").status == 2


def test_a_missing_command(mixed):
    assert mixed.smfit("run", "--").fails("run needs a command").status == 2
    assert mixed.smfit("run", "no-such-program").fails('"no-such-program": No such').status == 2


def test_check_picks_nothing(mixed):
    got = placed(mixed, "--check", "--images", "8.0", **srun(0, 1, 0))
    assert not {"CUDA_VISIBLE_DEVICES", "SMFIT_DEVICE_UUID", "SMFIT_GRID_ROW"} & set(got)
    assert refusal(mixed, "--check", "--images", "10.0").status == 77


def test_the_gpu_that_ctest_allocated(mixed):
    def allocated(name, *options):
        group = {"CTEST_RESOURCE_GROUP_0_GPUS": f"id:{name},slots:1"}
        return chosen(mixed, "--ctest", *options, **group, **srun(1, 2, 1))

    assert allocated(MIXED[0].uuid.lower().replace("-", "_")) == MIXED[0].uuid
    assert allocated("2") == MIXED[2].uuid
    assert allocated("any") == MIXED[1].uuid
    assert allocated("0", "--images", "8.0") == MIXED[2].uuid
