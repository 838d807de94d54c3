"""What smfit inspect says of sound files. test_gpu_inspect.py holds it against the driver."""

import json
import os
import pty
import re
import subprocess

import pytest

from support import fatbin, spellings
from support.inspection import (
    Workshop,
    inspect,
    kernel_name,
    kernels_without_code,
    needs_libraries,
    on,
    pack,
    report,
    succeed,
    verdicts,
)
from support.program import program
from support.tools import cases, cuobjdump_program, executable, run

pytestmark = pytest.mark.build

GPUS = "7.5 8.0 8.6 8.7 9.0 10.0 10.3 12.0 later"
OF_WIDE = "none cubin cubin not-guaranteed cubin cubin cubin jit jit"
OF_LIBRARY = "none partial partial partial cubin partial partial partial partial"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("built"))
    shop.compile("wide", "8.0 9.0 10.0f 12.0-virtual")
    shop.compile("hopper", "9.0a")
    shop.shared("libops.so", "wide.o", "hopper.o")
    return shop


@pytest.fixture
def library(shop):
    return shop.folder / "libops.so"


def images(file):
    return [(image["arch"], image["kind"], image["modules"]) for image in file["images"]]


def test_an_object(shop):
    file = report(shop.folder / "wide.o")
    assert file["modules"] == 1
    assert images(file) == [
        *(("8.0", "cubin", 1), ("9.0", "cubin", 1), ("10.0f", "cubin", 1), ("12.0", "ptx", 1))
    ]
    stored = [len(data) for _, data in fatbin.payloads((shop.folder / "wide.o").read_bytes())]
    assert sorted(image["bytes"] for image in file["images"]) == sorted(stored)
    assert verdicts(file, GPUS) == OF_WIDE
    assert on(file, "10.3")["loads"] == ["10.0f"]


@pytest.mark.parametrize("kind", ["shared", "stripped", "static", "program"])
def test_a_linked_file(shop, library, kind):
    if kind == "stripped":
        succeed("strip", "-o", shop.folder / "stripped.so", library)
        library = shop.folder / "stripped.so"
    elif kind == "static":
        library = shop.archive("libops.a", "wide.o", "hopper.o")
    elif kind == "program":
        (shop.folder / "main.cpp").write_text("int main() {}")
        library = shop.nvcc("program", "--no-device-link", "main.cpp", "wide.o", "hopper.o")
    file = report(library)
    assert (file["modules"], verdicts(file, GPUS)) == (2, OF_LIBRARY)
    assert on(file, "10.3")["modules_without_code"] == 1
    assert kernels_without_code(file, "10.3") == [kernel_name("hopper")]


def test_a_bare_fatbin(shop):
    file = report(shop.compile("bare", "8.0 9.0 10.0f 12.0-virtual", to="fatbin"))
    assert verdicts(file, GPUS) == OF_WIDE


@pytest.mark.parametrize(
    ("cuda", "arch"),
    [
        *(("12.4", "8.6"), ("12.4", "9.0a"), ("12.8", "10.0a"), ("12.9", "9.0a")),
        *(("12.9", "10.0"), ("13.0", "9.0"), ("13.2", "9.0a"), ("13.2", "12.1a")),
    ],
)
def test_a_bare_cubin(tmp_path, cuda, arch):
    file = report(Workshop(tmp_path, cuda).compile("bare", arch, to="cubin"))
    assert images(file) == [(arch, "cubin", 1)]


def test_thor_has_one_verdict_under_both_numbers(tmp_path):
    path = Workshop(tmp_path, "12.9").compile("thor", "10.1")
    assert verdicts(report(path), "10.0 10.3 11.0") == "none none cubin"
    inspect("--require", "10.1 11.0", path).ok()


def test_relocatable_code_before_and_after_its_link(shop):
    objects = [shop.compile("a", "8.0 9.0", "-rdc=true"), shop.compile("b", "8.0", "-rdc=true")]
    alone = report(objects[0])
    assert [image["relocatable"] for image in alone["images"]] == [True, True]
    assert "A device link is still to come" in alone["notes"][0]

    linked = shop.shared("librdc.so", *objects, shop.device_link("link", "8.0 9.0", *objects))
    assert verdicts(report(linked), "8.0 9.0 10.0") == "cubin partial none"
    inspect("--require=9.0", linked).fails(f"{kernel_name('b')}: the device link left it out")


