"""discover() and `smfit devices`, on machines played by a stand-in NVML and sysfs trees."""

import json
import shutil
from dataclasses import replace

import pytest

from support.machines import (
    A100,
    H100,
    L40,
    T4,
    eight_gpus,
    visibility_cases,
    with_uuid,
    workstation,
)
from support.tools import cases

pytestmark = pytest.mark.build

LOST, NO_PERMISSION, UNKNOWN_ERROR = 15, 4, 999
MIXED = [T4.at(1), H100.at(2), A100.at(3)]
# Two compute instances share GPU instance 1.
SLICED = A100.at(1, mig=[(1, 14, 40192), (1, 28, 40192), (2, 42, 40192)])


def seen(machine, value=None, **variables):
    """The visible GPUs' UUIDs, or None where they are unknown."""
    answer = machine.devices(CUDA_VISIBLE_DEVICES=value, **variables)
    if answer["gpus_known"]:
        return [gpu["uuid"] for gpu in answer["gpus"]]
    assert answer["gpus"] == []
    assert "unknown" in answer["diagnostics"][-1]["message"]
    return None


def uuids(*gpus):
    return [gpu.uuid for gpu in gpus]


def messages(answer):
    return "\n".join(entry["message"] for entry in answer["diagnostics"])


def test_eight_gpus_on_two_sockets(tmp_path):
    machine = eight_gpus(tmp_path)
    answer = json.loads(machine.smfit("devices", "--json").ok().out)
    assert (answer["version"], answer["gpus_known"], answer["diagnostics"]) == (1, True, [])
    assert answer["cpus"] == list(range(128))
    far = [*range(32, 64), *range(96, 128)]
    node = {"id": 1, "cpus": far, "memory_bytes": 2**39, "distances": [21, 10]}
    assert answer["numa_nodes"][1] == node
    assert {key: value for key, value in answer["gpus"][4].items() if key != "distances"} == {
        "uuid": machine.gpus[4].uuid,
        "name": "NVIDIA H100 80GB HBM3",
        "ordinal": 4,
        "capability": "9.0",
        "cores": 16896,
        "clock_mhz": 1980,
        "memory_bytes": 81559 * 2**20,
        "pci_id": "0000:91:00.0",
        "numa_node": 1,
        "cpus": far,
        "parent_uuid": None,
        "mig_mode": False,
        "mig_instances": [],
    }
    places = [(d["name"], d["pci_id"], d["numa_node"]) for d in answer["nics"] + answer["drives"]]
    assert places == [
        ("eth0", "0000:00:03.0", 0),
        ("ib0", "0000:19:00.0", 0),
        ("mlx5_0", "0000:19:00.0", 0),
        ("nvme2", "0000:92:00.0", 1),
        ("nvme10", None, None),
    ]


def test_distances_follow_the_pci_tree(tmp_path):
    machine = eight_gpus(tmp_path)
    expected = {
        "GPU0": "X PIX PXB PHB SYS SYS SYS SYS",
        "GPU1": "PIX X PXB PHB SYS SYS SYS SYS",
        "GPU2": "PXB PXB X PHB SYS SYS SYS SYS",
        "GPU3": "PHB PHB PHB X SYS SYS SYS SYS",
        "GPU4": "SYS SYS SYS SYS X NODE NODE NODE",
        "GPU7": "SYS SYS SYS SYS NODE NODE NODE X",
        "eth0": "NODE NODE NODE NODE SYS SYS SYS SYS",
        "mlx5_0": "PIX PIX PXB PHB SYS SYS SYS SYS",
        "nvme2": "SYS SYS SYS SYS PHB NODE NODE NODE",
        "nvme10": "? ? ? ? ? ? ? ?",
    }
    table = machine.smfit("devices").ok().out.split("\n\n")[1]
    rows = {line.split()[0]: line.split()[1:] for line in table.splitlines()}
    assert rows["GPU4"][:3] == ["0000:91:00.0", "1", "32-63,96-127"]
    gpus = machine.devices()["gpus"]
    for name, distances in expected.items():
        assert " ".join(rows[name][3:]) == distances
        key = machine.gpus[int(name[3:])].uuid if name.startswith("GPU") else name
        assert " ".join(gpu["distances"][key] or "?" for gpu in gpus) == distances


