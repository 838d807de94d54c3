"""What a script needs that hands smfit's results to another build."""

import pytest

from support.tools import nvcc_program

pytestmark = pytest.mark.script


def test_notes_stay_out_of_standard_output(script):
    result = script("smfit_intersect(images)", SMFIT_GPUS="8.0", TORCH_CUDA_ARCH_LIST="9.0")
    assert "smfit" not in result.warns("is not used: SMFIT_GPUS comes first").out


def test_conda_builds_cudaarchs_comes_with_the_way_out(script):
    result = script(
        "smfit_intersect(images)", env={"CUDAARCHS": "80", "TORCH_CUDA_ARCH_LIST": "9.0"}
    )
    result.warns("comes first. To use it, set SMFIT_GPUS to it, or unset CUDAARCHS")


@pytest.mark.parametrize(
    ("on_path", "home", "image", "warns"),
    [
        ("13.0", "12.8", "10.0f", True),
        ("12.8", "12.8", "10.0a", False),
        (None, "12.8", "10.0a", False),
    ],
)
def test_cuda_home(script, on_path, home, image, warns):
    env = {"CUDA_HOME": str(nvcc_program(home).parents[1])}
    env["PATH"] = str(nvcc_program(on_path).parent) if on_path else "/nowhere"
    result = script.images("10.0", "10.0f", cuda=None, env=env).warns()
    assert result["images"] == [image]
    assert ("but CUDA_HOME has CUDA 12.8" in result.err) == warns


@pytest.mark.parametrize(
    ("gpus", "others", "images", "unserved"),
    [
        ("9.0 12.0+PTX", "9.0a", "8.0-virtual 12.0(8.0)", ""),
        ("7.5 9.0", "9.0a", "", "7.5"),
        ("8.0 10.0", '"8.0 9.0a" 10.0a', "10.3(8.0)", ""),
    ],
)
def test_a_fallback(script, gpus, others, images, unserved):
    call = f"smfit_intersect(images ARCHS 8.0+PTX FALLBACK_FOR {others} UNSERVED rest)"
    result = script(f"{call}\nshow(images rest)", SMFIT_GPUS=gpus).ok()
    assert (result["images"], result["rest"]) == (images.split(), unserved.split())


def test_an_empty_unserved_as_the_next_request(script):
    code = "smfit_intersect(a UNSERVED rest)\nsmfit_intersect(b GPUS ${rest})"
    script(code, SMFIT_GPUS="9.0").warns("stands for the whole request", "use FALLBACK_FOR")
