"""smfit measure on builds without smfit."""

import json
import signal
import subprocess

import pytest

from support.measuring import (
    NEWER,
    NO_STORE,
    SAME,
    compiled,
    findings,
    lookups,
    measure,
    write_build,
)
from support.program import program
from support.tools import cases, executable, run

pytestmark = pytest.mark.build

HOPPER = """__global__ void hopper(int* out) {
#if __CUDA_ARCH__ == 900
  *out = 1;
#else
  asm volatile("trap;");
#endif
}
"""
LIST = "8.0-virtual 8.6 8.9 9.0"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    sources = {"same": SAME, "newer": NEWER, "hopper": HOPPER, "broken": "#error on purpose\n"}
    sources["family"] = (SAME, "12.0a 12.1a")
    return write_build(tmp_path_factory.mktemp("measured"), sources, LIST)


def test_what_it_finds(build):
    before = sorted(build.iterdir())
    found = findings(build)
    assert sorted(build.iterdir()) == before
    assert found["same"]["programs"] == [["8.0", "8.6", "8.9", "9.0"]]
    assert found["same"]["merged"] == ["8.0-virtual", "8.6", "8.6", "9.0"]
    assert found["same"]["twins"] == ["8.9"]
    assert found["newer"]["programs"] == [["8.0", "8.6", "8.9"], ["9.0"]]
    assert found["family"]["merged"] == ["12.0f", "12.0f"]
    assert (found["hopper"]["idle"], found["hopper"]["archs"]) == (["8.0", "8.6", "8.9"], ["9.0"])
    assert "on purpose" in found["broken"]["error"]
    assert found["broken"]["merged"] == LIST.split()


def test_the_summary(build):
    result = measure(build)
    for phrase in (
        "broken.cu does not compile, and keeps all its passes",
        "hopper.cu: every kernel is empty or only traps for 8.0 8.6 8.9. Is ARCHS 9.0 missing?",
        "8 of 18 passes and 4 of 18 images can go.",
        "smfit_target(<target> MEASURED)",
    ):
        assert phrase in result.out
    assert "| `same.cu` | 8.0=8.6=8.9=9.0 | 8.9 |" in measure(build, "--markdown").out


def entries_of(path):
    return json.loads(path.read_text())["entries"]


def test_the_file_is_as_documented(build):
    path = build.parent / "measured.json"
    assert 'MEASURED "measured.json")' in measure(build, "--write", path).out
    written = json.loads(path.read_text())
    for entry in written["entries"]:
        assert len(entry.pop("proof")) == 64
    pinned = cases("measured-version-2.json")
    assert written["entries"] == [
        {name: value for name, value in entry.items() if name != "proof"}
        for entry in pinned["entries"]
    ]


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_file_opens_and_is_proved_again(build, version):
    path = build.parent / f"stored-{version}.json"
    stored = json.dumps(cases(f"measured-version-{version}.json"))
    path.write_text(stored)
    result = measure(build, "--check", path, "--json")
    found = {each["source"]: each for each in json.loads(result.out)["sources"]}
    assert (found["same.cu"]["status"], found["same.cu"]["problems"]) == ("compared", [])

    # It claims a program for 9.0 that the source does not have.
    path.write_text(stored.replace('"newer.cu"', '"x.cu"').replace('"same.cu"', '"newer.cu"'))
    assert "newer.cu: the file says that 9.0" in measure(build, "--check", path).fails().out
    log = compiled(build.parent, [f"--measured={path}"], "newer", LIST, env=NO_STORE)[1]
    assert (log["measured"], log["shared"]) == (False, 2)

    path.write_text(stored.replace('"13.0"', '"12.9"'))
    assert measure(build, "--write", path).status == 0
    kept = {entry["source"]: entry for entry in entries_of(path) if entry["toolkit"] == "12.9"}
    assert kept["newer.cu"]["programs"] == "8.0=8.6=8.9 9.0"


