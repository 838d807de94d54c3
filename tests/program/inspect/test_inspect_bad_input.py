"""Damaged, foreign and oversized files. test_fuzz.py goes on from here."""

import gzip
import json
import random
import struct
import tarfile
import zipfile

import pytest

from support import fatbin
from support.inspection import Workshop, inspect, needs_libraries, pack, succeed
from support.program import program
from support.tools import run

pytestmark = pytest.mark.build


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("sound"))
    objects = [shop.compile("a", "8.0 9.0"), shop.compile("b", "9.0", "-Xfatbin=-compress-all")]
    files = {
        "o": objects[0],
        "so": shop.shared("lib.so", *objects),
        "a": shop.archive("lib.a", *objects),
        "fatbin": shop.compile("a", "8.0 9.0", to="fatbin"),
        "cubin": shop.compile("a", "9.0", to="cubin"),
    }
    for kind in ("whl", "tar.gz", "tar.xz"):
        files[kind] = pack(shop.folder / f"ops.{kind}", {"lib.so": files["so"].read_bytes()})
    return {kind: path.read_bytes() for kind, path in files.items()}


def refused(path, *phrases):
    """With 256 MiB of data at most, it exits 2 and says one line that names the file."""
    limited = 'ulimit -d 262144; exec timeout 60 "$0" inspect "$1"'
    result = run("sh", "-c", limited, program(), path.name, cwd=path.parent).fails(*phrases)
    assert result.status == 2
    assert result.err.startswith(f"smfit: {path.name}")
    assert result.err.count("\n") == 1, result.err


