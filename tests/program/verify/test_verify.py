"""VERIFY fails a build whose file has lost code. test_rdc.py shows that it passes sound links."""

import shutil

import pytest

from support import docs
from support.inspection import Workshop, kernel_name, kernel_source
from support.program import environment, program
from support.project import START
from support.tools import ROOT, executable, in_ci, literal, recorded, run
from support.verified import configure, fails, passes, warns

pytestmark = pytest.mark.build

matrix = pytest.mark.matrix
HOPPER = "smfit_kernel(ops hopper SOURCES hopper.cu ARCHS 9.0a)\n"


def replace_in_arguments(old, new):
    changed = f'"$(printf %s "$word" | sed -E "s/(compute|sm)_{old}/\\\\1_{new}/g")"'
    return f'for word; do shift; set -- "$@" {changed}; done'


def losing_launcher(project, old="90a", new="80"):
    """A compiler launcher that changes an architecture, while the file `lose` exists."""
    project.write("lose", "")
    script = f"""
        if [ -e "{project.source}/lose" ]; then
          {replace_in_arguments(old, new)}
          set -- "$@" -DSMFIT_PLANNED_{new.rstrip("af")}0
        fi
        exec "$@" """
    return {"CMAKE_CUDA_COMPILER_LAUNCHER": executable(project.source / "launcher", script)}


@pytest.mark.parametrize(
    ("cmake", "generator"),
    [
        ("oldest", "Ninja Multi-Config"),
        ("newest", "Unix Makefiles"),
        pytest.param("oldest", "Unix Makefiles", marks=matrix),
        pytest.param("newest", "Ninja Multi-Config", marks=matrix),
    ],
    indirect=["cmake"],
)
def test_lost_code_fails_until_it_is_back(project, generator):
    project.generator = generator
    code = f"add_library(ops SHARED)\nsmfit_target(ops VERIFY)\n{HOPPER}"
    wrapper = project.source / "wrapper"
    calls = recorded(wrapper, program())
    configure(project, code, SMFIT_PROGRAM=wrapper, **losing_launcher(project)).ok()
    finding = fails(project)
    assert len(calls()) == 2
    assert 'hopper.cu (kernel "hopper" of ops) has lost its code for 9.0: ' in finding
    assert "built for 8.0, where the plan has 9.0a. It holds kernel_hopper(char*)." in finding

    (project.source / "lose").unlink()
    (project.source / "hopper.cu").touch()
    passes(project)
    assert len(calls()) == 1
    assert (project.rewritten_by_a_build(), calls()) == ([], [])


def test_an_image_that_runs_but_is_not_the_planned_one(project):
    code = f"add_library(ops STATIC)\nsmfit_target(ops VERIFY)\n{HOPPER}"
    configure(project, code, **losing_launcher(project, new="90")).ok()
    assert "lost its code for 9.0: it is built for 9.0, where the plan has 9.0a" in fails(project)


def test_the_program_is_built_with_the_project(project):
    # By its real path, so that ccache has the objects.
    program()
    load = f"include({literal(ROOT / 'cmake/smfit.cmake')})\n"
    code = f"add_library(ops SHARED)\nsmfit_target(ops VERIFY)\n{HOPPER}"
    project.lists(code, start=START + load).configure(SMFIT_GPUS="9.0").ok()
    built = project.binary / "smfit-program/smfit"
    project.build(env=environment(built.parent))

    real = built.rename(project.source / "program")
    calls = recorded(built, real)
    shutil.copystat(real, built)
    assert (project.rewritten_by_a_build(), calls()) == ([], [])
    (project.binary / "libops.so").unlink()
    project.build()
    assert [call.split()[:3] for call in calls()] == [["verify", "--target", "ops"]]


@pytest.mark.parametrize("where", ["object library", "finished directory", "open directory"])
def test_every_place_for_the_call(project, where):
    verify = "smfit_target(ops VERIFY)\n"
    top, below = {
        "object library": (f"add_library(ops OBJECT)\n{HOPPER}{verify}", ""),
        "finished directory": (verify, f"add_library(ops MODULE)\n{HOPPER}"),
        "open directory": ("", verify),
    }[where]
    before = f"add_library(ops SHARED)\n{HOPPER}" if where == "open directory" else ""
    project.lists(below, "below")
    configure(project, f"{before}add_subdirectory(below)\n{top}", **losing_launcher(project)).ok()
    assert '(kernel "hopper" of ops) has lost its code for 9.0' in fails(project)


