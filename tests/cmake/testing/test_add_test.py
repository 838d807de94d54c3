"""smfit_add_test makes a target and a CTest test for each variant."""

import json

import pytest

from support.program import UNUSED_PROGRAM
from support.tools import literal, run

pytestmark = pytest.mark.configure

PRINTS = """
#include <cstdio>
#define TEXT_(...) #__VA_ARGS__
#define TEXT(...) TEXT_(__VA_ARGS__)
int main(int count, char** words) {
#ifdef __CUDACC_RDC__
  std::printf("rdc ");
#endif
  std::printf("id=%d T=%s", SMFIT_LAUNCHER_ID, TEXT(KIND));
  for (int i = 1; i < count; ++i) std::printf(" [%s]", words[i]);
}
"""


def ctest(project, *options):
    return run(project.cmake.with_name("ctest"), *options, cwd=project.binary)


def listed(project):
    """Each test's labels, by its name."""
    tests = json.loads(ctest(project, "--show-only=json-v1").out)["tests"]
    return {
        test["name"]: {item["name"]: item["value"] for item in test["properties"]}["LABELS"]
        for test in tests
    }


def configure(project, code, **variables):
    usual = {"SMFIT_GPUS": "8.0", "SMFIT_PROGRAM": UNUSED_PROGRAM}
    return project.configure(f"enable_testing()\n{code}", **usual | variables)


def with_rdc(project, targets):
    commands = {target: project.commands(target)["t.cu"] for target in targets}
    return [target for target, line in commands.items() if " -dc " in line or "-rdc=true" in line]


@pytest.mark.script
def test_launcher_requires_rdc(script):
    words = ["host", "cdp", "graph", "0", "1", "2", "CDP", '" Graph\\r\\n"']
    code = "".join(
        f"smfit_launcher_requires_rdc(x {word})\nlist(APPEND all ${{x}})\n" for word in words
    )
    assert script(f"{code}show(all)", cuda=None).ok()["all"] == list("01001010")


@pytest.mark.script
@pytest.mark.parametrize("word", ["3", "-1", "device", "01", '""', ""])
def test_another_launcher_is_an_error_that_lists_the_valid_ones(script, word):
    script(f"smfit_launcher_requires_rdc(x {word})").fails("host (0), cdp (1), graph (2)")


@pytest.mark.script
def test_two_launchers_are_one_too_many(script):
    script("smfit_launcher_requires_rdc(x host cdp)").fails("more than one launcher")


def test_variants_labels_and_rdc(project):
    code = """smfit_add_test(t SOURCES t.cu LAUNCHERS host 1,Graph PARAMS T=int:float N=1:2
        TARGETS made)"""
    result = configure(project, f"{code}\nshow(made)").ok()
    names = [
        f"t.{launcher}.T_{kind}.N_{count}"
        for launcher in ("host", "cdp", "graph")
        for kind in ("int", "float")
        for count in (1, 2)
    ]
    assert result["made"] == list(listed(project)) == names
    assert with_rdc(project, names) == names[4:8]
    assert listed(project)["t.cdp.T_int.N_2"] == ["N_2", "T_int", "cdp", "rdc", "t"]
    assert "Total Tests: 2" in ctest(project, "-N", "-L", "^graph$", "-R", "float").out
    assert result.out.count("-- smfit: t.") == 1


def test_the_filter_and_forced_rdc(project):
    code = """smfit_add_test(all SOURCES t.cu LAUNCHERS host cdp graph)
        smfit_add_test(plain SOURCES t.cu)"""
    configure(project, code, CMAKE_CUDA_SEPARABLE_COMPILATION="ON").ok()
    assert with_rdc(project, listed(project)) == ["all.cdp"]
    project.configure(SMFIT_FORCE_RDC="ON").ok()
    assert with_rdc(project, listed(project)) == ["all.cdp", "plain.host"]
    project.configure(SMFIT_LAUNCHERS="Graph, 1").ok()
    assert list(listed(project)) == ["all.cdp", "all.graph"]
    project.configure(SMFIT_LAUNCHERS="3").fails('"3" in SMFIT_LAUNCHERS', "cdp (1)")


