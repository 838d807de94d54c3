"""--concat and Tile IR, from the toolkit that has them."""

import pytest

from support import verified
from support.inspection import Workshop, on, report, verdicts

pytestmark = [pytest.mark.build, pytest.mark.matrix]


@pytest.mark.parametrize("option", ["--concat", "--enable-tile"])
def test_inspect_and_verify_read_it(project, tmp_path, option):
    path = Workshop(tmp_path, "13.5").compile("k", "8.0 9.0 9.0-virtual", option, "-std=c++20")
    file = report(path)
    assert verdicts(file, "7.5 8.6 9.0 12.0") == "none cubin cubin jit"
    assert option != "--concat" or on(file, "9.0")["driver"]["cause"] == "concat"

    project.cuda = "13.5"
    code = f"""
        add_library(ops SHARED a.cu)
        target_compile_options(ops PRIVATE {option} -std=c++20)
        smfit_target(ops VERIFY)
        smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)"""
    verified.configure(project, code, gpus="8.0 9.0+PTX").ok()
    verified.passes(project)