def test_files_of_one_name_are_told_apart(project):
    for folder in ("sm 80", "sm 90"):
        project.write(f"{folder}/gemm.cu", kernel_source(folder.replace(" ", "")))
    code = """add_library(ops SHARED)
        smfit_target(ops VERIFY)
        smfit_kernel(ops ampere SOURCES "sm 80/gemm.cu" ARCHS 8.0)
        smfit_kernel(ops hopper SOURCES "sm 90/gemm.cu" ARCHS 9.0a)"""
    configure(project, code, **losing_launcher(project)).ok()
    assert '(kernel "hopper" of ops) has lost' in fails(project)


def test_a_step_that_removes_the_code(project):
    code = f"""add_library(ops SHARED)
        add_custom_command(TARGET ops POST_BUILD COMMAND objcopy -R .nv_fatbin $<TARGET_FILE:ops>)
        smfit_target(ops VERIFY)\n{HOPPER}"""
    configure(project, code).ok()
    assert "has lost its code for 9.0: its module is not in the file" in fails(project)


def test_a_kernel_that_is_not_compiled(project):
    code = f"""add_library(ops SHARED entry.cu)
        smfit_target(ops VERIFY)\n{HOPPER}
        function(later)
          set_source_files_properties(hopper.cu PROPERTIES HEADER_FILE_ONLY ON)
        endfunction()
        # This call defers itself until smfit has made its plan.
        function(wait turns)
          if(turns MATCHES xxxxxxxxxx)
            later()
          else()
            cmake_language(EVAL CODE "cmake_language(DEFER CALL wait x${{turns}})")
          endif()
        endfunction()
        wait(x)"""
    configure(project, code, gpus="9.0").ok()
    assert '"hopper" of ops) has lost its code for 9.0: no file of the kernel' in fails(project)


@pytest.mark.parametrize("cuda", in_ci(["12.4", "12.9", "13.2"], "13.2"))
def test_a_device_link_that_drops_a_dependency(project, cuda):
    project.cuda = cuda
    archive = Workshop(project.write("made/x", "").parent, cuda)
    archive.archive("libdep.a", archive.compile("dep", "8.0", "-rdc=true"))
    code = """add_library(ops SHARED user.cu entry.cu)
        smfit_target(ops RDC VERIFY)
        target_link_libraries(ops PRIVATE "${CMAKE_SOURCE_DIR}/made/libdep.a")"""
    configure(project, code).ok()
    finding = fails(project)
    assert "dep.o (in libdep.a) has no code for 9.0: the device link's image lacks it" in finding
    assert kernel_name("dep") in finding


def test_a_device_link_that_drops_a_kernel_of_the_plan(project):
    project.cuda = "13.2"
    code = f"""add_library(ops SHARED entry.cu)
        smfit_target(ops RDC VERIFY)\n{HOPPER}
        set(CMAKE_CUDA_DEVICE_LINK_LIBRARY "sh ../link.sh ${{CMAKE_CUDA_DEVICE_LINK_LIBRARY}}")"""
    project.write("../link.sh", replace_in_arguments("90a", "90") + '\nexec "$@"')
    configure(project, code, gpus="9.0").ok()
    assert '"hopper" of ops) has lost its code for 9.0: the device link' in fails(project)


DEPENDENCIES = {
    "static": ("plain(dep STATIC 80-real dep.cu)", "dep.cu.o (in dep) has no code for 9.0"),
    "object": ("plain(dep OBJECT 80-real dep.cu)", "dep.cu.o (in dep) has no code for 9.0"),
    "shared": ("plain(dep SHARED 80-real dep.cu)", "the library dep has no code for 9.0"),
    "smfit's": (
        "add_library(dep STATIC dep.cu)\nsmfit_target(dep GPUS 8.0)",
        "dep.cu (in dep) has no code for 9.0",
    ),
    "smfit's shared": (
        "add_library(dep SHARED dep.cu)\nsmfit_target(dep GPUS 8.0)",
        "the library dep has no code for 9.0",
    ),
}
USER = "add_library(ops SHARED user.cu)\nsmfit_target(ops VERIFY)\n"


