"""smfit diff of two binaries or wheels."""

import json

import pytest

from support.compile_db import diff
from support.inspection import Workshop, kernel_name, kernel_source, needs_libraries, pack

pytestmark = [pytest.mark.build, needs_libraries]

SOURCE = (
    "__global__ void k(float* x) {{\n#pragma unroll\nfor (int i = 0; i < {}; ++i) *x *= x[i]; }}"
)


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binaries")
    old = Workshop(folder, "12.4").compile("old", "7.5 8.0 9.0", source=SOURCE.format(2))
    new = Workshop(folder).compile("new", "8.0 9.0-virtual", source=SOURCE.format(60))
    return old, new


def test_gpus_the_driver_and_the_kernels(sides):
    result = diff("--json", *sides)
    answer = json.loads(result.out)
    (file,) = answer["files"]
    assert (result.status, answer["compared"], answer["lost"]) == (1, "binaries", ["7.5"])
    changes = {each["gpu"]: each["change"] for each in file["gpus"]}
    wanted = {"7.5": "lost", "8.6": "newer-driver", "9.0": "to-ptx", "later": "gained"}
    assert changes.items() >= wanted.items()
    (kernel,) = file["kernels"]
    assert (kernel["name"], kernel["after"] > kernel["before"] > 0) == ("k(float*)", True)
    assert diff(*sides).out.endswith("GPUs lose code: 7.5.\n")
    assert "`k(float*)`" in diff("--markdown", "--gpus", "8.0 9.0", *sides).ok().out


def test_wheels_are_paired_by_their_libraries(sides, tmp_path):
    old, new = (path.read_bytes() for path in sides)
    before = pack(tmp_path / "a.whl", {"p/libx-0123abcd.so.1": old, "p/y.cp311.so": new})
    same = pack(tmp_path / "b.whl", {"p/y.cp312.so": new, "q/libx-89abcdef.so.2": old})
    assert diff(before, same).ok().out.endswith("No GPU loses code.\n")
    assert diff(before, pack(tmp_path / "c.whl", {"p/y.cp311.so": new})).status == 1


def test_what_cannot_be_read_is_no_pass(sides, tmp_path):
    (tmp_path / "old.o").write_bytes(sides[0].read_bytes())
    (tmp_path / "more.7z").write_bytes(b"7z\xbc\xaf\x27\x1c" + bytes(600))
    assert diff(tmp_path, sides[0]).fails("more.7z").status == 2


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("kernels"))
    for name, images in {"gemm": "8.0 9.0", "hopper": "9.0a"}.items():
        shop.compile(name, images)
    shop.compile("narrow", "9.0", source=kernel_source("gemm"))
    shop.compile("plain", "9.0", source=kernel_source("hopper"))
    guarded = (
        f"#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900\n{kernel_source('gemm')}\n#endif"
    )
    shop.compile("guarded", "8.0 9.0", source=f"{guarded}\n__global__ void other() {{}}")
    return shop


def changes(before, after):
    result = diff("--json", "--gpus", "8.0 9.0", before, after)
    gpus = [each for file in json.loads(result.out)["files"] for each in file["gpus"]]
    return result.status, {each["gpu"]: (each["change"], each["kernels"]) for each in gpus}


@pytest.mark.parametrize(
    ("before", "after", "status", "wanted"),
    [
        ("gemm hopper", "gemm", 1, {"9.0": ("lost", "hopper")}),
        ("gemm", "gemm hopper", 0, {"9.0": ("gained", "hopper")}),
        ("gemm hopper", "narrow", 1, {"8.0": ("lost", "gemm"), "9.0": ("lost", "hopper")}),
        ("gemm hopper", "gemm plain", 0, {"9.0": ("other-image", "hopper")}),
        ("gemm", "guarded", 1, {"8.0": ("lost", "gemm"), "9.0": ("gained", None)}),
    ],
)
def test_the_kernels_that_each_gpu_can_launch(shop, before, after, status, wanted):
    sides = [
        shop.shared(name, *(f"{part}.o" for part in parts.split()))
        for name, parts in (("before.so", before), ("after.so", after))
    ]
    named = {
        gpu: (change, [kernel_name(name) if name else "other()"])
        for gpu, (change, name) in wanted.items()
    }
    assert changes(*sides) == (status, named)
    assert ("9.0a becomes 9.0" in diff(*sides).out) == after.endswith("plain")


def test_a_kernel_may_move_to_another_file(shop, tmp_path):
    gemm, hopper = ((shop.folder / f"{name}.o").read_bytes() for name in ("gemm", "hopper"))
    before = pack(
        tmp_path / "a.whl", {"a.so": shop.shared("l.so", "gemm.o", "hopper.o").read_bytes()}
    )
    assert changes(before, pack(tmp_path / "b.whl", {"a.so": gemm, "b.so": hopper})) == (0, {})