def test_it_never_calls_the_driver_and_starts_nvml_once(tmp_path):
    machine = eight_gpus(tmp_path, cuda=[H100])
    assert machine.probe("count-in-threads", "then", "count").ok().out.split() == ["8"] * 17
    assert machine.calls() == ["nvmlInit_v2"]


def test_a_failed_start_is_tried_again_and_variables_are_read_again(tmp_path):
    steps = (
        "count then set FAKE_NVML_INIT 0 then count then set CUDA_VISIBLE_DEVICES 1,2 then count"
    )
    result = eight_gpus(tmp_path).probe(*steps.split(), FAKE_NVML_INIT=9).ok()
    assert result.out.split() == ["unknown", "8", "2"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"has_nvml": False}, "NVML cannot be loaded"),
        ({"settings": {"FAKE_NVML_INIT": "9"}}, "nvmlInit_v2 failed: Driver Not Loaded (9)."),
    ],
)
def test_a_missing_driver_is_unknown(tmp_path, options, cause):
    machine = eight_gpus(tmp_path, **options)
    assert "The GPUs are unknown." in machine.smfit("devices").warns(cause).out
    assert len(machine.devices()["nics"]) == 3
    assert [seen(machine, value) for value in (None, "0", H100.uuid)] == [None] * 3
    assert [seen(machine, value) for value in ("", "-1")] == [[], []]


def test_no_gpu_is_known(tmp_path):
    machine = workstation(tmp_path, [])
    assert seen(machine) == seen(machine, "0") == []
    assert "No GPU is visible (0 installed)." in machine.smfit("devices").ok().out


@pytest.mark.parametrize(("value", "kind"), visibility_cases())
def test_one_gpu_as_the_real_driver_sees_it(tmp_path, value, kind):
    machine = workstation(tmp_path, [H100.at(0x13)])
    own = machine.gpus[0].uuid
    result = machine.smfit("devices", "--json", CUDA_VISIBLE_DEVICES=with_uuid(value, own))
    answer = json.loads(result.out)
    assert answer["gpus_known"]
    assert [gpu["uuid"] for gpu in answer["gpus"]] == ([own] if kind == "visible" else [])
    assert result.status == (2 if kind == "refused" else 0)
    if kind != "visible" and value not in ("", "-1"):
        assert "CUDA_VISIBLE_DEVICES" in result.err


def test_a_list_orders_the_gpus_and_ends_at_a_bad_entry(tmp_path):
    machine = eight_gpus(tmp_path)
    every = uuids(*machine.gpus)
    machine.gpus.reverse()  # NVML's order is not CUDA's.
    assert seen(machine) == every
    assert seen(machine, "5,0,8,1") == [every[5], every[0]]
    assert seen(machine, f"{every[6]},{every[2][:8]},1") == [every[6], every[2]]
    answer = machine.devices(CUDA_VISIBLE_DEVICES="5,0,8,1")
    assert [gpu["ordinal"] for gpu in answer["gpus"]] == [0, 1]
    assert 'CUDA ignores "8" and what follows' in messages(answer)
    assert len(answer["installed_gpus"]) == 8
    # Of 17 UUIDs, two start with the same digit.
    many = workstation(tmp_path / "many", [H100.at(bus) for bus in range(1, 18)])
    starts = [gpu.uuid[:5] for gpu in many.gpus]
    assert seen(many, max(starts, key=starts.count)) == []


def test_an_index_among_mixed_gpus_is_unknown(tmp_path):
    machine = workstation(tmp_path, MIXED)
    assert seen(machine, "1") is None
    assert seen(machine, "1", CUDA_DEVICE_ORDER="FASTEST_FIRST") is None
    assert seen(machine, "1", CUDA_DEVICE_ORDER="PCI_BUS_ID") == uuids(MIXED[1])
    assert seen(machine, f"{MIXED[2].uuid},{MIXED[0].uuid}") == uuids(MIXED[2], MIXED[0])
    assert seen(machine, "3") == []
    result = machine.smfit("devices", CUDA_VISIBLE_DEVICES="1").warns(
        "CUDA_DEVICE_ORDER=PCI_BUS_ID"
    )
    assert "These are installed" in result.out
    assert "GPU1" not in result.out


@pytest.mark.parametrize("other", [L40, replace(H100, clock=1755), replace(H100, name="H200")])
def test_mixed_gpus_have_ordinals_only_in_pci_order(tmp_path, other):
    machine = workstation(tmp_path, [H100.at(1), other.at(2)])
    for order, ordinals in ((None, [None, None]), ("PCI_BUS_ID", [0, 1])):
        gpus = machine.devices(CUDA_DEVICE_ORDER=order)["gpus"]
        assert [gpu["ordinal"] for gpu in gpus] == ordinals


