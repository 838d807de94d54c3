"""What the configure decides about device links, and where it stops."""

import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import linked, model
from support.project import START
from support.tools import ROOT, in_ci, literal, run

pytestmark = pytest.mark.configure

LIBRARY = "add_library(lib STATIC l.cu)\nsmfit_target(lib GPUS 8.0 RDC)\n"


def link_images(project, target):
    return project.plan(target)["device_link"]["images"]


@pytest.mark.parametrize(
    "code",
    [
        "set_property(TARGET ops PROPERTY CUDA_SEPARABLE_COMPILATION ON)",
        "target_compile_options(ops PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-rdc=true>)",
        'set(CMAKE_CUDA_FLAGS "--relocatable-device-code true")',
        "smfit_kernel(ops k SOURCES k.cu ARCHS 9.0a OPTIONS -rdc=true)",
        "smfit_target(ops RDC)",
    ],
)
def test_each_way_to_ask_for_rdc(project, code):
    code = f"add_executable(ops a.cu)\nsmfit_kernel(ops h SOURCES h.cu ARCHS 9.0a RDC)\n{code}"
    result = project.configure(code, SMFIT_GPUS="8.0 9.0").ok()
    expected = ["9.0a"] if "OPTIONS" in code else ["8.0", "9.0a"]
    assert link_images(project, "ops") == expected
    assert f"note: the device link is for {' '.join(expected)}\n" in result.out


def test_a_target_without_rdc_has_no_device_link_in_the_plan(project):
    project.configure("add_library(ops a.cu)\nsmfit_target(ops GPUS 8.0)").ok()
    assert "device_link" not in project.plan()


def test_a_reached_gpu_is_linked_only_for_a_fallback(project):
    code = """add_executable(ops a.cu)
        smfit_target(ops GPUS 10.0 RDC)
        smfit_kernel(ops t SOURCES t.cu ARCHS 10.0a)"""
    project.configure(code).ok()
    assert link_images(project, "ops") == ["10.0a"]
    project.configure(f"{code}\nsmfit_kernel(ops f SOURCES f.cu ARCHS 8.0+PTX FALLBACK_FOR t)").ok()
    assert link_images(project, "ops") == ["10.0a", "10.3"]


def test_a_program_links_only_its_own_gpus_of_a_wider_library(project):
    project.configure(
        """add_library(lib STATIC l.cu)
        smfit_target(lib GPUS 8.0 9.0a RDC)
        add_library(my::lib ALIAS lib)
        add_library(both INTERFACE)
        target_link_libraries(both INTERFACE $<BUILD_INTERFACE:my::lib>)
        add_executable(ops a.cu)
        smfit_target(ops GPUS 9.0 RDC)
        target_link_libraries(ops PRIVATE both)"""
    ).ok()
    assert (link_images(project, "ops"), link_images(project, "lib")) == (["9.0a"], None)


def test_a_plain_library_counts_with_its_own_architectures(project):
    code = """add_library(lib STATIC l.cu)
        set_target_properties(lib PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 90a)
        add_executable(ops a.cu)
        smfit_target(ops)
        target_link_libraries(ops PRIVATE lib)"""
    project.configure(code, SMFIT_GPUS="9.0").ok()
    assert link_images(project, "ops") == ["9.0a"]
    project.configure(SMFIT_GPUS="8.0 9.0").warns("can keep the kernels of lib on 8.0")


@pytest.mark.parametrize(
    ("code", "messages"),
    [
        (
            "smfit_target(ops GPUS 8.6 9.0)",
            ["no device link of ops can keep the kernels of lib on 9.0", "built for 8.0."],
        ),
        (
            "set_target_properties(ops PROPERTIES CUDA_SEPARABLE_COMPILATION ON "
            "CUDA_ARCHITECTURES 90-real)",
            ["no device link of ops can keep the kernels of lib on 9.0"],
        ),
        (
            """add_library(one STATIC o.cu)
            smfit_target(ops GPUS 8.0 RDC)
            target_link_libraries(one PRIVATE lib)
            set_property(TARGET one PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
            target_link_libraries(ops PRIVATE one)""",
            ["ops would link the device code of lib a second time", "static library one"],
        ),
        (
            """foreach(name IN ITEMS one two)
              add_library(${name} STATIC o.cu)
              target_link_libraries(${name} PRIVATE lib)
              set_property(TARGET ${name} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
              target_link_libraries(ops PRIVATE ${name})
            endforeach()""",
            ["two static libraries that both hold the device link of lib"],
        ),
    ],
)
def test_where_no_link_can_keep_a_kernel(project, code, messages):
    code = f"{LIBRARY}add_executable(ops a.cu)\ntarget_link_libraries(ops PRIVATE lib)\n{code}"
    project.configure(code).fails("smfit: ", *messages)


