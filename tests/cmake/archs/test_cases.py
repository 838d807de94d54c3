"""The shared case data: exact selections, and lists that real projects use."""

import re

import pytest

from support import model
from support.tools import NO_GPU, cases, literal

pytestmark = pytest.mark.script

SELECTIONS = cases("selection.json")
CONDA_FORGE = (
    "75-real;80-real;86-real;89-real;90a-real;100f-real;103f-real;120a-real;121f-real;121-virtual"
)
EVERY_GPU = "7.5 8.0 8.6 8.7 8.9 9.0 10.0 10.3 11.0 12.0 12.1"

# For ARCHS lists, the images for EVERY_GPU; for requests, the images of any. All on CUDA 13.0.
REAL_IMAGES = {
    "9.0a;10.0f;10.1f;10.3f;10.7f;11.0f;12.0f;12.1f": "9.0a 10.0f 10.3f 11.0f 12.0f 12.1f",
    "9.0a;10.0a;10.1a;10.3a;12.0a;12.1a": "9.0a 10.0a 10.3a 11.0a 12.0a 12.1a",
    "9.0a;": "9.0a",
    "8.0+PTX;12.0f": "8.0 8.7(8.0) 9.0(8.0) 10.0(8.0) 11.0(8.0) 12.0f",
    "8.0+PTX;12.0a;12.1a": "8.0 8.7(8.0) 9.0(8.0) 10.0(8.0) 11.0(8.0) 12.0a 12.1a",
    "8.0+PTX;9.0+PTX;12.0f": "8.0 8.7(8.0) 9.0 10.0(9.0) 11.0(9.0) 12.0f",
    "8.9;12.0f": "8.9 12.0f",
    "7.5;8.0+PTX": "7.5 8.0 8.7(8.0) 9.0(8.0) 10.0(8.0) 11.0(8.0) 12.0(8.0)",
    "9.0a;10.0f;10.7f;11.0f;12.0f": "9.0a 10.0f 11.0f 12.0f",
    "12.0f": "12.0f",
    "10.0f;10.7f;11.0f": "10.0f 11.0f",
    "7.5;8.0;8.7;8.9+PTX": "7.5 8.0 8.7 8.9 9.0(8.9) 10.0(8.9) 11.0(8.9) 12.0(8.9)",
    "10.0f": "10.0f",
    "7.0;7.2;7.5;8.0;8.6;8.7;8.9;9.0;10.0;10.1;11.8;12.0": "7.5 8.0 8.6 8.7 8.9 9.0 10.0 11.0 12.0",
    "7.5;8.0;8.6;8.7;8.9;9.0;10.0;11.0;12.0": "7.5 8.0 8.6 8.7 8.9 9.0 10.0 11.0 12.0",
    "7.5;8.0;8.6;8.7;8.9;9.0;10.0;10.1;10.3;12.0;12.1": EVERY_GPU,
    "7.5;8.0;8.6;8.7;8.9;9.0;10.0;11.0;12.0;12.1+PTX": (
        "7.5 8.0 8.6 8.7 8.9 9.0 10.0 11.0 12.0 12.1-virtual 12.1"
    ),
    "75-real;80-real;86-real;90a-real;100f-real;120a-real;120": (
        "7.5 8.0 8.6 9.0a 10.0f 12.0-virtual 12.0 12.0a"
    ),
    "75 80 89 90 100 120": " ".join(
        f"{gpu}-virtual {gpu}" for gpu in ("7.5", "8.0", "8.9", "9.0", "10.0", "12.0")
    ),
    "-gencode=arch=compute_90a,code=sm_90a": "9.0a",
    CONDA_FORGE: "7.5 8.0 8.6 8.9 9.0a 10.0f 10.3f 12.0a 12.1-virtual 12.1f",
    "7.5;8.0;8.6;9.0;10.0;12.0+PTX": "7.5 8.0 8.6 9.0 10.0 12.0-virtual 12.0",
    "7.5 8.0 8.6 8.9 9.0 10.0 11.0 12.0": "7.5 8.0 8.6 8.9 9.0 10.0 11.0 12.0",
    "Kepler;Kepler+Tesla;Maxwell;Maxwell+Tegra;Pascal;Volta;Turing": "7.5-virtual 7.5",
    "7.5,8.6": "7.5 8.6",
}
REAL_REFUSALS = {
    "all-major-cccl": "Did you mean all-major?",
    "12.1(2.0)": "cannot compile 2.0 source to a 12.1 cubin",
    "9.0.a": "Did you mean 9.0a?",
    "HOPPER90": "Did you mean 9.0?",
    # No GPU is visible to these tests. test_native.py and test_gpu.py have the other outcomes.
    "NATIVE": "says native, but no GPU was found",
}


def spelled(image):
    source, kind, code = re.fullmatch(r"compute_(\w+):(sm|compute)_(\w+)", image).groups()
    source, code = model.dotted(source), model.dotted(code)
    if kind == "compute":
        return f"{code}-virtual"
    return code if code == source else f"{code}({source})"


@pytest.mark.parametrize("case", SELECTIONS, ids=[case["why"] for case in SELECTIONS])
def test_selection(script, case):
    archs = f"ARCHS {literal(case['archs'])}" if case["archs"] else ""
    result = script(
        f"smfit_intersect(images {archs} GPUS {literal(case['gpus'])} FLAGS flags UNSERVED rest)\n"
        "show(images flags rest)",
        cuda=case["toolkit"],
        SMFIT_ALLOW_JIT="ON" if case.get("allow_jit") else "OFF",
    ).ok()
    pairs = [image.replace(":", ",code=") for image in case["images"]]
    assert result["flags"] == [f"--generate-code=arch={pair}" for pair in pairs]
    assert result["images"] == [spelled(image) for image in case["images"]]
    assert result["rest"] == case["unserved"]


@pytest.mark.parametrize("case", cases("real_lists.json"), ids=lambda case: case["text"])
def test_real_list(script, case):
    text = case["text"]
    if case["kind"] == "archs":
        result = script.images(EVERY_GPU, archs=text)
    else:
        result = script.images(text, env=NO_GPU)

    if text in REAL_REFUSALS:
        result.fails(REAL_REFUSALS[text])
        return
    if "11.8" in text:
        result.warns("11.8 in ARCHS of smfit_intersect never was a GPU")
    else:
        result.ok()
    assert result["images"] == REAL_IMAGES[text].split()
