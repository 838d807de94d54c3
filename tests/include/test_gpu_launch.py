"""Runs the three launchers, and relocatable code, on a GPU of capability 9.0."""

import re

import pytest

from support import checked_in
from support.gpu import NO_CACHE, NO_JIT, needs_gpu
from support.launch import build_probe
from support.program import program
from support.tools import cmake_program, run

pytestmark = [pytest.mark.gpu, needs_gpu]
LAUNCHERS = ["host", "cdp", "graph"]


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    return build_probe(tmp_path_factory.mktemp("launch"))


def fields(seen, names):
    return " ".join(seen[name] for name in names.split())


@pytest.mark.parametrize("behaviour", ["where", "needs-nothing"])
@pytest.mark.parametrize(
    ("launcher", "calls"), [("host", "2 0 0"), ("cdp", "0 2 0"), ("graph", "2 0 1")]
)
def test_each_launcher_is_what_it_says(probe, launcher, calls, behaviour):
    seen = probe(launcher, behaviour)
    assert fields(seen, "on_host on_device captured") == calls
    assert fields(seen, "error runs live") == "cudaSuccess 1 0"


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize(
    ("behaviour", "errors", "step"),
    [
        ("pending", "cudaErrorInvalidDevice", "before the launch"),
        ("fails-first", "cudaErrorInvalidValue", "asking for the size"),
        ("wants-too-much", "cudaErrorMemoryAllocation", "allocating the temporary storage"),
        ("fails-second", "cudaErrorNotSupported", "the algorithm"),
        ("launches-badly", "cudaErrorInvalidConfiguration cudaErrorInvalidValue", "the algorithm"),
        ("traps", "cudaErrorLaunchFailure", "running the"),
    ],
)
def test_the_first_error_comes_back(probe, launcher, behaviour, errors, step):
    seen = probe(launcher, behaviour)
    assert seen["error"] in errors.split()
    assert step in seen["message"]
    assert seen["live"] == "0"
    # CUDA never forgets a trap.
    assert seen["left"] == "cudaSuccess" or behaviour == "traps"


@pytest.mark.parametrize("behaviour", ["synchronises", "uses-default-stream"])
def test_what_cannot_be_captured_fails_only_in_a_graph(probe, behaviour):
    assert fields(probe("host", behaviour), "error runs") == "cudaSuccess 1"
    seen = probe("graph", behaviour)
    assert "cannot be captured in a graph, because it synchronises" in seen["message"]
    assert fields(seen, "runs live left") == "0 0 cudaSuccess"


@pytest.mark.parametrize("launcher", ["host", "graph"])
def test_an_exception_leaks_nothing(probe, launcher):
    assert fields(probe(launcher, "throws"), "error live left") == "thrown 0 cudaSuccess"


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_nothing_leaks_whichever_call_fails(probe, launcher):
    calls = int(probe(launcher, "where")["calls"])
    assert calls >= 2
    for call in range(1, calls + 1):
        seen = probe(launcher, "where", call)
        assert fields(seen, "error runs live") == "cudaErrorMemoryAllocation 0 0"


@pytest.mark.parametrize(("gpus", "env"), [("9.0", NO_JIT), ("8.0+PTX", NO_CACHE)])
def test_every_variant_of_the_example_passes(tmp_path, gpus, env):
    cmake = cmake_program("any")
    settings = {"SMFIT_GPUS": gpus, "SMFIT_PROGRAM": program()}
    checked_in.build(cmake, "example_projects/launchers", tmp_path, **settings)
    ctest = (cmake.with_name("ctest"), "--test-dir", tmp_path, "-V", "-j4")
    out = run(*ctest, env=env | {"SMFIT_REQUIRE_GPU": "1"}).ok().out
    assert len(re.findall(r"Test +#\d+: \S+ \.+ +Passed", out)) == 12
    assert out.count("matches the CPU") == 12 * 3


@pytest.fixture(scope="module")
def rdc(tmp_path_factory):
    binary = tmp_path_factory.mktemp("rdc")
    cmake = cmake_program("any")
    checked_in.build(cmake, "tests/projects/rdc", binary, target=None)

    def letters(target):
        assert run(cmake, "--build", binary, "--target", target).status == 0
        return run(binary / target, env=NO_CACHE).ok().out

    return letters


@pytest.mark.parametrize(
    ("target", "letters"),
    [
        ("mixed", "abc"),
        ("mixed_control", "ab(500)"),
        ("archive_user", "abc"),
        ("archive_user_control", "ab(500)"),
        ("hopper", "ab"),
        ("hidden_ptx", "ac"),
        ("only_ptx", "a"),
        ("suffixed_ptx", "a"),
    ],
)
def test_linked_kernels_run(rdc, target, letters):
    assert rdc(target) == letters
