"""What a setup.py's declarations turn into. It runs in the oldest Python, without PyTorch."""

import json

import pytest

from support import python_package
from support.project import OPENING
from support.tools import nvcc_program, run

pytestmark = pytest.mark.script

SOURCES = ("entry.cu", "host.cpp", "a.cu", "b.cu", "gemm.cu", "gemm_sm90.cu", "gemm_sm100.cu")
START = """
import json, sys
from pathlib import Path
from types import SimpleNamespace
import smfit
from smfit import _plan, kernel, target

extensions = []

def extension(name, *sources, **fields):
    lists = "include_dirs depends extra_objects libraries library_dirs extra_link_args".split()
    fields = {**{name: [] for name in lists}, "extra_compile_args": [], **fields}
    extensions.append(SimpleNamespace(name=name, sources=list(sources), **fields))
    return extensions[-1]
"""
END = """
try:
    nvcc = _plan.Compiler([sys.argv[1]], "the test", uses_ninja=True)
    builds = _plan.make(extensions, nvcc, Path("temp"), Path("plan.json"))
except smfit.Error as error:
    sys.exit(str(error))
Path("result.json").write_text(json.dumps({
    name: {
        "flags": {Path(path).name: flags for path, flags in build.flags.items()},
        "device_link": build.device_link,
        "jobs": build.jobs,
        **{key: getattr(build.extension, key) for key in ("sources", "extra_compile_args")},
    }
    for name, build in builds.items()
}))
"""


@pytest.fixture(scope="module")
def site(cmake, tmp_path_factory):
    return python_package.stage(tmp_path_factory.mktemp("site"), cmake)


class Setup:
    def __init__(self, site, folder):
        self.site, self.folder = site, folder
        folder.mkdir()
        for name in SOURCES:
            (folder / name).touch()

    def __call__(self, code, gpus="8.0 9.0", **env):
        (self.folder / "setup.py").write_text(START + code + END)
        env = {"PYTHONPATH": str(self.site), "TORCH_CUDA_ARCH_LIST": gpus, **env}
        return run(
            python_package.oldest_python(),
            "setup.py",
            nvcc_program("13.0"),
            cwd=self.folder,
            env=env,
        )

    def builds(self, *arguments, **options):
        result = self(*arguments, **options)
        assert result.status == 0, result.err
        self.said = result.err
        return json.loads((self.folder / "result.json").read_text())

    def plan(self):
        return json.loads((self.folder / "plan.json").read_text())["targets"]


@pytest.fixture
def setup(site, tmp_path):
    return Setup(site, tmp_path / "the source")


def codes(flags):
    return [flag.split("code=")[-1] for flag in flags if flag.startswith("--generate-code")]


@pytest.mark.configure
def test_it_gets_the_plan_and_the_header_that_cmake_gets(setup, project):
    gpus = "8.6 9.0 10.0f 12.0+PTX"
    project.configure(OPENING, SMFIT_GPUS=gpus).ok()
    code = """
ops = extension("ops", "entry.cu")
target(ops, min=7.5)
kernel(ops, "hopper", sources="gemm_sm90.cu", archs="9.0a")
kernel(ops, "blackwell", sources=[Path("gemm_sm100.cu")], archs=["10.0f", "11.0f"], min_cuda="12.8")
kernel(ops, "generic", sources=["gemm.cu"], archs="7.5 8.0+PTX", required=True, jit=False,
       fallback_for=("hopper", "blackwell"))
"""
    flags = setup.builds(code, "", SMFIT_GPUS=gpus)["ops"]["flags"]

    def essence(plan, source):
        text = json.dumps([plan["kernels"], plan["others"], plan["notes"], plan["request"]["gpus"]])
        return text.replace(str(source), "")

    (ours,) = setup.plan()
    assert essence(ours, setup.folder) == essence(project.plan(), project.source)
    headers = [(setup.folder / plan["header"]).read_text() for plan in (ours, project.plan())]
    assert headers[0] == headers[1]
    for name, command in project.commands().items():
        assert codes(flags[name]) == codes(command.split())
    assert "smfit: ops for 8.6 9.0 10.0f 12.0+PTX" in setup.said


def test_a_kernel_that_is_left_out_takes_its_sources_and_macros_along(setup):
    code = """
ops = extension("pkg._C", "host.cpp", "./a.cu")
kernel(ops, "hopper", sources=["a.cu"], archs="9.0a", target_definitions="HOPPER")
kernel(ops, "ampere", sources=["b.cu"], archs="8.0", target_definitions="AMPERE")
assert ops.sources == ["host.cpp", "./a.cu", "b.cu"]
"""
    build = setup.builds(code, "8.0")["pkg._C"]
    assert build["sources"] == ["host.cpp", "b.cu"]
    assert build["flags"]["host.cpp"] == ["-DAMPERE"]
    assert "-DAMPERE" in build["flags"]["b.cu"]
    (plan,) = setup.plan()
    assert (plan["name"], plan["header"].rpartition("/")[2]) == ("_C", "pkg_C.smfit.h")


def test_an_extension_with_nothing_left_gets_a_source_that_says_so(setup):
    code = 'kernel(extension("ops"), "hopper", sources=["a.cu"], archs="9.0a")'
    (source,) = setup.builds(code, "8.0")["ops"]["sources"]
    assert "ops has no kernel for the GPUs" in (setup.folder / source).read_text()
    assert "a.cu" not in source


