"""Machines that we lack, played by stand-ins for NVML and the driver, and by sysfs trees."""

import functools
import hashlib
import json
import os
import re
import uuid
from dataclasses import dataclass, field, replace

import pytest

from devtools import mpi, nvml
from support import ccache, checked_in
from support.program import WARNINGS, program
from support.tools import ROOT, alone_in, cases, cmake_program, nvcc_program, run

# What a launcher, a scheduler or the user may have set around the tests themselves.
AMBIENT = ("CUDA_VISIBLE", "CUDA_DEVICE_", "CUDECOMP_", "OMPI_COMM_", "SLURM_", "CTEST_RESOURCE_")
AMBIENT += ("RANK", "WORLD_SIZE", "LOCAL_RANK", "PMI_", "MPI_LOCAL", "FLUX_", "PALS_")
AMBIENT += ("MV2_", "MVP_")


def run_apart(*command, env):
    unset = [f"-u{name}" for name in os.environ if name.startswith(AMBIENT) and name not in env]
    return run("env", *unset, *command, env=env)


def compiled(source, name, *options):
    """A file of tests/ built with g++. All test files share it until a header changes."""
    source = ROOT / "tests" / source
    inputs = [*sorted((ROOT / "include").rglob("*.[hd]*")), *sorted(source.parent.iterdir())]
    digest = hashlib.sha256(b"".join([repr(options).encode(), *map(type(ROOT).read_bytes, inputs)]))
    output = ROOT / "build/fakes" / source.stem / digest.hexdigest()[:12] / name
    with alone_in(output.parent):
        if not output.exists():
            flags = ["-std=c++17", *WARNINGS.split(), f"-I{ROOT / 'include'}", "-pthread", *options]
            part = output.with_suffix(".o")
            compiler = [*ccache.launcher(), "g++"]
            run(
                *compiler, "-c", source, *flags, "-o", part, env=ccache.environment(ROOT), cwd=ROOT
            ).ok()
            run("g++", part, *flags, "-ldl", "-o", output).ok()
    return output


@functools.cache
def cuda_include(release="13.0"):
    return next(nvcc_program(release).resolve().parents[1].glob("targets/*/include"))


@functools.cache
def fake_libraries():
    header = nvml.find() or pytest.skip("nvml.h is not installed")
    shared = ("-shared", "-fPIC", "-isystem")
    return {
        "nvml": compiled("fakes/nvml.cpp", "libnvidia-ml.so.1", *shared, header.parent),
        "driver": compiled("fakes/driver.cpp", "libcuda.so.1", *shared, cuda_include()),
    }


@functools.cache
def probe():
    """A program that calls the headers; see tests/probes/machine.cpp."""
    return compiled("probes/machine.cpp", "probe", "-fsanitize=undefined", "-D_GLIBCXX_ASSERTIONS")


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: str
    multiprocessors: int
    cores: int
    clock: int
    mib: int
    bus: int = 0
    domain: int = 0
    # A list of (GPU instance, multiprocessors, MiB) puts it in MIG mode.
    mig: object = None
    decompression: bool = False
    prohibited: bool = False
    # A call that fails for it, and the status.
    fails: tuple = ("-", 0)
    parent: object = None
    gpu_instance: int = -1
    slot: int = 0

    def at(self, bus, **changes):
        return replace(self, bus=bus, **changes)

    @property
    def uuid(self):
        digits = uuid.uuid5(uuid.NAMESPACE_OID, f"{self.pci}/{self.slot}")
        return f"{'MIG' if self.parent else 'GPU'}-{digits}"

    @property
    def pci(self):
        return f"{self.domain:04x}:{self.bus:02x}:00.0"

    @property
    def instances(self):
        common = {"name": f"{self.name} MIG", "mig": None, "parent": self, "fails": ("-", 0)}
        return [
            replace(self, gpu_instance=part, multiprocessors=count, mib=mib, slot=slot, **common)
            for slot, (part, count, mib) in enumerate(self.mig or [], 1)
        ]


T4 = Gpu("Tesla T4", "7.5", 40, 2560, 1590, 15360)
A100 = Gpu("NVIDIA A100-SXM4-80GB", "8.0", 108, 6912, 1410, 81920)
L40 = Gpu("NVIDIA L40", "8.9", 142, 18176, 2490, 46068)
H100 = Gpu("NVIDIA H100 80GB HBM3", "9.0", 132, 16896, 1980, 81559)
B200 = Gpu("NVIDIA B200", "10.0", 148, 18944, 1965, 183359, decompression=True)