def test_pci_order_is_numeric(tmp_path):
    gpus = [H100.at(1, domain=0x10000), H100.at(2, domain=0xA000), H100.at(0xC0)]
    assert seen(workstation(tmp_path, gpus)) == uuids(*reversed(gpus))


@pytest.mark.parametrize("order", ["", "pci_bus_id", "PCI_BUS_ID ", "fastest"])
def test_a_malformed_order(tmp_path, order):
    result = eight_gpus(tmp_path).smfit("devices", CUDA_DEVICE_ORDER=order)
    assert result.fails(f'CUDA_DEVICE_ORDER is "{order}", which CUDA refuses').status == 2


def test_mig_instances(tmp_path):
    machine = workstation(tmp_path, [SLICED, A100.at(2)])
    parent = json.loads(machine.smfit("devices", "--json").ok().out)["installed_gpus"][0]
    assert (parent["mig_mode"], parent["cores"]) == (True, None)
    fields = ("uuid", "parent_uuid", "cores", "memory_bytes", "capability", "pci_id", "numa_node")
    assert [tuple(map(instance.get, fields)) for instance in parent["mig_instances"]] == [
        (instance.uuid, SLICED.uuid, cores, 40192 * 2**20, "8.0", SLICED.pci, 0)
        for instance, cores in zip(SLICED.instances, (896, 1792, 2688))
    ]


def test_which_mig_instances_cuda_sees(tmp_path):
    whole = A100.at(2)
    machine = workstation(tmp_path, [SLICED, whole])
    first, sibling, other = uuids(*SLICED.instances)
    assert seen(machine) == [first, other, whole.uuid]
    assert seen(machine, f"{other},{sibling},{first}") == [other, sibling]
    assert seen(machine, whole.uuid) == [whole.uuid]
    assert seen(machine, FAKE_CUDA_VERSION=12040) == [first]
    assert seen(machine, f"{whole.uuid},{other}", FAKE_CUDA_VERSION=12040) == [other]
    assert seen(machine, FAKE_CUDA_VERSION=0) is None
    for value in ("0", SLICED.uuid, f"MIG-{SLICED.uuid}/1/0"):
        assert seen(machine, value, CUDA_DEVICE_ORDER="PCI_BUS_ID") is None


def test_mig_with_one_instance_or_none(tmp_path):
    single = A100.at(1, mig=[(1, 14, 9728)])
    assert seen(workstation(tmp_path / "one", [single]), "0") == uuids(*single.instances)
    assert seen(workstation(tmp_path / "none", [A100.at(1, mig=[])])) == []


@pytest.mark.parametrize(
    ("call", "field"),
    [
        ("nvmlDeviceGetName", "name"),
        ("nvmlDeviceGetPciInfo_v3", "pci_id"),
        ("nvmlDeviceGetCudaComputeCapability", "capability"),
        ("nvmlDeviceGetNumGpuCores", "cores"),
        ("nvmlDeviceGetMaxClockInfo", "clock_mhz"),
        ("nvmlDeviceGetMemoryInfo", "memory_bytes"),
    ],
)
def test_a_failing_call_leaves_its_field_unknown(tmp_path, call, field):
    machine = workstation(tmp_path, [H100.at(1, fails=(call, UNKNOWN_ERROR))])
    answer = machine.devices()
    assert answer["gpus"][0][field] is None
    assert messages(answer) == f"{call} failed for NVML's GPU 0: Some Failure (999)."
    assert "?" in machine.smfit("devices").warns(call).out


@pytest.mark.parametrize(
    "broken",
    [
        H100.at(1, fails=("nvmlDeviceGetHandleByIndex_v2", LOST)),
        H100.at(1, fails=("nvmlDeviceGetUUID", LOST)),
        H100.at(1, fails=("nvmlDeviceGetMigMode", LOST)),
        replace(SLICED, fails=("nvmlDeviceGetMaxMigDeviceCount", LOST)),
    ],
    ids=lambda gpu: gpu.fails[0],
)
def test_a_lost_gpu_leaves_only_whole_uuids_known(tmp_path, broken):
    good = H100.at(2)
    machine = workstation(tmp_path, [broken, good])
    assert broken.fails[0] in messages(machine.devices())
    assert [seen(machine, value) for value in (None, "0", broken.uuid, good.uuid[:9])] == [None] * 4
    assert seen(machine, good.uuid) == [good.uuid]


