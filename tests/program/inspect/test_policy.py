"""A policy: what a packager says is meant."""

import json

import pytest

from support.compile_db import diff
from support.inspection import Workshop, inspect, kernel_source, needs_libraries, pack
from support.tools import ROOT

pytestmark = [pytest.mark.build, needs_libraries]

SAMPLE = ROOT / "tests/cases/policy-version-1.txt"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("policy"))
    shop.gemm, shop.hopper = shop.compile("gemm", "8.0 9.0"), shop.compile("hopper", "9.0a")
    shop.narrow = shop.compile("narrow", "9.0a", source=kernel_source("gemm"))
    shop.ptx = shop.compile("portable", "8.0-virtual")
    shop.old = shop.compile("old", "8.0")
    shop.cubins = {
        f"cache/{gpu}/{name}.cubin": shop.compile(name, gpu, to="cubin").read_bytes()
        for name in ("add", "mul")
        for gpu in ("8.0", "9.0")
    }
    shop.good = shop.cubins | {
        "pkg/_C.cpython-312.so": shop.shared("c.so", shop.gemm, shop.hopper).read_bytes(),
        "pkg/libnew.so.1": shop.shared("new.so", shop.hopper).read_bytes(),
        "pkg/libsm80.so": shop.old.read_bytes(),
        "pkg/libsm90.so": shop.hopper.read_bytes(),
    }
    return shop


def check(folder, members, rules, *options):
    (folder / "policy").write_bytes(rules.encode() if isinstance(rules, str) else rules)
    return inspect("--policy", folder / "policy", *options, pack(folder / "a.whl", members))


def losses(shop):
    """Ways in which one kernel loses one GPU."""
    narrowed = shop.shared("narrow.so", shop.narrow, shop.hopper).read_bytes()
    host = shop.shared("host.so", shop.embed("nothing")).read_bytes()
    yield shop.good | {"pkg/_C.cpython-312.so": narrowed}
    yield shop.good | {"pkg/_C.cpython-312.so": host}
    yield shop.good | {"cache/8.0/mul.cubin": shop.cubins["cache/9.0/mul.cubin"]}
    for name in ("cache/8.0/add.cubin", "pkg/libsm80.so"):
        yield {key: data for key, data in shop.good.items() if key != name}


def test_version_1_passes_the_good_wheel_and_no_other(shop, tmp_path):
    assert inspect("--require", "A100 H100", pack(tmp_path / "a.whl", shop.good)).status == 1
    check(tmp_path, shop.good, SAMPLE.read_text(), "--strict").ok()
    for members in losses(shop):
        assert check(tmp_path, members, SAMPLE.read_text()).status == 1


def test_so_does_the_one_that_inspect_writes(shop, tmp_path):
    wheel, path = pack(tmp_path / "a.whl", shop.good), tmp_path / "first"
    inspect("--require", "A100 H100", "--write-policy", path, wheel).ok()
    text = path.read_text()
    assert "gap 8.0 in pkg/_C.* kernel ops::hopper\n" in text
    assert "any cache/*.cubin for-each-kernel\n" in text
    assert len(text.splitlines()) <= 15
    check(tmp_path, shop.good, text, "--strict").ok()
    for members in losses(shop):
        assert check(tmp_path, members, text).status == 1
    inspect("--require", "A100", "--write-policy", path, wheel).fails("is there already")


def test_none_is_written_for_a_gpu_that_nothing_serves(shop, tmp_path):
    result = inspect("--require", "B200", "--write-policy", tmp_path / "first", shop.gemm)
    result.fails("no file has code for it", "no policy is written")
    assert not (tmp_path / "first").exists()


def test_a_count_holds_the_gap_to_its_size(shop, tmp_path):
    rules = "smfit-policy 1\nrequire 8.0\ngap 8.0 in *.so at-most 1"
    library = shop.shared("two.so", shop.old, shop.hopper, shop.narrow).read_bytes()
    result = check(tmp_path, {"a.so": library}, rules)
    result.fails("policy:3: 2 kernels of *.so cannot run on 8.0, and the rule accepts at most 1")


def test_a_rule_that_does_nothing_is_reported(shop, tmp_path):
    rules = """smfit-policy 1
        require 8.0
        gap 8.0 in other.so
        gap 8.0 in a.so kernels gone*
        gap 8.0 in a.so kernels ops::gemm*
        gap 7.5 in a.so"""
    members = {"a.so": shop.gemm.read_bytes()}
    warnings = json.loads(check(tmp_path, members, rules, "--json").out)["warnings"]
    assert [(each["path"][-1], each["message"][9:16]) for each in warnings] == [
        ("3", "matches"),
        ("4", "matches"),
        ("5", "accepts"),
    ]
    assert check(tmp_path, members, rules, "--strict").status == 1


