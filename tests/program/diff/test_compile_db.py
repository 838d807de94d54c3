"""The reader of compile_commands.json finds the images that nvcc makes of a command."""

import json
import random
import re
import shlex

import pytest

from devtools import platforms
from support.compile_db import diff, diff_entries, entry, write
from support.tools import NO_GPU, in_ci, nvcc_program, run

pytestmark = pytest.mark.build
OTHER = [entry("/p/other.cu", "-arch=sm_80")]
SPELLINGS = [
    "",
    "-arch=all",
    "-arch all-major",
    "-arch=native",
    "-arch=sm_90a",
    "--gpu-architecture compute_90a",
    "-arch=sm_80 -arch=sm_90",
    "-arch=compute_80 -code=sm_86,compute_80 --gpu-code sm_89",
    "-code=sm_90 -arch compute_80",
    "-gencode=code=sm_86,arch=compute_80",
    "'--generate-code=arch=compute_80,code=[compute_80,sm_80]'",
    r"-gencode arch=compute_80,code=\"sm_80,sm_86\"",
    "-arch=all-major -gencode arch=compute_86,code=sm_86",
    "-arch=sm_90a -dlto -dc",
    "-arch=all-major -dlto -dc",
    "-arch=lto_80 -rdc=true",
    "-rdc=true -gencode arch=compute_80,code=[lto_80,sm_80]",
    "-arch=sm_86 -Xptxas -arch=sm_90 -Xcompiler -code=x",
]


def read(folder, *commands):
    """The images of each command, which compiles k.cu."""
    images = []
    for command in commands:
        field = "command" if isinstance(command, str) else "arguments"
        after = [*OTHER, {"directory": str(folder), "file": "k.cu", field: command}]
        result = diff_entries(folder, OTHER, after, "--json").warns()
        [source] = json.loads(result.out)["sources"]
        images.append(" ".join(source["after"]))
    return images


def by_nvcc(command):
    """The images on fatbinary's line, without their source."""
    said = run(*shlex.split(command), "--dryrun", env=NO_GPU)
    assert said.status == 0, said.err
    endings = {"elf": "", "ptx": "-virtual", "nvvm": "-lto"}
    found = re.findall(r"kind=(\w+),sm=(\d+)(\d[af]?),", said.err)
    return {f"{major}.{minor}{endings[kind]}" for kind, major, minor in found}


def agree_with_nvcc(folder, cuda, spellings):
    commands = [f"{nvcc_program(cuda)} {flags} -c k.cu" for flags in spellings]
    for command, images in zip(commands, read(folder, *commands), strict=True):
        assert set(re.sub(r"\(.*?\)", "", images).split()) == by_nvcc(command), command


@pytest.mark.parametrize("cuda", in_ci(["12.4", "12.9", "13.0", "13.2"], "13.0"))
def test_each_spelling_gives_what_nvcc_gives(tmp_path, cuda):
    agree_with_nvcc(tmp_path, cuda, SPELLINGS)


def test_random_flags_give_what_nvcc_gives(tmp_path):
    dice = random.Random(1)
    pairs = ["80,code=sm_80", "80,code=sm_89", "86,code=compute_86", "90a,code=sm_90a"]
    pairs += ["100f,code=sm_100f", "120,code=[sm_121,compute_120]"]
    forms = ["-gencode ", "-gencode=", "--generate-code ", "--generate-code="]
    others = ["-arch=sm_75", "-arch sm_103a", "--gpu-architecture=compute_110f", "-O3", "-DA=1"]
    spellings = []
    for _ in range(25):
        flags = [f"{dice.choice(forms)}arch=compute_{pair}" for pair in pairs] + others
        spellings.append(" ".join(dice.sample(flags, dice.randint(1, 6))))
    agree_with_nvcc(tmp_path, "13.0", spellings)


