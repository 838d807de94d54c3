"""A project's default list, and the choices that come before it."""

import pytest

from support.project import LOAD

pytestmark = pytest.mark.configure

LIST = "6.0 7.0 8.0 9.0 10.0 12.0+PTX"
OPS = f"add_library(ops a.cu)\nsmfit_target(ops DEFAULT_GPUS {LIST})"
ENTRIES = "smfit_requested_gpus(gpus ENTRIES entries SOURCE source)\nshow(entries source)"


def entries(project):
    return " ".join(project.plan()["request"]["entries"])


@pytest.mark.script
@pytest.mark.parametrize(
    ("cuda", "given", "wanted"),
    [
        ("12.9", LIST, LIST),
        ("12.4", LIST, "6.0 7.0 8.0 9.0+PTX"),
        ("13.0", LIST, "7.5 8.0 9.0 10.0 12.0+PTX"),
        ("13.0", "7.0 8.0 9.0", "7.5 8.0 9.0"),
        ("13.0", "70;80", "7.5 8.0+PTX"),
        ("13.0", "7.0+PTX", "7.5+PTX"),
        ("13.0", "6.0 7.2 8.0", "8.0"),
        ("13.0", "6.0+PTX 8.0 9.0a", "7.5-virtual 8.0 9.0-virtual 9.0a"),
        ("12.8", "9.0a 10.0f 12.1", "9.0a 10.0"),
    ],
)
def test_it_is_trimmed_to_the_toolkit(script, cuda, given, wanted):
    result = script(ENTRIES, cuda=cuda, SMFIT_DEFAULT_GPUS=given).ok()
    assert result["entries"] == wanted.split()
    assert result["source"] == ["the default, SMFIT_DEFAULT_GPUS"]


@pytest.mark.script
def test_skipping_keeps_later_gpus_and_shows_no_stack(script):
    result = script(
        ENTRIES, cuda="12.4", SMFIT_GPUS="8.0 9.0 12.0+PTX", SMFIT_SKIP_UNSUPPORTED="ON"
    )
    assert result.warns("asks for 12.0")["entries"] == ["8.0", "9.0+PTX"]
    assert ".cmake" not in result.err


def test_the_report_has_one_line_for_what_it_loses(project):
    project.cuda = "12.4"
    out = project.configure(OPS.replace("DEFAULT_GPUS", "MIN 7.0 DEFAULT_GPUS")).ok().out
    assert entries(project) == "7.0 8.0 9.0+PTX"
    assert [line for line in out.splitlines() if "note:" in line] == [
        "--   note: the default list loses 6.0 10.0 12.0+PTX under CUDA 12.4 and MIN 7.0, "
        "and its PTX moves to 9.0"
    ]


@pytest.mark.parametrize("name", ["SMFIT_GPUS", "CMAKE_CUDA_ARCHITECTURES", "TORCH_CUDA_ARCH_LIST"])
def test_any_choice_comes_first(project, name):
    project.configure(f"set({name} 86-real)\n{OPS}", SMFIT_DEFAULT_GPUS="7.5").ok()
    assert entries(project) == "8.6"


def test_a_mistake_in_it_shows_when_it_is_not_used(project):
    project.configure(OPS.replace("8.0", "8.o"), SMFIT_GPUS="9.0").fails('"8.o" in DEFAULT_GPUS')
    late = f"add_library(ops)\nsmfit_kernel(ops k SOURCES k.cu)\n{OPS.splitlines()[1]}"
    project.configure(late).fails("comes after the target's request was fixed")


@pytest.mark.parametrize("cmake", ["oldest", "newest"], indirect=True)
@pytest.mark.parametrize(
    ("cached", "typed", "wanted"),
    [("80", "75", "7.5+PTX"), ("75", None, "7.5+PTX"), (None, None, "7.5 8.0 9.0 10.0 12.0+PTX")],
)
def test_only_what_cmake_filled_in_is_no_choice(project, cached, typed, wanted):
    own = f'set(CMAKE_CUDA_ARCHITECTURES {cached} CACHE STRING "CUDA architectures")\n'
    start = f"cmake_minimum_required(VERSION 3.20)\n{own * bool(cached)}project(demo CUDA)\n"
    project.lists(OPS, start=start + LOAD)
    project.configure(fresh=True, **({"CMAKE_CUDA_ARCHITECTURES": typed} if typed else {})).ok()
    assert entries(project) == wanted
    project.configure().ok()
    assert entries(project) == wanted


def test_a_later_choice_by_the_property_is_honoured_or_stops(project):
    later = f"{OPS}\nset_target_properties(ops PROPERTIES CUDA_ARCHITECTURES 90a-real)"
    project.configure(later).fails('CUDA_ARCHITECTURES of ops is set to "90a-real" after')
    project.configure(SMFIT_GPUS="9.0a").ok()
