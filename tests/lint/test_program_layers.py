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
