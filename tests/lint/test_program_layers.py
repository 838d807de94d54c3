"""The includes of tools/smfit keep to its layers."""

import graphlib
import re

import pytest

from support.tools import ROOT

pytestmark = pytest.mark.script

PROGRAM = ROOT / "tools/smfit"
# A folder includes from those of earlier rows, and from those of its own row without a cycle.
ROWS = [
    "os",
    "util",
    "nvcc",
    "formats",
    "program",
    "store",
    "compile",
    "check",
    "diff size measure machine flags",
    "cli",
]
LAYERS = {folder: number for number, row in enumerate(ROWS) for folder in row.split()}


def folder_of(path):
    return path.rpartition("/")[0]


def layer_of(folder):
    return LAYERS[folder.split("/")[0]]


def faults(includes):
    """`includes` has pairs of a file and a header that it includes."""
    found, uses = [], {}
    for path, header in includes:
        own, other = folder_of(path), folder_of(header)
        if own == other:
            continue
        if layer_of(other) > layer_of(own) or other.startswith("cli/"):
            found.append(f"{path} includes {header}")
        else:
            uses.setdefault(own, set()).add(other)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        found.append("a cycle of " + " ".join(sorted(set(cycle.args[1]))))
    return found


def test_the_program_keeps_to_its_layers():
    includes = [
        (str(path.relative_to(PROGRAM)), header)
        for path in PROGRAM.glob("*/**/*.[ch]pp")
        for header in re.findall(r'^#include "(?!smfit/)(.+)"', path.read_text(), re.MULTILINE)
    ]
    assert ("util/error.hpp", "os/error.hpp") in includes
    assert [header for _, header in includes if ".." in header or "/" not in header] == []
    assert faults(includes) == []


def test_only_one_folder_includes_the_headers_of_a_system():
    libraries = {"archive.h", "archive_entry.h", "lz4.h", "zlib.h", "zstd.h"}
    folders = {
        path.parent.name.replace("preload", path.parent.parent.name)
        for top in (PROGRAM, ROOT / "include")
        for path in top.rglob("*.[ch]pp")
        if set(re.findall(r"#include <(.+\.h)>", path.read_text())) - libraries
    }
    assert folders == {"os"}


def files_with(pattern):
    return {
        str(path.relative_to(PROGRAM))
        for path in PROGRAM.rglob("*.[ch]pp")
        if re.search(pattern, path.read_text())
    }


def test_only_one_file_prints():
    printing = r"fwrite\(.*std(out|err)\)|std::(f?printf|f?puts|cout|cerr)\b"
    assert files_with(printing) == {"cli/printing.cpp"}


def test_only_one_folder_spells_the_options_of_nvcc():
    options = r'"(-gencode|--generate-code|--dryrun|--output-file|--threads|-ccbin)\b'
    assert {folder_of(path) for path in files_with(options)} == {"nvcc"}


def test_only_one_file_reads_plans():
    assert files_with(r'\["(targets|kernels)"\]') == {"formats/plan_file/plan.cpp"}


def test_a_namespace_has_the_name_of_its_folder():
    for path in PROGRAM.glob("*/**/*.[ch]pp"):
        folder = "cli" if "cli" in path.relative_to(PROGRAM).parts else path.parent.name
        assert set(re.findall(r"^namespace smfit::(\w+)", path.read_text(), re.MULTILINE)) <= {
            folder
        }, path


@pytest.mark.parametrize(
    ("includes", "said"),
    [
        ([("util/a.cpp", "formats/b.hpp")], "util/a.cpp includes formats/b.hpp"),
        ([("formats/a.cpp", "check/b.hpp")], "formats/a.cpp includes check/b.hpp"),
        ([("cli/a/a.cpp", "cli/b/b.hpp")], "cli/a/a.cpp includes cli/b/b.hpp"),
        ([("diff/a.cpp", "size/b.hpp"), ("size/b.cpp", "diff/a.hpp")], "a cycle of diff size"),
    ],
)
def test_a_fault_is_found(includes, said):
    assert faults(includes) == [said]
