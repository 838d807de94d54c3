"""The three forms of smfit diff, and its arguments."""

import json

import pytest

from support.compile_db import diff, diff_entries, entry, gencode
from support.tools import cases

pytestmark = pytest.mark.build
WIDE = gencode("80:sm_80", "80:compute_80", "90:sm_90")
BEFORE = [entry(f"/p/{name}.cu", WIDE) for name in ("a", "b", "hopper", "same")]
AFTER = [
    *(entry(f"/p/{name}.cu", "-arch=sm_80") for name in "ab"),
    entry("/p/hopper.cu", gencode("90a:sm_90a")),
    BEFORE[-1],
]


def test_json_is_version_1(tmp_path):
    result = diff_entries(tmp_path, BEFORE, AFTER, "--json", "--gpus", "8.0 9.0+PTX")
    answer, sample = json.loads(result.out), cases("diff-version-1.json")
    assert (result.status, {name: answer[name] for name in sample}) == (1, sample)


def test_text_groups_like_sources_and_starts_with_losses(tmp_path):
    result = diff_entries(tmp_path, BEFORE, AFTER, "--gpus", "8.0 8.6 9.0")
    assert [" ".join(line.split()) for line in result.out.splitlines() if line] == [
        "hopper.cu",
        "before after",
        "images 8.0-virtual 8.0 9.0 9.0a",
        "on 8.0 8.6 8.0 - LOSES CODE",
        "on 9.0 9.0 9.0a newer source",
        *("a.cu", "b.cu", "before after"),
        "images 8.0-virtual 8.0 9.0 8.0-virtual 8.0",
        "on 9.0 9.0 8.0-virtual cubin to PTX",
        *("total before after change", "compiles 4 4 0", "passes 8 5 -3", "images 12 8 -4"),
        "assembler runs 8 5 -3",
        "3 sources changed, 1 unchanged. GPUs lose code: 8.0 8.6 in 1 source.",
    ]


def test_markdown_starts_with_the_verdict_and_folds_long_lists(tmp_path):
    sides = [[entry(f"/p/{n}.cu", flags) for n in range(6)] for flags in (WIDE, "-arch=sm_80")]
    text = diff_entries(tmp_path, *sides, "--markdown").ok().out
    assert text.startswith("**No GPU loses code.** 6 sources changed, 0 unchanged.\n")
    assert "| passes | 12 | 6 | -6 |\n" in text
    assert "<details><summary>Names</summary>\n\n- `0.cu`\n" in text
    assert "| on 9.0 | 9.0 | 8.0-virtual | cubin to PTX |\n" in text


def test_a_table_stands_above_a_long_list(tmp_path):
    sides = [[entry(f"/p/{n}.cu", flags) for n in range(6)] for flags in (WIDE, "-arch=sm_80")]
    text = diff_entries(tmp_path, *sides).ok().out
    assert text.index("6 sources") < text.index("cubin to PTX") < text.index("0.cu")


@pytest.mark.parametrize(
    ("before", "after", "downgraded"),
    [
        ("80:sm_80 90:sm_90", "80:sm_80 75:compute_75", ["9.0"]),
        ("80:sm_80 90a:sm_90a", "80:sm_80 90:sm_90", ["9.0"]),
        ("80:sm_80 90:sm_90", "80:sm_80 80:sm_90", ["9.0"]),
        ("80:sm_80 80:compute_80", "80:sm_80 90a:sm_90a 80:compute_80", []),
    ],
)
def test_strict_fails_on_ptx_and_older_source(tmp_path, before, after, downgraded):
    sides = [[entry("/p/a.cu", gencode(*pairs.split()))] for pairs in (before, after)]
    diff_entries(tmp_path, *sides, "--gpus", "8.0 9.0").ok()
    result = diff_entries(tmp_path, *sides, "--gpus", "8.0 9.0", "--strict", "--json")
    assert (result.status, json.loads(result.out)["downgraded"]) == (len(downgraded), downgraded)


def test_two_spellings_of_a_family_cubin_are_one(tmp_path):
    sides = [[entry("/p/a.cu", gencode(pair))] for pair in ("100f:sm_100", "100f:sm_100f")]
    assert json.loads(diff_entries(tmp_path, *sides, "--json").ok().out)["unchanged"] == 1


def test_a_name_stays_text(tmp_path):
    name = '`<b>|"\x1b[0m\n.cu'
    odd = {"directory": "/p/build", "file": f"/p/{name}", "arguments": ["nvcc", "-arch=sm_80"]}
    sides = BEFORE, [*BEFORE, odd]
    shown = '`<b>|"\\x1b[0m\\x0a.cu'
    assert diff_entries(tmp_path, *sides).ok().out.startswith(shown + "\n")
    assert f"- `` {shown} ``\n" in diff_entries(tmp_path, *sides, "--markdown").ok().out
    assert json.loads(diff_entries(tmp_path, *sides, "--json").out)["sources"][0]["source"] == name


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.json", "name two things to compare"),
        ("--gpus 8.0 9.0 a.json b.json", "A list for --gpus goes in quotes"),
        ("--gpus 9.0.a a.json b.json", "Did you mean 9.0a?"),
        ("--json --markdown a.json b.json", "cannot stand together"),
        ("a.json b.json", "a.json: cannot be opened"),
    ],
)
def test_wrong_usage(tmp_path, arguments, cause):
    assert diff(*arguments.split(), cwd=tmp_path).fails(cause).status == 2
