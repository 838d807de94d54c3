"""Writes extensions as CMake code, for cmake/smfit/scripts/collect_extensions.cmake."""

from __future__ import annotations

import re
import shlex
import string
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from smfit._declarations import Call, absolute, calls_of
from smfit._paths import Error

if TYPE_CHECKING:
    from setuptools import Extension

# A flag travels in a CMake list, which gives the others of these a meaning. So they are encoded as
# in a URL. A noncharacter of Unicode stands for the percent sign, which paths in messages may have.
_PLAIN_IN_FLAGS = "".join(set(string.printable) - set("%[];\\"))
_ESCAPE = "\ufdd0"


def command(name: str, *words: str | Path) -> str:
    texts = (word.as_posix() if isinstance(word, Path) else word for word in words)
    return f"{name}({' '.join(map(_literal, texts))})\n"


def flags_by_compiler(extension: Extension) -> dict[str, list[str]]:
    """PyTorch takes a list for all compilers, or one for each."""
    flags = extension.extra_compile_args
    given = flags if isinstance(flags, dict) else {"cxx": flags, "nvcc": flags}
    return {name: list(words) for name, words in {"cxx": [], "nvcc": [], **given}.items()}


def describe(extension: Extension, target: str) -> Iterator[str]:
    flags = flags_by_compiler(extension)
    calls = calls_of(extension)
    is_named = any(call.keywords.get("NAME") for call in calls)
    fields = {
        "name": "" if is_named else re.sub(r"[\W_]+", "_", extension.name).strip("_"),
        "sources": ";".join(_paths(extension.sources)),
        "nvcc_flags": shlex.join(flags["nvcc"]),
        "dlink_flags": shlex.join(flags.get("nvcc_dlink", [])),
        "refuses_verify": str(int(any(call.refuses_verify for call in calls))),
        "linked": ";".join(_paths([*extension.extra_objects, *_library_files(extension)])),
    }
    for field, value in fields.items():
        yield command("_smfit_set", f"_smfit.extension.{target}", field, value)
    for call in calls:
        yield from _call(call, extension.name, target)


def _call(call: Call, extension: str, target: str) -> Iterator[str]:
    if call.kernel is None:
        kind, words, shown = "target", [target], f"smfit.target({extension})"
    else:
        kind, words = "kernel", [target, call.kernel]
        shown = f'smfit.kernel({extension}, "{call.kernel}")'
    for keyword, given in call.keywords.items():
        values = given or []
        if keyword == "SOURCES":
            values = _paths(values)
        elif keyword.endswith(("OPTIONS", "DEFINITIONS")):
            values = [_encoded(value) for value in values]
        yield command("_smfit_check_python_keyword", kind, shown, keyword, *values)
        if given is not None:
            words += [keyword, *values]
    yield command(f"smfit_{kind}", *words)


def _encoded(flag: str) -> str:
    # CMake splits what follows SHELL: as a shell would, and needs its backslashes for that.
    plain = _PLAIN_IN_FLAGS + ("\\" if flag.startswith("SHELL:") else "")
    return quote(flag, safe=plain).replace("%", _ESCAPE)


def decoded(text: str) -> str:
    """Text from the CMake code, with each flag in it as the user wrote it."""
    escapes = f"(?:{_ESCAPE}[0-9A-F]{{2}})+"
    return re.sub(escapes, lambda match: unquote(match[0].replace(_ESCAPE, "%")), text)


def _literal(text: str) -> str:
    """One argument that CMake does not evaluate. It drops the first line end."""
    fence = "=" * (max(map(len, re.findall("=+", text)), default=0) + 1)
    return f"[{fence}[\n{text}]{fence}]"


def _paths(files: Iterable[str | Path]) -> list[str]:
    paths = [absolute(file) for file in files]
    for path in paths:
        if ";" in path or "\\" in path or path.count("[") != path.count("]"):
            raise Error(
                f'smfit: "{path}" has a semicolon, a backslash or a lone bracket, which CMake'
                " cannot take in a path.\n       Rename it."
            )
    return paths


def _library_files(extension: Extension) -> Iterator[Path]:
    for name in extension.libraries:
        files = [
            Path(folder, f"lib{name}{ending}")
            for folder in extension.library_dirs
            for ending in (".so", ".a")
        ]
        yield from [file for file in files if file.exists()][:1]
