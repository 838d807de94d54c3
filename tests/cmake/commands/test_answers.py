"""What smfit_kernel_images has said stays true, or the call that changes it says so."""

import pytest

pytestmark = pytest.mark.configure

ASKED = """
add_library(ops)
smfit_kernel(ops k SOURCES k.cu)
smfit_kernel_images(before ops k)
{later}
smfit_kernel_images(after ops k)
show(before after)"""


@pytest.mark.parametrize(
    ("gpus", "later", "cause"),
    [
        ("80;90a", "smfit_target(ops RDC)", "RDC or LTO in smfit_target(ops)"),
        ("80;90a", "smfit_kernel(ops r SOURCES r.cu RDC)", "RDC in smfit_kernel(ops r)"),
        (
            "80;90a",
            "set_target_properties(ops PROPERTIES CUDA_SEPARABLE_COMPILATION ON)",
            "the target's properties",
        ),
        ("8.0 8.6", "smfit_target(ops FOLD 8.6)", "FOLD in smfit_target(ops)"),
    ],
)
def test_a_later_call_says_that_an_answer_changed(project, gpus, later, cause):
    result = project.configure(ASKED.format(later=later), SMFIT_GPUS=gpus)
    before, after = (" ".join(result[name]) for name in ("before", "after"))
    result.warns(f'for k of ops gave "{before}", which is "{after}" after {cause}')
    assert result["after"] == project.planned()["k"] != result["before"]


def test_an_answer_that_holds_gets_no_warning(project):
    result = project.configure(ASKED.format(later="smfit_target(ops RDC)"), SMFIT_GPUS="8.0 9.0a")
    assert result.ok()["before"] == project.planned()["k"]
