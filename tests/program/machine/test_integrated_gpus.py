"""Parts that share the CPU's memory, played by stand-ins."""

import pytest

from support.machines import A100, Gpu, workstation

pytestmark = pytest.mark.build

NOT_SUPPORTED = 3
ORIN = Gpu("Orin", "8.7", 16, 20480, 1300, 0, bus=1)
GB10 = Gpu("NVIDIA GB10", "12.1", 48, 6144, 2500, 0, bus=1)
SHOW = ("--", "printenv", "SMFIT_DEVICE_UUID")


def test_unified_memory_is_no_cause_for_a_warning(tmp_path):
    machine = workstation(tmp_path, [GB10.at(1, fails=("nvmlDeviceGetMemoryInfo", NOT_SUPPORTED))])
    answer = machine.devices()
    assert (answer["gpus"][0]["memory_bytes"], answer["diagnostics"]) == (None, [])
    assert machine.smfit("run", *SHOW).ok().out.strip() == GB10.uuid


def test_a_gpu_that_is_not_guaranteed_is_tried_only_on_request(tmp_path):
    machine = workstation(tmp_path, [ORIN])
    run = ("run", "--images", "8.0")
    assert machine.smfit(*run, *SHOW).fails("pass --try-not-guaranteed").status == 77
    for result in (
        machine.smfit(*run, "--try-not-guaranteed", *SHOW),
        machine.smfit(*run, *SHOW, SMFIT_TRY_NOT_GUARANTEED="ON"),
    ):
        assert result.warns("not guaranteed to run on a Tegra part (8.7)").out.strip() == ORIN.uuid
    assert machine.smfit(*run, *SHOW, SMFIT_TRY_NOT_GUARANTEED="perhaps").status == 2


@pytest.mark.parametrize("images", ["7.5", "8.9", "9.0a"])
def test_a_cubin_that_cannot_load_is_never_tried(tmp_path, images):
    result = workstation(tmp_path, [ORIN]).smfit(
        "run", "--images", images, "--try-not-guaranteed", *SHOW
    )
    assert result.fails("run on no visible GPU (8.7).").status == 77


def test_a_guaranteed_gpu_comes_before_a_faster_one(tmp_path):
    machine = workstation(tmp_path, [ORIN, A100.at(2)])
    result = machine.smfit("run", "--images", "8.0", "--try-not-guaranteed", *SHOW)
    assert result.ok().out.strip() == A100.at(2).uuid
