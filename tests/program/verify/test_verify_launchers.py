"""VERIFY finds a launcher that files with different images share. test_gpu.py runs such files."""

import shutil

import pytest

from support import checked_in
from support.program import program
from support.tools import cmake_program, run
from support.verified import configure, fails, findings, passes, warns

pytestmark = pytest.mark.build

full = pytest.mark.full

KEEP = "__attribute__((noinline))"
HEADERS = {
    "template": f"""
        template <class T> __global__ void fill(T* out) {{ *out = 1; }}
        template <class T> {KEEP} void launch(T* out) {{ fill<<<1, 1>>>(out); }}""",
    "inline": f"""
        static __global__ void fill(int* out) {{ *out = 1; }}
        {KEEP} inline void launch(int* out) {{ fill<<<1, 1>>>(out); }}""",
    "through a static helper": f"""
        static __global__ void fill(int* out) {{ *out = 1; }}
        static {KEEP} void helper(int* out) {{ fill<<<1, 1>>>(out); cudaGetLastError(); }}
        {KEEP} inline void launch(int* out) {{ helper(out); }}""",
    "through a table": f"""
        static __global__ void fill(int* out) {{ *out = 1; }}
        static __global__ void clear(int* out) {{ *out = 0; }}
        {KEEP} inline void launch(int* out) {{
          static void (*kernels[])(int*) = {{fill, clear}};
          kernels[out != nullptr]<<<1, 1>>>(out);
        }}""",
    "template kernel": """
        template <class T> __global__ void fill(T* out) { *out = 1; }
        static void launch(int* out) { fill<<<1, 1>>>(out); }""",
    "static": f"""
        static __global__ void fill(int* out) {{ *out = 1; }}
        {KEEP} inline int* same(int* out) {{ return cudaGetLastError() ? nullptr : out; }}
        static {KEEP} void launch(int* out) {{ fill<<<1, 1>>>(same(out)); }}""",
    "of an extern kernel": f"""
        __global__ void kernel_dep(int* out);
        {KEEP} inline void launch(int* out) {{ kernel_dep<<<1, 1>>>(out); }}""",
}


@pytest.fixture
def cmake():
    return cmake_program("newest")


def share(project, header, first="8.0", second="9.0a", kind="SHARED", more="", **variables):
    project.write("launch.cuh", HEADERS[header])
    for name in ("first", "second"):
        project.write(f"{name}.cu", f'#include "launch.cuh"\nvoid {name}(int* p) {{ launch(p); }}')
    code = f"""add_library(ops {kind})
        smfit_target(ops VERIFY)
        smfit_kernel(ops one SOURCES first.cu ARCHS {first})
        smfit_kernel(ops two SOURCES second.cu ARCHS {second})\n{more}"""
    configure(project, code, **variables).ok()


@pytest.mark.parametrize(
    ("header", "cuda", "build_type"),
    [
        pytest.param(
            header, cuda, build_type, marks=[] if turn == index % 4 else pytest.mark.matrix
        )
        for index, header in enumerate(list(HEADERS)[:4])
        for turn, (cuda, build_type) in enumerate(
            [("13.0", ""), ("12.4", "Release"), ("13.2", "Release"), ("12.9", "")]
        )
    ],
)
def test_the_winning_copy_has_no_code(project, header, cuda, build_type):
    project.cuda = cuda
    share(project, header, CMAKE_BUILD_TYPE=build_type)
    finding = fails(project)
    assert 'first.cu (kernel "one" of ops), built for 8.0, and second.cu (kernel "two"' in finding
    assert "launch<int>(int*)" in finding if header == "template" else "launch(int*)" in finding
    assert "the second has lost its code for 9.0." in finding
    assert "Make the launcher static" in finding


def test_the_winning_copy_runs_there_too(project):
    share(project, "template", first="8.0+PTX")
    finding = warns(project)
    assert "share void launch<int>(int*). The linker kept the first file's copy" in finding


@pytest.mark.parametrize(("cuda", "shared"), [("12.9", True), ("13.0", False)])
def test_a_template_kernel_is_shared_unless_its_stub_is_static(project, cuda, shared):
    project.cuda = cuda
    share(project, "template kernel")
    if shared:
        finding = fails(project)
        assert "share void fill<int>(int*)." in finding
        assert "-static-global-template-stub=true" in finding
        share(project, "template kernel", CMAKE_CUDA_FLAGS="-static-global-template-stub=true")
    passes(project)


@pytest.mark.parametrize(
    ("header", "settings"),
    [
        ("static", {}),
        ("inline", {"first": "9.0a"}),
        ("of an extern kernel", {"more": "target_sources(ops PRIVATE kernel.cu)"}),
        ("template", {"more": "smfit_target(ops RDC)"}),
    ],
    ids=["static", "same images", "extern kernel", "template kernel with RDC"],
)
def test_what_is_no_shared_launcher(project, header, settings):
    project.write("kernel.cu", "__global__ void kernel_dep(int* out) { *out = 1; }")
    share(project, header, **settings)
    passes(project)


def test_an_archive_has_no_winner_yet(project):
    share(project, "inline", kind="STATIC")
    assert "The link that takes them keeps one copy" in warns(project)


@pytest.mark.parametrize("linker", ["bfd", "lld", pytest.param("gold", marks=full)])
def test_the_linker_decides_and_not_the_order_in_the_archive(project, linker):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"ld.{linker} is not installed")
    # The program pulls second.cu, which pulls first.cu. The winner has code for all GPUs.
    project.write("main.cpp", "void second(int*);\nint main() { second(nullptr); }")
    more = f"""add_executable(app main.cpp)
        smfit_target(app VERIFY)
        target_link_libraries(app PRIVATE ops)
        target_link_options(app PRIVATE -s -fuse-ld={linker})"""
    share(project, "inline", second="8.0+PTX", kind="STATIC", more=more)
    second = (project.source / "second.cu").read_text()
    project.write("second.cu", f"{second}\nvoid first(int*);\nvoid pull() {{ first(nullptr); }}")
    _, finding = findings(project.build())
    assert finding.startswith("smfit: warning: VERIFY of app: second.cu")


def test_a_relocatable_winner_and_a_whole_loser(project):
    share(project, "inline", first="8.0 RDC")
    assert fails(project).startswith("smfit: error: VERIFY of ops: first.cu")


@full
@pytest.mark.parametrize("cuda", ["12.4", "12.9", "13.0"])
def test_cub_and_thrust(tmp_path, cuda):
    """smfit keeps its own files apart. Those of a plain library it can only report."""
    cmake = cmake_program("any")
    source = "tests/projects/shared_launchers"
    checked_in.build(cmake, source, tmp_path, cuda, "verified", SMFIT_PROGRAM=program())
    result = run(cmake, "--build", tmp_path, "--target", "verified_control")
    assert result.status != 0
    (finding,) = findings(result)
    assert "narrow.cu.o (in control), built for 8.0, and wide.cu.o (in control)" in finding
    assert "THRUST_CUB_WRAPPED_NAMESPACE" in finding
