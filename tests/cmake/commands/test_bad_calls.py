"""A wrong call stops the configure, and says what is wrong."""

import pytest

from support.project import LOAD

pytestmark = pytest.mark.configure


@pytest.mark.script
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("smfit_supported_archs(out EXTRA)", '"EXTRA" is an unknown keyword'),
        ("smfit_default_kernel_archs(out EXTRA)", '"EXTRA" is an unknown keyword'),
        ("smfit_requested_gpus(out ENTRY x)", '"ENTRY" in smfit_requested_gpus is an unknown'),
        ("smfit_requested_gpus(out SOURCE)", "SOURCE in smfit_requested_gpus has no value"),
        ("smfit_requested_gpus(out TARGET ops)", '"ops" in smfit_requested_gpus is not a target'),
        ("smfit_intersect(out ARCH 9.0a)", "Did you mean ARCHS?"),
        ("smfit_intersect(out GPUS 9.0 FLAG x)", "Did you mean FLAGS?"),
        ("smfit_intersect(out ARCHS GPUS 9.0)", "ARCHS in smfit_intersect has no value"),
        ('smfit_intersect(out FLAGS "")', "FLAGS in smfit_intersect has no value"),
        ("smfit_intersect(ARCHS 9.0a)", 'an argument is missing where "ARCHS" stands'),
        ("set(SMFIT_ALLOW_JIT of)\nsmfit_intersect(out)", 'SMFIT_ALLOW_JIT is "of"'),
        ("smfit_target(ops)", "needs a project"),
    ],
)
def test_in_a_script(script, code, message):
    script(code).fails("smfit: ", message)


