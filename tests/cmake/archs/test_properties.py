"""Seeded property tests. Each example is one run of CMake."""

import functools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devtools.locate import TOOLKITS
from support import fatbin, model
from support.spellings import ANY_TEXT, QUICK, respelled
from support.tools import in_ci, literal, nvcc_program, run

pytestmark = pytest.mark.script


@functools.cache
def codes(cuda):
    names = set(re.findall(r"'sm_(\d+)(\d[af]?)'", run(nvcc_program(cuda), "--help").out))
    return sorted(f"{major}.{minor}" for major, minor in names)


def supported(cuda):
    return {model.number(code) for code in codes(cuda)}


def lists(cuda, endings):
    entry = st.tuples(st.sampled_from(codes(cuda)), st.sampled_from(endings)).map("".join)
    return st.lists(entry, min_size=1, max_size=6)


def requests(cuda):
    return lists(cuda, ["", "", "+PTX", "-virtual"])


def kernels(cuda):
    return lists(cuda, ["", "+PTX"])


def intersect(script, cuda, archs, gpus, jit=False):
    code = f"""
        smfit_intersect(images ARCHS {literal(archs)} GPUS {literal(gpus)}
                        FLAGS flags UNSERVED rest)
        show(images flags rest)"""
    return script(code, cuda=cuda, SMFIT_ALLOW_JIT=int(jit)).ok()


@pytest.mark.parametrize("cuda", in_ci(TOOLKITS, "12.8", "13.2"))
@QUICK
@given(data=st.data(), jit=st.booleans())
def test_a_served_gpu_has_an_image_that_runs_on_it(script, cuda, data, jit):
    archs, gpus = data.draw(kernels(cuda)), data.draw(requests(cuda))
    result = intersect(script, cuda, " ".join(archs), " ".join(gpus), jit)
    request = model.Request(gpus, supported(cuda))
    served = request.named - set(map(model.number, result["rest"]))

    assert model.covered_by(result["images"], request.named) == served
    entries = list(map(model.Entry.parse, archs))
    assert served == {g for g in request.named if any(e.written_for(g) for e in entries)}
    assert set(result["images"]) == model.select(archs, request, ["JIT"] * jit)


@pytest.mark.build
@pytest.mark.parametrize("cuda", in_ci(TOOLKITS, "12.9"))
@settings(QUICK, max_examples=4)
@given(data=st.data())
def test_real_nvcc_builds_the_flags(script, cuda, data):
    archs = data.draw(kernels(cuda).map(" ".join) | st.just("any"))
    gpus = data.draw(requests(cuda).map(" ".join) | st.just("all-major"))
    result = intersect(script, cuda, archs, gpus)
    if result["flags"]:
        (script.folder / "k.cu").write_text(fatbin.marked_source("k"))
        built = run(nvcc_program(cuda), *result["flags"], "-c", "k.cu", cwd=script.folder)
        assert built.status == 0, built.err
        assert fatbin.images(script.folder / "k.o") == sorted(result["images"])


@pytest.mark.parametrize("cuda", in_ci(["12.9", "13.0"], "13.0"))
@QUICK
@given(data=st.data())
def test_real_nvcc_accepts_any_mix_of_families(script, cuda, data):
    blackwell = [code for code in codes(cuda) if code.startswith("10.")]
    pairs = ["10.0(8.0)", "10.0(10.0f)", "10.0f(10.0)", "10.3(10.0)", "10.3(10.0f)", "10.3f(10.0)"]
    gpus = data.draw(st.lists(st.sampled_from(blackwell + pairs), min_size=2, max_size=8))
    result = intersect(script, cuda, "any", " ".join(gpus))
    assert result["rest"] == []
    answer = run(nvcc_program(cuda), "--dryrun", *result["flags"], "-c", "k.cu")
    assert answer.status == 0, answer.err


@QUICK
@given(data=st.data())
def test_spelling_and_order_change_nothing(script, data):
    archs, gpus = data.draw(kernels("13.0")), data.draw(requests("13.0"))
    plain = intersect(script, "13.0", " ".join(archs), " ".join(gpus))
    other = intersect(
        script, "13.0", data.draw(respelled(archs, False)), data.draw(respelled(gpus, True))
    )
    assert other.values == plain.values


@QUICK
@given(text=ANY_TEXT)
def test_any_text_gives_images_or_smfits_own_error(script, text):
    result = script.images(f"8.0 {text} ")
    if result.status == 0:
        assert "8.0" in result.ok()["images"]
    else:
        result.fails("smfit: ", "GPUS of smfit_intersect")


@pytest.mark.configure
@pytest.mark.parametrize("cuda", in_ci(["12.9", "13.0"], "13.0"))
@settings(QUICK, max_examples=15)
@given(data=st.data())
def test_chains_of_fallbacks(project, cuda, data):
    project.cuda = cuda
    gpus = data.draw(requests(cuda))
    fold = data.draw(st.sets(st.sampled_from([86, 89, 103, 121])))
    request = model.Request(gpus, supported(cuda), fold)
    lines, expected, covers = [], {}, []
    for index in range(8):
        archs = data.draw(kernels(cuda) | st.just([]))
        archs = [*archs, "any"] if not archs or data.draw(st.booleans()) else archs
        switches = data.draw(st.sets(st.sampled_from(["JIT", "KEEP_PTX", "SERVE_REACHED"])))
        if not re.search(r"any|\d\+PTX", " ".join(archs)):
            switches -= {"KEEP_PTX"}
        named = sorted(data.draw(st.sets(st.integers(0, index - 1), max_size=2))) if index else []
        covered = set().union(*(covers[other] for other in named)) if named else None
        expected[f"k{index}"] = model.select(archs, request, switches, covered)
        covers.append((covered or set()) | model.covered_by(expected[f"k{index}"], supported(cuda)))
        words = [*archs, *sorted(switches), *(f"FALLBACK_FOR k{other}" for other in named)]
        lines.append(f"smfit_kernel(ops k{index} SOURCES k{index}.cu ARCHS {' '.join(words)})")
    lines += [f"smfit_target(ops FOLD {gpu})" for gpu in sorted(fold)]

    code = "\n".join(["add_library(ops a.cu)", *data.draw(st.permutations(lines))])
    project.configure(code, SMFIT_GPUS=" ".join(gpus)).ok()
    assert {name: set(images) for name, images in project.planned().items()} == expected
    assert set(project.plan()["others"]["images"]) == request.images
    for flags in {tuple(re.findall(r"--gen\S+", text)) for text in project.commands().values()}:
        assert run(nvcc_program(cuda), "--dryrun", *flags, "-c", "k.cu").status == 0, flags