def test_a_user_whose_archs_keep_within_the_library(project):
    project.configure(
        f"""{LIBRARY}add_executable(ops)
        smfit_target(ops GPUS 8.0 9.0)
        smfit_kernel(ops k SOURCES k.cu ARCHS 8.0 RDC)
        target_link_libraries(ops PRIVATE lib)"""
    ).ok()
    assert link_images(project, "ops") == ["8.0"]


def test_lto_with_an_a_kernel_on_an_old_toolkit(project):
    code = """add_executable(ops a.cu)
        smfit_target(ops GPUS 9.0 LTO)
        smfit_kernel(ops hopper SOURCES h.cu ARCHS 9.0a)"""
    dataclasses.replace(project, cuda="12.4").configure(code).fails(
        'with LTO can keep kernel "hopper" of ops', "CUDA 12.4", "Use RDC in place of LTO"
    )


def test_a_directory_without_cuda_cannot_link(project):
    load = f"include({literal(ROOT / 'cmake/smfit.cmake')})\n"
    off = "set_property(TARGET lib PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)"
    project.lists(f"enable_language(CUDA)\n{load}{LIBRARY}{off}", folder="sub")
    project.write("main.cpp", "int main() {}")
    code = "add_subdirectory(sub)\nadd_executable(app main.cpp)\ntarget_link_libraries(app lib)"
    project.lists(code, start=START.replace(" CUDA", ""))
    project.configure().fails("app must link the device code of lib", "no CUDA language")


@pytest.mark.build
@pytest.mark.parametrize("resolve", in_ci(["", "OFF"], "OFF"))
def test_an_installed_library_needs_no_smfit(project, resolve):
    """Its users keep their default architecture. One calls its __device__ function, if it can."""
    sources = literal(ROOT / "tests/projects/rdc")
    decide = resolve and "set_property(TARGET lib PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)"
    project.configure(
        f"""set(from {sources})
        add_library(lib STATIC "${{from}}/callee.cu" "${{from}}/c.cu")
        smfit_target(lib GPUS 7.5 8.0 RDC)
        {decide}
        install(TARGETS lib EXPORT lib)
        install(EXPORT lib DESTINATION cmake NAMESPACE lib::)"""
    ).ok()
    project.build()
    prefix = project.source.with_name("prefix")
    run(project.cmake, "--install", project.binary, "--prefix", prefix).ok()
    assert "smfit" not in (prefix / "cmake/lib.cmake").read_text().lower()

    own = "caller" if resolve else "a"
    user = dataclasses.replace(project, source=project.source.with_name("user") / "source")
    code = f"""set(from {sources})
        include({literal(prefix / "cmake/lib.cmake")})
        add_executable(cpp "${{from}}/main.cpp")
        target_compile_definitions(cpp PRIVATE USE=launch_c)
        add_executable(cuda "${{from}}/main.cpp" "${{from}}/{own}.cu")
        target_compile_definitions(cuda PRIVATE USE=launch_c)
        set_property(TARGET cuda PROPERTY CUDA_SEPARABLE_COMPILATION ON)
        target_link_libraries(cpp PRIVATE lib::lib)
        target_link_libraries(cuda PRIVATE lib::lib)"""
    user.lists(code, start=START).configure().ok()
    user.build()
    assert linked.on(80, user.binary / "cpp") == "c callee"
    assert linked.on(80, user.binary / "cuda").split() == sorted(["c", "callee", own])


GPUS = [75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121]
IMAGES = [model.dotted(gpu) + end for gpu in GPUS for end in ("", "-virtual")]
IMAGES += [model.dotted(gpu) + end for gpu in GPUS for end in "af" if gpu >= 100] + ["9.0a"]


@pytest.mark.script
@settings(max_examples=3, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.sets(st.sampled_from(IMAGES), min_size=1, max_size=6),
            st.sets(st.sampled_from(GPUS), min_size=1, max_size=5),
        ),
        min_size=60,
        max_size=60,
    )
)
def test_any_loaded_image_has_every_object_that_runs_there(script, cases):
    code = "_smfit_toolkit(toolkit)\n"
    for index, (objects, named) in enumerate(cases):
        mask = sum(1 << GPUS.index(gpu) for gpu in named)
        code += f'_smfit_link_images(l{index} ${{toolkit}} "{";".join(objects)}" "" {mask} 0 0)\n'
        code += f"show(l{index})\n"
    result = script(code).ok()

    for index, (objects, named) in enumerate(cases):
        links = result[f"l{index}"]
        assert len({image.rstrip("f") for image in links}) == len(links)
        for gpu in GPUS:
            needed = [image for image in objects if model.runs_on(image, gpu)]
            loadable = [image for image in links if model.runs_on(image, gpu)]
            if gpu in named and any("virtual" not in image for image in needed):
                assert loadable
            if loadable:
                loaded = max(loadable, key=lambda image: (model.number(image), "a" in image))
                for image in needed:
                    assert model.number(image) <= model.number(loaded)
                    assert not image.endswith("a") or image == loaded
