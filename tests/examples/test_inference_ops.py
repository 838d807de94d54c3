"""The example with the shapes of large builds gets the images that its flags by hand give."""

import pytest

from support import checked_in, fatbin
from support.compile_db import changes, diff
from support.tools import cmake_program, in_ci

pytestmark = pytest.mark.build
SOURCE = "example_projects/inference_ops"


def configure(source, folder, cuda="13.0", target=None, **variables):
    variables["CMAKE_EXPORT_COMPILE_COMMANDS"] = "ON"
    checked_in.build(cmake_program("newest"), source, folder, cuda, target, **variables)
    return folder


@pytest.mark.parametrize("cuda", in_ci(["12.9", "13.0", "13.2"], "13.0"))
def test_the_same_images_as_by_hand(tmp_path, cuda):
    before = configure(f"{SOURCE}/by_hand", tmp_path / "before", cuda)
    after = configure(SOURCE, tmp_path / "after", cuda, SMFIT_GPUS="8.0 9.0 10.0 12.0")
    assert (
        diff(before, after)
        .ok()
        .out.endswith("0 sources changed, 8 unchanged. No GPU loses code.\n")
    )

    # Only the sub-project, which cannot fold, pays for naming the rest of each family.
    configure(SOURCE, after, cuda, SMFIT_GPUS="8.0 9.0 10.0 10.3 12.0 12.1")
    assert [name.rsplit("/", 1)[1] for name in changes(diff("--json", before, after))] == [
        "clamp.cu"
    ]


@pytest.mark.full
@pytest.mark.parametrize(
    ("gpus", "images"),
    [
        (
            "10.0",
            {
                "warp_max": "10.0f",
                "scale": "10.0 10.3a",
                "pack_fp4": "10.0f",
                "field_sum_4": "8.0-virtual",
                "field_sum_8": "8.0-virtual",
                "overlapped_copy": "10.0",
            },
        ),
        ("7.5", {"warp_max": "7.5", "scale": "7.5"}),
    ],
)
def test_the_built_objects(tmp_path, gpus, images):
    configure(SOURCE, tmp_path, target="all", SMFIT_GPUS=gpus)
    built = {path.name[:-5]: " ".join(fatbin.images(path)) for path in tmp_path.rglob("*.cu.o")}
    assert built == images | {"add": gpus, "clamp": gpus}
    assert (tmp_path / "field_sum_4.cu").exists() == ("field_sum_4" in images)
