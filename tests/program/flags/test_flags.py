"""smfit flags, with real toolkits."""

import json
import re
import shutil

import pytest

from devtools import locate
from support.gpu import needs_gpu
from support.inspection import gencode
from support.program import program
from support.tools import ROOT, cases, cmake_program, in_ci, nvcc_program, run

pytestmark = pytest.mark.build


def home(cuda):
    return str(nvcc_program(cuda).parents[1])


def flags(*arguments, cmake="oldest", **env):
    start = {"SMFIT_CMAKE": str(cmake_program(cmake)), "CUDA_HOME": "", "CUDA_PATH": ""}
    start["PATH"] = f"{nvcc_program('13.0').parent}:{locate.search_path()}"
    return run(program(), "flags", *arguments, env=start | env)


def printed(result):
    """Returns the words of standard output, which must be one line, without CUB's macros."""
    assert result.status == 0, result.err
    (line,) = result.out.splitlines()
    words = line.replace("--generate-code", "-gencode").split(" ")
    return sorted(word for word in words if not word.startswith(("-DCUB_NS_", "-DTHRUST_NS_")))


def of(images):
    return sorted(gencode(images))


@pytest.mark.parametrize("cmake_release", ["oldest", "newest"])
@pytest.mark.parametrize(
    ("arguments", "images"),
    [
        (["--gpus", "8.6 9.0+PTX"], "8.6 9.0 9.0-virtual"),
        (["--gpus=H100,sm_80", "--archs=9.0a"], "9.0a"),
        (["--gpus", "8.6;10.0", "--archs", "8.0+PTX;9.0a"], "8.0 10.0(8.0)"),
        # The request's PTX stays with the fallback, also where the others serve every named GPU.
        (["--gpus", "9.0 12.0+PTX", "--fallback-for", "9.0a"], "12.0 12.0-virtual"),
        (["--gpus", "9.0+PTX", "--archs", "8.0+PTX", "--fallback-for", "9.0a"], "8.0-virtual"),
        (["--gpus", "8.0 9.0 10.0", "--fallback-for", "9.0a", "--fallback-for", "10.0f"], "8.0"),
    ],
)
def test_the_flags(arguments, images, cmake_release):
    assert printed(flags(*arguments, cmake=cmake_release)) == of(images)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--gpus", "8.0", "--archs", "9.0a"], "written for no requested GPU"),
        (["--gpus", "9.0", "--fallback-for", "9.0a"], "fallback for"),
        (["--gpus", "9.0", "--archs", "6.0"], "can build none"),
    ],
)
def test_no_image_is_status_1_with_the_reason(arguments, reason):
    result = flags(*arguments)
    assert (result.status, result.out) == (1, "")
    assert reason in result.err

    result = flags(*arguments, "--json")
    answer = json.loads(result.out)
    assert (result.status, answer["flags"], answer["kernel"]["built"]) == (1, [], False)
    assert reason in answer["kernel"]["reason"]


@pytest.mark.parametrize("name", ["SMFIT_GPUS", "CUDAARCHS", "TORCH_CUDA_ARCH_LIST"])
@pytest.mark.parametrize("arguments", [[], ["--gpus", ""]], ids=["missing", "empty"])
def test_the_request_comes_from_the_environment(name, arguments):
    assert printed(flags(*arguments, **{name: "86-real"}).ok()) == of("8.6")


def test_notes_and_warnings_go_to_standard_error():
    result = flags("--gpus", "6.0 8.6", TORCH_CUDA_ARCH_LIST="9.0", SMFIT_SKIP_UNSUPPORTED="ON")
    assert printed(result) == of("8.6")
    assert "--gpus comes first" in result.err
    assert "smfit: warning: --gpus asks for 6.0" in result.err
    assert all(line.startswith(("smfit: ", "       ")) for line in result.err.splitlines())


def test_settings_come_from_the_environment():
    settings = {"SMFIT_ALLOW_JIT": "ON", "SMFIT_NVCC_THREADS": "2"}
    result = flags("--gpus", "9.0", "--archs", "8.0+PTX", **settings)
    assert printed(result) == ["--threads=2", *of("8.0-virtual")]