def test_code_makes_a_bundled_library_the_projects_own(shop, tmp_path):
    members = {"pkg.libs/libops-0123abcd.so": shop.gemm.read_bytes()}
    check(tmp_path, members, "smfit-policy 1\nrequire 8.0\ncode libops-*").ok()


def test_as_an_editor_on_windows_saves_it(shop, tmp_path):
    text = SAMPLE.read_text().replace("\n", "\r\n").replace("only", "ONLY").replace("pkg/", "pkg\\")
    check(tmp_path, shop.good, text.encode("utf-8-sig"), "--strict").ok()
    check(tmp_path, shop.good, text.encode("utf-16")).fails("is in UTF-8")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "the policy is empty"),
        ("require 8.0", "policy:1: a policy starts with"),
        ("smfit-policy 3", 'reads versions 1 and 2, and not "3"'),
        ("smfit-policy 1\ngaps 8.0 in a", 'policy:2: "gaps" is no rule'),
        ("smfit-policy 1\ngap 8.0 a.so", "write `in <files>`"),
        ("smfit-policy 1\ngap 8.o in a.so", '"8.o"'),
        ("smfit-policy 1\ngap 8.0 in a.so kernels", "the pattern of the kernels is missing"),
        ("smfit-policy 1\ngap 8.0 in a at-most few", "takes a whole number"),
        ("smfit-policy 1\ncode my lib.so", "goes in quotes"),
        ('smfit-policy 1\ncode "a.so', "a quote is not closed"),
        ("smfit-policy 1\ncode a.so", "needs --require"),
        ("smfit-policy 1" + "\n" * 600000, "at most 64.0 MiB and 500000 lines"),
        ("smfit-policy 1\ngap 8.0 in a kernels gemm(int *)", '"gemm(int" is no pattern'),
        ("smfit-policy 1\ngap 8.0 in a kernels * at most 1", '"*" is no pattern'),
        ("smfit-policy 1\ngap 8.0 in a kernels gemm at most 1", '"1" is no pattern'),
        ("smfit-policy 1\ngap 8.0 in a kernels gemm, relu", '"gemm," is no pattern'),
        ("smfit-policy 2\ngap 8.0 in a kernel gemm relu", '"relu" is one word too many'),
        ("smfit-policy 2\ngone 8.0 in a", "write `gone in <files>`"),
        ("smfit-policy 2\ndriver new", "is not a driver"),
    ],
    ids=range(19),
)
def test_a_bad_policy(shop, tmp_path, text, said):
    assert check(tmp_path, {"a.so": shop.gemm.read_bytes()}, text).fails(said).status == 2


def test_failures_are_grouped_and_suggest_a_rule_that_works(shop, tmp_path):
    members = {f"k/sm90_{index}.cubin": shop.cubins["cache/9.0/add.cubin"] for index in range(40)}
    members["lib.so"] = shop.good["pkg/_C.cpython-312.so"]
    result = inspect("--require", "8.0", pack(tmp_path / "a.whl", members))
    result.fails("k/sm90_*.cubin: 8.0 is required, and has no code (in 40 files")
    assert len((result.out + result.err).splitlines()) < 15
    rules = [line for line in result.err.splitlines() if not line.startswith("smfit: ")]
    check(tmp_path, members, "\n".join(["smfit-policy 1", "require 8.0", *rules])).ok()


def test_diff_accepts_the_losses_that_it_names(shop, tmp_path):
    before, after = shop.shared("before.so", shop.gemm, shop.hopper), shop.shared("a.so", shop.gemm)
    for rule, status in [
        ("gap all in before.so kernels ops::hopper*", 0),
        ("gap all in before.so kernels ops::gemm*", 1),
        ("gap 8.0 in before.so kernels ops::hopper*", 1),
        ("gap 9.0 in before.so at-most 5", 1),
        ("gone in before.so kernel ops::hopper", 0),
        ("gone in before.so kernel ops::gemm", 1),
    ]:
        (tmp_path / "policy").write_text(f"smfit-policy 1\n{rule}\ngap 9.0 in gone.so")
        result = diff("--policy", tmp_path / "policy", before, after)
        assert (result.status, "policy:3: the rule matches nothing" in result.err) == (status, True)


def test_a_kernel_that_is_gone_has_a_rule_that_does_not_weaken_inspect(shop, tmp_path):
    before, after = shop.shared("lib.so.1", shop.gemm, shop.old), shop.shared("lib.so.2", shop.old)
    rule = diff(before, after).err.splitlines()[-1].strip()
    assert rule == "gone in lib.* kernel ops::gemm"
    (tmp_path / "policy").write_text(f"smfit-policy 2\nrequire 8.0\n{rule}")
    diff("--policy", tmp_path / "policy", before, after).ok()
    inspect("--strict", "--policy", tmp_path / "policy", after).ok()
    narrowed = shop.shared("lib.so.3", shop.narrow, shop.old)
    assert diff("--policy", tmp_path / "policy", before, narrowed).status == 1
    assert inspect("--policy", tmp_path / "policy", narrowed).status == 1


