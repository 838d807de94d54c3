"""What the store of smfit compile spares, counted at the real optimizer, and what it survives."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.measuring import (
    BARE_START,
    NEWER,
    NO_STORE,
    PROVED,
    SAME,
    CountedNvcc,
    compile_with,
    compiled,
    lookups,
    same_as_nvcc,
    write,
)
from support.program import program
from support.tools import ROOT, executable, in_ci, run

pytestmark = pytest.mark.build

HEADER = """enum kind { first, second };
struct host_only { virtual ~host_only(); int size; kind which; };
inline int helper() { return 1; }
inline __device__ int unused() { return 1; }
static __device__ int used() { return second; }
"""
SOURCE = """#include "a.h"
__global__ void k(int* out) { *out = used() + 2; }
int host(host_only& it) { return it.size + helper(); }
"""


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def store(tmp_path):
    return {"SMFIT_CACHE_DIR": str(tmp_path / "store")}


def entries_in(store):
    return sorted(path for path in ROOT.joinpath(store["SMFIT_CACHE_DIR"]).glob("*/*/*"))


EDITS = [
    # The runs of the front end, those of the optimizer, and whether the host's step is stored.
    ("a.h", "enum", "// A comment.\n#define UNUSED\n\nenum", (0, 0), None),
    ("a.h", "helper() { return 1;", "helper() { return 2;", (2, 0), False),
    ("a.h", "int size;", "long more; int size;", (2, 0), False),
    ("a.h", "first, second }", "first, second, third = 0 }", (2, 0), False),
    ("a.h", "unused() { return 1;", "unused() { return 2;", (2, 0), True),
    ("a.cu", "used() + 2;", "used()\n + 3;", (2, 2), True),
    ("a.cu", "+ 3;", "+ (ARCH == 900 ? 4 : 3);", (2, 1), True),
    ("a.h", "first, second,", "zeroth, first, second,", (2, 2), False),
]


@pytest.mark.parametrize("flags", [[], ["-rdc=true", "-t2"]])
@pytest.mark.parametrize("cuda", in_ci([each for each in PROVED if each != "12.4"], "13.0"))
def test_what_each_edit_costs(folder, store, cuda, flags):
    nvcc = CountedNvcc(folder / "bin", cuda=cuda)
    (folder / "a.h").write_text(HEADER)
    write(folder, SOURCE)
    arguments = (folder, [], "a", "8.0 9.0", "-w", *flags)
    compiled(*arguments, nvcc=nvcc.path, env=store)
    assert nvcc.take_runs() == (2, 2)
    for name, old, new, runs, has_host_step in EDITS:
        edit(folder / name, old, new)
        log = same_as_nvcc(*arguments, nvcc=nvcc.path, env=store)
        assert nvcc.take_runs() == runs, new
        host = lookups(log, "host compiler")
        assert (host == ["hit"] if host else None) == has_host_step, new


def test_a_new_build_folder_costs_only_preprocessing(folder, store):
    write(
        folder,
        '#include "generated.h"\ntemplate <int> __global__ void k() {}\n'
        "template __global__ void k<N>();",
    )
    for name in ("one", "two"):
        (folder / name).mkdir()
        (folder / name / "generated.h").write_text("constexpr int N = 1;\n")
        log = compiled(
            folder / name, [], str(folder / "a"), "8.0", f"-I{folder / name}", env=store
        )[1]
    assert lookups(log, "nvcc") == ["hit"]
    assert {step["step"] for step in log["steps"]} == {"preprocessor"}


PLACES = {
    "line": ("__global__ void k(int* out) { *out = __builtin_LINE(); }", []),
    "host_line": ("int line() { return __builtin_LINE(); }", []),
    "lineinfo": (SAME, ["-lineinfo"]),
    "debug": (SAME, ["-G"]),
    "warning": ("__global__ void k() { int unused; }", []),
    "warning_of_the_optimizer": (
        'extern "C" __device__ int __iAtomicAdd(int*, int);\n'
        "__global__ void k(int* out) { int own = *out; __iAtomicAdd(&own, 1); *out = own; }",
        [],
    ),
    "warning_of_the_host": ("int host(int unused) { return 0; }", ["-Xcompiler=-Wall,-Wextra"]),
}


@pytest.mark.parametrize(
    "kind", in_ci(PLACES, "line", "host_line", "lineinfo", "warning_of_the_optimizer")
)
def test_lines_and_columns_count_where_they_show(folder, kind):
    text, flags = PLACES[kind]
    for start in ("", "\n\n", "\n\n   "):
        write(folder, start + text)
        same_as_nvcc(folder, [], "a", "9.0-virtual", *flags)
        ours, theirs = (compile_with(folder, way, "a", "9.0-virtual", *flags) for way in ([], None))
        assert (ours.warnings, ours.err.splitlines()[:2]) == (
            theirs.warnings,
            theirs.err.splitlines()[:2],
        )
        assert (theirs.err != "") == ("warning" in kind)


def test_under_lineinfo_an_edit_below_the_kernels_spares_the_optimizer(folder, store):
    for value in "12":
        (folder / "a.cu").write_text(
            "__global__ void k(float* p) {\n  atomicAdd(p,\n    __shfl_sync(~0, *p, 1));\n}\n"
            f"int host() {{ return {value}; }}"
        )
        log = same_as_nvcc(folder, [], "a", "9.0", "-lineinfo", bare=False, env=store)
    # The cubin has the time of its source.
    os.utime(folder / "a.cu", (1e9, 1e9))
    same_as_nvcc(folder, [], "a", "9.0", "-lineinfo", bare=False, env=store)
    assert lookups(log, "cicc") == ["hit"]


@pytest.mark.parametrize("flags", [[], ["-lineinfo"]])
def test_a_path_in_the_image_counts(tmp_path, flags):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        path = "__FILE__" if not flags else '""'
        write(tmp_path / name, f"__global__ void k(const char** out) {{ *out = {path}; }}")
        same_as_nvcc(
            tmp_path / name, [], "a" if flags else str(tmp_path / name / "a"), "9.0", *flags
        )


def test_a_raw_string_is_code(folder):
    for inside in ('\n# 1 "x"\n', '\n# 2 "x"\n', '\n\n# 2 "x"\n'):
        write(
            folder,
            f'__device__ char device[] = R"({inside})";\nconst char* host = R"x({inside})x";',
        )
        same_as_nvcc(folder, [], "a", "9.0")


def test_a_file_that_only_the_assembler_reads_counts(folder):
    write(folder, 'asm(".pushsection .rodata\\n.incbin \\"data\\"\\n.popsection");\n' + SAME)
    for text in ("one", "two"):
        (folder / "data").write_text(text)
        same_as_nvcc(folder, [], "a", "9.0")


def test_each_miss_has_its_cause(folder, store):
    nvcc = CountedNvcc(folder / "bin")

    def cause(*flags):
        log = compiled(folder, [], "a", "9.0", *flags, nvcc=nvcc.path, env=store)[1]
        return lookups(log, "cicc")

    assert cause() == ["first compile"]
    write(folder, NEWER)
    assert cause() == ["other code"]
    edit(folder / "bin/cicc", "echo start", "echo  start")
    assert cause() == ["other compiler"]
    assert cause("-fmad=false") == ["other flags"]
    doubtful = "constexpr int most = 32;\n__global__ void __maxnreg__(most) k() {}\n"
    for host_code in ("", "int host;"):
        write(folder, doubtful + host_code)
        found = cause()
    assert found == ["in doubt"]


def test_a_new_host_compiler_is_a_miss(folder, store):
    write(folder, SAME + "int host(int n) { return n * 2; }")
    for level in "02":
        executable(folder / "g++", f'exec g++ -O{level} "$@"')
        same_as_nvcc(folder, [], "a", "9.0", f"-ccbin={folder}/g++", env=store)


def test_a_damaged_entry_is_a_miss(folder, store):
    compiled(folder, [], "a", "9.0", env=store)
    for damage in (
        lambda data: data[:-1],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda _: b"",
    ):
        for path in entries_in(store):
            path.write_bytes(damage(path.read_bytes()))
        log = same_as_nvcc(folder, [], "a", "9.0", env=store)
        assert "hit" not in [each["result"] for each in log["lookups"]]


def test_the_store_is_private(folder, store):
    compiled(folder, [], "a", "9.0", env=store)
    (inside,) = (folder / "store").iterdir()
    assert inside.stat().st_mode & 0o777 == 0o700
    inside.chmod(0o777)
    log = same_as_nvcc(folder, [], "a", "9.0", env=store)
    assert (log["lookups"], "another user can write" in log["store"]) == ([], True)


@pytest.mark.parametrize(
    "env", [{"SMFIT_CACHE_DIR": "/proc/none"}, {"XDG_CACHE_HOME": "", "HOME": ""}]
)
def test_a_store_that_cannot_be_made_costs_only_time(folder, env):
    assert same_as_nvcc(folder, [], "a", "9.0", env=env)["store"] is not None
    compile_with(folder, [], "a", "9.0", env=env).ok()


def test_a_full_disk_costs_only_time(folder, store):
    (folder / "store").mkdir()
    if not shutil.which("unshare") or run("unshare", "-rm", "true").status != 0:
        pytest.skip("this user may not mount a small file system")
    script = f'mount -t tmpfs -o size=16k none "{folder}/store" && exec "$@"'
    small = executable(
        folder / "small/smfit", f"exec unshare -rm sh -c '{script}' sh {program()} \"$@\""
    )
    theirs = compiled(folder, None, "a", "9.0")[0]
    ours, log = compiled(folder, [], "a", "9.0", env=store, smfit=small)
    assert (ours, "No space left" in log["store"]) == (theirs, True)


def test_the_limit_holds_and_the_unused_go_first(folder, store):
    limited = store | {"SMFIT_CACHE_SIZE": "200 KiB"}
    (folder / "kept.cu").write_text(BARE_START + NEWER)
    for value in range(6):
        log = compiled(folder, [], "kept", "9.0", env=limited)[1]
        assert (lookups(log, "nvcc") == ["hit"]) == (value > 0)
        write(folder, SAME.replace("1", str(value)))
        compiled(folder, [], "a", "9.0", env=limited)
        assert sum(-(-path.stat().st_size // 4096) for path in entries_in(store)) <= 50
    write(folder, SAME.replace("1", "0"))
    assert lookups(compiled(folder, [], "a", "9.0", env=limited)[1], "nvcc") != ["hit"]


def test_many_compiles_use_one_small_store_at_once(folder, store):
    limited = store | {"SMFIT_CACHE_SIZE": "100k"}
    theirs = compiled(folder, None, "a", "9.0")[0]

    def in_a_copy(number):
        (folder / str(number)).mkdir()
        write(folder / str(number), SAME)
        return compiled(folder / str(number), [], "a", "9.0", env=limited)[0]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(in_a_copy, range(6))) == [theirs] * 6


def test_it_can_be_turned_off(folder, store):
    compile_with(folder, ["--verbose"], "a", "9.0", env=store | NO_STORE).warns("the store is off")
    assert not (folder / "store").exists()


@pytest.mark.parametrize(
    ("env", "said"),
    [
        ({"SMFIT_CACHE_SIZE": "lots"}, 'SMFIT_CACHE_SIZE: "lots" is not a size'),
        ({"SMFIT_CACHE_DIR": "cache"}, "must be an absolute path"),
    ],
)
def test_a_bad_setting(folder, env, said):
    assert compile_with(folder, [], "a", "9.0", env=env).fails(said).status == 2


def test_recheck_compiles_again_and_fails_on_a_difference(folder, store):
    """This cicc reads a file that smfit cannot know of."""
    nvcc = CountedNvcc(folder / "bin", before=f'set -- "$@" $(cat "{folder}/hidden")')
    (folder / "hidden").write_text("")
    write(folder, "__global__ void k(float* p) { *p = *p * p[1] + p[2]; }")
    arguments = ("a", "9.0")
    for options in ([], ["--recheck"]):
        compile_with(folder, options, *arguments, nvcc=nvcc.path, env=store).ok()
        assert nvcc.take_runs() == (1, 1)
    (folder / "hidden").write_text("-O0")
    (folder / "a.o").unlink()
    result = compile_with(folder, ["--recheck"], *arguments, nvcc=nvcc.path, env=store)
    assert result.fails("cicc for 9.0 gives another result than the stored one").status == 1
    assert not (folder / "a.o").exists()
    compile_with(folder, ["--recheck"], *arguments, nvcc=nvcc.path, env=store).ok()


def test_the_summary(folder, store):
    (folder / "b.cu").write_text(BARE_START + SAME)
    for name, flags in (("a", []), ("a", ["-Xcompiler=-fPIC"]), ("b", ["--keep"])):
        options = ["--share", "--drop-repeats", "--log=log"]
        compile_with(folder, options, name, "8.6 8.9", *flags, env=store).ok()
    with (folder / "log").open("a") as log:
        log.write((ROOT / "tests/cases/compile-log-version-1.jsonl").read_text())
    assert [json.loads(line)["version"] for line in (folder / "log").open()] == [1] * 4
    said = run(program(), "compile", "--summary", folder / "log").ok().out
    rows = [line.split() for line in said.splitlines()]
    assert "3 objects: 3 of 5 passes were shared, and 2 of 5 images left out." in said
    assert "1 object went to plain nvcc, as it has the option --keep." in said
    assert ["optimizer", "1", "0"] in rows
    assert ["host", "compiler", "0", "1", "other", "flags:", "1"] in rows
    for step in ("nvcc", "cudafe++"):
        (row,) = [row for row in rows if row[:1] == [step]]
        assert (float(row[2]) > 1, row[3]) == (True, "MiB")
    run(program(), "compile", "--summary", folder / "a.cu").fails("is not a log")