def test_lto_code_runs_nowhere(shop):
    file = report(shop.compile("lto", "9.0-lto", "-rdc=true"))
    assert (images(file), verdicts(file, "9.0")) == ([("9.0", "lto", 1)], "none")


def test_a_module_that_defines_nothing_is_no_gap(shop):
    host = shop.compile("host", "7.5", source="int x;")
    assert verdicts(report(shop.shared("libhost.so", "wide.o", host)), GPUS) == OF_WIDE
    path = shop.shared("libthree.so", "wide.o", "hopper.o", host)
    inspect("--require=8.0", path).fails("no code in 1 of 2 modules")


def test_kernels_are_named_from_a_sample_or_all(shop):
    source = "".join(f"__global__ void k{index}(int*) {{}}\n" for index in range(30))
    path = shop.shared("libmany.so", "wide.o", shop.compile("many", "9.0", source=source))
    assert len(kernels_without_code(report(path), "8.0")) == 10
    assert "such as:" in inspect(path).ok().out
    named = kernels_without_code(report(path, "--all-kernels"), "8.0")
    assert set(named) == {f"k{index}(int*)" for index in range(30)}


@needs_libraries
@pytest.mark.parametrize("kind", ["whl", "tar", "tar.gz", "tar.bz2", "tar.xz", "conda"])
def test_a_package(tmp_path, library, kind):
    members = {"ops/__init__.py": b"", "ops/libops.so": library.read_bytes(), "README": b"text"}
    path = pack(tmp_path / f"ops.{kind}", members)
    file = report(path)
    inner = "pkg-ops.tar.zst/" if kind == "conda" else ""
    assert file == report(library) | {"path": f"{path}/{inner}ops/libops.so"}


def test_a_folder_has_each_file_once(tmp_path, library):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libops.so.1").write_bytes(library.read_bytes())
    (tmp_path / "lib/libops.so").symlink_to("libops.so.1")
    (tmp_path / "lib/outside.o").symlink_to(library.with_name("wide.o"))
    (tmp_path / "lib/loop").symlink_to(tmp_path)
    (tmp_path / "lib/dangling").symlink_to("nowhere")
    (tmp_path / "empty").touch()
    (tmp_path / "host program").write_bytes(program().read_bytes())
    os.mkfifo(tmp_path / "pipe")
    files = json.loads(inspect("--json", ".", cwd=tmp_path).ok().out)["files"]
    assert [file["path"] for file in files] == ["./lib/libops.so.1", "./lib/outside.o"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--require", "9.0"], ""),
        (["--require", "9.0a 8.6 12.0", "--allow-partial"], ""),
        (["--require=8.6"], "8.6 is required, and has no code in 1 of 2 modules, such as that of"),
        (["--require=9.0", "--require=7.5", "--allow-partial"], "7.5 is required, and has no code"),
        (["--require", "8.7", "--allow-partial"], "not guaranteed to run on a Tegra part"),
        (["--require", "10.0f"], "10.3 is required"),
        (["--require", "13.0"], "13.0 is required"),
    ],
)
def test_require(library, options, said):
    result = inspect(*options, library)
    assert result.status == (1 if said else 0)
    assert said in result.err
    assert result.out.startswith(f"{library}: 2 modules\n")


@pytest.fixture(scope="module")
def every_image(shop):
    return shop.compile("every", "7.5-virtual 9.0a-virtual 9.0a", to="fatbin")


@pytest.mark.parametrize("text", [*spellings.SEPARATED, *dict(spellings.NVCC_FLAGS), "sm_86 120"])
def test_require_takes_every_numeric_spelling(every_image, text):
    result = inspect("--require", text, every_image)
    assert result.status == 0, result.err


def test_required_ptx_that_is_not_there(shop):
    inspect("--require", "9.0+PTX", shop.folder / "hopper.o").fails("later GPUs is none")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "name a file or folder"),
        (["--require", "Hopper", "libops.so"], "Did you mean 9.0+PTX?"),
        (["--require", "all", "libops.so"], "needs a CUDA toolkit"),
        (["--require", " ", "libops.so"], "the list has no entries"),
        (["--require", "8.0", "9.0", "libops.so"], "A list for --require goes in quotes"),
        (["libops.so", "--require"], "--require"),
        (["--requires=9.0", "libops.so"], "--requires"),
        (["--json", "--markdown", "libops.so"], "cannot stand together"),
        (["--allow-partial", "libops.so"], "needs --require or --plan"),
        (["--target=ops", "libops.so"], "--target needs --plan"),
    ],
)
def test_wrong_usage(shop, arguments, said):
    assert inspect(*arguments, cwd=shop.folder).fails(said).status == 2