def described(gpus):
    lines = []
    for gpu in gpus:
        parent = gpus.index(gpu.parent) if gpu.parent in gpus else -1
        fields = [gpu.uuid, gpu.domain, gpu.bus, *gpu.capability.split("."), gpu.multiprocessors]
        fields += [gpu.cores, gpu.clock, gpu.mib, int(gpu.mig is not None), parent]
        fields += [gpu.gpu_instance, int(gpu.decompression), int(gpu.prohibited), *gpu.fails]
        lines.append(" ".join(map(str, [*fields, gpu.name])) + "\n")
    return "".join(lines)


class Sysfs:
    """A tree laid out as the kernel does it. `nodes` are the CPU lists of the NUMA nodes."""

    def __init__(self, root, nodes):
        self.root, self.nodes = root, nodes
        self.write("devices/system/cpu/online", f"0-{re.split('[-,]', nodes[-1])[-1]}")
        self.write("devices/system/node/online", f"0-{len(nodes) - 1}")
        for node, cpus in enumerate(nodes):
            folder = f"devices/system/node/node{node}"
            row = ["10" if other == node else "21" for other in range(len(nodes))]
            self.write(f"{folder}/cpulist", cpus)
            self.write(f"{folder}/meminfo", f"Node {node} MemTotal:       536870912 kB\nNode 0 ...")
            self.write(f"{folder}/distance", " ".join(row))
        self.link("class/net/lo", "devices/virtual/net/lo")
        self.write("class/net/bonding_masters", "")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(f"{text}\n")

    def link(self, name, target):
        for folder in ((self.root / name).parent, self.root / target):
            folder.mkdir(parents=True, exist_ok=True)
        (self.root / name).symlink_to(
            os.path.relpath(self.root / target, (self.root / name).parent)
        )

    def pci(self, path, node):
        """`path` is the host bridge, the bridges and the device, between slashes."""
        self.link(f"bus/pci/devices/{path.rsplit('/', 1)[1]}", f"devices/{path}")
        self.write(f"devices/{path}/numa_node", node)
        self.write(f"devices/{path}/local_cpulist", self.nodes[node])
        return f"devices/{path}"

    def named(self, kind, name, device):
        self.link(f"class/{kind}/{name}", f"{device}/{kind}/{name}")
        self.link(f"{device}/{kind}/{name}/device", device)


@dataclass
class Machine:
    folder: object
    gpus: list
    sysfs: Sysfs
    # What the driver shows, in its order. None stands for a machine without the library.
    cuda: object = None
    has_nvml: bool = True
    settings: dict = field(default_factory=dict)

    def env(self, **variables):
        # A file that is no library keeps the loader from a real one, on a machine that has it.
        libraries = self.folder / f"lib-{self.has_nvml}-{self.cuda is None}"
        if not libraries.exists():
            libraries.mkdir()
            wanted = {"nvml": self.has_nvml, "driver": self.cuda is not None}
            for kind, path in fake_libraries().items():
                (libraries / path.name).symlink_to(path if wanted[kind] else os.devnull)
        with_instances = [device for gpu in self.gpus for device in (gpu, *gpu.instances)]
        return {
            "LD_LIBRARY_PATH": str(libraries),
            "SMFIT_SYSFS_ROOT": str(self.sysfs.root),
            "FAKE_NVML_GPUS": described(with_instances),
            "FAKE_CUDA_GPUS": described(self.cuda or []),
            "FAKE_LOG": str(self.folder / "calls"),
            **self.settings,
            **{name: str(value) for name, value in variables.items() if value is not None},
        }

    def calls(self):
        log = self.folder / "calls"
        return log.read_text().split() if log.exists() else []

    def run(self, *command, **variables):
        return run_apart(*map(str, command), env=self.env(**variables))

    def smfit(self, *arguments, **variables):
        return self.run(program(), *arguments, **variables)

    def devices(self, **variables):
        return json.loads(self.smfit("devices", "--json", **variables).out)

    def probe(self, *arguments, **variables):
        return self.run(probe(), *arguments, **variables)


def workstation(folder, gpus, nodes=("0-4095",), **options):
    """Each GPU is on a root port of its own. They take the NUMA nodes in turn."""
    sysfs = Sysfs(folder / "sys", nodes)
    for number, gpu in enumerate(gpus):
        node = number % len(nodes)
        sysfs.pci(f"pci0000:{node:02x}/0000:{node:02x}:{number:02x}.1/{gpu.pci}", node)
    return Machine(folder, list(gpus), sysfs, **options)


