"""smfit diff finds each source in the other build, and says what each GPU loads."""

import json
import shutil
from dataclasses import replace

import pytest

from support.compile_db import changes, diff, diff_entries, entry, gencode

pytestmark = pytest.mark.build
AMPERE, HOPPER = gencode("80:sm_80"), gencode("90a:sm_90a")
BOTH = f"{AMPERE} {HOPPER}"


def compare(folder, before, after, *options):
    return changes(diff_entries(folder, before, after, "--json", *options))


@pytest.mark.parametrize(
    ("before", "after", "gpus"),
    [
        ("80:sm_80", "86:sm_86", {"8.0": "lost", "8.6": "newer-source", "8.9": "newer-source"}),
        ("100a:sm_100a", "100f:sm_100f", {"10.0": "older-source", "10.3": "gained"}),
        ("90a:sm_90a", "90:sm_90", {"9.0": "older-source"}),
        ("120:sm_120 120:compute_120", "120:sm_120", {"later": "lost"}),
        ("80:compute_80 90:sm_90", "80:compute_80", {"9.0": "to-ptx"}),
        ("80:compute_80", "80:compute_80 80:sm_90", {"9.0": "to-cubin"}),
        ("80:sm_80 87:sm_87", "80:sm_80", {"8.7": "lost"}),
        ("101:sm_101", "110:sm_110", {}),
        ("90:sm_90", "90:lto_90", {}),
        ("130:sm_130 90:sm_90", "90:sm_90", {"13.0": "lost"}),
        # Merged passes and dropped twins take no code from a GPU.
        ("86:sm_86 89:sm_89", "86:sm_86", {"8.9": "older-source"}),
        ("89:sm_89", "80:sm_89", {"8.9": "older-source"}),
        ("80:sm_80 80:sm_89", "80:sm_80", {"8.9": "other-cubin"}),
    ],
)
def test_what_a_gpu_loads(tmp_path, before, after, gpus):
    sides = [[entry("/p/k.cu", gencode(*side.split()))] for side in (before, after)]
    found = compare(tmp_path, *sides)["k.cu"]
    # 10.7 and any later member of a family go the way of 10.3.
    assert {gpu: kind for gpu, kind in found.items() if not "10.3" < gpu < "11"} == gpus


def test_chosen_gpus(tmp_path):
    sides = [entry("/p/k.cu", f"{BOTH} -arch=compute_120")], [entry("/p/k.cu", HOPPER)]
    assert compare(tmp_path, *sides, "--gpus", "9.0") == {"k.cu": {}}
    assert compare(tmp_path, *sides, "--gpus=8.6;90") == {"k.cu": {"8.6": "lost", "later": "lost"}}
    said = diff_entries(tmp_path, *sides, "--gpus", "9.0").ok().out
    assert said.endswith("No GPU of 9.0 loses code. Others were not compared.\n")


def test_a_source_on_one_side(tmp_path):
    kept = entry("/p/k.cu", AMPERE)
    found = compare(tmp_path, [kept, entry("/p/a.cu", HOPPER)], [kept, entry("/p/b.cu", HOPPER)])
    assert found == {"a.cu": {"9.0": "lost"}, "b.cu": {"9.0": "gained"}}


def test_two_checkouts_with_files_of_one_name(tmp_path):
    def checkout(root, build, outside):
        files = [f"{root}/k.cu", f"{root}/b/k.cu", f"{build}/k.cu", f"{build}/b/k.cu", *outside]
        flags = [gencode(f"80:sm_{number}") for number in (80, 86, 89, 90, 100)]
        return [entry(file, each, build) for file, each in zip(files, flags, strict=False)]

    assert compare(tmp_path, checkout("/a", "/a/build", []), checkout("/b", "/out", [])) == {}
    before = checkout("/x/old", "/x/old/build", ["/opt/dep-1/lib/k.cu"])
    assert compare(tmp_path, before, checkout("/y/new", "/out", ["/usr/dep-2/lib/k.cu"])) == {}