def test_options_and_definitions_stay_text(setup):
    macro = 'TEXT="${x} ]] ]=] @y@ # \\\\ é %5B 100% \ue000"'
    code = f"""
ops = extension("ops")
kernel(ops, "k", sources=["a.cu"], options=["-O3", "SHELL:-Xptxas -v"], definitions=[{macro!r}])
kernel(ops, "k", sources=["host.cpp"])
"""
    flags = setup.builds(code)["ops"]["flags"]
    assert flags["host.cpp"] == ["-O3", "-Xptxas", "-v", f"-D{macro}"]
    assert flags["a.cu"][-4:] == flags["host.cpp"]


def test_a_message_shows_paths_and_flags_as_they_were_written(setup):
    setup('kernel(extension("ops"), "k", sources=["100%41.cu"])').fails("/100%41.cu")
    flag = "-gencode=arch=compute_80,code=[sm_80]"
    setup(f'kernel(extension("ops"), "k", sources=["a.cu"], options="{flag}")').fails(flag)


@pytest.mark.parametrize(("own", "wanted"), [("80;90", ["sm_80", "sm_90"]), ("", ["sm_86"])])
def test_a_variable_of_the_projects_own_in_which_numbers_are_cubins(setup, own, wanted):
    code = f'target(extension("ops", "a.cu"), gpus=["cubins", "{own}"], default_gpus="8.6")'
    assert codes(setup.builds(code, "")["ops"]["flags"]["a.cu"]) == wanted


@pytest.mark.parametrize(("gpus", "wanted"), [("", ["sm_86", "sm_90"]), ("8.0", ["sm_80"])])
def test_architecture_flags_are_replaced_and_are_the_last_request(setup, gpus, wanted):
    flags = ["-O3", "-gencode", "arch=compute_86,code=sm_86", "-DA=b c;'d'"]
    flags.append("-gencode=arch=compute_90,code=[sm_90]")
    code = f'target(extension("ops", "a.cu", extra_compile_args={{"nvcc": {flags}}}))'
    build = setup.builds(code, gpus)["ops"]
    assert codes(build["flags"]["a.cu"]) == wanted
    assert build["extra_compile_args"]["nvcc"] == ["-O3", "-DA=b c;'d'", "-I../.."]
    assert "extra_compile_args" in setup.said
    assert "CMAKE" not in setup.said


def test_cub_is_kept_apart_across_extensions(setup):
    code = """
kernel(extension("one._C"), "k", sources=["a.cu"], archs="8.0")
kernel(extension("two._C"), "k", sources=["a.cu"], archs="8.0+PTX")
"""
    names = [
        [flag for flag in build["flags"]["a.cu"] if "CUB_NAMESPACE" in flag]
        for build in setup.builds(code).values()
    ]
    assert all(names)
    assert names[0] != names[1]
    assert [plan["name"] for plan in setup.plan()] == ["one._C", "two._C"]


@pytest.mark.parametrize(
    "code",
    [
        'target(extension("ops", "a.cu"), rdc=True)',
        'kernel(extension("ops"), "k", sources=["a.cu"], rdc=True)',
        'target(extension("ops", "a.cu", extra_compile_args={"nvcc": ["-rdc=true"]}))',
        'target(extension("ops", "a.cu", extra_compile_args={"nvcc_dlink": ["-dlink"]}))',
    ],
)
def test_relocatable_code_gets_a_device_link(setup, code):
    build = setup.builds(code)["ops"]
    assert "-rdc=true" in build["flags"]["a.cu"] + build["extra_compile_args"]["nvcc"]
    assert codes(build["device_link"]) == ["sm_80", "sm_90"]
    assert "nvcc_dlink" not in build["extra_compile_args"]


def test_settings_and_job_memory(setup):
    code = 'target(extension("ops", "a.cu"), job_memory="1000G")'
    build = setup.builds(code, SMFIT_COMPRESS="size", SMFIT_REPORT="OFF")["ops"]
    assert "--compress-mode=size" in build["flags"]["a.cu"]
    assert (build["jobs"], build["device_link"]) == (1, [])
    assert "smfit: ops for" not in setup.said


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ('kernel(ops, "k", definitions=["A"], arch="9.0a")', "Did you mean archs?"),
        ('kernel(ops, "k", colour=False)', '"colour" in smfit.kernel(ops, "k") is an unknown'),
        ('target(ops, archs="9.0a")', '"archs" in smfit.target(ops) is an unknown'),
        ('kernel(ops, "k", definitions=["JIT"])', '"JIT" in definitions'),
        ('kernel(ops, "k", required="no")', '"no"'),
        ('kernel(ops, "k", archs=[])', "has no value"),
        ('kernel(ops, "k", archs="9.0.a")', "Did you mean 9.0a?"),
        ('kernel(ops, "k", sources=["missing.cu"])', "missing.cu"),
        ('kernel(ops, "k", sources=["a;b.cu"])', "semicolon"),
        ('kernel(ops, "k", sources=["a.cu"], options="$<1:-O3>")', "generator expression"),
        ('kernel(ops, "k", sources=["a.cu"], fallback_for="typo")', "names no kernel"),
        ('kernel(ops, "k", sources=["a.cu"], archs="9.0a", required=True)', "8.0"),
        ('kernel(ops, "a b", sources=["a.cu"])', '"a b"'),
        ('kernel(ops, "k", archs="8.0"); kernel(ops, "k", archs="9.0")', "declared twice"),
        ('target(ops, python_module="x.py")', "beside the extension"),
        ('kernel("ops", "k")', "is not an extension"),
        ('kernel(ops, ["a.cu"])', "name is a string"),
        ('kernel(ops, "k", archs=[["8.0"]])', "archs takes text"),
    ],
)
def test_a_bad_call(setup, call, said):
    result = setup(f'ops = extension("ops", "entry.cu")\n{call}').fails(said)
    assert "CMake Error" not in result.err