def test_a_compile_trusts_only_an_entry_that_matches(tmp_path):
    (tmp_path / "value.h").write_text("")
    text = f'#include "value.h"\n#ifdef FP8\n{NEWER}#endif\n{SAME}'
    text += "__global__ void where(const char** out) { *out = __FILE__; }\n"
    for name in ("one", "two"):
        write_build(tmp_path / name, {"a": text}, LIST, flags=[f"-I{tmp_path}"])
    entry = json.loads((tmp_path / "one/build/compile_commands.json").read_text())[0]
    entry["arguments"][-3] = entry["file"] = str(tmp_path / "one/a.cu")
    entry["arguments"].append("-Xfatbin=-compress=false")
    (tmp_path / "one/build/compile_commands.json").write_text(json.dumps([entry]))
    assert measure(tmp_path / "one/build", "--write", tmp_path / "one/m.json").status == 0
    path = (tmp_path / "one/m.json").rename(tmp_path / "two/m.json")

    def compile_two(*flags, options=(f"--measured={path}",)):
        name = str(tmp_path / "two/a")
        launcher = ["--share", "--drop-repeats", *options]
        codes, log = compiled(
            tmp_path / "two/build", launcher, name, LIST, f"-I{tmp_path}", *flags, env=NO_STORE
        )
        return log["measured"], log["shared"], codes

    assert compile_two() == (True, 3, compile_two(options=())[2])
    assert compile_two("-DFP8")[:2] == (False, 2)
    assert compile_two("--use_fast_math")[:2] == (False, 3)
    (tmp_path / "value.h").write_text("#define FP8\n")
    assert compile_two()[:2] == (False, 2)
    (tmp_path / "value.h").write_text("")
    path.write_text(path.read_text().replace('"8.6=8.9"', '""'))
    assert compile_two()[:2] == (False, 3)


def test_warnings_are_kept_with_a_file(tmp_path):
    text = "__global__ void k() {\n#if __CUDA_ARCH__ == 900\n  typedef int T; 1 == 2;\n#endif\n}"
    build = write_build(tmp_path, {"a": "#pragma nv_diag_warning 177\n" + text})
    assert measure(build, "--write", tmp_path / "m.json").status == 0
    words = json.loads((build / "compile_commands.json").read_text())[0]["arguments"]
    ours = run(program(), "compile", f"--measured={tmp_path}/m.json", *words, cwd=build)
    assert (ours.warnings != [], ours) == (True, run(*words, cwd=build))


def test_a_write_keeps_other_builds_and_mends_the_file(tmp_path):
    path = tmp_path / "m.json"
    path.write_text("\n")
    assert measure(write_build(tmp_path, {"a": SAME, "b": SAME}), "--write", path).status == 0
    release = entries_of(path)
    one_gpu = write_build(tmp_path, {"a": SAME}, "8.6")
    result = measure(one_gpu, "--check", path)
    assert (result.status, "has no entry for this build" in result.out) == (1, True)

    lines = path.read_text().splitlines()
    lines[3:5] = ["<<<<<<< HEAD", lines[3], "=======", lines[4], ">>>>>>> other"]
    path.write_text("\r\n".join(lines))
    assert measure(one_gpu, "--check", path).fails("has a conflict").status == 2
    assert measure(one_gpu, "--write", path).status == 0
    assert [entry for entry in entries_of(path) if entry["images"] != "8.6"] == release

    (tmp_path / "b.cu").unlink()
    assert measure(one_gpu, "--write", path).status == 0
    assert [entry["source"] for entry in entries_of(path)] == ["a.cu", "a.cu"]


def test_a_space_in_the_temporary_folder(tmp_path):
    (tmp_path / "a b").mkdir()
    env = {"TMPDIR": str(tmp_path / "a b")}
    assert "8.0=9.0" in measure(write_build(tmp_path, {"a": SAME}), env=env).out


def test_a_stale_file_names_the_source_the_gpu_and_the_kernel(tmp_path):
    (tmp_path / "value.h").write_text("#define VALUE 1\n")
    text = '#include "value.h"\n__global__ void fill(int* out) { *out = VALUE; }\n'
    build = write_build(tmp_path / "one", {"a": text, "b": SAME}, flags=[f"-I{tmp_path}"])
    assert measure(build, "--write", build.parent / "m.json").status == 0
    other = write_build(tmp_path / "two", {"a": text, "b": SAME}, flags=[f"-I{tmp_path}"])
    path = (build.parent / "m.json").rename(other.parent / "m.json")
    assert "2 sources: 2 unchanged" in measure(other, "--check", path).out

    (tmp_path / "value.h").write_text("#define VALUE 2\n")
    result = measure(other, "--check", path)
    assert (result.status, "1 compared, 1 unchanged" in result.out) == (0, True)
    (tmp_path / "value.h").write_text("#define VALUE ARCH\n")
    result = measure(other, "--check", path)
    assert result.status == 1
    assert "a.cu: the file says that 9.0 has the program of 8.0, and they now differ" in result.out
    assert "first in the kernel fill(int*)" in result.out


