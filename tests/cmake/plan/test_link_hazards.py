"""What builds or links, and then fails. test_gpu_mixed_link.py shows the first on a GPU."""

import pytest

from support.program import UNUSED_PROGRAM

pytestmark = pytest.mark.configure


@pytest.mark.parametrize(("archs", "mixes"), [("8.6+PTX", True), ("8.6+PTX 12.0f", False)])
def test_a_link_that_mixes_virtual_architectures(project, archs, mixes):
    code = f"""
        add_library(ops SHARED a.cu)
        smfit_target(ops GPUS 8.6 12.0 RDC)
        smfit_kernel(ops k SOURCES k.cu ARCHS {archs})"""
    said = "the device link of ops mixes virtual architectures in 12.0, which breaks CUB"
    assert (said in project.configure(code).ok().out) == mixes


@pytest.mark.build
@pytest.mark.parametrize(("cuda", "lacks"), [("13.0", True), ("13.2", False)])
def test_a_gpu_that_the_device_runtime_lacks(project, cuda, lacks):
    project.cuda = cuda
    code = "enable_testing()\nsmfit_add_test(t SOURCES t.cu LAUNCHERS cdp)"
    result = project.configure(code, SMFIT_GPUS="8.0 8.7", SMFIT_PROGRAM=UNUSED_PROGRAM).warns()
    assert (f"device runtime of CUDA {cuda} has no code for 8.7" in result.err) == lacks
    assert ("a launch from a kernel would not link for 8.7" in result.out) == lacks
