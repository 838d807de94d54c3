"""Which input wins, and which GPUs it names."""

import pytest

from support.tools import in_ci

pytestmark = pytest.mark.script

ASK = "smfit_requested_gpus(gpus ENTRIES entries SOURCE source)\nshow(gpus entries source)"
TARGET = "add_library(ops a.cu)\nsmfit_target(ops)\n"
DEFAULT = "the default, all-major"

# In order of precedence: name, whether it is in the environment, value, GPU, name in the report.
INPUTS = [
    ("SMFIT_GPUS", False, "7.5", "7.5", "SMFIT_GPUS"),
    ("SMFIT_GPUS", True, "8.0", "8.0", "SMFIT_GPUS in the environment"),
    ("CMAKE_CUDA_ARCHITECTURES", False, "86-real", "8.6", "CMAKE_CUDA_ARCHITECTURES"),
    ("CUDAARCHS", True, "87", "8.7", "CMAKE_CUDA_ARCHITECTURES, set by CUDAARCHS"),
    ("TORCH_CUDA_ARCH_LIST", False, "8.9", "8.9", "TORCH_CUDA_ARCH_LIST"),
    ("TORCH_CUDA_ARCH_LIST", True, "9.0", "9.0", "TORCH_CUDA_ARCH_LIST in the environment"),
    ("CMAKE_CUDA_FLAGS", False, "-O3 -arch=sm_100 -Xcompiler -march=native", "10.0", None),
]


@pytest.mark.parametrize("first", range(len(INPUTS)))
def test_the_first_input_wins(script, first):
    env = {name: text for name, in_env, text, *_ in INPUTS[first:] if in_env}
    variables = {name: text for name, in_env, text, *_ in INPUTS[first:] if not in_env}
    result = script(ASK, env=env, **variables).with_notes()
    name, _, _, gpu, source = INPUTS[first]
    assert (result["gpus"], result["source"]) == ([gpu], [source or name])


def test_inputs_without_entries_are_not_set(script):
    result = script(
        ASK,
        env={"SMFIT_GPUS": " ", "CUDAARCHS": ""},
        SMFIT_GPUS="[];",
        CMAKE_CUDA_ARCHITECTURES="off",
        CMAKE_CUDA_FLAGS="-O3",
    ).ok()
    assert result["source"] == [DEFAULT]
    assert " ".join(result["gpus"]) == "7.5 8.0 8.6 8.9 9.0 10.0 10.3 11.0 12.0 12.1"


def test_only_a_loser_that_disagrees_gets_a_line(script):
    result = script(
        f"{ASK}\n{ASK}",
        SMFIT_GPUS="9.0+PTX",
        CMAKE_CUDA_ARCHITECTURES="RAPIDS",
        TORCH_CUDA_ARCH_LIST="90",
        CMAKE_CUDA_FLAGS="-O3 -gencode arch=compute_80,code=sm_80",
    ).with_notes()
    assert result.err.splitlines() == [
        'smfit: "RAPIDS" from CMAKE_CUDA_ARCHITECTURES is not used: SMFIT_GPUS comes first',
        'smfit: "-gencode arch=compute_80,code=sm_80" from CMAKE_CUDA_FLAGS is not used: '
        "SMFIT_GPUS comes first",
    ]


def test_settings_are_read_at_each_call(script):
    result = script(
        """
        set(ENV{TORCH_CUDA_ARCH_LIST} 8.0)
        smfit_requested_gpus(first)
        set(SMFIT_GPUS 9.0)
        smfit_requested_gpus(second)
        unset(SMFIT_GPUS)
        set(ENV{TORCH_CUDA_ARCH_LIST} 8.6)
        smfit_requested_gpus(third)
        show(first second third)"""
    ).with_notes()
    assert result.values == {"first": ["8.0"], "second": ["9.0"], "third": ["8.6"]}


@pytest.mark.parametrize(
    ("cuda", "text", "gpus", "entries"),
    [
        ("13.0", "120 10.0f sm_90a", "9.0 10.0 10.3 12.0", "9.0a 10.0f 12.0+PTX"),
        ("13.0", "80-virtual 10.3(10.0f) 10.1a", "8.0 10.3 11.0", "8.0-virtual 10.3(10.0f) 11.0a"),
        ("12.9", "10.0f Thor", "10.0 10.1 10.3", "10.0f 10.1"),
        ("12.8", "Blackwell", "10.0 12.0", "10.0 12.0+PTX"),
        ("12.4", "Blackwell Pascal", "6.0 6.1", "6.0 6.1+PTX"),
    ],
)
def test_named_gpus(script, cuda, text, gpus, entries):
    result = script(ASK, cuda=cuda, SMFIT_GPUS=text).ok()
    assert (result["gpus"], result["entries"]) == (gpus.split(), entries.split())