@pytest.mark.parametrize(
    ("option", "variables", "release"),
    [
        (None, {}, "13.0"),
        (None, {"CUDA_PATH": "12.4"}, "12.4"),
        (None, {"CUDA_HOME": "12.9", "CUDA_PATH": "12.4"}, "12.9"),
        (None, {"CUDACXX": "12.4", "CUDA_HOME": "12.9"}, "12.4"),
        ("12.9", {"CUDACXX": "12.4", "CUDA_HOME": "12.4"}, "12.9"),
    ],
)
def test_which_compiler_is_asked(option, variables, release):
    env = {name: home(cuda) + "/bin/nvcc" * (name == "CUDACXX") for name, cuda in variables.items()}
    arguments = ["--nvcc", nvcc_program(option)] if option else []
    result = flags("--json", "--gpus", "9.0", *arguments, **env).ok()
    assert json.loads(result.out)["nvcc"].startswith(release)


@pytest.mark.matrix
def test_the_compiler_of_cuda_home_takes_the_flags(tmp_path):
    words = printed(flags("--gpus", "10.0", "--archs", "10.0f", CUDA_HOME=home("12.8")))
    assert words == of("10.0a")
    run(nvcc_program("12.8"), "--dryrun", "-c", "a.cu", *words).warns("sm_100a")


@pytest.mark.parametrize(
    ("arguments", "env", "said"),
    [
        (["--archs", "9.0.a"], {}, '"9.0.a" in --archs is not a GPU architecture'),
        (["--archs", ""], {}, "--archs"),
        (["--archs", "9.0a;REQUIRED"], {}, '"REQUIRED" in --archs'),
        (["--archs", '${x}" ]] #'], {}, "in --archs is not"),
        (["--fallback-for", "hopper_kernel"], {}, "in --fallback-for is not"),
        (["--fallback-for", " "], {}, "--fallback-for"),
        (["--gpus", "7.0"], {}, "--gpus asks for 7.0"),
        (["--archs", "8.0", "9.0"], {}, "Put a list in quotes"),
        (["--nvcc", "/no/nvcc"], {}, '"/no/nvcc" (from --nvcc)'),
        (["--nvcc", ""], {}, "--nvcc"),
        ([], {"CUDA_HOME": "/no"}, '"/no/bin/nvcc" (from CUDA_HOME)'),
        ([], {"SMFIT_CMAKE": "/no/cmake"}, '"/no/cmake" has failed'),
    ],
)
def test_bad_input(arguments, env, said):
    result = flags(*arguments, **env)
    assert (result.status, result.out) == (2, "")
    assert said in result.err
    assert "CMake Error" not in result.err


def test_an_install_has_what_it_needs(tmp_path):
    (tmp_path / "bin").mkdir()
    installed = shutil.copy(program(), tmp_path / "bin")
    command = [installed, "flags", "--nvcc", nvcc_program("13.0"), "--gpus", "9.0"]
    run(*command).fails("Install all of smfit")
    for part in ("cmake", "include"):
        shutil.copytree(ROOT / part, tmp_path / "share/smfit" / part)
    assert printed(run(*command, env={"SMFIT_CMAKE": str(cmake_program("any"))})) == of("9.0")


def test_version_1_of_the_json():
    arguments = ["--gpus", "8.6 9.0 12.0+PTX", "--archs", "8.0+PTX", "--fallback-for", "9.0a"]
    answer, pinned = json.loads(flags("--json", *arguments).out), cases("flags-version-1.json")
    assert answer["nvcc"].startswith("13.0.")
    assert answer["version"] == pinned["version"]
    assert [flag for flag in answer["flags"] if not flag.startswith("-D")] == pinned["flags"]
    for name in ("request", "kernel"):
        assert answer[name].items() >= pinned[name].items()
    assert answer["flags"] == flags(*arguments).out.split()


