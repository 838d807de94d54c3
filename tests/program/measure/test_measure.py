"""smfit measure on builds without smfit."""

import json
import signal
import subprocess

import pytest

from support.measuring import findings, measure, write_build
from support.program import program
from support.tools import cases, executable, run

pytestmark = pytest.mark.build

SAME = "__global__ void same(int* out) { out[threadIdx.x] = 1; }\n"
NEWER = "__global__ void newer(int* out) { *out = __CUDA_ARCH__ >= 900; }\n"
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
    assert found["same"]["merged"] == ["8.0-virtual", "8.6(8.0)", "8.6(8.0)", "9.0(8.0)"]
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
        'MEASURED "${CMAKE_SOURCE_DIR}/smfit-measured.json")',
    ):
        assert phrase in result.out
    assert "| `same.cu` | 8.0=8.6=8.9=9.0 | 8.9 |" in measure(build, "--markdown").out


def test_the_file_is_as_documented_and_keeps_other_toolkits(build):
    path = build.parent / "measured.json"
    pinned = cases("measured-version-1.json")
    path.write_text(json.dumps({"version": 1, "toolkits": {"12.9": pinned["toolkits"]["13.0"]}}))
    assert measure(build, "--write", path).status == 0
    toolkits = json.loads(path.read_text())["toolkits"]
    assert toolkits["12.9"] == pinned["toolkits"]["13.0"]
    assert [entry | {"inputs": ""} for entry in toolkits["13.0"]] == toolkits["12.9"]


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
    (tmp_path / "value.h").write_text("#define VALUE __CUDA_ARCH__\n")
    result = measure(other, "--check", path)
    assert result.status == 1
    assert "a.cu: 9.0 gets the 8.0 pass" in result.out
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


def test_a_source_that_is_saved_during_its_pass_is_not_kept(tmp_path):
    (tmp_path / "edit").write_text(SAME.replace("same", "added"))
    save_once = "case $* in *__CUDA_ARCH__=800*) cat ../edit >> ../a.cu; : > ../edit; esac"
    executable(tmp_path / "g++", f'g++ "$@" || exit\n{save_once}')
    build = write_build(tmp_path, {"a": SAME}, flags=[f"-ccbin={tmp_path}/g++"])
    assert measure(build).fails("a.cu has changed during this run").status == 2
    assert findings(build)["a"]["programs"] == [["8.0", "9.0"]]


def test_a_check_with_no_file_finds_lost_code(tmp_path):
    build = write_build(tmp_path, {"same": SAME, "newer": NEWER}, "8.0 9.0(8.0)")
    result = measure(build, "--check", "--json")
    problems = {each["source"]: each["problems"] for each in json.loads(result.out)["sources"]}
    assert (result.status, problems["same.cu"]) == (1, [])
    assert [(each["gpu"], each["kernel"]) for each in problems["newer.cu"]] == [
        ("9.0", "newer(int*)")
    ]


def test_it_goes_on_after_an_interruption(tmp_path):
    build = write_build(tmp_path, {f"k{index}": SAME for index in range(4)})
    command = [program(), "measure", build, "--cache", tmp_path / "cache", "-j1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        assert first.stderr.readline() == "smfit: [1/4] k0.cu\n"
        first.send_signal(signal.SIGINT)
        assert "The same command goes on" in first.stderr.read()
    assert first.returncode == -signal.SIGINT
    again = run(*command).warns("[4/4] k3.cu")
    assert "k0.cu" not in again.err


def test_relocatable_code_keeps_its_passes(tmp_path):
    found = findings(write_build(tmp_path, {"a": SAME}, flags=["-rdc=true"]))["a"]
    assert (found["merged"], "relocatable" in found["kept"]) == (["8.0", "9.0"], True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-j", "0"], "-j takes a number"),
        (["--json", "--markdown"], "do not go together"),
        (["--check", "/no/file.json"], "/no/file.json"),
        (["--write", "/no/folder/file.json"], "there is no such folder"),
        (["--check", __file__], "is not a file of `smfit measure --write`"),
        (["--target", "nothing"], 'no CUDA source of the target "nothing"'),
    ],
)
def test_bad_input(build, arguments, said):
    assert measure(build, *arguments).fails(said).status == 2