@pytest.mark.parametrize(
    ("cuda", "text", "message"),
    [
        ("13.0", "7.0+PTX", "which CUDA 13.0 no longer supports (its oldest is 7.5)"),
        ("13.0", "V100", 'asks for 7.0 (as "V100")'),
        ("13.0", "11.8", "which is no GPU that CUDA 13.0 knows"),
        ("12.4", "12.0", "which is newer than the toolkit, CUDA 12.4"),
        ("12.8", "10.0f", "CUDA 12.8 has no f form of 10.0"),
    ],
)
def test_an_entry_that_the_toolkit_lacks(script, cuda, text, message):
    options = {"cuda": cuda, "SMFIT_GPUS": f"9.0 {text}"}
    script(ASK, **options).fails("SMFIT_GPUS asks for", message, "SMFIT_SKIP_UNSUPPORTED=ON")
    result = script(ASK, SMFIT_SKIP_UNSUPPORTED="yes", **options).warns(message)
    assert result["entries"] == {
        "7.0+PTX": ["7.5", "8.0-virtual", "9.0+PTX"],
        "V100": ["7.5", "9.0"],
    }.get(text, ["9.0"])
    assert result.err.count("smfit:") == 1


@pytest.mark.parametrize("text", ["7.0", "Volta"])
def test_a_request_that_ends_empty(script, text):
    script(ASK, SMFIT_GPUS=text, SMFIT_SKIP_UNSUPPORTED="ON").fails(f'"{text}"', "is empty")


@pytest.mark.parametrize("pair", ["8.0(9.0)", "10.0a(9.0a)", "12.0a(10.0f)", "10.0f(8.0)"])
def test_a_refused_pair_is_never_skipped(script, pair):
    script(ASK, SMFIT_GPUS=f"8.0 {pair}", SMFIT_SKIP_UNSUPPORTED="ON").fails(pair, "cannot compile")


@pytest.mark.configure
@pytest.mark.parametrize(
    ("arguments", "entries"),
    [
        ("GPUS all-major MIN 8.6", "8.6 9.0 10.0 11.0 12.0+PTX"),
        ("GPUS all-major MIN 8.7", "8.9 9.0 10.0 11.0 12.0+PTX"),
        ("GPUS all-major MIN sm_121", "12.1+PTX"),
        ("GPUS all MIN 103", "10.3 11.0 12.0+PTX 12.1"),
        ("GPUS Turing Ampere MIN 8.6", "8.6+PTX"),
        ("GPUS 7.5+PTX 9.0 MIN 8.0 TRIM", "8.0-virtual 9.0+PTX"),
        ("GPUS 7.5 8.0 9.0 MIN 8.6 TRIM", "8.6 9.0"),
        ("GPUS 10.0f MIN 10.3 TRIM", "10.3f"),
    ],
)
def test_min_trims(project, arguments, entries):
    code = f"""
        add_library(ops a.cu)
        smfit_target(ops {arguments})
        set(SMFIT_GPUS 8.0)
        smfit_requested_gpus(gpus TARGET ops ENTRIES entries)
        show(entries)"""
    result = project.configure(code).ok()
    assert result["entries"] == entries.split()
    assert ("below the target's MIN" in result.out) == ("TRIM" in arguments)


@pytest.mark.configure
def test_min_counts_thor_as_11(project):
    project.cuda = "12.9"
    project.configure("add_library(ops a.cu)\nsmfit_target(ops GPUS all MIN 10.3)").ok()
    assert project.plan()["request"]["gpus"] == ["10.1", "10.3", "12.0", "12.1"]


