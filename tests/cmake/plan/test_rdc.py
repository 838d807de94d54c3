"""No device link loses a kernel. Each silent loss has a control in plain CMake that does lose it.

The cases share one build for each toolkit: tests/projects/rdc. VERIFY passes on all of smfit's.
"""

import json

import pytest

from support import checked_in, fatbin, linked
from support.program import program
from support.tools import NO_GPU, QUICK_NVCC, cmake_program, in_ci, run

pytestmark = pytest.mark.build


@pytest.fixture(
    scope="module",
    params=in_ci(
        [
            *(("12.4", "oldest"), ("12.8", "oldest"), ("12.9", "newest"), ("13.0", "any")),
            *(("13.2", "oldest"), ("13.2", "newest")),
        ],
        ("13.2", "newest"),
    ),
    ids="-".join,
)
def setting(request):
    return request.param


@pytest.fixture(scope="module")
def cuda(setting):
    return float(setting[0])


@pytest.fixture(scope="module")
def built(setting, tmp_path_factory):
    """Builds a target, and gives its file."""
    binary = tmp_path_factory.mktemp("rdc")
    cmake = cmake_program(setting[1])
    checked_in.build(cmake, "tests/projects/rdc", binary, setting[0], None, SMFIT_PROGRAM=program())

    def build(target, fails=None):
        result = run(cmake, "--build", binary, "--target", target, env=QUICK_NVCC)
        said = result.out + result.err
        assert (result.status != 0) == bool(fails), said
        assert not fails or fails in said, said
        assert "control" in target or not result.warnings, said
        names = [target, f"lib{target}.so", f"lib{target}.a"]
        return next((binary / name for name in names if (binary / name).exists()), None)

    build.plan = {
        target["name"]: target
        for target in json.loads((binary / "smfit-plan.json").read_text())["targets"]
    }
    return build


def needs(cuda, release):
    if cuda < release:
        pytest.skip(f"CUDA {cuda} cannot build this")


def test_objects_with_different_images(built):
    assert linked.kernels(built("mixed")) == {"8.0": "a c", "9.0a": "a b c"}
    assert built.plan["mixed"]["device_link"]["images"] == ["8.0", "9.0a"]
    assert linked.kernels(built("mixed_control")) == {"8.0": "a c", "9.0a": "a b"}


def test_members_of_an_archive_with_different_images(built):
    assert linked.kernels(built("archive_user")) == {"8.0": "a c", "9.0a": "a b c"}
    assert linked.on(90, built("archive_user_control")) == "a b"


def test_a_static_library_in_a_cpp_program(built):
    assert linked.kernels(built("cpp_program")) == {"8.0": "c"}
    run(built("cpp_program"), env=NO_GPU).ok()
    assert set(linked.kernels(built("cpp_program_control")).values()) == {""}


def test_a_cpp_program_with_libraries_that_call_each_other(built):
    assert linked.kernels(built("calling_program")) == {"8.0": "callee caller"}
    run(built("calling_program"), env=NO_GPU).ok()
    built("calling_program_control", fails="Undefined reference to")


def test_a_cuda_program_that_keeps_the_default_architecture(built):
    assert linked.on(80, built("default_program")) == "a c"
    assert linked.on(80, built("default_program_control")) is None


def test_a_suffixed_object_in_a_link_for_the_plain_number(built, cuda):
    assert linked.kernels(built("hopper")) == {"9.0a": "a b"}
    # Older linkers take the object in.
    assert linked.on(90, built("hopper_control")) == ("a" if cuda >= 13.2 else "a b")


def test_architectures_off_with_flags_on_each_source(built):
    assert linked.kernels(built("one_kernel")) == {"8.0": "a c"}
    assert set(linked.kernels(built("off_control")).values()) == {""}


def test_rdc_on_a_kernel_leaves_the_other_files_whole(built):
    path = built("one_kernel")
    whole = [image for image, _ in fatbin.payloads(linked.section(path, ".nv_fatbin"))]
    assert sorted(whole) == ["8.0", "8.0", "8.0-virtual"]
    (source,) = built.plan["one_kernel"]["device_link"]["sources"]
    assert source.endswith("/c.cu")


def test_a_lower_gpu_than_the_objects(built):
    assert linked.kernels(built("minors")) == {"8.0": "a", "8.6": "a c"}
    assert linked.on(86, built("minors_control")) == "a"


def test_ptx_beside_a_linked_image_that_would_hide_it(built):
    assert linked.on(89, built("hidden_ptx")) == "a c"
    assert linked.on(89, built("hidden_ptx_control")) == "a"


def test_ptx_alone_is_left_to_the_driver(built):
    path = built("only_ptx")
    assert linked.kernels(path) == {}
    assert "8.0-virtual" in dict(fatbin.payloads(linked.section(path, "__nv_relfatbin")))


@pytest.mark.parametrize("user", ["objects_linked", "objects_named", "objects_archived"])
def test_an_object_library(built, user):
    assert linked.kernels(built(user)) == {"8.0": "a c"}


def test_a_launch_from_a_kernel_links_in_a_module(built):
    assert linked.kernels(built("dynamic")) == {"8.0": "child parent"}


def test_a_family_with_an_a_kernel_and_a_fallback(built, cuda):
    needs(cuda, 12.9)
    assert linked.kernels(built("family")) == {"10.0a": "a t", "10.3f": "a c"}
    assert linked.on(103, built("family_control")) == ("a" if cuda >= 13.2 else "a t")


def test_a_family_library_under_a_plain_user(built, cuda):
    needs(cuda, 12.9)
    assert linked.kernels(built("family_user")) == {"10.0": "a t"}


def test_suffixed_ptx_does_not_break_the_link(built, cuda):
    needs(cuda, 12.8)
    assert linked.kernels(built("suffixed_ptx")) == {"9.0a": "a", "10.0": "a"}
    assert built.plan["suffixed_ptx"]["others"]["images"] == ["9.0a", "10.0"]


def test_lto_inlines_across_files(built, cuda):
    if cuda == 13.0:
        pytest.skip("an install of CUDA 13.0 may lack libnvvm")
    path = built("optimised")
    assert linked.kernels(path) == {"8.0": "callee caller"}
    assert b".text._Z5twicec" not in linked.section(path, ".nv_fatbin")
    assert b".text._Z5twicec" in linked.section(built("calling_program"), ".nv_fatbin")


def test_lto_keeps_suffixed_kernels(built, cuda):
    if cuda == 13.0:
        pytest.skip("an install of CUDA 13.0 may lack libnvvm")
    if cuda < 12.8:
        # smfit refuses this at configure time; see test_rdc_plan.py.
        assert linked.on(90, built("lto_hopper_control")) == "a"
        return
    assert linked.kernels(built("lto_hopper")) == {"8.0": "a", "9.0a": "a b"}
    optimised = built.plan["lto_hopper"]["device_link"]["lto_sources"]
    assert len(optimised) == (2 if cuda >= 13.2 else 1)
    if cuda >= 12.9:
        assert linked.kernels(built("lto_family")) == {"10.0f": "a t"}
        built("lto_family_control", fails="not supported on .target 'sm_100'")