def test_the_table(shop):
    text = re.sub(r" +[\d.]+ (KiB|B)\n", "\n", inspect("libops.so", cwd=shop.folder).ok().out)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    for line in (
        "10.0f cubin 1",
        "12.0 PTX 1",
        "9.0 cubin 9.0 9.0a",
        "10.0 10.3 10.7 partial 1 of 2",
    ):
        assert any(each.startswith(line) for each in lines), text
    assert lines[-1] == kernel_name("hopper")


def test_json_keeps_the_fields_of_version_1(shop):
    def as_in(pinned, value):
        """Without the fields that were added since, and with the pinned sizes."""
        if isinstance(pinned, dict):
            assert value.get("bytes", 1) > 0
            value = value | {name: pinned[name] for name in {"bytes"} & set(value)}
            return {name: as_in(pinned[name], value[name]) for name in pinned}
        if isinstance(pinned, list) and len(pinned) == len(value):
            return list(map(as_in, pinned, value))
        return value

    answer = json.loads(inspect("--json", "--require=8.6", "libops.so", cwd=shop.folder).out)
    pinned = cases("inspect-version-1.json")
    assert as_in(pinned, answer) == pinned


NAME = 'a`b``<img>|*c* "d"\\\x1b[2J\n# e\u202e\u00e9\udcff.so'
SHOWN = 'a`b``<img>|*c* "d"\\\\x1b[2J\\x0a# e\\xe2\\x80\\xae\u00e9\\xff.so'


def test_names_stay_text(tmp_path, library):
    kernel = b"_ZN3ops6hopperIiEEvPT_"
    odd = b'`x`<b>\x1b[1m\n# "y"|\\'.ljust(len(kernel), b"z")
    (tmp_path / NAME).write_bytes(library.read_bytes().replace(kernel, odd))
    shown = '`x`<b>\\x1b[1m\\x0a# "y"|\\zzzz'
    results = [
        inspect("--require=8.0", *form, NAME, cwd=tmp_path)
        for form in ([], ["--markdown"], ["--json"])
    ]
    text, markdown, answer = (result.out for result in results)
    assert text.startswith(f"{SHOWN}: 2 modules\n")
    assert text.endswith(f"    {shown}\n")
    assert f"### ``` {SHOWN} ```: 2 modules\n" in markdown
    assert f"- `` {shown} ``\n" in markdown
    (file,) = json.loads(answer)["files"]
    assert file["path"] == NAME.replace("\udcff", "\ufffd")
    assert kernels_without_code(file, "8.0") == [odd.decode()]
    for result in results:
        assert result.err.count("\n") == 3
        assert not re.search("[\x1b\u202e]", result.out + result.err)


def test_markdown_starts_with_what_is_wrong(shop):
    text = inspect("--markdown", "--require=7.5", "libops.so", cwd=shop.folder).out
    assert text.startswith("### Requirements not met\n\n- `libops.so`: `7.5 is required")
    assert "| GPU | verdict | modules without code | loads |\n|---|---|---|---|\n" in text
    assert "| 9.0 | cubin |  | 9.0 9.0a |\n" in text


def test_a_full_disk_is_an_error(library):
    assert run("sh", "-c", '"$0" inspect "$1" >/dev/full', program(), library).status == 2


def test_progress_shows_on_a_terminal(tmp_path, library):
    """The first file keeps the program waiting for a slow cuobjdump, which makes it long work."""
    folder = tmp_path / "files"
    folder.mkdir()
    shop = Workshop(tmp_path)
    packed = shop.compile("packed", "9.0", "-Xfatbin=-compress-all")
    shop.shared("files/a.so", packed, library.with_name("wide.o"))
    (folder / "b.so").write_bytes(library.read_bytes())
    slow = executable(tmp_path / "slow", f'sleep 0.5; exec "{cuobjdump_program("13.0")}" "$@"')
    command = [program(False), "inspect", "--cuobjdump", slow, "files"]
    ours, theirs = pty.openpty()
    subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert os.read(ours, 4096) == b"\rsmfit: reading files/b.so\x1b[K\r\x1b[K"
    run(*command, cwd=tmp_path).ok()