def written(folder, data, name="input"):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "the file is empty"),
        (b"__global__ void k() {}\n", "not a Linux binary"),
        (b"MZ" + bytes(500), "not a Linux binary"),
        (b"\x7fELF", "cut short or damaged"),
        (b"!<arch>\n", "it holds no CUDA code"),
        (b"!<thin>\n", "a thin archive only names its members"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_foreign_file(tmp_path, data, said):
    refused(written(tmp_path, data), said)


def test_what_is_no_file_with_cuda_code(tmp_path):
    refused(tmp_path / "missing", "No such file")
    refused(program(), "it holds no CUDA code")
    refused(tmp_path, "no file in this folder holds CUDA code")
    succeed("mkfifo", tmp_path / "pipe")
    refused(tmp_path / "pipe", "not a regular file")


@pytest.mark.parametrize(
    "kind",
    [
        *("o", "so", "a", "fatbin", "cubin"),
        *(pytest.param(kind, marks=needs_libraries) for kind in ("whl", "tar.gz", "tar.xz")),
    ],
)
def test_a_cut_file(tmp_path, sound, kind):
    data = sound[kind]
    # The end of a compressed tarball is only padding.
    last = len(data) * 9 // 10 if kind.startswith("tar") else len(data) - 1
    for size in [last, *random.Random(0).sample(range(80, last), 20)]:
        refused(written(tmp_path, data[:size]), "cut short or damaged")


@pytest.mark.parametrize(
    ("offset", "form", "value", "said"),
    [
        (4, "H", 2, "damaged or too new"),
        (6, "H", 0, "damaged"),
        (8, "Q", 2**64 - 1, "damaged"),
        (16 + 4, "I", 0, "wrong size for itself"),
        (16 + 8, "Q", 2**63, "damaged"),
        (16 + 28, "I", 2**31, "architecture 2147483648"),
    ],
)
def test_a_damaged_header(tmp_path, sound, offset, form, value, said):
    data = bytearray(sound["so"])
    struct.pack_into(f"<{form}", data, data.index(fatbin.MAGIC) + offset, value)
    refused(written(tmp_path, data), said)


@needs_libraries
@pytest.mark.parametrize(
    ("size", "said"), [(2**40, "the limit is 1.0 GiB"), (2**29, "does not decompress")]
)
def test_a_wrong_size_allocates_nothing(tmp_path, sound, size, said):
    data = bytearray(sound["so"])
    struct.pack_into("<Q", data, data.rindex(fatbin.MAGIC) + 16 + 56, size)
    refused(written(tmp_path, data), said)


@pytest.mark.parametrize(
    "kind", ["folder", "a", *(pytest.param(k, marks=needs_libraries) for k in ("whl", "tar.gz"))]
)
def test_the_rest_is_read_past_a_damaged_member(tmp_path, sound, kind):
    members = {"1.o": sound["o"][:2000], "2.txt": b"text", "3.o": sound["o"]}
    path = tmp_path / f"input.{kind}"
    if kind == "folder":
        path.mkdir()
        for name, data in members.items():
            written(path, data, name)
    elif kind == "a":
        succeed("ar", "rcS", path, *(written(tmp_path, members[name], name) for name in members))
    else:
        pack(path, members)
    result = inspect("--json", path)
    answer = json.loads(result.fails("1.o: cut short or damaged").out)
    assert (result.status, len(answer["errors"]), len(answer["files"])) == (2, 1, 1)


@needs_libraries
def test_a_wrong_checksum(tmp_path, sound):
    with zipfile.ZipFile(tmp_path / "ops.whl", "w") as wheel:
        wheel.writestr("lib.so", sound["so"])
    data = (tmp_path / "ops.whl").read_bytes().replace(b"launch_a", b"launch_x")
    refused(written(tmp_path, data), "input/lib.so: cut short or damaged", "CRC")


@needs_libraries
@pytest.mark.parametrize("kind", ["whl", "tar"])
def test_nothing_is_unpacked_to_a_path_of_the_package(tmp_path, sound, kind):
    (tmp_path / "work/temporary").mkdir(parents=True)
    large = sound["so"] + bytes(5 << 20)
    names = ["../escaped.so", str(tmp_path / "absolute.so"), "plain.so"]
    path = pack(tmp_path / f"input.{kind}", dict.fromkeys(names, large))
    before = sorted(tmp_path.rglob("*"))
    result = inspect("--json", path, cwd=tmp_path / "work", env={"TMPDIR": "temporary"})
    assert len(json.loads(result.ok().out)["files"]) == 3
    assert sorted(tmp_path.rglob("*")) == before
    inspect(path, env={"TMPDIR": str(tmp_path / "missing")}).fails("missing (TMPDIR)")


@needs_libraries
def test_the_limit_for_nesting(tmp_path, sound):
    data = sound["o"]
    for _ in range(4):
        data = pack(tmp_path / "nested.whl", {"inner": data}).read_bytes()
    inspect(tmp_path / "nested.whl").ok()
    refused(pack(tmp_path / "nested.whl", {"inner": data}), "nested deeper than the limit of 4")


@needs_libraries
@pytest.mark.parametrize(
    ("size", "said"),
    [
        (9 << 30, '"large" unpacks to more than the limit of 8.0 GiB for one file'),
        (2 << 30, "more than the limit of 1.0 GiB for a package of its size"),
    ],
)
def test_a_size_past_the_limit_is_refused_from_the_header(tmp_path, size, said):
    member = tarfile.TarInfo("large")
    member.size = size
    refused(written(tmp_path, gzip.compress(member.tobuf() + bytes(4096))), said)


@needs_libraries
def test_a_zip_past_the_limit_is_refused_before_any_member_is_read(tmp_path, sound):
    data = bytearray(pack(tmp_path / "a.whl", {"a.o": sound["o"], "b": b"b" * 999}).read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 3 << 30)
    struct.pack_into("<I", data, data.rindex(b"PK\x03\x04") + 22, 3 << 30)
    refused(written(tmp_path, data), "for a package of its size")
    assert inspect(tmp_path / "input").out == ""


@needs_libraries
def test_the_limit_for_members(tmp_path):
    thousand = gzip.compress(tarfile.TarInfo("empty").tobuf() * 1000)
    refused(written(tmp_path, thousand * 1001), "more than the limit of 1000000 members")