@pytest.mark.parametrize("kind", in_ci(DEPENDENCIES, "static"))
def test_a_dependency_for_other_gpus(project, kind):
    code, said = DEPENDENCIES[kind]
    code += f"\nadd_library(my::dep ALIAS dep)\n{USER}target_link_libraries(ops PRIVATE my::dep)"
    configure(project, code).ok()
    finding = fails(project)
    assert f"{said}: it is built for 8.0. It holds {kernel_name('dep')}." in finding
    assert "Build dep for 9.0 too" in finding
    if kind == "static":
        assert [f"{finding}\n"] == docs.run_by("test_a_dependency_for_other_gpus")
    configure(project, code, SMFIT_VERIFY_IGNORE="other, my::dep").ok()
    passes(project)
    configure(project, code, SMFIT_VERIFY_IGNORE="").ok()
    fails(project)


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ("imported", "dep.o (in imported)"),
        ("-L../made dep", "a module of unknown origin"),
        ('"${CMAKE_BINARY_DIR}/../made/libversioned.so"', "the library libversioned.so"),
    ],
)
def test_a_prebuilt_dependency(project, link, said):
    shop = Workshop(project.write("../made/x", "").parent)
    dep = shop.compile("dep", "8.0")
    shop.archive("libdep.a", dep)
    shop.shared("libversioned.so", dep, "-Wl,-soname,libversioned.so.2")
    # The imported target cannot be seen from the top directory.
    code = f"""add_library(imported STATIC IMPORTED)
        set_target_properties(imported PROPERTIES
          IMPORTED_CONFIGURATIONS Release IMPORTED_LOCATION_RELEASE "{shop.folder}/libdep.a")
        {USER.replace("user.cu", "../user.cu")}
        target_link_libraries(ops PRIVATE {link})"""
    project.lists(code, "below")
    configure(project, "add_subdirectory(below)").ok()
    assert f"{said} has no code for 9.0: it is built for 8.0" in fails(project)


def test_gaps_that_are_no_loss(project):
    project.write("host.cu", "int host() { return 0; }")
    project.write("calls.cu", "int host();\nint calls() { return host(); }")
    code = f"""add_library(dep STATIC)
        smfit_kernel(dep planned_for_one_gpu SOURCES dep.cu ARCHS 9.0a)
        plain(without_device_code STATIC 75-real host.cu)
        plain(never_pulled STATIC 75-real unused.cu)
        plain(not_linked SHARED 75-real unused.cu)
        {USER}target_sources(ops PRIVATE calls.cu)
        target_link_libraries(ops PRIVATE dep without_device_code never_pulled $<0:not_linked>)
        target_link_options(ops PRIVATE -s -Wl,--gc-sections)"""
    configure(project, code).ok()
    passes(project)


def test_a_tegra_part_with_another_gpus_cubin(project):
    code = f"plain(dep STATIC 80-real dep.cu)\n{USER}target_link_libraries(ops PRIVATE dep)"
    configure(project, code, gpus="8.7").ok()
    assert "not guaranteed to run on a Tegra part" in warns(project)


def test_the_toolkits_own_code(project):
    project.write("parent.cu", "__global__ void c() {}\n__global__ void p() { c<<<1, 1>>>(); }")
    code = "add_library(ops SHARED parent.cu)\nsmfit_target(ops RDC VERIFY)"
    configure(project, code, gpus="8.6 9.0a 12.1+PTX").ok()
    passes(project)


def test_lto_code_in_an_archive_that_awaits_its_link(project):
    project.cuda = "13.2"
    code = """add_library(ops STATIC entry.cu)
        smfit_target(ops LTO VERIFY)
        set_target_properties(ops PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF)"""
    configure(project, code).ok()
    passes(project)


def test_compressed_code_without_the_libraries(project):
    """The 9.0 link of CUDA 13.2 leaves out a 9.0a object, which only the kernels' names show."""
    project.cuda = "13.2"
    shop = Workshop(project.write("made/x", "").parent, project.cuda)
    shop.archive("libdep.a", shop.compile("dep", "9.0a", "-rdc=true"))
    code = f"""{USER}smfit_target(ops RDC)
        target_link_libraries(ops PRIVATE "{shop.folder}/libdep.a")"""
    configure(project, code, gpus="9.0", with_libraries=False).ok()
    assert f"image lacks it, as it is built for 9.0a. It holds {kernel_name('dep')}" in fails(
        project
    )

    # The same check, where there is no cuobjdump either.
    inputs = project.binary / "smfit-generated/ops/link-inputs-.txt"
    options = ["--target=ops", "--plan", project.binary / "smfit-plan.json", "--inputs", inputs]
    bare = dict.fromkeys(("PATH", "CUDA_HOME", "CUDA_PATH"), "")
    result = run(program(False), "verify", *options, env=bare)
    result.fails("VERIFY of ops could not check", "the 9.0a image is compressed", "no cuobjdump")


