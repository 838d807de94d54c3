"""Runs clang-tidy on each C++ and CUDA source."""

import pytest

from devtools import libraries, lint, locate, nvml
from support import checked_in
from support.machines import cuda_include, mpirun
from support.tools import ROOT, cmake_program, run

pytestmark = pytest.mark.build

# At its own depth, the static analyzer takes three times as long as all other checks together.
SHALLOW = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=5000"]
DEFINITIONS = [
    "SMFIT_HAS_ARCHIVE",
    "SMFIT_HAS_LZ4",
    "SMFIT_HAS_ZLIB",
    "SMFIT_HAS_ZSTD",
    'SMFIT_VERSION=""',
    'IMAGES=""',
]


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    """They serve for every file."""
    library, binary = ROOT / "example_projects/kernel_library", tmp_path_factory.mktemp("gemm")
    checked_in.build(cmake_program("any"), library, binary, target=None)
    own = [ROOT / "include", ROOT / "tools/smfit", library / "include"]
    own.append(binary / "smfit-generated/gemm")
    others = [
        *run(mpirun().with_name("mpicxx"), "--showme:incdirs").ok().out.split(),
        libraries.GOOGLETEST / "include",
        (nvml.find() or pytest.skip("nvml.h is not installed")).parent,
        (libraries.find_prefix() or pytest.skip("libarchive is not installed")) / "include",
    ]
    return [
        *("-std=c++17", "--cuda-host-only", "-fgpu-rdc", "-nocudainc", "-nocudalib"),
        *("-Wno-unknown-cuda-version", "-Wno-unused-command-line-argument"),
        "-Wno-deprecated-declarations",
        *("-include", ROOT / "tests/support/cuda_for_clang.h"),
        *(f"-I{folder}" for folder in own),
        *(f"-idirafter{folder}" for folder in others),
        *(f"-D{definition}" for definition in DEFINITIONS),
    ]


def name_of(path):
    return str(path.relative_to(ROOT))


def batches():
    """Most of the time goes to the standard headers, so each folder of the program shares a run."""
    found = {}
    for path in lint.CLANG_TIDY.files():
        shared = {ROOT / "tools/smfit", ROOT / "tests/unit"} & set(path.parents)
        found.setdefault(name_of(path.parent if shared else path), []).append(path)
    return found


def check(path, *flags, options=()):
    program = locate.program("clang-tidy") or pytest.skip("clang-tidy is not installed")
    # Older releases of clang cannot read the device code in newer toolkits' headers.
    flags = [*flags, "-isystem", cuda_include("12.4" if path.suffix == ".cu" else "13.0")]
    result = run(program, *lint.CLANG_TIDY.check, *options, path, "--", *flags, cwd=ROOT)
    assert result.status == 0, result.out + result.err


@pytest.mark.parametrize("name", batches())
def test_quickly(flags, name):
    *others, path = batches()[name]
    includes = [f"--include={other}" for other in others]
    check(path, *flags, *SHALLOW, *includes, options=["--checks=-bugprone-suspicious-include"])


@pytest.mark.full
@pytest.mark.parametrize("path", lint.CLANG_TIDY.files(), ids=name_of)
def test_in_depth(flags, path):
    check(path, *flags)
