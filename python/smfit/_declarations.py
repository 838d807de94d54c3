"""smfit_target and smfit_kernel for a setuptools extension.

A call is only noted here, so that commands such as sdist need no CUDA toolkit. The CMake code
judges its keywords when the extension is built.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, Union

if TYPE_CHECKING:
    from setuptools import Extension

Word = Union[str, float, "os.PathLike[str]"]
Value = Union[bool, None, Word, Iterable[Word], Mapping[str, object]]


class Call(NamedTuple):
    # The kernel's name, or None for a call of `target`.
    kernel: str | None
    # For each keyword its values, or None where it is turned off.
    keywords: Mapping[str, list[str] | None]
    # Whether it has verify=False, which also stops the check that is made unasked.
    refuses_verify: bool = False


class _Unbuildable(list[str]):
    """Stands in `undef_macros`, which setuptools reads only as it starts to build an extension."""

    def __iter__(self) -> Iterator[str]:
        from distutils.errors import DistutilsSetupError

        raise DistutilsSetupError(
            "smfit: an extension has calls of smfit.target or smfit.kernel, which this build_ext"
            " would ignore.\n       Use smfit.torch.BuildExtension in cmdclass."
        )


def target(extension: Extension, **keywords: Value) -> None:
    """Hands the architectures of an extension to smfit.

    The keywords are those of smfit_target, in lower case: `target(ops, min="7.5", verify=True)`.
    """
    _note(extension, Call(None, _read(keywords), keywords.get("verify") is False))


def kernel(extension: Extension, name: str, **keywords: Value) -> None:
    """Says what some of an extension's sources are written for, and adds those that it lacks.

    The keywords are those of smfit_kernel, in lower case:
    `kernel(ops, "hopper", sources=["hopper.cu"], archs="9.0a")`.
    """
    if not isinstance(name, str):
        raise TypeError(f"smfit: a kernel's name is a string, and this is {name!r}.")
    call = Call(name, _read(keywords))
    _note(extension, call)
    # All of them, since a source archive must also hold the kernels that this machine leaves out.
    sources = {absolute(path): path for path in call.keywords.get("SOURCES") or []}
    for path in extension.sources:
        sources.pop(absolute(path), None)
    extension.sources = [*extension.sources, *sources.values()]


def calls_of(extension: Extension) -> tuple[Call, ...]:
    return getattr(extension, "_smfit_calls", ())


def absolute(path: str | os.PathLike[str]) -> str:
    """A source as the plan names it. Links are kept, as they are in CMake."""
    return os.path.abspath(path).replace(os.sep, "/")  # noqa: PTH100


def _note(extension: Extension, call: Call) -> None:
    if not hasattr(extension, "sources"):
        raise TypeError(
            f"smfit: {extension!r} is not an extension. Pass what CUDAExtension() returns."
        )
    if not calls_of(extension):
        extension.undef_macros = _Unbuildable(getattr(extension, "undef_macros", []))
    vars(extension)["_smfit_calls"] = (*calls_of(extension), call)


def _read(keywords: Mapping[str, Value]) -> dict[str, list[str] | None]:
    return {name.upper(): _words(name, value) for name, value in keywords.items()}


def _words(name: str, value: Value) -> list[str] | None:
    if value is None or isinstance(value, bool):
        return [] if value else None
    if isinstance(value, Mapping):
        if not name.endswith("definitions"):
            raise TypeError(f"smfit: {name} takes no dictionary, and has {value!r}.")
        return [key if text is None else f"{key}={text}" for key, text in value.items()]
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    minor = items[1] if len(items) == 2 and isinstance(items[0], int) else None
    if isinstance(minor, int) and minor < 10:
        raise TypeError(
            f"smfit: {name} is {value!r}, which could be one GPU or two."
            f' Write "{items[0]!s}.{minor}" or "{items[0]!s}.0 {minor}.0".'
        )
    words = []
    for item in items:
        if isinstance(item, (str, os.PathLike)):
            words.append(os.fspath(item))
        elif isinstance(item, (int, float)) and not isinstance(value, bytes):
            words.append(str(item))
        else:
            raise TypeError(f"smfit: {name} takes text, numbers and paths, and has {value!r}.")
    return words
