"""What inspect has not understood, or was asked and has not checked, is never a pass."""

import json
import struct

import pytest

from support import fatbin
from support.inspection import Workshop, inspect, needs_libraries, pack, report, succeed, verdicts
from support.tools import cmake_program

pytestmark = pytest.mark.build


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("gate"))
    shop.a, shop.b = shop.compile("a", "8.0"), shop.compile("b", "9.0a")
    shop.library = shop.shared("lib.so", shop.a, shop.b)
    shop.plain = shop.compile("plain", "9.0", to="fatbin")
    return shop


def written(path, data):
    path.write_bytes(data)
    return path


def test_windows_files(shop):
    for path in shop.for_windows(shop.plain):
        assert verdicts(report(path), "8.0 9.0") == "none cubin"
        assert inspect("--require", "8.0", shop.a, path).fails(path.name).status == 1


def test_an_entry_of_an_unknown_kind(shop, tmp_path):
    data = bytearray(shop.plain.read_bytes())
    struct.pack_into("<H", data, 16, 0x4000)
    path = written(tmp_path / "new.fatbin", data)
    assert verdicts(report(path), "8.0 9.0") == "unknown unknown"
    assert inspect("--require", "9.0", "--allow-partial", path).fails("unknown verdict").status == 1


@needs_libraries
def test_a_deb_and_a_tarball_from_pzstd(shop, tmp_path):
    members = {"usr/lib/lib.so": shop.library.read_bytes()}
    inner = [written(tmp_path / "debian-binary", b"2.0\n"), pack(tmp_path / "data.tar.xz", members)]
    succeed("ar", "rc", tmp_path / "ops.deb", *inner)
    succeed(
        cmake_program("any"),
        "-E",
        "tar",
        "cf",
        tmp_path / "t.zst",
        "--zstd",
        "lib.so",
        cwd=shop.folder,
    )
    frame = (tmp_path / "t.zst").read_bytes()
    # pzstd puts the size of each frame in a skippable frame before it.
    written(tmp_path / "ops.tar.zst", struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame)
    for name in ("ops.deb", "ops.tar.zst"):
        assert report(tmp_path / name)["modules"] == 2


@pytest.mark.parametrize(
    ("name", "start"), [("ops.rpm", b"\xed\xab\xee\xdb"), ("ops.7z", b"7z\xbc\xaf\x27\x1c")]
)
def test_a_container_that_cannot_be_opened(shop, tmp_path, name, start):
    written(tmp_path / name, start + bytes(600))
    written(tmp_path / "a.o", shop.a.read_bytes())
    (unchecked,) = json.loads(inspect("--json", tmp_path).warns("unchecked").out)["unchecked"]
    assert unchecked["path"].endswith(name)
    assert inspect("--require", "8.0", tmp_path).fails(name).status == 1


def test_damage_hides_no_module(shop, tmp_path):
    archive = shop.archive("lib.a", shop.a, shop.b).read_bytes()
    library = shop.library.read_bytes()
    last = library.rindex(fatbin.MAGIC)
    size = 16 + struct.unpack_from("<Q", library, last + 8)[0]
    damaged = {
        "lib.a": archive.replace(shop.b.read_bytes(), bytes(shop.b.stat().st_size)),
        "lib.so": library[:last] + bytes(size) + library[last + size :],
    }
    for name, data in damaged.items():
        assert (
            inspect("--require", "8.0", written(tmp_path / name, data)).fails("damaged").status == 2
        )


@needs_libraries
def test_a_wrong_checksum(shop, tmp_path):
    data = bytearray(pack(tmp_path / "a.tar.gz", {"a.o": shop.a.read_bytes()}).read_bytes())
    data[-8] ^= 1
    assert inspect("--require", "8.0", written(tmp_path / "a.tar.gz", data)).status == 2


def test_a_tegra_part_with_a_module_that_has_nothing(shop):
    assert verdicts(report(shop.library), "8.7") == "partial"


@pytest.mark.parametrize(
    ("wanted", "said"),
    [("9.0a", "has 9.0a, but 9.0 gets only 9.0"), ("9.0+PTX", "verdict for later GPUs is none")],
)
def test_what_was_asked_and_is_not_there(shop, wanted, said):
    inspect("--require", wanted, shop.plain).warns("warning", said)
    assert inspect("--require", wanted, "--strict", shop.plain).fails(said).status == 1


def test_products_and_no_jit(shop):
    inspect("--require", "H100, gh200", "--strict", "--no-jit", shop.plain).ok()
    ptx = shop.compile("ptx", "8.0-virtual", to="fatbin")
    inspect("--require", "RTX 4090", ptx).ok()
    inspect("--require", "RTX 4090", "--no-jit", ptx).fails("8.9 is required, and has only PTX")


def test_a_family_asks_only_for_members_that_the_toolkit_has(shop):
    inspect("--require", "10.0f", shop.compile("f", "10.0a 10.3a", to="fatbin")).ok()


@needs_libraries
def test_a_wheel_starts_with_a_row_for_each_library(shop, tmp_path):
    members = {f"pkg/lib{index}.so": shop.library.read_bytes() for index in range(5)}
    wheel = pack(tmp_path / "ops.whl", members)
    lines = inspect(wheel).ok().out.splitlines()
    assert [line.split()[0] for line in lines if "pkg/lib" in line] == list(members)
    assert len(lines) < 12 < len(inspect("--details", wheel).out.splitlines())
