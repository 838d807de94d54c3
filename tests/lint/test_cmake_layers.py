"""The calls in cmake/smfit keep to its layers. docs/code.md has the rules."""

import graphlib
import re

import pytest

from support.tools import ROOT

pytestmark = pytest.mark.script

PACKAGE = ROOT / "cmake/smfit"
LAYERS = {"base": 0, "archs": 1, "toolkit": 2, "plan": 3, "collect": 4, "emit": 4}
LAYERS |= {"testing": 5, "commands": 6, "scripts": 7}
READS = re.compile(
    r"get_(target|source_file|directory)_property|get_property\(\s*\S+\s+(?!GLOBAL)[A-Z]+"
    r"|\bENV\{|CACHE\{|\bCMAKE_(?!MATCH_|CURRENT_FUNCTION|COMMAND)[A-Z_]+\}|if\((NOT )?TARGET "
    # A variable can also be read by its name.
    r"|\$\{SMFIT_\w+\}|(?:if\(\s*|NOT |AND |OR |DEFINED |LISTS )(?:CMAKE_(?!MATCH_)|SMFIT_)\w+"
    r"|_smfit_value_of\("
)
WRITES = re.compile(
    r"\b(set_(target|source_files|directory)_properties|target_[a-z_]+|add_[a-z_]+)\("
    r"|set_property\(\s*(?!GLOBAL)[A-Z]+|configure_file\(|file\(\s*(WRITE|GENERATE|CONFIGURE)"
)
CALL = re.compile(r"(?m)^\s*(_?smfit_\w+)\(")
DEFINITION = re.compile(r"function\(\s*(\w+)")
RUNS = re.compile(r"execute_process\(|\bfile\(")
# The plan is finished when emit gets it, and its records are those that come by a handle.
CHANGES_PLAN = re.compile(
    r'(?:_smfit_(?:put|set|copy|append|note)\(|set_property\(\s*GLOBAL[A-Z_\s]*)\s*"?'
    r"\$\{(?:unit|plan|planned|request|selection|link|choice|project|record)\}"
)
BANNED = {"archs": [READS, WRITES], "plan": [READS, WRITES, RUNS], "emit": [READS, CHANGES_PLAN]}
BANNED |= {"collect": [WRITES], "toolkit": [WRITES]}
# To see whether a variable hides a cache entry, collect changes the entry and puts it back.
ALLOWED = {("collect/cmake_architectures.cmake", "set_property(CACHE")}
RECORD_WRITE = re.compile(
    r"(?:_smfit_(?:put|set|copy|append|note)\(|set_property\(\s*GLOBAL\s+(?:APPEND\w*\s+)?PROPERTY\s)"
    r'\s*"?_smfit\.([a-z_]+)|_smfit_new_record\(\w+ (\w+)\)'
)


def folder_of(path):
    return path.partition("/")[0]


def faults(files):
    """`files` maps a path below cmake/smfit to its text."""
    code = {path: re.sub(r"(?m)^\s*#.*", "", text) for path, text in files.items()}
    # A script may redefine a function, and takes the place of collect and emit.
    lowest_last = sorted(code, key=lambda path: -LAYERS[folder_of(path)])
    homes = {name: path for path in lowest_last for name in DEFINITION.findall(code[path])}
    found, uses, owners = [], {}, {}
    for path, text in code.items():
        own = folder_of(path)
        for name in sorted(set(CALL.findall(text)) & set(homes)):
            other = folder_of(homes[name])
            if other != own and LAYERS[other] >= LAYERS[own]:
                found.append(f"{path} calls {name} of {other}")
            elif (own, other) == ("plan", "toolkit"):
                found.append(f"{path} asks the compiler by {name}")
            elif homes[name] != path:
                uses.setdefault(path, set()).add(homes[name])
        for pattern in BANNED.get(own, ()):
            words = {match[0] for match in pattern.finditer(text)}
            found += [f"{path} has {word}" for word in sorted(words) if (path, word) not in ALLOWED]
        for kinds in RECORD_WRITE.findall(text) if own != "scripts" else ():
            owners.setdefault("".join(kinds), set()).add(own)
    found += [
        f"{' and '.join(sorted(folders))} write _smfit.{kind}"
        for kind, folders in owners.items()
        if len(folders) > 1
    ]
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        found.append("a cycle of " + " ".join(sorted(set(cycle.args[1]))))
    return found


def test_the_package_keeps_to_its_layers():
    paths = [path for layer in LAYERS for path in (PACKAGE / layer).glob("*.cmake")]
    assert {path.name for path in PACKAGE.iterdir()} <= {*LAYERS, "ctest", "steps"}
    assert len(paths) > len(LAYERS)
    assert faults({str(path.relative_to(PACKAGE)): path.read_text() for path in paths}) == []


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"plan/a": "_smfit_b()", "emit/b": "function(_smfit_b)"}, "plan/a calls _smfit_b of emit"),
        (
            {"emit/a": "_smfit_b()", "collect/b": "function(_smfit_b)"},
            "emit/a calls _smfit_b of collect",
        ),
        (
            {
                "plan/a": "function(_smfit_a)\n_smfit_b()",
                "plan/b": "function(_smfit_b)\n_smfit_a()",
            },
            "a cycle of plan/a plan/b",
        ),
        ({"plan/a": "get_target_property(a b c)"}, "plan/a has get_target_property"),
        ({"emit/a": "_smfit_set(${unit} images 8.0)"}, "emit/a has _smfit_set(${unit}"),
        ({"plan/a": "if(CMAKE_CROSSCOMPILING)"}, "plan/a has if(CMAKE_CROSSCOMPILING"),
        ({"plan/a": 'set(a "${SMFIT_GPUS}")'}, "plan/a has ${SMFIT_GPUS}"),
        ({"plan/a": "if(a AND CMAKE_GENERATOR MATCHES b)"}, "plan/a has AND CMAKE_GENERATOR"),
        ({"plan/a": "_smfit_value_of(a CMAKE_GENERATOR)"}, "plan/a has _smfit_value_of("),
        (
            {"plan/a": "_smfit_dry_run()", "toolkit/b": "function(_smfit_dry_run)"},
            "plan/a asks the compiler by _smfit_dry_run",
        ),
        ({"emit/a": "${CMAKE_GENERATOR}"}, "emit/a has CMAKE_GENERATOR}"),
        ({"collect/a": "set_property(TARGET a)"}, "collect/a has set_property(TARGET"),
        (
            {"plan/a": "_smfit_put(_smfit.x.y)", "emit/b": "_smfit_set(_smfit.x.z)"},
            "emit and plan write _smfit.x",
        ),
    ],
)
def test_a_fault_is_found(files, said):
    assert faults(files) == [said]