def test_cross_compiling(project):
    code = f"set(CMAKE_CROSSCOMPILING TRUE)\n{USER}"
    no_compiler = {"SMFIT_PROGRAM": "", "SMFIT_HOST_CXX_COMPILER": "OFF"}
    configure(project, code, **no_compiler).fails("VERIFY in smfit_target(ops)", "SMFIT_PROGRAM")
    configure(project, code, SMFIT_PROGRAM="missing").fails('"missing", which is not a file')
    calls = recorded(project.source / "wrapper", program())
    configure(project, code, SMFIT_PROGRAM=project.source / "wrapper").ok()
    project.build()
    assert [call.split()[0] for call in calls()] == ["verify"]


def test_code_for_the_driver_api(project):
    project.source.mkdir(parents=True, exist_ok=True)
    cubin = Workshop(project.source).compile("old", "8.0", to="cubin").read_bytes()
    values = ",".join(map(str, cubin))
    project.write("blob.cpp", f"extern const unsigned char blob[] = {{{values}}};")
    code = "add_library(ops SHARED a.cu {})\nsmfit_target(ops GPUS 8.0 9.0 VERIFY)\n"
    configure(project, code.format("blob.cpp")).ok()
    result = project.try_build()
    assert result.status != 0
    assert "the code embedded in blob.cpp.o (in ops) has no code for 9.0" in result.out + result.err
    meant = "smfit_kernel(ops old SOURCES old.cu blob.cpp ARCHS 8.0)"
    configure(project, code.format("") + meant).ok()
    project.build()


def test_a_device_link_is_held_to_the_plan(project):
    script = f"""
        case "$*" in *-dlink*) {replace_in_arguments("90", "80")};; esac
        exec "$@" """
    launcher = executable(project.write("launcher", ""), script)
    code = f"""add_library(ops SHARED a.cu)
        set_property(TARGET ops PROPERTY RULE_LAUNCH_LINK "'{launcher}'")
        smfit_target(ops RDC VERIFY)"""
    configure(project, code).ok()
    assert "the device link has lost its code for 9.0: it is built for 8.0" in fails(project)


CALLER = """#include "ops.smfit.h"
namespace ops { void launch(int*); template <int N> void tiled(int*); }
extern "C" void from_python();
void run(int* out) {
  from_python();
#if %s
  ops::launch(out);
  ops::tiled<8>(out);
#endif
}"""
LEFT_OUT = """extern "C" void from_python();
namespace ops {
// from_python() {}
void launch(int*) { if (true) { from_python(); } }
template <int N> void tiled(int*);
template void tiled<8>(int*);
}"""


def test_a_call_into_a_kernel_that_is_left_out(project):
    project.write("hopper.cu", LEFT_OUT)
    project.write("caller.cpp", CALLER % "1")
    code = f"add_library(ops MODULE a.cu caller.cpp)\nsmfit_target(ops VERIFY)\n{HOPPER}"
    configure(project, code, gpus="8.0").ok()
    finding = fails(project)
    assert 'calls void ops::tiled<8>(int*), ops::launch(int*), which kernel "hopper"' in finding
    assert "guard the call with #if SMFIT_OPS_HAS_HOPPER." in finding
    project.write("caller.cpp", CALLER % "SMFIT_OPS_HAS_HOPPER")
    passes(project)


def test_unasked_it_stops_only_for_smfits_own_images(project):
    code = f"""plain(dep STATIC 80-real dep.cu)
        add_library(ops SHARED user.cu)
        target_link_libraries(ops PRIVATE dep)\n{HOPPER}"""
    configure(project, code, SMFIT_AUTO_VERIFY="ON").ok()
    assert "dep.cu.o (in dep) has no code for 9.0" in warns(project)
    missing = project.source / "missing"
    result = run(program(), "verify", "--unasked", "--target=a", "--plan", missing, "--inputs=b")
    assert (result.status, "could not check" in result.err) == (0, True)
