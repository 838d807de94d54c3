"""Sweeps the device functions that a toolkit declares, to find those whose PTX is the same for all
architectures. Run it with the releases as arguments to write program/lowered_alike.inc again."""

import functools
import re
import sys
import tempfile
import textwrap
from pathlib import Path

from support.tools import ROOT, nvcc_program, run

LIST = ROOT / "tools/smfit/program/lowered_alike.inc"
START = """#include <cuda_runtime.h>
#include <cassert>
#include <cstdio>
template <int N, class F> struct nth;
template <class A, class... Rest> struct nth<0, void(A, Rest...)> { using type = A; };
template <int N, class A, class... Rest>
struct nth<N, void(A, Rest...)> : nth<N - 1, void(Rest...)> {};
#define ARG(N, ...) (*(typename nth<N, void(__VA_ARGS__)>::type*)(p + 16 * N))
#define I(N) (((int*)p)[N])
"""
# The headers do not declare these, or give them parameters that the sweep cannot fill.
BY_HAND = {
    "printf": 'printf("%d", I(1))',
    "__builtin_assume": "__builtin_assume(I(1) < 128); I(0) = I(1) / 128",
    "__builtin_assume_aligned": "I(0) = *(int*)__builtin_assume_aligned(p + 16, 16)",
    "__builtin_expect": "if (__builtin_expect(I(1), 0)) I(0) = 1",
    "__builtin_huge_val": "*(double*)p = __builtin_huge_val()",
    "__builtin_huge_valf": "*(float*)p = __builtin_huge_valf()",
    "__builtin_memcpy": "__builtin_memcpy(p, p + 64, 16)",
    "__builtin_memset": "__builtin_memset(p, 1, 16)",
    "__builtin_nan": '*(double*)p = __builtin_nan("")',
    "__builtin_nanf": '*(float*)p = __builtin_nanf("")',
    "__cxa_vec_ctor": "struct s { int x = 1; } all[8]; all[I(1)].x = 2; I(0) = all[I(2)].x",
    "__builtin_unreachable": "if (I(1) > 5) __builtin_unreachable(); I(0) = I(1) > 9",
}
DECLARATION = re.compile(r"(?<=[;{}])([^;{}()]*?)\b(\w+)\s*\(([^;{}()]*)\)[^;{}=]*;")
ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")


def declared_calls(nvcc, folder):
    """Each C function's name, with statements that call it."""
    (folder / "empty.cu").write_text(START)
    text = run(nvcc, "-E", "-w", "-arch=compute_90", folder / "empty.cu").ok().out
    text = re.sub(r'(?m)^#.*|"C(\+\+)?"', "", text).replace("__attribute__((device))", " @ ")
    text = text.replace("__attribute__((device_builtin))", " @ extern ")
    calls = {name: [call] for name, call in BY_HAND.items()}
    for result, name, parameters in DECLARATION.findall(ATTRIBUTE.sub("", text)):
        parameters = " ".join(re.sub(r"=[^,]*", "", parameters).split())
        # The device runtime is a library, which cicc only calls.
        is_open = "..." in parameters or re.match("_*cuda|new$|delete$", name)
        is_outside = "extern" in result or name.startswith("__nv")
        if "@" in result and is_outside and "template" not in result and not is_open:
            count = 0 if parameters in ("", "void") else parameters.count(",") + 1
            call = f"{name}({', '.join(f'ARG({at}, {parameters})' for at in range(count))})"
            is_void = "void" in result and "*" not in result
            calls.setdefault(name, []).append(
                call if is_void else f"auto r = {call}; *(decltype(r)*)p = r"
            )
    return calls


def code_by_name(ptx):
    """Each kernel's text with that of all that it calls, less the numbers of its place."""
    ptx = re.sub(r"//.*|(?<=\$L__BB)\d+|(?<=__local_depot)\d+|(?<=\$str)\$\d+", "", ptx)
    parts = {}
    for part in re.split(r"\n(?=\.\w)", ptx):
        if name := re.search(
            r"(\w+)\s*[(\[](?!\.param \.\w+ func_retval|\.param \.align \d+ \.b8 func_ret)", part
        ):
            parts[name[1]] = " ".join(part.split())

    def whole(name, seen):
        used = [word for word in dict.fromkeys(re.findall(r"\w+", parts[name])) if word in parts]
        seen.add(name)
        return parts[name] + "".join(whole(word, seen) for word in used if word not in seen)

    return {name[4:]: whole(name, set()) for name in parts if name.startswith("try_")}


def compiled(nvcc, folder, calls, *flags):
    """Leaves out the functions that the architecture lacks, or that take only constants."""
    calls = dict(calls)
    while True:
        lines = [
            f'extern "C" __global__ void try_{name}(char* p) {{ {{ {"; } { ".join(each)}; }} }}'
            for name, each in calls.items()
        ]
        (folder / "all.cu").write_text(START + "\n".join(lines))
        result = run(nvcc, "-w", "-Xcudafe=-e1000", *flags, "-ptx", "all.cu", cwd=folder)
        if result.status == 0:
            return code_by_name((folder / "all.ptx").read_text())
        names = list(calls)
        numbers = re.findall(r"all\.cu\((\d+)\):? [Ee]rror", result.err)
        assert numbers, result.err
        for number in numbers:
            calls.pop(names[int(number) - START.count("\n") - 1], None)


@functools.cache
def sweep(cuda, architectures=None):
    """The functions that were compiled, and those of them whose code depends on the architecture.

    Nothing is shared across 7.0, and across 10.0 all code differs, so each side is compared alone.
    """
    nvcc = nvcc_program(cuda)
    numbers = architectures or map(int, re.findall(r"\d+", run(nvcc, "--list-gpu-arch").ok().out))
    sides = {}
    for number in numbers:
        sides.setdefault((number >= 70, number >= 100), []).append(number)
    swept, differing = set(), set()
    with tempfile.TemporaryDirectory() as name:
        calls = declared_calls(nvcc, Path(name))
        for flags in ([], ["-use_fast_math"]):
            for side in sides.values():
                first = {}
                for number in side:
                    arch = f"-arch=compute_{number}"
                    for function, code in compiled(nvcc, Path(name), calls, arch, *flags).items():
                        swept.add(function)
                        if first.setdefault(function, code) != code:
                            differing.add(function)
    return swept, differing


def listed():
    return set(" ".join(re.findall(r'"(.*)"', LIST.read_text())).split())


def write_list(releases):
    results = [sweep(cuda) for cuda in releases]
    alike = set().union(*(swept for swept, _ in results))
    alike -= set().union(*(differing for _, differing in results))
    lines = textwrap.wrap(" ".join(sorted(alike)), 96)
    head = (
        "// tests/support/lowering.py writes this list, from every release that smfit has proved.\n"
    )
    LIST.write_text(head + "".join(f'"{line} "\n' for line in lines))


if __name__ == "__main__":
    write_list(sys.argv[1:])
