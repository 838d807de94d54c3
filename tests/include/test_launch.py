"""launch.cuh compiles with each toolkit and with CUB. test_gpu_launch.py runs it."""

import pytest

from support import checked_in, linked
from support.launch import build_probe
from support.program import program
from support.tools import NO_GPU, ROOT, cmake_program, in_ci, nvcc_program, run

pytestmark = pytest.mark.build

FUNCTION = "cudaError_t f(void*, size_t&, cudaStream_t) { return cudaSuccess; }"


@pytest.mark.parametrize("cuda", in_ci(["12.4", "13.2"], "13.2"))
def test_without_a_gpu_each_launcher_returns_the_error(tmp_path, cuda):
    probe = build_probe(tmp_path, cuda)
    for launcher in ("host", "cdp", "graph"):
        seen = probe(launcher, "where", env=NO_GPU)
        assert seen["error"] in ("cudaErrorNoDevice", "cudaErrorInsufficientDriver")
        assert (seen["on_host"], seen["live"]) == ("0", "0")
        relocatable = linked.section(tmp_path / f"probe.{launcher}", "__nv_relfatbin")
        assert bool(relocatable) == (launcher == "cdp")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-DSMFIT_LAUNCHER_ID=3"], "must be 0 (host), 1 (cdp) or 2 (graph)"),
        (["-DSMFIT_LAUNCHER_ID=1"], "the cdp launcher needs relocatable device code"),
        (["-DSMFIT_LAUNCHER_ID=1", "-rdc=true"], "Wrap the function in SMFIT_ALGORITHM"),
    ],
)
def test_a_launch_that_cannot_work_does_not_compile(tmp_path, options, message):
    source = f"#include <smfit/launch.cuh>\n{FUNCTION}\nint main() {{ return smfit::launch(f); }}"
    (tmp_path / "t.cu").write_text(source)
    options = [*options, f"-I{ROOT}/include", "-c", "t.cu"]
    run(nvcc_program("13.0"), *options, cwd=tmp_path).fails(message)


@pytest.mark.parametrize(
    ("cuda", "target"),
    [
        pytest.param("13.2", "reduce.cdp.TEST_TYPE_int", marks=pytest.mark.full),
        *(pytest.param(cuda, "all", marks=pytest.mark.full) for cuda in ("12.4", "12.9", "13.2")),
    ],
)
def test_the_example_builds_and_is_skipped_without_a_gpu(tmp_path, cuda, target):
    cmake = cmake_program("newest")
    settings = {"SMFIT_GPUS": "9.0", "SMFIT_PROGRAM": program()}
    checked_in.build(cmake, "example_projects/launchers", tmp_path, cuda, target, **settings)
    only = [] if target == "all" else ["-R", target]
    result = run(cmake.with_name("ctest"), "--test-dir", tmp_path, *only, env=NO_GPU).ok()
    assert result.out.count("(Skipped)") == (1 if only else 12)
