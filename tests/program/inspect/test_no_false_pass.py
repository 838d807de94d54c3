"""What inspect has not understood, or was asked and has not checked, is never a pass."""

import json
import struct
import zipfile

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


def test_a_listing_sees_a_kernel_that_one_image_lacks(shop):
    source = """__global__ void always() {}
        #if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
        __global__ void newer() {}
        #endif"""
    path = shop.compile("guarded", "8.0 9.0", source=source)
    assert verdicts(report(path), "8.0 9.0") == "partial cubin"
    quick = report(path, "--quick")
    assert verdicts(quick, "8.0 9.0") == "cubin cubin"
    assert "images were not opened" in quick["notes"][-1]
    assert inspect("--quick", "--require=8.0", path).fails("--quick only lists").status == 2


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


GUARDED = """
__global__ void always(int* out) {{ *out = 1; }}
#if {}
__global__ void bf16_gemm(int* out) {{ *out = 2; }}
#endif"""


@pytest.mark.parametrize("options", [[], ["-rdc=true"]])
def test_a_kernel_that_one_cubin_lacks(shop, options):
    source = GUARDED.format("!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900")
    objects = [shop.compile("guarded", "8.0 9.0", *options, source=source)]
    objects += [shop.device_link("link", "8.0 9.0", *objects)] if options else []
    library = shop.shared("guarded.so", "-s", *objects)
    inspect("--require", "9.0", library).ok()
    inspect("--require", "8.0", library).fails("bf16_gemm(int*): the module's image for that GPU")


def test_a_kernel_that_the_host_does_not_register_is_no_gap(shop):
    source = GUARDED.format("defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900")
    inspect("--require", "9.0", shop.compile("unseen", "8.0 9.0", source=source)).ok()


@needs_libraries
def test_a_compressed_image_that_is_partly_zeros(shop, tmp_path):
    data = shop.compile("packed", "8.0 9.0", "-Xfatbin=-compress-all").read_bytes()
    for _, payload in fatbin.payloads(data):
        damaged = data.replace(payload, payload[:200] + bytes(200) + payload[400:])
        path = written(tmp_path / "packed.o", damaged)
        assert inspect("--require", "8.0", path).fails("damaged").status == 2


def test_a_tegra_part_with_a_module_that_has_nothing(shop):
    assert verdicts(report(shop.library), "8.7") == "partial"


@pytest.mark.parametrize(
    ("wanted", "said"),
    [("9.0a", "has 9.0a, but 9.0 gets only 9.0"), ("9.0+PTX", "verdict for later GPUs is none")],
)
def test_what_was_asked_and_is_not_there(shop, wanted, said):
    assert inspect("--require", wanted, shop.plain).fails(said).status == 1


def test_strict_makes_each_warning_a_failure(shop):
    inspect("--require", "9.0(8.0)", shop.plain).warns("warning", "does not record")
    assert inspect("--require", "9.0(8.0)", "--strict", shop.plain).fails("not record").status == 1


def test_one_file_of_a_folder_meets_a_suffix(shop, tmp_path):
    written(tmp_path / "plain.fatbin", shop.plain.read_bytes())
    written(tmp_path / "b.o", shop.b.read_bytes())
    inspect("--require", "9.0a", tmp_path).ok()


LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


@needs_libraries
@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("libx.so", b"", "the file is empty"),
        ("k.cubin", LFS, "Git LFS"),
        ("libx.so.1", LFS, "Git LFS"),
        ("k.fatbin", b"404: Not Found", "is text"),
        ("k.ptx", b"// to do\n", "named as PTX"),
    ],
)
def test_what_is_named_as_code_and_is_none(shop, tmp_path, name, data, said):
    members = {"a.o": shop.a.read_bytes(), name: data, "libscript.so": b"INPUT(libx.so.1)"}
    (tmp_path / "folder").mkdir()
    for member, content in members.items():
        written(tmp_path / "folder" / member, content)
    for path in (tmp_path / "folder", pack(tmp_path / "a.whl", members)):
        assert "libscript" not in inspect("--require", "8.0", path).fails(name, said).err