@pytest.mark.parametrize(
    "command",
    [
        "ccache /cuda/bin/nvcc {} -c k.cu",
        "/usr/bin/sccache nvcc k.cu {}",
        "env -u X CUDACXX=/bin/nvcc ccache nvcc-12.9 {} ./k.cu",
        "cmake -E env A=1 -- '/my cuda/nvcc' {} k.cu",
        "/opt/kokkos/nvcc_wrapper {} k.cu",
        "ccache ./cuda.sh {} k.cu",
        "env 'NVCC_APPEND_FLAGS={}' nvcc -c k.cu",
        "nvcc {} -c k.cu && echo -arch=sm_90",
        "nvcc '-DA=\" -arch=sm_90' \"-DB=' -arch=sm_90\" -DC=\\ -arch=sm_90 \\\n {} k.cu",
        ["ccache", "nvcc", "-DA=' -arch=sm_90", "-gencode", "arch=compute_80,code=sm_86", "k.cu"],
    ],
    ids=str,
)
def test_launchers_and_quotes(tmp_path, command):
    if isinstance(command, str):
        command = command.format("-gencode arch=compute_80,code=sm_86")
    assert read(tmp_path, command) == ["8.6(8.0)"]


def test_options_files(tmp_path):
    (tmp_path / "a b.rsp").write_bytes(b'-DA=it\'s "-DB=\\" -arch=sm_75"\r\n-optf c,d\r\n')
    (tmp_path / "c").write_text("-arch=compute_80\n")
    (tmp_path / "d").write_text("-code sm_86")
    flags = ["--options-file 'a b.rsp'", "'-optf=a b.rsp'", "@c @d", "-optf c -code=sm_86"]
    assert set(read(tmp_path, *(f"nvcc {each} k.cu" for each in flags))) == {"8.6(8.0)"}


def test_one_kind_of_output(tmp_path):
    commands = ["nvcc -ptx -arch=sm_80 k.cu", "nvcc -cubin -arch=sm_80 k.cu"]
    assert read(tmp_path, *commands) == ["8.0-virtual", "8.0"]


def test_a_database_from_windows(tmp_path):
    command = r'"C:\Program Files\CUDA\bin\nvcc.exe" -DA=\"a\" -arch=sm_80 -c C:\p\src\k.cu'
    windows = {"directory": "C:/p/build", "file": r"C:\p\src\k.cu", "command": command}
    result = diff_entries(tmp_path, [entry("/q/src/k.cu", "-arch=sm_80")], [windows]).ok()
    assert "0 sources changed, 1 unchanged" in result.out


def test_only_cuda_sources_of_nvcc_count(tmp_path):
    others = [
        entry("/p/host.cpp", "-arch=sm_80"),
        entry("/p/device.cpp", "-x cu -arch=sm_80"),
        {"directory": "/p", "file": "a.c", "command": "gcc -I /usr/lib/nvcc -c a.c"},
        {"directory": "/p", "file": "b.cu", "command": "clang++ --offload-arch=gfx942 -c b.cu"},
    ]
    result = diff_entries(tmp_path, others, others, "--json")
    result.warns("left out 1 .cu file that nvcc does not compile as CUDA, such as /p/b.cu")
    assert json.loads(result.out)["after"]["compiles"] == 1