@pytest.mark.configure
def test_an_explicit_entry_below_min(project):
    project.lists("add_library(ops a.cu)\nsmfit_target(ops MIN 8.0)")
    message = "SMFIT_GPUS asks for 7.5, which is below the target's MIN 8.0"
    project.configure(SMFIT_GPUS="7.5 9.0").fails(message, "TRIM")
    project.configure(SMFIT_SKIP_UNSUPPORTED="ON").warns(message)
    assert project.plan()["request"]["gpus"] == ["9.0"]
    project.configure(SMFIT_GPUS="Turing").fails("no GPU is left under CUDA 13.0 and MIN 8.0")


@pytest.mark.configure
def test_gpus_on_the_command_come_first(project):
    result = project.configure("add_library(ops a.cu)\nsmfit_target(ops GPUS 8.0)", SMFIT_GPUS="9")
    assert (
        '"9" from SMFIT_GPUS is not used: GPUS of smfit_target(ops) comes first' in result.ok().out
    )
    assert project.plan()["request"]["gpus"] == ["8.0"]


@pytest.mark.configure
@pytest.mark.parametrize(
    ("code", "options", "source"),
    [
        ("", {}, DEFAULT),
        ("", {"CMAKE_CUDA_ARCHITECTURES": "75"}, "CMAKE_CUDA_ARCHITECTURES"),
        ("", {"CMAKE_CUDA_ARCHITECTURES": "OFF"}, DEFAULT),
        ("set(CMAKE_CUDA_ARCHITECTURES 75)", {}, "CMAKE_CUDA_ARCHITECTURES"),
        (
            'set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "CUDA architectures" FORCE)',
            {},
            "CMAKE_CUDA_ARCHITECTURES",
        ),
        # What find_package(Torch) does.
        (
            "set(CMAKE_CUDA_ARCHITECTURES OFF)",
            {"CMAKE_CUDA_ARCHITECTURES": "86", "TORCH_CUDA_ARCH_LIST": "9.0"},
            "CMAKE_CUDA_ARCHITECTURES",
        ),
        (
            "set(CMAKE_CUDA_ARCHITECTURES OFF)",
            {"TORCH_CUDA_ARCH_LIST": "9"},
            "TORCH_CUDA_ARCH_LIST",
        ),
        (
            "",
            {"fresh": True, "env": {"CUDAARCHS": "75"}},
            "CMAKE_CUDA_ARCHITECTURES, set by CUDAARCHS",
        ),
        # CMake takes these flags for the default architecture, and loses the suffix.
        (
            "",
            {"fresh": True, "CMAKE_CUDA_FLAGS": "-gencode arch=compute_90a,code=sm_90a"},
            "CMAKE_CUDA_FLAGS",
        ),
    ],
)
def test_cmakes_own_default_is_no_choice(project, code, options, source):
    project.lists(f"{code}\n{TARGET}")
    for result in (project.configure(**options), project.configure()):
        assert f"(from {source})" in result.ok().out


@pytest.mark.build
@pytest.mark.parametrize("generator", in_ci(["Ninja", "Unix Makefiles"], "Ninja"))
@pytest.mark.parametrize(
    "name", ["SMFIT_GPUS", pytest.param("TORCH_CUDA_ARCH_LIST", marks=pytest.mark.matrix)]
)
def test_the_environment_is_remembered(project, generator, name):
    project.generator = generator
    project.configure(TARGET, env={name: "8.0;\n8.6"}).ok()
    for env in ({}, {name: "9.0"}):
        project.lists(TARGET)
        assert "Configuring done" in project.build(env=env).out
        assert project.built() == {"a": {"8.0", "8.6"}}

    project.configure(env={name: "9.0"}).ok()
    assert project.plan()["request"]["gpus"] == ["9.0"]

    project.lists(f"set(ENV{{{name}}} 8.9)\n{TARGET}").build()
    assert project.built() == {"a": {"8.9"}}


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("cubins;80;90a;120+PTX", "8.0 9.0a 12.0+PTX"),
        ("80, 90-virtual, sm_100 CUBINS", "8.0 9.0-virtual 10.0"),
    ],
)
def test_the_word_cubins(script, text, entries):
    assert script(ASK, SMFIT_GPUS=text).ok()["entries"] == entries.split()


def test_cubins_of_an_empty_list_are_no_choice(script):
    code = 'smfit_intersect(images GPUS cubins "")\nshow(images)'
    assert script(code, SMFIT_GPUS="80").ok()["images"] == ["8.0-virtual", "8.0"]
    script(ASK, SMFIT_GPUS="cubin 80").fails("Did you mean cubins?")