@pytest.mark.parametrize(
    ("code", "messages"),
    [
        ("smfit_target(opz)", ['"opz" in smfit_target(opz) is not a target']),
        ("add_library(my::ops ALIAS ops)\nsmfit_target(my::ops)", ["is an alias", "itself, ops"]),
        ("add_library(i INTERFACE)\nsmfit_target(i)", ['"i" compiles nothing']),
        ("smfit_target(ops GPU 9.0)", ['"GPU" in smfit_target(ops) is an unknown', "mean GPUS?"]),
        ("smfit_target(ops GPUS 9.0.a)", ['"9.0.a" in GPUS of smfit_target(ops)']),
        ("smfit_target(ops MIN)", ["MIN in smfit_target(ops) has no value"]),
        ("smfit_target(ops MIN 9.0a)", ['"9.0a" in MIN of smfit_target(ops)']),
        ("smfit_target(ops MIN 7.5 MIN 8.0)", ["MIN is given twice"]),
        ("smfit_target(ops TRIM)", ["has no MIN"]),
        ('smfit_target(ops NAME "a b")', ['"a b" in NAME', "not an identifier"]),
        ("smfit_target(ops NAME a)\nsmfit_target(ops NAME b)", ["has a already"]),
        ("smfit_target(ops NAME class)", ["reserved in C++"]),
        ("smfit_kernel(ops k)\nsmfit_target(ops MIN 8.0)", ["request was fixed"]),
        ("add_library(OPS b.cu)\nsmfit_target(ops)\nsmfit_target(OPS)", ["clash as identifiers"]),
        ("smfit_kernel(ops SOURCES k.cu)", ['missing where "SOURCES" stands']),
        ("smfit_kernel(ops k SOURCES k.cu ARCH 9.0a)", ['"ARCH" in', "Did you mean ARCHS?"]),
        ("smfit_kernel(ops k SOURCES k.cu FAST)", ['"FAST" in smfit_kernel(ops k) is an unknown']),
        ("smfit_kernel(ops k OPTIONS -O3 FAST)", ['"FAST" in smfit_kernel(ops k) is an unknown']),
        ("smfit_kernel(ops k DEFINITIONS A REQUIRD)", ["Did you mean REQUIRED?"]),
        ("smfit_kernel(ops k DEFINITIONS A 9.0a)", ['"9.0a" in DEFINITIONS', "is not a macro"]),
        ("smfit_kernel(ops k ARCHS REQUIRED)", ["ARCHS in smfit_kernel(ops k) has no value"]),
        ("smfit_kernel(ops k ARCHS 9.0.a)", ['"9.0.a" in ARCHS of smfit_kernel(ops k)']),
        ("smfit_kernel(ops k OPTIONS -dlto)", ["OPTIONS of smfit_kernel(ops k) has -dlto", "LTO"]),
        ("smfit_target(ops)\ntarget_compile_options(ops PRIVATE -dlto)", ["has -dlto", "add LTO"]),
        ("smfit_kernel(ops k MIN_CUDA new)", ['"new" in MIN_CUDA of smfit_kernel(ops k)']),
        ("smfit_kernel(ops k OPTIONS -arch sm_80)", ['architecture flag "-arch sm_80"']),
        ("smfit_kernel(ops k SOURCES missing.cu)", ['"missing.cu" in SOURCES', "CMakeLists.txt"]),
        ("smfit_kernel(ops k SOURCES missing.cu ARCHS 5.0)", ["does not exist"]),
        ("smfit_kernel(ops k SOURCES smfit)", ["does not exist as a file"]),
        ("smfit_kernel(ops k SOURCES $<1:k.cu>)", ["is a generator expression"]),
        ("smfit_kernel(ops k)\nsmfit_kernel(ops k ARCHS 9.0a)", ['"k" of ops is declared twice']),
        ("smfit_kernel(ops k)\nsmfit_kernel(ops k SOURCES k.cu JIT)", ["declared twice"]),
        ("smfit_kernel(ops k)\nsmfit_kernel(ops k)", ["declared twice"]),
        ("smfit_kernel(ops k FALLBACK_FOR)", ["FALLBACK_FOR in smfit_kernel(ops k) has no value"]),
        ('smfit_kernel(ops k FALLBACK_FOR " ")', ["FALLBACK_FOR", "names no kernel"]),
        (
            "smfit_kernel(ops hopper SOURCES h.cu)\nsmfit_kernel(ops k FALLBACK_FOR hoper)",
            ['"hoper" in FALLBACK_FOR of smfit_kernel(ops k)', "Did you mean hopper?"],
        ),
        ("smfit_kernel(ops k FALLBACK_FOR k)", ["forms a cycle: k -> k"]),
        (
            """smfit_kernel(ops a FALLBACK_FOR b)
            smfit_kernel(ops b FALLBACK_FOR c)
            smfit_kernel(ops c FALLBACK_FOR b)""",
            ["forms a cycle: b -> c -> b"],
        ),
        ("smfit_kernel(ops a-b)\nsmfit_kernel(ops a_b)", ['"a-b" and "a_b" of ops clash']),
        ("smfit_kernel(ops a)\nsmfit_kernel(ops A)", ['"a" and "A" of ops clash']),
        ("smfit_kernel(ops a_arch)\nsmfit_kernel(ops a)", ["clash in the header: function a_arch"]),
        ("smfit_kernel(ops default)", ["reserved in C++"]),
        ('smfit_kernel(ops "a*/b")', ['"a*/b" cannot be the name of a kernel']),
        ("smfit_target(ops)\nsmfit_kernel_images(x ops k)", ['"k" in smfit_kernel_images']),
        (
            "smfit_kernel(ops k FALLBACK_FOR later)\nsmfit_kernel_images(x ops k)",
            ['"later" in FALLBACK_FOR', "Declare it with smfit_kernel first"],
        ),
    ],
)
def test_in_a_project(project, code, messages):
    project.configure(f"add_library(ops a.cu)\n{code}").fails("smfit: ", *messages)


def test_without_the_cuda_language(project):
    start = f"cmake_minimum_required(VERSION 3.20)\nproject(demo NONE)\n{LOAD}"
    project.lists("add_library(ops a.cu)\nsmfit_target(ops)", start=start)
    project.configure().fails("the CUDA language is not enabled")
