"""Configures and builds, and reads the images out of the objects."""

import pytest

from devtools.matrix import GENERATORS
from support import fatbin
from support.project import OPENING
from support.tools import in_ci, literal, run

pytestmark = pytest.mark.build

HOPPER = "add_library(ops a.cu)\nsmfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)\n"


@pytest.mark.parametrize(
    ("cuda", "gpus", "images"),
    [
        (
            "13.0",
            "8.6 9.0 10.0f 12.0+PTX",
            {
                "entry": {"8.6", "9.0", "10.0f", "12.0", "12.0-virtual"},
                "gemm_sm90": {"9.0a"},
                "gemm_sm100": {"10.0f"},
                "gemm": {"8.0", "12.0(8.0)", "8.0-virtual"},
            },
        ),
        pytest.param(
            "12.9",
            "7.5 10.3 Thor 12.0",
            {
                "entry": {"7.5", "10.1", "10.3", "12.0"},
                "gemm_sm100": {"10.0f", "10.1f"},
                "gemm": {"7.5", "12.0(8.0)"},
            },
            marks=pytest.mark.matrix,
        ),
        pytest.param(
            "12.8",
            "10.0 11.0",
            {"entry": {"10.0", "10.1"}, "gemm_sm100": {"10.0a", "10.1a"}},
            marks=pytest.mark.matrix,
        ),
        pytest.param(
            "12.4",
            "all-major",
            {
                "entry": {"7.5", "8.0", "9.0", "9.0-virtual"},
                "gemm_sm90": {"9.0a"},
                "gemm": {"7.5", "8.0", "8.0-virtual"},
            },
            marks=pytest.mark.matrix,
        ),
    ],
)
def test_the_opening_example(project, cuda, gpus, images):
    project.cuda = cuda
    project.configure(OPENING, SMFIT_GPUS=gpus).ok()
    project.build()
    assert project.built() == images
    every = sorted(image for of_file in images.values() for image in of_file)
    assert fatbin.images(project.binary / "libops.so") == every


@pytest.mark.parametrize("generator", in_ci(GENERATORS, "Ninja"))
def test_a_second_configure_rebuilds_nothing(project, generator):
    project.generator = generator
    project.write("a.cu", '#include "ops.smfit.h"\n' + fatbin.marked_source("a"))
    project.configure(HOPPER, SMFIT_GPUS="8.0 9.0").ok()
    project.build()
    assert project.built() == {"a": {"8.0", "9.0"}, "h": {"9.0a"}}
    files = [*project.objects("ops"), *project.binary.glob("smfit-*.json")]
    files += project.binary.glob("smfit-generated/ops/*")
    before = project.commands(), [path.stat().st_mtime_ns for path in files]

    project.configure().ok()
    project.build()
    assert (project.commands(), [path.stat().st_mtime_ns for path in files]) == before


def test_sources_that_come_later_and_from_elsewhere(project):
    project.lists("add_library(ops a.cu old.cu)\nsmfit_target(ops)", folder="lib")
    project.lists(
        """
        smfit_kernel(ops hopper SOURCES h.cu ../lib/old.cu ARCHS 9.0a)
        target_sources(ops PRIVATE b.cu)""",
        folder="more",
    )
    project.write("with space.cu", fatbin.marked_source("spaced"))
    project.write("genex.cu", fatbin.marked_source("genex"))
    project.write("cuda.cpp", fatbin.marked_source("cpp"))
    project.configure(
        """
        add_subdirectory(lib)
        add_subdirectory(more)
        smfit_kernel(ops hopper SOURCES "with space.cu")
        target_sources(ops PRIVATE cuda.cpp "$<$<BOOL:1>:${CMAKE_SOURCE_DIR}/genex.cu>")
        set_source_files_properties(cuda.cpp TARGET_DIRECTORY ops PROPERTIES LANGUAGE CUDA)
        cmake_language(DEFER CALL target_sources ops PRIVATE deferred.cu)""",
        SMFIT_GPUS="9.0",
    ).ok()
    project.build()
    assert project.built() == {
        **{name: {"9.0"} for name in ("a", "b", "cuda", "genex", "deferred")},
        **{name: {"9.0a"} for name in ("h", "old", "with_space")},
    }


def test_generated_sources(project):
    project.write("template.in", fatbin.marked_source("made"))
    generate = """
        add_custom_command(OUTPUT {0} COMMAND ${{CMAKE_COMMAND}} -E copy
                           "${{CMAKE_SOURCE_DIR}}/template.in" {0})"""
    code = "add_library(ops missing_a.cu)\nsmfit_kernel(ops k SOURCES missing_k.cu ARCHS 9.0a)"
    project.lists(code + generate.format("missing_a.cu") + generate.format("missing_k.cu"), "sub")
    project.configure("add_subdirectory(sub)", SMFIT_GPUS="9.0").ok()
    for _ in range(2):
        project.build()
        assert project.built() == {"missing_a": {"9.0"}, "missing_k": {"9.0a"}}
        project.configure().ok()


def test_a_kernel_with_no_image_is_not_compiled(project):
    project.write("h.cu", "#error never compiled")
    project.configure(
        """
        add_library(ops a.cu h.cu)
        smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a TARGET_DEFINITIONS WITH_HOPPER)
        add_library(nothing_left SHARED)
        smfit_kernel(nothing_left hopper SOURCES h.cu ARCHS 9.0a)""",
        SMFIT_GPUS="8.0",
    ).ok()
    project.build()
    assert project.built() == {"a": {"8.0"}}
    assert "WITH_HOPPER" not in project.commands()["a.cu"]
    assert fatbin.images(project.binary / "libnothing_left.so") == []