def test_a_source_of_an_unknown_compiler_is_no_pass(tmp_path):
    unknown = {"directory": "/p", "file": "b.cu", "command": "cudawrap -c b.cu"}
    entries = [entry("/p/a.cu", "-arch=sm_80"), unknown]
    assert diff_entries(tmp_path, entries, entries).fails("cannot tell which GPUs").status == 2
    (tmp_path / "policy").write_text("smfit-policy 1\ngap all in b.cu")
    assert diff_entries(tmp_path, entries, entries, "--policy", "policy").status == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-arch=sm_8.0", '"sm_8.0" is not one of nvcc\'s architectures'),
        ("-arch=80-real", '"80-real" is not one of'),
        ("-gencode arch=compute_80", "needs an arch and a code"),
        ("-gencode arch=sm_80,code=sm_80", 'nvcc takes compute_<N> and not "sm_80"'),
        ("-code=sm_80", "-code needs -arch"),
        ("-DA='b", "a ' is never closed"),
        ("-optf missing", "missing: cannot be opened: No such file"),
        ("@.", "not a regular file"),
        ("@loop", "nested deeper than the limit of 8"),
        ("@wide", "pass the limit of 16 MiB"),
    ],
)
def test_a_bad_command_is_named(tmp_path, flags, cause):
    (tmp_path / "loop").write_text("@loop")
    (tmp_path / "wide").write_text("@empty " * 5000)
    (tmp_path / "empty").touch()
    result = diff_entries(tmp_path, OTHER, [entry("/p/k.cu", flags, tmp_path)])
    assert (result.status, result.out) == (2, "")
    result.fails("smfit: after.json: /p/k.cu: ", cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        ('{"version": 1}', "should be a list"),
        ("[]", "nvcc compiles no CUDA source"),
        ('[{"directory": "/p"}]', 'entry 1: the field "file" is missing'),
        ('[{"directory": "/p", "file": "k.cu"}]', 'the field "command" is missing'),
        ('[{"directory": "/p", "file": "k.cu", "command": "nvcc -arch"}]', "-arch has no value"),
        (
            '[{"directory": "/p", "file": "k.cu", "command": "/gone/nvcc -arch=all k.cu"}]',
            "`/gone/nvcc --dryrun -c smfit.cu -arch=all` does not tell them",
        ),
    ],
)
def test_a_bad_database_is_named(tmp_path, text, cause):
    (tmp_path / "compile_commands.json").write_text(text)
    result = diff(write(tmp_path / "good.json", OTHER), tmp_path)
    assert result.fails(f"{tmp_path}/compile_commands.json: ", cause).status == 2


def test_a_build_folder_without_a_database(tmp_path):
    (tmp_path / "CMakeCache.txt").touch()
    assert diff(tmp_path, tmp_path).fails("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON").status == 2


def test_a_folder_of_windows_that_ends_in_a_backslash(tmp_path):
    command = r'nvcc.exe -I"C:\my dir\\" -DNAME=\"x\" -arch=sm_80 -c C:\p\a.cu'
    before = [{"directory": "C:/p", "file": "C:/p/a.cu", "command": command}]
    after = [before[0] | {"command": command.replace("sm_80", "sm_90")}]
    result = diff_entries(tmp_path, before, after, "--json", "--gpus", "8.0")
    assert json.loads(result.out)["lost"] == ["8.0"]


def test_a_build_by_custom_commands_is_pointed_to_its_binaries(tmp_path):
    host = [{"directory": "/p", "file": "a.c", "command": "gcc -c a.c"}]
    diff_entries(tmp_path, host, host).fails("FindCUDA", "the built files")


@pytest.mark.parametrize("spelling", ["--cuda-gpu-arch", "--offload-arch"])
def test_clang_is_asked_whether_it_adds_ptx(tmp_path, spelling):
    clang = platforms.find_clang() or pytest.skip("clang for CUDA is not installed")
    (tmp_path / "a.cu").touch()
    command = f"{clang} {spelling}=sm_80 -nocudainc -nocudalib -c a.cu"
    steps = run(*command.split(), "-###", cwd=tmp_path).err
    wanted = ["8.0-virtual", "8.0"] if re.search("kind=ptx|profile=compute", steps) else ["8.0"]
    compiled = {"directory": str(tmp_path), "file": "a.cu", "command": command}
    result = diff_entries(
        tmp_path, [entry(f"{tmp_path}/a.cu", "-arch=sm_75")], [compiled], "--json"
    )
    assert json.loads(result.out)["sources"][0]["after"] == wanted