@pytest.mark.parametrize("variable", ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"])
def test_flags_from_the_environment_can_make_a_file_stale(tmp_path, variable):
    build = write_build(tmp_path, {"a": f"#ifdef TUNED\n{NEWER}#endif\n"})
    path = tmp_path / "m.json"
    assert measure(build, "--write", path).status == 0
    result = measure(build, "--check", path, env={variable: "-DTUNED"})
    assert (result.status, "first in the kernel newer(int*)" in result.out) == (1, True)

    (entry,) = json.loads((build / "compile_commands.json").read_text())
    entry["arguments"][:0] = ["env", f"{variable}=-DOTHER"]
    (build / "compile_commands.json").write_text(json.dumps([entry]))
    assert measure(build, "--check", path, env={variable: "-DTUNED"}).status == 0


def test_a_source_that_is_saved_during_the_run_is_measured_again(tmp_path):
    (tmp_path / "edit").write_text(SAME.replace("same", "added"))
    save_once = "case $* in *__CUDA_ARCH__=800*) cat ../edit >> ../a.cu; : > ../edit; esac"
    executable(tmp_path / "g++", f'g++ "$@" || exit\n{save_once}')
    build = write_build(tmp_path, {"a": SAME}, flags=[f"-ccbin={tmp_path}/g++"])
    assert findings(build)["a"]["programs"] == [["8.0"], ["9.0"]]
    assert findings(build)["a"]["programs"] == [["8.0", "9.0"]]


def test_neither_a_newer_compiler_nor_a_failed_probe_is_lost_code(tmp_path):
    refused = f"#if __CUDA_ARCH__ >= 1000\n#error not there\n#endif\n{SAME}"
    sources = {"limits": "#include <cuda/std/limits>\n" + SAME, "refused": refused}
    build = write_build(tmp_path, sources, "8.0 10.0(8.0)", bare=False)
    result = measure(build, "--check")
    assert (result.status, result.out) == (0, "2 sources: 2 compared. No GPU loses code.\n")


def test_a_check_with_no_file_finds_lost_code(tmp_path):
    build = write_build(tmp_path, {"same": SAME, "newer": NEWER}, "8.0 9.0(8.0)")
    result = measure(build, "--check", "--json")
    problems = {each["source"]: each["problems"] for each in json.loads(result.out)["sources"]}
    assert (result.status, problems["same.cu"]) == (1, [])
    assert [(each["gpu"], each["kernel"]) for each in problems["newer.cu"]] == [
        ("9.0", "newer(int*)")
    ]


def test_it_goes_on_after_an_interruption(tmp_path):
    build = write_build(
        tmp_path, {f"k{index}": SAME.replace("1", str(index)) for index in range(4)}
    )
    command = [program(), "measure", build, "--cache", tmp_path / "cache", "-j1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        assert first.stderr.readline() == "smfit: [1/4] k0.cu\n"
        first.send_signal(signal.SIGINT)
        assert "The same command goes on" in first.stderr.read()
    assert first.returncode == -signal.SIGINT
    again = run(*command).warns("[4/4] k3.cu")
    assert "k0.cu" not in again.err


def test_relocatable_code_keeps_its_images(tmp_path):
    found = findings(write_build(tmp_path, {"a": SAME}, flags=["-rdc=true"]))["a"]
    assert (found["merged"], "relocatable" in found["kept"]) == (["8.0", "9.0"], True)
    assert found["programs"] == [["8.0", "9.0"]]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-j", "0"], "-j takes a number"),
        (["--json", "--markdown"], "cannot stand together"),
        (["--check", "/no/file.json"], "/no/file.json"),
        (["--write", "/no/folder/file.json"], "there is no such folder"),
        (["--check", __file__], "is not a file of `smfit measure --write`"),
        (["--target", "nothing"], 'no CUDA source of the target "nothing"'),
    ],
)
def test_bad_input(build, arguments, said):
    assert measure(build, *arguments).fails(said).status == 2


