"""The readers under libFuzzer, ASan and UBSan, from a seed and files of real toolkits."""

import json
import re
import shutil

import pytest

from devtools import libraries, locate
from support import spellings
from support.inspection import Workshop, needs_libraries, pack, succeed
from support.tools import ROOT, cmake_program, nvcc_program, run

pytestmark = [pytest.mark.build, pytest.mark.full, needs_libraries]
RUNS = {"files": 15000, "plans": 5000, "names": 40000, "databases": 10000, "programs": 10000}
RUNS["policies"] = 20000
SYMBOLS = [
    "_ZN3ops6hopperIiEEvPT_",
    "__nv_static_21__fe4c_4_a_cu_8d1e5a_1__ZL4fillPi",
    "_ZN3cub6detail6reduce6KernelINS1_10policy_hubIijSt4plusIvEEEJPiS7_EEEvT_DpT0_",
]


@pytest.fixture(scope="module")
def fuzzers():
    compiler = libraries.find_fuzzing_compiler() or pytest.skip("no clang with libFuzzer")
    cmake, folder = cmake_program("any"), ROOT / "build/fuzzers"
    options = [f"-DCMAKE_CXX_COMPILER={compiler}", "-DSMFIT_WITH_LIBRARIES=ON"]
    options += ["-G", locate.generator(), *libraries.cmake_options()]
    succeed(cmake, "-S", ROOT / "tests/fuzz", "-B", folder, *options)
    succeed(cmake, "--build", folder, "--parallel", "2")
    return folder


def built_files(folder):
    old, new = Workshop(folder, "12.4"), Workshop(folder, "13.2")
    parts = [new.compile("a", "9.0a", "-rdc=true"), new.compile("b", "8.0", "-rdc=true")]
    parts.append(new.device_link("link", "8.0 9.0", *parts))
    fatbins = [
        old.compile("lz4", "8.0 9.0a-virtual", "-Xfatbin=-compress-all", to="fatbin"),
        new.compile("zstd", "10.0f 9.0-virtual", "-Xfatbin=-compress-all", to="fatbin"),
        new.compile("plain", "8.7 8.7-virtual", "-Xfatbin=-compress=false", to="fatbin"),
    ]
    members = {path.name: path.read_bytes() for path in fatbins}
    (folder / "three.fatbin").write_bytes(b"".join(members.values()))
    newest = Workshop(folder, "13.5")
    loose = [new.compile("text", "9.0a-virtual", to="ptx"), new.compile("bare", "8.6", to="cubin")]
    return [
        loose[0],
        new.embed("data", *loose, fatbins[2]),
        *new.for_windows(fatbins[2]),
        newest.compile("concat", "8.0 9.0", "--concat", to="fatbin"),
        newest.compile("tile", "9.0 9.0-virtual", "--enable-tile", "-std=c++20"),
        new.archive("ops.deb", pack(folder / "data.tar.xz", members)),
        *(*parts, *fatbins, folder / "three.fatbin"),
        *(old.compile("old", "9.0a", to="cubin"), new.compile("recent", "12.1a", to="cubin")),
        *(old.compile("weak", "8.0"), new.compile("lto", "9.0-lto", "-rdc=true")),
        new.shared("lib.so", *parts, "-Wl,-z,noseparate-code"),
        new.archive("lib.a", parts[0], parts[2]),
        *(pack(folder / f"ops.{kind}", members) for kind in ("whl", "tar", "tar.gz", "conda")),
    ]


def plant(name, corpus, scratch):
    if name == "files":
        for path in built_files(scratch):
            shutil.copy(path, corpus)
    elif name == "plans":
        shutil.copy(ROOT / "tests/cases/plan-version-1.json", corpus)
    elif name == "policies":
        shutil.copy(ROOT / "tests/cases/policy-version-1.txt", corpus)
    elif name == "programs":
        (scratch / "k").mkdir()
        trap = '__device__ void no(int x) { printf("%d %s", x, __func__); __trap(); }\n'
        source = "#include <cstdio>\n" + trap + "__global__ void k() { no(__CUDA_ARCH_LIST__); }"
        Workshop(scratch).compile("a", "9.0", "--keep", "--keep-dir=k", source=source)
        steps = ["--dryrun", "--keep", "--keep-dir=k", "-c", "a.cu", "-MD", "-arch=sm_90"]
        (corpus / "steps").write_text(run(nvcc_program("13.0"), *steps, cwd=scratch).err)
        for path in (*scratch.glob("k/*.[gp][pt][ux]"), *ROOT.glob("tests/cases/measured-*")):
            shutil.copy(path, corpus)
    elif name == "databases":
        entry = {"directory": "/b", "file": "a.cu", "command": "nvcc -arch=sm_90 -optf f -c a.cu"}
        (corpus / "0").write_text(
            "\0".join([json.dumps([entry])] * 2 + ["-gencode arch=compute_80,code=sm_80"])
        )
    else:
        lists = [*dict(spellings.NUMBERS + spellings.NVCC_FLAGS), *spellings.SEPARATED]
        for index, text in enumerate(SYMBOLS + lists):
            (corpus / str(index)).write_bytes(text.encode())


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("factor", [1, 5])
def test_fuzzer(fuzzers, tmp_path, name, factor):
    """The input that fails is left in the test's folder. Give it to the fuzzer to see it again."""
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    plant(name, corpus, tmp_path)
    runs = RUNS[name] * factor
    options = ["-seed=1", f"-runs={runs}", "-timeout=20", "-malloc_limit_mb=256"]
    result = run(fuzzers / name, *options, corpus, cwd=tmp_path)
    assert result.status == 0, result.err[-6000:]
    assert re.search(rf"^Done {runs} runs", result.err, re.MULTILINE)
