"""Each field of a record is declared beside its owner, and a finished plan stays as it is."""

import re
import sys

import pytest

from support import records
from support.project import OPENING
from support.tools import ROOT, run

# The record, and then what names its fields.
ACCESS = re.compile(
    r"_smfit_(?:get|put)\(\s*(\S+)([^)]*)\)|_smfit_(?:field|take)\(\s*\S+\s+(\S+)\s+([^\s)]+)"
    r"|_smfit_(?:set|append)\(\s*(\S+)\s+(\S+)"
    r'|GLOBAL[A-Z_\s]*PROPERTY\s+"?((?!_smfit\.\w+["\s)])[^\s")]+)\.([a-z_]+)["\s)]'
)
# Variables that are named for the kind of their record.
HANDLES = {"request", "toolkit", "unit", "plan", "planned", "project", "abilities", "edit", "note"}


def unknown_fields(text):
    """Also in code that no test runs. Where the kind cannot be told, any kind's field will do."""
    fields = {}
    for _, handle, names in records.declarations():
        fields.setdefault(handle.partition(".")[0], set()).update(
            re.findall(r"\w+", " ".join(names))
        )
    found = []
    for match in ACCESS.findall(re.sub(r"(?m)^\s*#.*", "", text)):
        record, names = "".join(match[::2]).strip('"'), " ".join(match[1::2]).split()
        kind = re.match(r"_smfit\.(\w+)|\$\{(\w+)\}$|", record)
        kind = kind[1] or (kind[2] if kind[2] in HANDLES else None)
        known = fields.get(kind, ()) if kind else set().union(*fields.values())
        found += [name for name in names if name.isidentifier() and name not in known]
    return found


@pytest.mark.script
def test_the_package_names_only_declared_fields():
    found = {
        path.name: unknown_fields(path.read_text()) for path in records.PACKAGE.rglob("*.cmake")
    }
    assert {name: fields for name, fields in found.items() if fields} == {}


@pytest.mark.script
@pytest.mark.parametrize(
    "code",
    [
        "_smfit_get(${unit} images named)",
        "_smfit_field(out _smfit.target.${target} named)",
        "get_property(out GLOBAL PROPERTY ${unit}.named)",
    ],
)
def test_a_field_of_another_kind_is_found(code):
    assert unknown_fields(code) == ["named"]


@pytest.fixture
def traced(monkeypatch):
    monkeypatch.setenv(records.SWITCH, "1")


@pytest.mark.script
@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("_smfit_get(_smfit.unit.1 imagse)", "unit.1.imagse is not declared"),
        ("get_property(x GLOBAL PROPERTY _smfit.units.1.images)", "is not declared"),
        (
            """function(_smfit_emit)
              _smfit_set(_smfit.unit.1 images 8.0)
            endfunction()
            _smfit_emit()""",
            "is written after the plan is finished",
        ),
    ],
)
@pytest.mark.parametrize("cmake", ["oldest"], indirect=True)
def test_a_fault_is_found_as_it_runs(script, traced, code, said):
    with pytest.raises(AssertionError, match=said):
        script(code)


@pytest.mark.configure
@pytest.mark.parametrize("cmake", ["oldest"], indirect=True)
def test_a_project_keeps_to_the_declarations(project, traced):
    code = f"""{OPENING}smfit_target(ops VERIFY MEASURED JOB_MEMORY 1G PYTHON_MODULE kernels.py)
        add_library(device a.cu)
        smfit_target(device LTO FOLD 10.3)
        add_executable(app main.cu)
        smfit_target(app RDC)
        target_link_libraries(app ops device)"""
    project.configure(code, SMFIT_GPUS="8.6 9.0 10.0 10.3 12.0+PTX", SMFIT_COMPRESS="size").ok()


@pytest.mark.full
@pytest.mark.configure
def test_so_do_all_tests_of_the_cmake_code(tmp_path):
    words = ["-m", "not (full or matrix or gpu)", f"--basetemp={tmp_path}/all", "tests/cmake"]
    result = run(sys.executable, "-m", "pytest", *words, env={records.SWITCH: "1"}, cwd=ROOT)
    assert result.status == 0, result.out