def test_a_moved_line_makes_an_entry_stale(tmp_path):
    line = "__device__ int here(int line = __builtin_LINE()) { return line; }\n"
    kernel = "__global__ void k(int* out) { *out = here(); }\n"
    text = (
        line + "#line 50\n#if __CUDA_ARCH__ == 900\n#line {}\n#endif\n".replace("{}", "@") + kernel
    )
    build = write_build(tmp_path, {"a": text.replace("@", "52")})
    assert measure(build, "--write", tmp_path / "m.json").status == 0
    assert entries_of(tmp_path / "m.json")[0]["programs"] == "8.0=9.0"
    write_build(tmp_path, {"a": text.replace("@", "70")})
    assert "they now differ" in measure(build, "--check", tmp_path / "m.json").fails().out


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "constexpr int most = ARCH < 900 ? 32 : 64;\n__global__ void __maxnreg__(most) k() {}",
            "the attribute maxnreg with a name in its argument",
        ),
        ("__global__ void k(unsigned* p) { *p = __vadd2(*p, p[1]); }", "__vadd2"),
    ],
)
def test_a_check_never_passes_what_it_cannot_compare(tmp_path, text, said):
    result = measure(write_build(tmp_path, {"a": text}, "8.0 9.0(8.0)", bare=False), "--check")
    assert (result.status, f"may lose code, since the source has {said}" in result.out) == (1, True)


def test_it_names_the_archs_that_cross_10_0_and_they_pass_the_check(tmp_path):
    build = write_build(tmp_path, {"a": SAME}, "8.0 9.0 10.0 12.0 12.0-virtual")
    found = json.loads(measure(build, "--json").out)
    assert found["sources"][0]["archs"] == ["8.0+PTX"]
    assert 0 < found["estimated_time_with_archs"] < found["estimated_time"] < 1
    assert "ARCHS 8.0+PTX SOURCES" in measure(build).out
    write_build(tmp_path, {"a": SAME}, "8.0 8.0-virtual 9.0(8.0) 10.0(8.0) 12.0(8.0)")
    assert measure(build, "--check").status == 0


def test_a_build_finds_the_steps_of_a_measurement_in_the_store(tmp_path):
    build = write_build(tmp_path, {"a": NEWER})
    assert measure(build).status == 0
    log = compiled(tmp_path, [], "a", "8.0 9.0", env={"SMFIT_CACHE_DIR": str(tmp_path / "cache")})[
        1
    ]
    assert lookups(log, "cicc") + lookups(log, "ptxas") == ["hit"] * 4
    assert "a.cu" not in measure(build).err
    assert "[1/1] a.cu" in measure(build, "--thorough").err


def test_the_advice_for_a_setup_py_is_python(tmp_path):
    build = write_build(tmp_path, {"a": SAME})
    (build / "smfit-plan.json").write_text("{}")
    said = measure(build, cwd=tmp_path).out
    assert "smfit.target(<extension>, measured=True)" in said
    assert 'archs="8.0+PTX", sources=[\n    "a.cu",\n  ])' in said


@pytest.mark.parametrize(("archs", "gpus"), [("8.0+PTX", ["9.0"]), ("8.0", [])])
def test_the_plan_says_which_gpus_a_check_is_for(project, archs, gpus):
    project.write(
        "k.cu", "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 900\n*p = 1;\n#endif\n}"
    )
    code = f"""add_library(ops STATIC)
        smfit_target(ops GPUS 8.0 9.0)
        smfit_kernel(ops k SOURCES k.cu ARCHS {archs})"""
    project.configure(code, CMAKE_EXPORT_COMPILE_COMMANDS="ON").ok()
    result = measure(project.binary, "--json", "--check")
    (source,) = json.loads(result.out)["sources"]
    assert [problem["gpu"] for problem in source["problems"]] == gpus
    assert result.status == len(gpus)
