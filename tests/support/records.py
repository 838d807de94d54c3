"""Holds the reads and writes of smfit's records against the fields that its files declare.

They are taken from CMake's trace, so the package has no code for this, and raw calls of
get_property count too. docs/code.md has the form of a declaration.
"""

import functools
import json
import re

from devtools import locate

PACKAGE = locate.ROOT / "cmake/smfit"
DECLARATION = re.compile(r"(?m)^# record (\S+).*((?:\n#   .*)*)")
FIELDS = re.compile(r"(?m)^#   ((?:\S+, )*[^\s,]+)")
# What _smfit_plan has written or read. The other kinds are memos, or belong to emit.
PLAN = re.compile(r"_smfit\.(plan|planned|choice|unit|link|kernel|target|project)\.")
# Tracing doubles the time that CMake takes, so most runs go without.
SWITCH = "TRACE_RECORDS"
CHATTER = re.compile(r"(?m)^(Running with|Put cmake in|Trace will be).*trace.*\n", re.IGNORECASE)


def trace_options(path):
    return ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={path}"]


@functools.cache
def declarations():
    """(file, handle, fields) for each."""
    return [
        (path, handle, ", ".join(FIELDS.findall(lines)).replace(",", "").split())
        for path in sorted(PACKAGE.rglob("*.cmake"))
        for handle, lines in DECLARATION.findall(path.read_text())
    ]


def _pattern(text):
    return re.sub(r"<\w+>", ".*", re.escape(text))


@functools.cache
def _known():
    forms = [
        _pattern(f"_smfit.{handle}") + (rf"\.(?:{'|'.join(map(_pattern, fields))})" * bool(fields))
        for _, handle, fields in declarations()
    ]
    return re.compile("|".join(forms), re.DOTALL)


def faults(trace):
    found, place, is_planned = set(), "", False
    for line in trace.read_text(errors="replace").splitlines():
        if '"_smfit' not in line:
            continue
        call = json.loads(line, strict=False)
        if not call["file"].endswith("base/records.cmake"):
            place = f"{call['file'].rpartition('cmake/smfit/')[2]}:{call['line']}"
        command, words = call["cmd"], call["args"]
        if command in ("_smfit_emit", "_smfit_emit_extensions"):
            is_planned = True
        if command.endswith("et_property") and "GLOBAL" in words[:2] and "PROPERTY" in words:
            name = words[words.index("PROPERTY") + 1]
            if name.startswith("_smfit.") and not _known().fullmatch(name):
                found.add(f"{place}: {name} is not declared")
            elif command == "set_property" and is_planned and PLAN.match(name):
                found.add(f"{place}: {name} is written after the plan is finished")
    return sorted(found)
