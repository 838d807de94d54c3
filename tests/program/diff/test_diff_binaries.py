"""smfit diff of two binaries or wheels."""

import json

import pytest

from support.compile_db import diff
from support.inspection import Workshop, needs_libraries, pack

pytestmark = [pytest.mark.build, needs_libraries]

SOURCE = (
    "__global__ void k(float* x) {{\n#pragma unroll\nfor (int i = 0; i < {}; ++i) *x *= x[i]; }}"
)


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binaries")
    old = Workshop(folder, "12.4").compile("old", "7.5 8.0 9.0", source=SOURCE.format(2))
    new = Workshop(folder).compile("new", "8.0 9.0-virtual", source=SOURCE.format(60))
    return old, new


def test_gpus_the_driver_and_the_kernels(sides):
    result = diff("--json", *sides)
    answer = json.loads(result.out)
    (file,) = answer["files"]
    assert (result.status, answer["compared"], answer["lost"]) == (1, "binaries", ["7.5"])
    changes = {each["gpu"]: each["change"] for each in file["gpus"]}
    wanted = {"7.5": "lost", "8.6": "newer-driver", "9.0": "to-ptx", "later": "gained"}
    assert changes.items() >= wanted.items()
    (kernel,) = file["kernels"]
    assert (kernel["name"], kernel["after"] > kernel["before"] > 0) == ("k(float*)", True)
    assert diff(*sides).out.endswith("GPUs lose code: 7.5.\n")
    assert "`k(float*)`" in diff("--markdown", "--gpus", "8.0 9.0", *sides).ok().out


def test_wheels_are_paired_by_their_libraries(sides, tmp_path):
    old, new = (path.read_bytes() for path in sides)
    before = pack(tmp_path / "a.whl", {"p/libx-0123abcd.so.1": old, "p/y.cp311.so": new})
    same = pack(tmp_path / "b.whl", {"p/y.cp312.so": new, "q/libx-89abcdef.so.2": old})
    assert diff(before, same).ok().out.endswith("No GPU loses code.\n")
    assert diff(before, pack(tmp_path / "c.whl", {"p/y.cp311.so": new})).status == 1


def test_what_cannot_be_read_is_no_pass(sides, tmp_path):
    (tmp_path / "old.o").write_bytes(sides[0].read_bytes())
    (tmp_path / "more.7z").write_bytes(b"7z\xbc\xaf\x27\x1c" + bytes(600))
    assert diff(tmp_path, sides[0]).fails("more.7z").status == 2