def test_gpus_without_code_are_named_and_may_be_required():
    options = ["--nvcc", nvcc_program("13.0"), "--gpus", "8.0 9.0", "--archs", "8.0"]
    command = [program(), "flags", *options]
    assert run(*command).warns("no code for 9.0, requested by --gpus").out.count("sm_80") == 1
    assert run(*command, "--required").fails("--required, but has no code for 9.0").status == 2
    run(*command, "--required", "--fallback-for", "9.0a").ok()


@pytest.mark.parametrize(
    ("gpus", "archs", "namespace"),
    [
        ("8.0 9.0+PTX", "any", None),
        ("8.0 9.0", "8.0 9.0", None),
        # A CMake build gives these images the same name.
        ("9.0+PTX", "9.0", "smfit_cf5f238f"),
        ("8.0 9.0", "9.0", "smfit_cf5f238f"),
        ("9.0", "9.0a", "smfit_a750b75f"),
        ("9.0a", "any", "smfit_a750b75f"),
    ],
)
def test_the_namespace_for_cub_follows_from_the_images(gpus, archs, namespace):
    said = flags("--gpus", gpus, "--archs", archs).out
    assert "--generate-code" in said
    assert set(re.findall(r"smfit_\w+", said)) == {namespace} - {None}


def test_the_usual_namespace_can_be_kept():
    result = flags("--gpus", "9.0", "--archs", "9.0a", SMFIT_KEEP_CUB_NAMESPACE="ON").ok()
    assert result.out == "--generate-code=arch=compute_90a,code=sm_90a\n"


def compile_both(folder, cuda, sources, **env):
    """Both files are from 8.0 source, and only the second has code for 9.0. As in a Makefile, a
    shell reads the flags."""
    nvcc = nvcc_program(cuda)
    objects = [folder / "narrow.o", folder / "wide.o"]
    for archs, source, path in zip(("8.0", "8.0+PTX"), sources, objects):
        line = flags(
            "--nvcc", nvcc, "--gpus", "8.0 9.0", "--archs", archs, cmake="newest", **env
        ).out.strip()
        run("sh", "-c", f'"$@" {line}', "sh", nvcc, "-std=c++17", "-c", source, "-o", path).ok()
    return objects


def shared_functions(objects):
    weak = r" W (_ZZ?NK?(?:\d+smfit_\w{8})?(?:3cub|6thrust)\w+)"
    narrow, wide = (set(re.findall(weak, run("nm", path).ok().out)) for path in objects)
    assert narrow
    assert wide
    return narrow & wide


SORTS = [ROOT / "tests/projects/shared_launchers" / name for name in ("narrow.cu", "wide.cu")]


@pytest.mark.parametrize("cuda", in_ci(["12.4", "12.9", "13.0", "13.5"], "12.4"))
def test_files_with_other_images_share_nothing_of_cub_or_thrust(tmp_path, cuda):
    source = tmp_path / "small.cu"
    source.write_text(
        """#include <cub/util_device.cuh>
        #include <thrust/pair.h>
        int ask(int& version) { return cub::PtxVersion(version); }
        thrust::pair<int, int> both(int one) { return thrust::make_pair(one, one); }"""
    )
    assert not shared_functions(compile_both(tmp_path, cuda, [source, source]))


@pytest.mark.full
@pytest.mark.parametrize(("keep", "shared"), [("", False), ("ON", True)])
def test_sorts_share_launchers_only_in_the_usual_namespace(tmp_path, keep, shared):
    objects = compile_both(tmp_path, "13.0", SORTS, SMFIT_KEEP_CUB_NAMESPACE=keep)
    assert bool(shared_functions(objects)) == shared


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize(("keep", "works"), [("", True), ("ON", False)])
def test_a_sort_on_a_gpu_that_the_first_file_lacks(tmp_path, keep, works):
    objects = compile_both(tmp_path, "13.0", SORTS, SMFIT_KEEP_CUB_NAMESPACE=keep)
    main, app = SORTS[0].with_name("main.cu"), tmp_path / "app"
    run(nvcc_program("13.0"), *gencode("9.0"), *objects, main, "-o", app).ok()
    assert (run(app).out == "sorted\n") == works