def test_a_gpu_that_a_cgroup_hides_has_no_index(tmp_path):
    gpus = [T4.at(1, fails=("nvmlDeviceGetHandleByIndex_v2", NO_PERMISSION)), H100.at(2)]
    assert seen(workstation(tmp_path, gpus), "0") == uuids(gpus[1])


GPU_FOLDER = "devices/pci0000:90/0000:90:01.0/0000:91:00.0"


@pytest.mark.parametrize("text", [None, "abc", "3-1", "1-2-3", "0-99999999", "4,2", "x" * 40000])
def test_a_bad_cpu_list(tmp_path, text):
    machine = eight_gpus(tmp_path)
    path = machine.sysfs.root / GPU_FOLDER / "local_cpulist"
    if text is None:
        path.unlink()
        path.mkdir()  # Unreadable for root too.
    else:
        path.write_text(text)
    answer = machine.devices()
    assert (answer["gpus"][4]["cpus"], answer["gpus"][4]["numa_node"]) == ([], 1)
    assert messages(answer).startswith(f"{path} ")
    assert len(messages(answer)) < 500


@pytest.mark.parametrize(
    ("name", "text", "field", "value"),
    [
        ("meminfo", "Node 1 MemTotal: much", "memory_bytes", None),
        ("distance", "21 ten", "distances", []),
        ("distance", "21 10 21", "distances", []),
        ("cpulist", "-", "cpus", []),
    ],
)
def test_a_bad_node_file(tmp_path, name, text, field, value):
    machine = eight_gpus(tmp_path)
    machine.sysfs.write(f"devices/system/node/node1/{name}", text)
    answer = machine.devices()
    assert answer["numa_nodes"][1][field] == value
    assert f"node1/{name} " in messages(answer)


def test_an_unknown_node_is_guessed_nowhere(tmp_path):
    machine = eight_gpus(tmp_path)
    machine.sysfs.write(f"{GPU_FOLDER}/numa_node", -1)
    gpu = machine.devices()["gpus"][4]
    assert (gpu["numa_node"], gpu["distances"]["eth0"]) == (None, None)
    assert gpu["distances"]["nvme2"] == "PHB"

    single = workstation(tmp_path / "single", [H100.at(1)])
    next(single.sysfs.root.rglob("numa_node")).write_text("-1\n")
    assert single.devices()["gpus"][0]["numa_node"] == 0


def test_a_kernel_without_numa(tmp_path):
    machine = eight_gpus(tmp_path)
    shutil.rmtree(machine.sysfs.root / "devices/system/node")
    assert machine.smfit("devices").ok().out.endswith("\nCPUs: 0-127\n")


@pytest.mark.parametrize("missing", ["bus/pci", ""])
def test_gpus_without_sysfs(tmp_path, missing):
    machine = eight_gpus(tmp_path)
    shutil.rmtree(machine.sysfs.root / missing)
    answer = machine.devices()
    assert [gpu["pci_id"] for gpu in answer["gpus"]] == [gpu.pci for gpu in machine.gpus]
    assert answer["gpus"][0]["distances"][machine.gpus[1].uuid] is None
    assert "cannot be read: No such file" in messages(answer)


def test_json_keeps_the_fields_of_version_1(tmp_path):
    gpus = [H100.at(1), A100.at(2, mig=[(1, 14, 40192)])]
    machine = workstation(tmp_path, gpus, nodes=("0-1", "2-3"))
    machine.sysfs.named("net", "eth0", machine.sysfs.pci("pci0000:00/0000:00:03.0", 0))
    machine.sysfs.named("nvme", "nvme0", machine.sysfs.pci("pci0000:01/0000:01:04.0", 1))
    assert machine.devices() == cases("devices-version-1.json")


def test_names_stay_text(tmp_path):
    name = 'A "GPU" \\ \x1b[31m'
    machine = workstation(tmp_path, [H100.at(1, name=name)])
    assert machine.devices()["gpus"][0]["name"] == name
    assert "\x1b" not in machine.smfit("devices").ok().out


@pytest.mark.parametrize("argument", ["--jsno", "all", "--json=1"])
def test_wrong_usage(tmp_path, argument):
    assert eight_gpus(tmp_path).smfit("devices", argument).fails("devices --help").status == 2
