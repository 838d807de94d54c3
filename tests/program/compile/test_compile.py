"""smfit compile stands in for nvcc: its object, messages, files and exit status."""

import hashlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.inspection import gencode, report, verdicts
from support.measuring import (
    BARE_FLAGS,
    NEWER,
    NO_STORE,
    PROVED,
    SAME,
    CountedNvcc,
    compile_with,
    compiled,
    same_as_nvcc,
    write,
)
from support.program import program
from support.tools import executable, in_ci, nvcc_program, run

pytestmark = pytest.mark.build

# Its back end takes several times as long as its front end.
SLOW = """__global__ void slow(unsigned* out) {
  unsigned sum = out[0];
#pragma unroll
  for (int i = 0; i < ROUNDS; ++i) sum = sum * sum / (out[i] | 1) + i;
  out[0] = sum + LAST;
}
"""


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("__global__ void k() { int unused; }", []),
        ("__global__ void k() { int unused; }", ["-Werror=all-warnings"]),
        ("#warning look\n" + SAME, ["-t2"]),
        (SAME, ["-Xptxas=-v", "-Xptxas=--no-such-option"]),
        ("#if __CUDA_ARCH__ == 900\n#error not here\n#endif\n" + SAME, []),
        ("#if __CUDA_ARCH__ == 900\nstatic_assert(false);\n#endif\n" + SAME, ["-t2"]),
        ("void host() { return missing; }", []),
        ("__global__ void k(int** p) { __shared__ int s; **p = __ldg(&s); }\nint f() {}", []),
        ('__global__ void k(char* p) { asm("" : "=d"(*p)); }', []),
        ("int host() {}", ["-Xcompiler=-Wall"]),
        (SAME, ["--no-such-option"]),
        (SAME, ["-O2", "-O3"]),
    ],
)
def test_messages_and_status_are_those_of_nvcc(folder, text, flags):
    write(folder, text)
    ways = ([], [], None)
    ours, again, theirs = (compile_with(folder, way, "a", "8.0 9.0", *flags) for way in ways)
    assert theirs.err != ""
    assert ours == again == theirs


@pytest.mark.parametrize("cuda", in_ci(["12.4", "13.0", "13.2"], "13.0"))
@pytest.mark.parametrize(
    "flags",
    [
        ["-MD"],
        ["-MD", "-MF", "own.d", "-odir", "system"],
        ["-MMD", "-MP", "-MF", "own.d"],
        ["-MD", "-MT", "a b", "-MF", "own.d", "-t2"],
    ],
)
def test_the_dependency_file_is_that_of_nvcc(folder, cuda, flags):
    for name in ("with space.h", "late.h", "host.h", "system/s.h"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    text = '#include "with space.h"\n#include <s.h>\n#if __CUDA_ARCH__ == 900\n#include "late.h"\n'
    write(folder, f'{text}#elif !defined(__CUDA_ARCH__)\n#include "host.h"\n#endif\n{SAME}')
    rules = []
    for way in ([], None):
        log = compiled(folder, way, "a", "8.0 9.0", "-isystem", "system", *flags, cuda=cuda)[1]
        assert way is None or log["plain"] is None
        (path,) = folder.glob("*.d")
        rules.append(path.read_text())
        path.unlink()
    assert "late.h" in rules[0]
    assert rules[0] == rules[1]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["-g", "-rdc=true", "-lineinfo"],
        ["-g", "-Xcompiler=-fsanitize=address"],
        ["-Xcompiler=-flto,-frandom-seed=1"],
    ],
)
def test_the_object_is_reproducible(folder, flags):
    write(folder, "static __device__ int own;\ntemplate <int> __global__ void k() { own = 1; }\n")
    with (folder / "a.cu").open("a") as source:
        source.write("template __global__ void k<1>();\n")
    digests = set()
    for more in ([], ["-t2"]):
        env = NO_STORE | {"TMPDIR": str(folder / "temporary files")}
        assert compiled(folder, [], "a", "8.0 9.0", *flags, *more, env=env)[1]["plain"] is None
        digests.add(hashlib.sha256((folder / "a.o").read_bytes()).digest())
    assert len(digests) == 1
    assert list((folder / "temporary files").iterdir()) == []


