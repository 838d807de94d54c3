"""Code for the driver API: fatbins, cubins and PTX that no host code registers."""

import pytest

from support.inspection import (
    Workshop,
    inspect,
    kernel_name,
    kernel_source,
    kernels_without_code,
    needs_libraries,
    pack,
    report,
    verdicts,
)

pytestmark = [pytest.mark.build, needs_libraries]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("embedded"))
    shop.main = shop.compile("main", "8.0 9.0")
    shop.fatbin = shop.compile("fat", "8.0", to="fatbin")
    shop.cubin = shop.compile("bare", "8.0", to="cubin")
    shop.ptx = shop.compile("text", "10.0a-virtual", to="ptx")
    return shop


@pytest.mark.parametrize("section", [".rodata", ".ldata"])
@pytest.mark.parametrize(("kind", "name"), [("fatbin", "fat"), ("cubin", "bare"), ("ptx", "text")])
def test_in_a_library(shop, kind, name, section):
    data = shop.embed("data", getattr(shop, kind), section=section)
    library = shop.shared("lib.so", shop.main, data)
    file = report(library)
    assert (verdicts(file, "9.0"), kernels_without_code(file, "9.0")) == (
        "partial",
        [kernel_name(name)],
    )
    assert inspect("--require", "9.0", library).fails(kernel_name(name)).status == 1


def test_in_files_of_their_own_and_of_other_kinds(shop, tmp_path):
    for name, data in {
        "k.ptx": shop.ptx.read_bytes(),
        "k.txt": shop.ptx.read_bytes().replace(b"\n", b"\r\n"),
        "kernels.bin": b"pack" + shop.cubin.read_bytes() + b"end",
        "large.bin": b"\1" * (5 << 20) + shop.fatbin.read_bytes(),
    }.items():
        wheel = pack(tmp_path / "a.whl", {"main.o": shop.main.read_bytes(), name: data})
        inspect("--require", "9.0", wheel).fails(f"{name}: 9.0 is required")


def test_at_every_alignment(shop, tmp_path):
    data = shop.fatbin.read_bytes()
    (tmp_path / "all.bin").write_bytes(b"".join(b"\1" * gap + data for gap in range(1, 260)))
    (total,) = report(tmp_path / "all.bin")["images"]
    assert total["bytes"] == 259 * report(shop.fatbin)["images"][0]["bytes"]


def test_one_kernel_for_each_gpu_is_one_module(shop):
    other = shop.compile("later", "9.0a", source=kernel_source("bare"), to="cubin")
    library = shop.shared("both.so", shop.embed("both", shop.cubin, other))
    assert verdicts(report(library), "8.0 9.0") == "cubin cubin"


def test_a_piece_that_makes_a_gpu_jit_is_named(shop, tmp_path):
    lto = shop.compile("lto", "8.0-lto", "-rdc=true", to="fatbin")
    library = shop.shared("lto.so", shop.main, shop.embed("lto_data", lto))
    name = f"the unnamed code at byte {library.read_bytes().index(lto.read_bytes())}"
    assert verdicts(report(library), "9.0") == "jit"
    assert name in inspect(library).ok().out
    rule = inspect("--require=9.0", "--no-jit", library).fails(name).err.splitlines()[-1]
    (tmp_path / "policy").write_text(f"smfit-policy 2\nrequire 9.0\nno-jit\n{rule}")
    inspect("--strict", "--policy", tmp_path / "policy", library).ok()


def test_what_only_looks_like_code(shop, tmp_path):
    (shop.folder / "header.txt").write_text(".version 8.0\n.target sm_100a\n.address_size 64\n")
    (shop.folder / "magic.bin").write_bytes(shop.fatbin.read_bytes()[:8] + b"\7" * 64)
    data = shop.embed("looks", shop.folder / "header.txt", shop.folder / "magic.bin")
    members = {"lib.so": shop.shared("looks.so", shop.main, data).read_bytes()}
    members["example.py"] = b'PTX = """' + shop.ptx.read_bytes() + b'"""'
    inspect("--require", "9.0", "--strict", pack(tmp_path / "a.whl", members)).ok()


def test_one_that_is_damaged_is_no_pass(shop):
    data = bytearray(shop.fatbin.read_bytes())
    data[20:24] = bytes(4)
    (shop.folder / "bad.bin").write_bytes(data)
    library = shop.shared("bad.so", shop.main, shop.embed("bad", shop.folder / "bad.bin"))
    inspect("--require", "8.0", library).fails("GPU code in its data cannot be read")