def test_links_hide_nothing(shop, tmp_path):
    for name in ("top", "elsewhere"):
        (tmp_path / name).mkdir()
    written(tmp_path / "top/a.o", shop.a.read_bytes())
    written(tmp_path / "elsewhere/b.o", shop.b.read_bytes())
    (tmp_path / "top/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "top/libgone.so").symlink_to("nowhere")
    inspect("--require", "8.0", tmp_path / "top").fails("linked/b.o", "libgone.so: unchecked")


@pytest.mark.parametrize("share", [0.3, 0.44, 0.6])
def test_a_dll_whose_end_is_zeros(shop, tmp_path, share):
    shop.compile("both", "8.0 9.0", to="fatbin")
    data = shop.for_windows(shop.folder / "both.fatbin")[1].read_bytes()
    size = int(len(data) * share)
    path = written(tmp_path / "ops.dll", data[:-size] + bytes(size))
    assert inspect("--require", "8.0", path).fails("damaged").status == 2


def without_images(data):
    """As nvprune leaves a module that it has emptied."""
    at = data.index(fatbin.MAGIC) + 8
    (size,) = struct.unpack_from("<Q", data, at)
    return data[:at] + bytes(8 + size) + data[at + 8 + size :]


def test_a_module_that_was_emptied_still_has_its_stubs(shop, tmp_path):
    host = shop.compile("host", "8.0", source="int host() { return 1; }")
    for name, path in (("pruned.o", shop.a), ("host.o", host)):
        written(tmp_path / name, without_images(path.read_bytes()))
    other = Workshop(tmp_path)
    inspect("--require", "9.0", other.archive("fine.a", shop.b, "host.o")).ok()
    for path in (
        other.archive("a.a", shop.b, "pruned.o"),
        other.shared("a.so", shop.b, "pruned.o"),
    ):
        inspect("--require", "9.0", path).fails("no code in 1 of 2 modules")


@needs_libraries
@pytest.mark.parametrize("name", ["pkg.libs/libjpeg-0123abcd.so.1", f"libjpeg-{'0a' * 16}.dll"])
def test_a_bundled_library_meets_no_requirement_alone(shop, tmp_path, name):
    host = shop.compile("none", "8.0 9.0", source="int none() { return 1; }").read_bytes()
    bundled = {name: shop.library.read_bytes()}
    for own in ({}, {"pkg/_C.so": host}):
        wheel = pack(tmp_path / "a.whl", bundled | own)
        inspect("--require", "8.0", wheel).fails("only the libraries that were copied into it")
    # It needs only some code for each GPU.
    wheel = pack(tmp_path / "a.whl", bundled | {"pkg/_C.so": shop.a.read_bytes()})
    inspect("--require", "8.0", wheel).ok()
    wheel = pack(tmp_path / "a.whl", {name: shop.b.read_bytes(), "pkg/_C.so": shop.a.read_bytes()})
    inspect("--require", "8.0", wheel).fails(f"{name}: 8.0 is required")


def test_amd_code_is_named(shop, tmp_path):
    written(shop.folder / "gfx.bin", b"__CLANG_OFFLOAD_BUNDLE__")
    hip = shop.embed("hip", shop.folder / "gfx.bin", section=".hip_fatbin")
    assert inspect(hip).fails("holds AMD code, which smfit does not judge").status == 2
    for path in (hip, shop.a):
        written(tmp_path / path.name, path.read_bytes())
    inspect("--require", "8.0", tmp_path).warns("hip.o: it holds AMD code")


@needs_libraries
def test_valid_packages_of_rare_forms(shop, tmp_path):
    members = {"a.o": shop.a.read_bytes()}
    with zipfile.ZipFile(pack(tmp_path / "a.whl", members), "a") as wheel:
        wheel.comment = b"c" * 60000
    # One raw block, in a frame that asks for a window of 256 MiB, as zstd --long=28 does.
    data = members["a.o"]
    frame = b"\x28\xb5\x2f\xfd\x00\x90" + (len(data) << 3 | 1).to_bytes(3, "little") + data
    for path in (tmp_path / "a.whl", written(tmp_path / "a.o.zst", frame)):
        assert report(path)["modules"] == 1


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
