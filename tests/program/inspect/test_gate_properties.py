"""In generated packages, the gate fails every lost kernel, and no kernel that is new or changed."""

import copy
import json
import random

import pytest

from support.compile_db import diff
from support.inspection import Workshop, inspect
from support.packages import (
    GPUS,
    KERNELS_IN_A_MODULE,
    LAYOUTS,
    Module,
    compile_samples,
    random_package,
)

pytestmark = pytest.mark.build

REQUIRED = " ".join(GPUS)
SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(4, 40))]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return compile_samples(Workshop(tmp_path_factory.mktemp("samples")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_gate(samples, tmp_path, layout, seed):
    chance = random.Random(f"{layout} {seed}")
    package = random_package(layout, chance)
    good, policy = package.write(tmp_path / "good", samples, "1"), tmp_path / "policy"
    inspect("--require", REQUIRED, "--write-policy", policy, good).ok()
    assert " kernels " not in policy.read_text()

    def statuses(name, release):
        folder = release.write(tmp_path / name, samples, "2")
        inspected = inspect("--strict", "--policy", policy, folder)
        compared = diff("--gpus", REQUIRED, "--policy", policy, good, folder)
        return inspected.status, compared.status

    for index, module in enumerate(package.modules):
        if module.is_for_hopper and ("pool" in layout or layout == "embedded"):
            # Its only cubin would go, and the kernel would be gone from every GPU.
            continue
        release = copy.deepcopy(package)
        lost = release.modules[index]
        lost.lost_gpu = "9.0" if module.is_for_hopper else chance.choice(GPUS)
        if not module.is_for_hopper:
            lost.lost_kernel = chance.choice([None, *range(KERNELS_IN_A_MODULE)])
        assert statuses(f"lost{index}", release) == (1, 1), (release, policy.read_text())

    release = copy.deepcopy(package)
    release.modules.append(Module(*(chance.choice([1, 50]) for _ in range(3))))
    assert statuses("added", release) == (0, 0), (release, policy.read_text())

    release = copy.deepcopy(package)
    for module in release.modules:
        module.has_other_parameters = True
    assert statuses("changed", release) == (0, 0), (release, policy.read_text())

    answer = json.loads(inspect("--json", "--require", REQUIRED, good).out)
    assert bool(answer["failures"]) == bool(answer["suggested_rules"])
    policy.write_text("\n".join(["smfit-policy 2", *answer["suggested_rules"]]))
    inspect("--strict", "--require", REQUIRED, "--policy", policy, good).ok()