def test_a_moved_file_is_named(tmp_path):
    before = [entry("/p/k.cu", AMPERE), entry("/p/old/h.cu", BOTH)]
    result = diff_entries(tmp_path, before, [before[0], entry("/p/new/h.cu", AMPERE)])
    assert (result.status, result.out.splitlines()[0]) == (1, "new/h.cu, which was old/h.cu")


def test_another_checkout_is_no_move(tmp_path):
    def checkout(name, flags):
        files = [f"/w/{name}/src/a.cu", f"/w/{name}/src/b.cu", "/w/shared/c.cu"]
        return [entry(file, flags, f"/w/{name}/build") for file in files]

    result = diff_entries(tmp_path, checkout("old", AMPERE), checkout("bold", BOTH)).ok()
    assert result.out.splitlines()[:3] == ["shared/c.cu", "src/a.cu", "src/b.cu"]


def test_one_target_cannot_make_up_for_another(tmp_path):
    before = [entry("/p/k.cu", BOTH, target=name) for name in ("static", "shared")]
    after = [entry("/p/k.cu", AMPERE, target="shared"), before[0]]
    assert compare(tmp_path, before, after) == {"k.cu shared": {"9.0": "lost"}}
    assert compare(tmp_path, before, before[:1])["k.cu shared"]["8.0"] == "lost"
    for each in before + after:
        each["command"] = each["command"].replace("CMakeFiles/", "")
    assert compare(tmp_path, before, after) == {"k.cu shared.dir/k.cu.o": {"9.0": "lost"}}


def test_a_target_for_each_architecture_becomes_one(tmp_path):
    before = [entry("/p/k.cu", AMPERE, target="sm80"), entry("/p/k.cu", HOPPER, target="sm90")]
    assert compare(tmp_path, before, [entry("/p/k.cu", BOTH)]) == {}


@pytest.mark.parametrize(
    ("generator", "compiles", "names"),
    [
        ("Unix Makefiles", 3, ["sub/k.cu"]),
        (
            "Ninja Multi-Config",
            9,
            [f"sub/k.cu ops {each}" for each in ("Debug", "RelWithDebInfo", "Release")],
        ),
    ],
)
def test_adopting_smfit_in_another_checkout(project, tmp_path, generator, compiles, names):
    code = """
        set(CMAKE_CUDA_ARCHITECTURES 80-real 90a-real)
        file(WRITE "${CMAKE_BINARY_DIR}/made/k.cu" "")
        add_library(ops k.cu sub/k.cu "${CMAKE_BINARY_DIR}/made/k.cu")
        target_include_directories(ops PRIVATE "a folder")
    """
    before = replace(project, generator=generator)
    after = replace(before, source=tmp_path / "other/deeper/checkout")
    for each, more in ((before, ""), (after, "smfit_kernel(ops h SOURCES sub/k.cu ARCHS 9.0a)")):
        each.write("sub/k.cu", "")
        each.configure(code + more).ok()
    result = diff("--json", before.binary, after.binary)
    assert changes(result) == {name: dict.fromkeys(["8.0", "8.6", "8.9"], "lost") for name in names}
    totals = json.loads(result.out)["after"]
    assert (totals["compiles"], totals["passes"]) == (compiles, compiles * 5 // 3)

    copy = shutil.copy(before.binary / "compile_commands.json", after.binary / "saved.json")
    assert diff("--json", copy, after.binary).out == result.out


@pytest.mark.parametrize(
    ("ending", "status"), [("", 0), ("kernels *", 1), ("kernels gemm*", 1), ("at-most 9", 1)]
)
def test_only_a_rule_for_whole_files_accepts_a_loss(tmp_path, ending, status):
    (tmp_path / "policy").write_text(f"smfit-policy 1\ngap 8.0 in k.cu {ending}\n")
    sides = [[entry("/p/k.cu", flags)] for flags in (BOTH, HOPPER)]
    assert diff_entries(tmp_path, *sides, "--gpus=8.0", "--policy=policy").status == status
