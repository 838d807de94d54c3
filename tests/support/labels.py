"""What a test costs, and which CMake it gets. docs/development.md has the rules."""

import os

import pytest

CMAKES = ("oldest", "newest")
# The floor refuses what is too new for it. The newest release has the strictest generators.
CMAKE_FOR_COST = {"script": "oldest", "configure": "oldest", "build": "newest", "gpu": "newest"}
COSTS = tuple(CMAKE_FOR_COST)
# The label of the test that is running.
current = None


def _costs(node):
    return {mark.name for mark in node.own_markers if mark.name in COSTS}


def cost_of(item):
    (cost,) = _costs(item)
    return cost


def give_each_one_cost(items):
    """A file's label goes to those of its tests that have none of their own."""
    of_file = {}
    for item in items:
        module = item.getparent(pytest.Module)
        if module not in of_file:
            of_file[module] = _costs(module)
            module.own_markers = [mark for mark in module.own_markers if mark.name not in COSTS]
        costs = _costs(item) or of_file[module]
        if len(costs) != 1:
            raise pytest.UsageError(
                f"{item.nodeid} has {len(costs)} cost labels. Give it, or its file's pytestmark, "
                f"one of {', '.join(f'pytest.mark.{cost}' for cost in COSTS)}."
            )
        item.add_marker(*costs)


def leave_repeats_to_the_matrix(items):
    """The cost label picks the CMake of a test that does not name one itself."""
    for item in items:
        release = item.callspec.params.get("cmake") if hasattr(item, "callspec") else None
        named = any("cmake" in mark.args[0] for mark in item.iter_markers("parametrize"))
        if release and not named and release != CMAKE_FOR_COST[cost_of(item)]:
            item.add_marker("matrix")


def require(cost):
    """Keeps what is slow out of ./dev test --quick."""
    if current and COSTS.index(current) < COSTS.index(cost):
        pytest.fail(f"this test is labelled {current}, but needs pytest.mark.{cost}")


def cpu_seconds():
    """Of this process, and of the children that have ended."""
    return sum(os.times()[:4])