def test_a_carried_plan_excuses_no_loss(project):
    sides = []
    for archs in ("8.0+PTX", "9.0a"):
        code = f"add_library(ops a.cu)\nsmfit_kernel(ops k SOURCES k.cu ARCHS {archs})"
        project.configure(code, SMFIT_GPUS="8.0 9.0").ok()
        project.build()
        sides.append((project.binary / "libops.a").rename(project.binary / f"{archs}.a"))
    assert changes(*sides)[1]["8.0"] == ("lost", ["kernel_k(char*)"])


def test_names_match_across_the_namespaces_of_cub(shop):
    text = """{wrapper} namespace cub {{ inline namespace CUB_{version} {{ struct policy;
        template <class T, class U> __global__ void sort(T*, T*) {{}} }} }} {end}
        void launch() {{ cub::sort<cub::policy, int><<<1, 1>>>(nullptr, nullptr); }}"""
    old = text.format(wrapper="", version="200700_800_NS", end="")
    new = text.format(wrapper="inline namespace smfit_0a1b2c3d {", version="300001_SM_800", end="}")
    before = shop.compile("cub_old", "8.0", source=old)
    assert changes(before, shop.compile("cub_new", "8.0", source=new)) == (0, {})
    assert changed_kernels(before, shop.folder / "cub_new.o") == []


def changed_kernels(before, after):
    (file,) = json.loads(diff("--json", before, after).ok().out)["files"]
    return file["changed"]


def test_instances_that_differ_in_a_reference_stay_apart(shop):
    text = """namespace thrust { template <class T> struct complex {}; }
        using C = thrust::complex<float>; using Z = thrust::complex<double>;
        template <class A, class B, class O> __global__ void mul(A*, B*, O*) {}
        template __global__ void mul<C, Z, C>(C*, Z*, C*);"""
    more = "template __global__ void mul<C, Z, Z>(C*, Z*, Z*);"
    (name,) = changed_kernels(
        shop.compile("two", "8.0", source=text + more), shop.compile("one", "8.0", source=text)
    )
    assert "thrust::complex<double>, thrust::complex<double> >(" in name


def test_a_gpus_own_kernel_needs_a_successor(shop):
    def instance(name, images, argument, parameter):
        text = f"""template <int N> __global__ void mma({parameter}*) {{}}
            template __global__ void mma<{argument}>({parameter}*);"""
        return shop.compile(name, images, source=text)

    general, own = instance("mma80", "8.0 9.0", 80, "int"), instance("mma90", "9.0a", 90, "int")
    before = shop.shared("mma.so.1", general, own)
    assert changes(before, general) == (1, {"9.0": ("lost", ["void mma<90>(int*)"])})
    after = shop.shared("mma.so.2", general, instance("mma91", "9.0a", 91, "float"))
    assert changed_kernels(before, after) == ["void mma<90>(int*)"]
    narrowed = shop.shared("mma.so.3", instance("mma81", "9.0", 80, "float"), own)
    assert changes(before, narrowed) == (1, {"8.0": ("lost", ["void mma<80>(int*)"])})


def test_two_files_local_kernels_of_one_name(shop):
    text = """static __global__ void init() {}
        __attribute__((used)) static void launch() { init<<<1, 1>>>(); }"""
    general, own = (
        shop.compile("i1", "8.0 9.0", source=text),
        shop.compile("i2", "9.0a", source=text),
    )
    both = shop.shared("init.so", general, own)
    assert changes(both, general) == (1, {"9.0": ("lost", ["init()"])})
    assert changes(both, own)[1]["8.0"] == ("lost", ["init()"])


def test_strict_sees_an_older_image_behind_a_gain(shop):
    before, after = shop.folder / "hopper.o", shop.shared("more.so", "plain.o", "narrow.o")
    diff(before, after).ok()
    assert diff("--strict", before, after).fails("the source is older, on 9.0").status == 1


def test_json_lists_every_kernel(shop):
    text = "".join(f"__global__ void k{index}() {{}}" for index in range(20))
    before = shop.shared("many.so", "gemm.o", shop.compile("many", "9.0", source=text))
    assert len(changes(before, shop.folder / "gemm.o")[1]["9.0"][1]) == 20


def test_a_bar_in_a_name_stays_in_its_cell(shop):
    text = """template <int> struct n {};
        template <int A> __global__ void k(n<A | 1>*) {}
        template __global__ void k<2>(n<3>*);"""
    out = diff("--markdown", shop.compile("bar", "8.0", source=text), shop.folder / "gemm.o").out
    assert "(2)\\|(1)" in out
