"""The generated header, judged by compiling against it."""

import pytest

from support import model
from support.tools import run

pytestmark = pytest.mark.build

KERNELS = """
smfit_kernel(ops hopper SOURCES a.cu ARCHS 9.0a)
smfit_kernel(ops family SOURCES b.cu ARCHS 10.0f 11.0f)
smfit_kernel(ops ampere SOURCES c.cu ARCHS 8.0 8.9)
smfit_kernel(ops generic SOURCES d.cu ARCHS 8.0+PTX 10.3+PTX FALLBACK_FOR hopper)
smfit_kernel(ops turing SOURCES e.cu ARCHS 7.5)
smfit_kernel(ops anywhere SOURCES f.cu)
"""
GPUS = (75, 80, 86, 87, 89, 90, 91, 100, 101, 103, 107, 110, 120, 121, 130)


def loaded_arch(images, gpu):
    """What the driver does: a cubin before PTX, then the highest that fits."""
    fitting = [image for image in images if model.runs_on(image, gpu)]
    if not fitting:
        return 0
    best = max(fitting, key=lambda image: ("virtual" not in image, model.number(image)))
    return 10 * model.number(best.split("(")[-1])


@pytest.mark.parametrize("cuda", ["12.9", "13.0"])
def test_the_header_agrees_with_the_plan(project, cuda):
    project.cuda = cuda
    code = f"add_library(ops entry.cu){KERNELS}"
    project.configure(code, SMFIT_GPUS="8.6 9.0+PTX 10.0 Thor 12.0").ok()
    thor = {"12.9": 101, "13.0": 110}[cuda]
    lines = ['#include "ops.smfit.h"'] * 2
    for name, images in project.planned().items():
        lines.append(f"static_assert(SMFIT_OPS_HAS_{name.upper()} == {int(bool(images))});")
        for gpu in GPUS:
            arch = loaded_arch(images, thor if model.present(gpu) == 110 else gpu)
            call = f"smfit_kernels::ops::{name}{{}}({gpu // 10}, {gpu % 10})"
            lines.append(f"static_assert({call.format('_arch')} == {arch});")
            lines.append(f"static_assert({call.format('')} == {str(arch != 0).lower()});")
    lines += [
        # An 8.0 cubin runs on 8.9 without its 8.9 branches, and PTX serves where the table has "-".
        "static_assert(smfit_kernels::ops::ampere_arch(8, 9) == 800);",
        "static_assert(smfit_kernels::ops::generic(9, 0) && !smfit_kernels::ops::turing(7, 5));",
        "static_assert(!smfit_kernels::ops::family(12, 0) && !smfit_kernels::ops::ampere(8, 7));",
    ]
    source = project.write("check.cpp", "\n".join(lines))
    include = f"-I{project.binary}/smfit-generated/ops"
    warnings = ["-Wall", "-Wextra", "-Wundef", "-Wshadow", "-Wpedantic", "-Werror"]
    run("g++", "-std=c++17", *warnings, "-fsyntax-only", include, source).ok()


def test_names_and_languages(project):
    use = "int use() { return smfit_kernels::my_ops::sm_90(9, 0); }"
    project.write("k.cu", f'#include "my-ops.smfit.h"\n__device__ {use}')
    project.write("named.cpp", '#include "lib.smfit.h"\nstatic_assert(SMFIT_LIB_HAS_K, "");')
    project.write("plain.c", '#include "lib.smfit.h"\nint has[SMFIT_LIB_HAS_K ? 1 : -1];')
    project.write("user.cpp", '#if __has_include("lib.smfit.h")\n#error not private\n#endif')
    project.configure(
        """
        enable_language(C)
        add_library(my-ops)
        smfit_kernel(my-ops sm-90 SOURCES k.cu OPTIONS -Werror all-warnings)
        foreach(kind STATIC SHARED)
          add_library(lib_${kind} ${kind} named.cpp plain.c)
          smfit_kernel(lib_${kind} k SOURCES a.cu)
          smfit_target(lib_${kind} NAME lib)
        endforeach()
        add_library(user user.cpp)
        target_link_libraries(user PRIVATE lib_STATIC)""",
        SMFIT_GPUS="9.0",
    ).ok()
    project.build()
    assert project.plan("lib_SHARED")["header"].endswith("/lib.smfit.h")


def test_the_header_follows_the_request(project):
    project.write("main.cpp", '#include "ops.smfit.h"\nint main() { return SMFIT_OPS_HAS_K; }')
    project.lists("add_executable(ops main.cpp)\nsmfit_kernel(ops k SOURCES k.cu ARCHS 9.0a)")
    for gpus, built in (("9.0", 1), ("8.0", 0)):
        project.configure(SMFIT_GPUS=gpus).ok()
        project.build()
        assert run(project.binary / "ops").status == built