@pytest.mark.parametrize(
    ("images", "flags", "said"),
    [
        ("8.0", ["-Xcompiler=-DHOME=$HOME"], "one of its arguments has a character that a shell"),
        ("8.0-lto 9.0-lto", ["-rdc=true"], "it is compiled for LTO"),
        ("8.0 9.0", ["--keep"], "it has the option --keep"),
    ],
)
def test_what_is_left_to_plain_nvcc(folder, images, flags, said):
    compile_with(folder, ["--verbose"], "a", images, *flags).warns(f"plain nvcc runs, as {said}")
    assert (folder / "a.o").exists()


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("s/VER_MINOR__=0/VER_MINOR__=99/", "have not proved it on CUDA 13.99"),
        ("s/^#$ ptxas/#$ polish/", "a step that smfit does not know"),
        ("s/^#$ fatbinary/& --no-such-option/", "plain nvcc runs, as fatbinary"),
    ],
)
def test_an_nvcc_that_it_does_not_know(folder, edit, said):
    real = nvcc_program("13.0")
    nvcc = executable(
        folder / "bin/nvcc",
        f'[ "$1" = --dryrun ] || exec "{real}" "$@"\n"{real}" "$@" 2>&1 | sed \'{edit}\' >&2',
    )
    words = [*BARE_FLAGS, *gencode("8.0 9.0"), "-c", "a.cu"]
    run(program(), "compile", "--verbose", nvcc, *words, cwd=folder).warns(said)
    assert verdicts(report(folder / "a.o"), "8.0 9.0") == "cubin cubin"


def test_no_room_for_its_own_files(folder):
    result = compile_with(folder, ["--verbose"], "a", "8.0 9.0", env={"TMPDIR": "/no/folder"})
    result.fails("plain nvcc runs, as cannot write in /no/folder", "nvcc fatal")


def test_other_commands_run_as_they_are(folder):
    assert run(program(), "compile", "sh", "-c", "echo $0; exit 7", "a b").status == 7
    assert "release 13.0" in run(program(), "compile", nvcc_program("13.0"), "--version").ok().out
    assert run(program(), "compile", "/no/nvcc", "-c", "a.cu").fails("/no/nvcc").status == 2
    run(program(), "compile").fails("needs the compiler")
    run(program(), "compile", "--drop", "nvcc").fails("--drop")


def test_variables_and_options_files_count(folder):
    write(folder, f"#ifdef TUNED\n{NEWER}#endif\n")
    (folder / "options").write_text("-DTUNED -MD")
    assert compiled(folder, ["--share"], "a", "8.0 9.0")[1]["shared"] == 1
    assert (
        compiled(folder, ["--share", "env", "NVCC_APPEND_FLAGS=-DTUNED"], "a", "8.0 9.0")[1][
            "shared"
        ]
        == 0
    )
    assert compiled(folder, ["--share"], "a", "8.0 9.0", "--options-file=options")[1]["shared"] == 0
    assert (folder / "a.d").exists()


def processes_that_name(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] if os.fsencode(text) in path.read_bytes() else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGPIPE])
@pytest.mark.parametrize("step", ["cicc", "host"])
def test_an_interruption_leaves_nothing(folder, number, step):
    write(folder, f"#define ROUNDS {50000 if step == 'cicc' else 1}\n#define LAST 0\n{SLOW}")
    hang = 'case "$*" in *-iquote*) echo part > a.o; tail -f "$TMPDIR"/a.fatbin.c; esac'
    executable(folder / "g++", f'{hang}\nexec g++ "$@"')
    temporary = folder / "temporary files"
    words = [nvcc_program("13.0"), f"-ccbin={folder}/g++", *BARE_FLAGS, *gencode("8.0 9.0"), "-t2"]
    words.append("-Xcompiler=-flto")
    env = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([program(), "compile", *words, "-c", "a.cu"], cwd=folder, env=env) as job:
        while not any(folder.glob("*/*/*.cudafe1.gpu" if step == "cicc" else "a.o")):
            assert job.poll() is None
            time.sleep(0.01)
        job.send_signal(number)
    assert job.returncode == -number
    assert (list(temporary.iterdir()), (folder / "a.o").exists()) == ([], False)
    for _ in range(100):
        time.sleep(0.01 if processes_that_name(temporary) else 0)
    assert processes_that_name(temporary) == []