def eight_gpus(folder, nodes=("0-31,64-95", "32-63,96-127"), **options):
    """Two sockets. In PCI order, GPUs 0 and 1 share a switch, and 2 is on a second one below it.

    3 has another root port of that host bridge. 4 to 7 have a host bridge each, on socket 1.
    """
    sysfs = Sysfs(folder / "sys", nodes)
    switch = "pci0000:10/0000:10:01.0/0000:11:00.0"
    above = {
        0x13: f"{switch}/0000:12:00.0",
        0x14: f"{switch}/0000:12:04.0",
        0x18: f"{switch}/0000:12:08.0/0000:16:00.0/0000:17:00.0",
        0x1A: "pci0000:10/0000:10:02.0",
        **{bus + 1: f"pci0000:{bus:x}/0000:{bus:x}:01.0" for bus in (0x90, 0xA0, 0xB0, 0xC0)},
    }
    gpus = [H100.at(bus) for bus in above]
    for gpu in gpus:
        sysfs.pci(f"{above[gpu.bus]}/{gpu.pci}", int(gpu.bus > 0x80))
    card = sysfs.pci(f"{switch}/0000:12:0c.0/0000:19:00.0", 0)
    sysfs.named("infiniband", "mlx5_0", card)
    sysfs.named("net", "ib0", card)
    sysfs.named("net", "eth0", sysfs.pci("pci0000:00/0000:00:03.0", 0) + "/virtio1")
    sysfs.named("nvme", "nvme2", sysfs.pci("pci0000:90/0000:90:02.0/0000:92:00.0", 1))
    sysfs.named("nvme", "nvme10", "devices/virtual/nvme-fabrics/ctl")
    return Machine(folder, gpus, sysfs, **options)


def two_gpus(folder):
    """The machine of the docs. Each socket has a GPU, one with a NIC and one with a drive."""
    sysfs = Sysfs(folder / "sys", ("0-1", "2-3"))
    gpus = [H100.at(0x13), H100.at(0x91)]
    switch = "pci0000:10/0000:10:01.0/0000:11:00.0"
    sysfs.pci(f"{switch}/0000:12:00.0/{gpus[0].pci}", 0)
    sysfs.pci(f"pci0000:90/0000:90:01.0/{gpus[1].pci}", 1)
    sysfs.named("infiniband", "mlx5_0", sysfs.pci(f"{switch}/0000:12:0c.0/0000:19:00.0", 0))
    sysfs.named("nvme", "nvme2", sysfs.pci("pci0000:90/0000:90:02.0/0000:92:00.0", 1))
    return Machine(folder, gpus, sysfs, cuda=gpus)


def visibility_cases():
    """Pairs of a value of CUDA_VISIBLE_DEVICES, for with_uuid(), and what the real driver does."""
    measured = cases("visible_devices.json")
    return [(value, kind) for kind in ("visible", "hidden", "refused") for value in measured[kind]]


def with_uuid(value, gpu_uuid):
    digits = gpu_uuid.removeprefix("GPU-")
    forms = {"HEX": digits.upper(), "plain": digits.replace("-", ""), "start": digits[:4]}
    return value.format(uuid=gpu_uuid, hex=digits, **forms)


def mpirun():
    return mpi.find() or pytest.skip("Open MPI is not installed")


# More ranks than cores, all on this machine, and as root in a container.
MPI_FLAGS = ("--oversubscribe", "--allow-run-as-root", "--bind-to", "none")


def build_grid_example(binary, **variables):
    variables |= {
        "MPI_HOME": mpirun().parents[1],
        "MPIEXEC_EXECUTABLE": mpirun(),
        "MPIEXEC_PREFLAGS": ";".join(MPI_FLAGS),
    }
    checked_in.build(cmake_program("any"), "example_projects/process_grid", binary, **variables)
    return binary / "row_sums"


def grid_lines(order, device, columns):
    """What the example's ranks print on a 2x3 grid."""
    places = ["00 01 02 10 11 12", "00 10 01 11 02 12"][order == "col-major"].split()
    return [
        f"rank {rank} at ({row}, {col}) on {device}: the sums over {columns} columns are right"
        for rank, (row, col) in enumerate(places)
    ]