def test_each_pattern_is_judged_alone_and_a_bare_name_matches(shop, tmp_path):
    rules = "smfit-policy 1\nrequire 8.0\ngap 8.0 in a.so kernels ops::hopper hoper*"
    members = {"a.so": shop.good["pkg/_C.cpython-312.so"]}
    check(tmp_path, members, rules).warns('the rule matches nothing with "hoper*"')


@pytest.mark.parametrize("gpus", ["9.0+", "9.0 and later", "H100 or newer", "12.0 9.0+", "9.0+PTX"])
def test_a_gpu_and_all_later_ones(shop, tmp_path, gpus):
    rules = f"smfit-policy 2\nonly {gpus} in a.so kernels ops::hopper"
    members = {"a.so": shop.shared("ptx.so", shop.ptx, shop.hopper).read_bytes()}
    check(tmp_path, members, rules, "--strict", "--require", "A100 H100").ok()
    check(tmp_path, members, rules, "--require", "B200").fails("10.0 is required")


def test_no_jit_and_the_driver_are_written(shop, tmp_path):
    path = tmp_path / "policy"
    library = shop.shared("libjit.so", shop.gemm, shop.ptx)
    options = ["--require", "H100", "--no-jit", "--driver", "580"]
    inspect(*options, library).fails("in 1 of 2 modules, such as that of void ops::portable<int>")
    inspect(*options, "--write-policy", path, library).ok()
    assert path.read_text() == (ROOT / "tests/cases/policy-version-2.txt").read_text()
    more = shop.compile("more", "8.0-virtual")
    inspect("--policy", path, shop.shared("libjit.so", shop.gemm, shop.ptx, more)).fails(
        "ops::more"
    )
    path.write_text(path.read_text().replace("580", "550"))
    inspect("--policy", path, shop.shared("libjit.so", shop.gemm)).fails("needs driver 580")


def test_an_update_renews_the_written_rules_and_keeps_a_persons(shop, tmp_path):
    path = tmp_path / "policy"
    kept = "require 8.0\n# For Hopper.\nonly 9.0 in a.so kernels ops::hop*\ngone in a.so kernel x\n"
    path.write_text(f"smfit-policy 1\n{kept}gap 8.0 in a.so kernels ops*\n")
    library = shop.shared("a.so", shop.old, shop.hopper, shop.narrow)
    assert inspect("--update-policy", path, library).ok().out.splitlines()[1:] == [
        *("- smfit-policy 1", "- gap 8.0 in a.so kernels ops*", "+ smfit-policy 2"),
        *("+ code a.*", "+ gap 8.0 in a.* kernel ops::gemm"),
    ]
    text = path.read_text()
    assert kept in text
    assert "needs no change" in inspect("--update-policy", path, library).ok().out
    inspect("--update-policy", path, "--require=7.5", library).fails("no policy is written")
    assert path.read_text() == text


def test_diff_compares_a_bundled_library_that_is_the_projects_own(shop, tmp_path):
    def wheel(name, *objects):
        members = {f"pkg.libs/libown-{name * 8}.so": shop.shared("x.so", *objects).read_bytes()}
        return pack(tmp_path / f"{name}.whl", members | {"pkg/_C.so": shop.old.read_bytes()})

    good, gone = wheel("1", shop.gemm, shop.hopper), wheel("2", shop.gemm)
    (tmp_path / "policy").write_text("smfit-policy 1\ncode libown-*")
    diff(good, gone).ok()
    assert diff("--policy", tmp_path / "policy", good, gone).status == 1
    assert diff(wheel("3", shop.gemm, shop.old), wheel("4", shop.narrow, shop.old)).status == 1


def test_a_failure_names_a_real_kernel_before_the_empty_one_of_cub(shop, tmp_path):
    source = """
namespace cub { template <class T> __global__ void EmptyKernel() {} }
template __global__ void cub::EmptyKernel<void>();
namespace zoo { template <class T> __global__ void sort(T* out) { *out = 1; } }
template __global__ void zoo::sort<int>(int*);
"""
    sort = shop.compile("sort", "9.0a", source=source)
    library = shop.shared("with_cub.so", shop.gemm, sort)
    said = inspect("--require", "A100", library).err
    assert "such as that of void zoo::sort<int>" in said
    assert "gap 8.0 in with_cub.* kernel zoo::sort\n" in said
    lost = diff("--json", library, shop.shared("without_cub.so", shop.gemm)).out
    assert json.loads(lost)["files"][0]["gpus"][0]["kernels"][0].startswith("void zoo::sort")