@pytest.mark.parametrize(
    "flags",
    in_ci(
        ["", "-rdc=true -t2", "-G", "-O2 -g -lineinfo", "-Xcompiler=-fbuiltin"], "", "-rdc=true -t2"
    ),
)
@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_the_object_is_that_of_nvcc(folder, cuda, flags):
    write(
        folder,
        f"__device__ int total;\nnamespace {{ {SAME} }}\nvoid use() {{ same<<<1, 1>>>(0); }}",
    )
    # Under -G each cubin of nvcc's has the names of that run's temporary files.
    images = "9.0-virtual" if "-G" in flags else "8.0 9.0a 9.0-virtual"
    same_as_nvcc(folder, [], "a", images, *flags.split(), cuda=cuda, bare=False)


def test_the_host_and_the_device_may_start_with_other_definitions(folder):
    """The first names the module. With threads, cicc has guessed that name before it is known."""
    host_only = "#ifndef __CUDA_ARCH__\nint first() { return 0; }\n#endif\n"
    write(folder, f"{host_only}int second() {{ return 0; }}\nnamespace {{ {SAME} }}")
    same_as_nvcc(folder, [], "a", "8.0 9.0", "-t3", env=NO_STORE)


TWO_FOLDERS = """#include <cstdio>
#include "value.h"
namespace {
template <class T> __global__ void fill(T* p) { *p = VALUE; }
template <class T> struct plugin { plugin() { printf("%d ", VALUE + !(void*)fill<T>); } };
}
static plugin<int> registered;
"""


@pytest.mark.parametrize("cuda", in_ci(["12.4", "13.0"], "13.0"))
def test_one_source_in_two_folders_is_two_modules(folder, cuda):
    (folder / "a.cu").write_text(TWO_FOLDERS)
    nvcc = nvcc_program(cuda)
    for value in "12":
        (folder / value).mkdir()
        (folder / value / "value.h").write_text(f"#define VALUE {value}\n")
        run(program(), "compile", nvcc, "-I.", "-c", "../a.cu", cwd=folder / value).ok()
    (folder / "main.cpp").write_text("int main() {}")
    run(nvcc, "main.cpp", "1/a.o", "2/a.o", cwd=folder).ok()
    assert run(folder / "a.out").out == "1 2 "


def test_a_killed_step_is_reported_and_not_run_again(folder):
    nvcc = CountedNvcc(folder / "bin", before="kill -KILL $$")
    result = compile_with(folder, [], "a", "8.0", nvcc=nvcc.path)
    assert result.fails("cicc for 8.0 was killed by signal 9").status == 137
    assert nvcc.take_runs() == (1, 0)


@pytest.mark.parametrize(
    ("flags", "tokens", "most"),
    [([], None, 1), (["-t2"], None, 2), ([], 0, 1), (["-t3", "--jobserver"], 1, 2)],
)
def test_no_more_steps_run_at_once_than_are_allowed(folder, flags, tokens, most):
    count = f'mkdir "{folder}/now/$$"; sleep 0.3; ls "{folder}/now" | wc -l >> "{folder}/counts"'
    nvcc = CountedNvcc(folder / "bin", before=f'{count}; rmdir "{folder}/now/$$"')
    (folder / "now").mkdir()
    os.mkfifo(folder / "tokens")
    env = NO_STORE | (
        {} if tokens is None else {"MAKEFLAGS": f"-j --jobserver-auth=fifo:{folder}/tokens"}
    )
    with os.fdopen(
        os.open(folder / "tokens", os.O_RDWR | os.O_NONBLOCK), "r+b", buffering=0
    ) as pipe:
        pipe.write(b"+" * (tokens or 0))
        compiled(folder, [], "a", "8.0 8.6 8.9 9.0", *flags, nvcc=nvcc.path, env=env)
        assert (pipe.read() or b"") == b"+" * (tokens or 0)
    assert max(map(int, (folder / "counts").read_text().split())) == most
    assert nvcc.take_runs() == (4, 4)


def test_only_its_own_options_are_taken(folder):
    compile_with(folder, [], "a", "8.0", "--verbose2").fails("--verbose2")
    compile_with(folder, ["--verbose2"], "a", "8.0").fails('unknown option "--verbose2"')