def test_one_file_in_several_targets(project):
    project.configure(
        """
        add_library(ops OBJECT)
        smfit_kernel(ops k SOURCES k.cu ARCHS 9.0a)
        add_library(other MODULE k.cu)
        smfit_target(other GPUS 8.6)
        add_library(plain k.cu)
        set_target_properties(plain PROPERTIES CUDA_ARCHITECTURES 80-real)""",
        SMFIT_GPUS="9.0",
    ).ok()
    project.build()
    built = [project.built(target)["k"] for target in ("ops", "other", "plain")]
    assert built == [{"9.0a"}, {"8.6"}, {"8.0"}]


def test_options_and_definitions(project):
    text = "a b>c;d 'e'"
    project.write(
        "k.cu",
        """#include <cstdio>
        static_assert(OWN == 2 && OPTION == 3 && IN_SHELL == 4 && BY_CONFIG == 5 && EVERYWHERE);
        void print() { std::puts(TEXT); }""",
    )
    project.write(
        "main.cpp",
        """#if defined(OWN) || defined(OPTION) || !EVERYWHERE
        #error
        #endif
        void print();
        int main() { print(); }""",
    )
    definition = literal(f'TEXT="{text}"'.replace(";", "\\;"))
    project.configure(
        f"""
        add_executable(ops main.cpp)
        target_compile_features(ops PRIVATE cuda_std_17)
        smfit_kernel(ops k SOURCES k.cu TARGET_DEFINITIONS EVERYWHERE
          DEFINITIONS "UNUSED;-DOWN=2" {definition}
          OPTIONS "-D;OPTION=3" "SHELL:-D IN_SHELL=4" $<$<CONFIG:Debug>:-DBY_CONFIG=5>)""",
        SMFIT_GPUS="8.0",
        CMAKE_BUILD_TYPE="Debug",
    ).ok()
    project.build()
    assert run(project.binary / "ops").ok().out == f"{text}\n"


def test_a_file_in_several_kernels_gets_the_union(project):
    check = "#if !A || !B || !A_OPTION || defined(C)\n#error\n#endif\n"
    project.write("s.cu", check + fatbin.marked_source("s"))
    project.configure(
        """
        add_library(ops)
        smfit_kernel(ops a SOURCES s.cu a.cu ARCHS 9.0a DEFINITIONS A OPTIONS -DA_OPTION)
        smfit_kernel(ops b SOURCES s.cu ARCHS 8.0+PTX FALLBACK_FOR a DEFINITIONS A=1 B)
        smfit_kernel(ops c SOURCES s.cu ARCHS 12.0f DEFINITIONS C)""",
        SMFIT_GPUS="8.0 9.0",
    ).ok()
    project.build()
    assert project.built() == {"s": {"8.0", "9.0a"}, "a": {"9.0a"}}


@pytest.mark.configure
@pytest.mark.parametrize(
    ("gpus", "first", "second", "message"),
    [
        ("10.0", "ARCHS 10.0", "ARCHS 10.0f", "10.0 and 10.0f are cubins for the same GPU"),
        ("9.0", "ARCHS 9.0", "ARCHS 8.0+PTX", "9.0(8.0) and 9.0 are cubins for the same GPU"),
        ("10.3", "ARCHS 10.0f", "ARCHS 8.0+PTX", "10.3 would load 10.3(8.0), but a needs 10.0f"),
        ("10.3", "ARCHS 10.0f", "ARCHS 10.3", "10.3 would load 10.3, but a needs 10.0f"),
        ("9.0", "DEFINITIONS N=1", "DEFINITIONS N=2", "define both N=1 and N=2"),
    ],
)
def test_kernels_that_cannot_share_a_file(project, gpus, first, second, message):
    code = f"""
        add_library(ops)
        smfit_kernel(ops a SOURCES s.cu {first})
        smfit_kernel(ops b SOURCES s.cu {second})"""
    project.configure(code, SMFIT_GPUS=gpus).fails('s.cu" is in the kernels a, b of ops', message)


@pytest.mark.parametrize(
    "code",
    [
        "add_library(i INTERFACE)\ntarget_sources(i INTERFACE u.cu)\ntarget_link_libraries(ops i)",
        "set_property(TARGET ops PROPERTY NAME_ u)\n# u.cu\n"
        'target_sources(ops PRIVATE "$<TARGET_PROPERTY:ops,NAME_>.cu")',
    ],
)
def test_a_source_that_the_plan_cannot_see_fails_to_compile(project, code):
    project.configure(HOPPER + code, SMFIT_GPUS="9.0").ok()
    result = project.try_build()
    assert result.status != 0
    assert "smfit: this source is not in the plan" in result.out + result.err


def test_a_unity_build_keeps_the_files_apart(project):
    project.configure(HOPPER, SMFIT_GPUS="9.0", CMAKE_UNITY_BUILD="ON").ok()
    project.build()
    assert project.built() == {"a": {"9.0"}, "h": {"9.0a"}}


def test_a_relocatable_dependency_is_linked_for_the_request(project):
    project.write("main.cu", "void use();\nint main() { use(); }")
    project.write("r.cu", "__global__ void kept() {}\nvoid use() { kept<<<1, 1>>>(); }")
    project.configure(
        """
        add_library(rdc STATIC r.cu)
        set_target_properties(rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 80)
        add_executable(ops main.cu)
        target_link_libraries(ops PRIVATE rdc)
        smfit_target(ops GPUS 8.0)"""
    ).ok()
    project.build()
    linked = project.device_link("ops")
    assert fatbin.images(linked) == ["8.0"]
    assert b"kept" in linked.read_bytes()
