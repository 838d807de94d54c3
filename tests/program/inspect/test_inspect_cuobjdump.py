"""smfit's readers agree with each toolkit's cuobjdump, and can fall back on it."""

import re
from collections import Counter

import pytest

from devtools.locate import TOOLKITS, toolkit_library
from support.inspection import (
    Workshop,
    inspect,
    kernel_name,
    kernels_without_code,
    needs_libraries,
    pack,
    report,
    succeed,
)
from support.tools import cuobjdump_program, executable, in_ci, nvcc_program

pytestmark = pytest.mark.build

NO_TOOLKIT = dict.fromkeys(("PATH", "CUDA_HOME", "CUDA_PATH"), "")
COMPRESSED = "-Xfatbin=-compress-all"
IMAGES = {
    "12.4": "5.2 8.6 9.0a 8.0-virtual 9.0a-virtual",
    "12.8": "7.5 9.0(8.0) 10.1a 12.0 12.0-virtual",
    "12.9": "8.0 10.0f 10.3a 12.0f-virtual",
    "13.0": "8.7 9.0a 11.0f 12.1 7.5-virtual",
    "13.2": "7.5 10.0f 10.0a 12.1a 10.0-virtual",
}


def listed_by_cuobjdump(cuda, path):
    """It shows an f cubin as plain."""
    listing = succeed(cuobjdump_program(cuda), "-all", "-lelf", "-lptx", path)
    found = re.findall(r"sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.MULTILINE)
    assert len(found) == len(re.findall(r"^(ELF|PTX) file", listing, re.MULTILINE))
    return Counter(found)


def listed(file):
    counts = Counter()
    for image in file["images"]:
        counts[image["arch"].replace(".", "").rstrip("f"), image["kind"]] += image["modules"]
    return counts


@needs_libraries
@pytest.mark.parametrize("cuda", in_ci(TOOLKITS, "12.4", "13.2"))
@pytest.mark.parametrize("compression", in_ci(["-Xfatbin=-compress=false", COMPRESSED], COMPRESSED))
def test_files_of_each_toolkit(tmp_path, cuda, compression):
    shop = Workshop(tmp_path, cuda)
    whole = shop.compile("whole", IMAGES[cuda], compression)
    part = shop.compile("part", "8.0", "-rdc=true", compression)
    library = shop.shared("lib.so", whole, part, shop.device_link("link", "8.0", part))
    for path in (whole, part, library, shop.archive("lib.a", whole, part)):
        assert listed(report(path)) == listed_by_cuobjdump(cuda, path)

    spelled = [i["arch"] + "-virtual" * (i["kind"] == "ptx") for i in report(whole)["images"]]
    assert sorted(spelled) == sorted(IMAGES[cuda].replace("(8.0)", "").split())
    ours = report(library)
    assert {name for group in ours["groups"] for name in group["kernels"]} >= {kernel_name("part")}
    fallen_back = report(library, "--cuobjdump", cuobjdump_program(cuda), with_libraries=False)
    assert fallen_back == ours


@pytest.mark.full
@pytest.mark.parametrize("name", ["cublasLt", "cufft", "cusparse", "nccl"])
def test_the_toolkits_libraries(name, tmp_path):
    """cuobjdump sees only the registered code, and smfit must see that and no less."""
    path = toolkit_library(nvcc_program("13.0"), name) or pytest.skip(f"CUDA 13.0 has no {name}")
    theirs, registered = listed_by_cuobjdump("13.0", path), tmp_path / "registered.so"
    sections = (".nv_fatbin", "__nv_relfatbin", ".nvFatBinSegment")
    succeed("objcopy", *(f"--only-section={each}" for each in sections), path, registered)
    assert listed(report(registered)) == theirs
    assert theirs - listed(report(path)) == Counter()


@pytest.fixture(scope="module")
def compressed(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("compressed"))
    return shop.shared("lib.so", shop.compile("a", "8.0 9.0"), shop.compile("b", "9.0", COMPRESSED))


@pytest.mark.parametrize("variable", NO_TOOLKIT)
def test_cuobjdump_is_found(compressed, variable):
    folder = cuobjdump_program("13.0").parents[variable != "PATH"]
    file = report(compressed, with_libraries=False, env=NO_TOOLKIT | {variable: str(folder)})
    assert kernels_without_code(file, "8.0") == [kernel_name("b")]


def test_with_neither_it_names_what_it_could_not_check(compressed):
    result = inspect(compressed, with_libraries=False, env=NO_TOOLKIT)
    result.fails("cannot name the kernels", "the 9.0 image is compressed with zstd", "no cuobjdump")
    assert result.status == 2
    assert "partial" in result.out


def test_with_neither_a_file_without_gaps_is_still_listed(compressed):
    alone = compressed.with_name("b.o")
    file = report(alone, with_libraries=False, env=NO_TOOLKIT)
    assert (file["modules"], "images were not opened" in file["notes"][-1]) == (1, True)
    assert inspect("--require=9.0", alone, with_libraries=False, env=NO_TOOLKIT).status == 2


def test_a_failing_cuobjdump(compressed, tmp_path):
    broken = executable(tmp_path / "broken", "echo out of order; exit 1")
    for path, said in ((broken, "9.0 image: out of order"), (tmp_path / "missing", "cannot run")):
        assert (
            inspect("--cuobjdump", path, compressed, with_libraries=False).fails(said).status == 2
        )


def test_a_package_without_libarchive(compressed, tmp_path):
    wheel = pack(tmp_path / "ops.whl", {"lib.so": compressed.read_bytes()})
    assert inspect(wheel, with_libraries=False).fails("built without libarchive").status == 2