def test_a_test_for_other_gpus_is_skipped_with_the_reason(project):
    code = "smfit_add_test(t SOURCES t.cu ARCHS 9.0a LAUNCHERS host cdp TARGETS made)\nshow(made)"
    assert configure(project, code).ok()["made"] == []
    result = ctest(project, "-V").ok()
    assert result.out.count("(Skipped)") == 2
    assert "its ARCHS (9.0a) serve no requested GPU (8.0, from SMFIT_GPUS)" in result.out


@pytest.mark.build
def test_parameters_and_arguments_arrive_as_typed(project):
    project.write("t.cu", PRINTS)
    arguments = ["two words", "", "a;b", "CONFIGURATIONS", "${x}"]
    configure(
        project,
        f"""smfit_add_test(t SOURCES t.cu LAUNCHERS cdp PARAMS "KIND = std::pair<int, long long>"
            ARGS {" ".join(map(literal, arguments))})""",
    ).ok()
    project.build()
    (test,) = json.loads(ctest(project, "--show-only=json-v1").out)["tests"]
    assert test["name"] == "t.cdp.KIND_std_pair_int_long_long"
    assert test["command"][-5:] == arguments
    assert (
        run(*test["command"][-6:-4]).ok().out == "rdc id=1 T=std::pair<int, long long> [two words]"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("SOURCES t.cu", 'missing where "SOURCES" stands'),
        ("t", "has no SOURCES"),
        ('"a b" SOURCES t.cu', '"a b" cannot be the name of a test'),
        ("t SOURCES t.cu LAUNCHER cdp", "Did you mean LAUNCHERS?"),
        ("t SOURCES t.cu LAUNCHERS cpd", '"cpd" in LAUNCHERS of smfit_add_test(t)'),
        ("t SOURCES t.cu ARCHS 9.0.a", '"9.0.a" in ARCHS of smfit_add_test(t)'),
        ("t SOURCES t.cu PARAMS N=1 2", '"2" in PARAMS of smfit_add_test(t) is not a parameter'),
        ("t SOURCES t.cu PARAMS N=1,2", "Put one colon between values"),
        ("t SOURCES t.cu PARAMS N=1:", "has an empty value"),
        ("t SOURCES t.cu PARAMS N=1 N=2", "sets N, which is set already"),
        ("t SOURCES t.cu PARAMS T=int*:int", "give two variants one name"),
        ("t SOURCES t.cu PARAMS T=$<CONFIG>", "cannot carry safely"),
        (f"t SOURCES t.cu PARAMS {' '.join(f'N{n}=0:1' for n in range(10))}", "more than 1000"),
        ("t SOURCES t.cu GRID 2", 'GRID in smfit_add_test(t) is "2", which is not a grid'),
        ("t SOURCES t.cu GRID 0 2", "is not a grid"),
        ("t SOURCES t.cu GRID 2 2", "needs MPIEXEC_EXECUTABLE"),
        ("t SOURCES t.cu GRID 2 2 RANK_ORDER SNAKE", "DEFAULT, ROW_MAJOR and COL_MAJOR"),
        ("t SOURCES t.cu RANK_ORDER COL_MAJOR", "has RANK_ORDER and no GRID"),
        ("t SOURCES t.cu GRID 2 2 ARGS a : b", "mpiexec takes for the start of another"),
        ("t SOURCES t.cu REQUIRES hw_compression", "The only one is hw_decompression"),
        ("t SOURCES t.cu GPU_PERCENT 0.5", "Write a whole number from 1 to 100"),
        ("t SOURCES t.cu GPU_PERCENT 101", "is not a share of a GPU"),
        ("t SOURCES t.cu GRID 1 2 GPU_PERCENT 7", "a test with GRID runs alone"),
        ("t SOURCES t.cu)\nsmfit_add_test(t SOURCES t.cu", "the target t.host, which exists"),
    ],
)
def test_bad_calls(project, arguments, message):
    configure(project, f"smfit_add_test({arguments})").fails("smfit: ", message)
