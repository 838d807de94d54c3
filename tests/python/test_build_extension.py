"""smfit.torch.BuildExtension with several releases of PyTorch, with Ninja and without."""

import json
import os
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import pytest

from devtools import locate, python_builds
from support import docs, fatbin, linked, python_package
from support.inspection import Workshop
from support.program import program
from support.tools import cmake_program, executable, nvcc_program, run, tool

pytestmark = [pytest.mark.build, pytest.mark.full]

NEWEST = python_builds.NEWEST_TORCH
SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import CUDAExtension
from smfit import kernel, target
from smfit.torch import BuildExtension

ops = CUDAExtension("pkg._C", ["host.cpp"], {arguments})
extensions = [ops]
{code}
build = BuildExtension.with_options(use_ninja={ninja}, no_python_abi_suffix=True)
setup(name="pkg", packages=["pkg"], ext_modules=extensions, cmdclass={{"build_ext": build}})
"""
KERNELS = """
target(ops, verify=True)
kernel(ops, "hopper", sources=["hopper.cu"], archs="9.0a")
kernel(ops, "generic", sources=["generic.cu"], archs="8.0+PTX", fallback_for="hopper")
"""
LAUNCHER = """
static __global__ void fill(int* out) { *out = 1; }
inline void launch(int* out) { fill<<<1, 1>>>(out); }
void NAME(int* out) { launch(out); }
"""
both_ways = pytest.mark.parametrize("ninja", [True, False], ids=["ninja", "plain"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return python_package.stage(tmp_path_factory.mktemp("site"), cmake_program("newest"), program())


class Package:
    def __init__(self, site, folder):
        self.site, self.folder, self.library = site, folder, folder / "pkg/_C.so"
        self.library.parent.mkdir()
        (folder / "pkg/__init__.py").touch()
        (folder / "host.cpp").write_text('#include "pkg_C.smfit.h"\n')
        for name in ("hopper", "generic"):
            (folder / f"{name}.cu").write_text(fatbin.marked_source(name))

    def declare(self, code, ninja=True, arguments="", release=NEWEST):
        self.python, self.release = python_package.torch_python(release), release
        text = SETUP.format(code=code, ninja=ninja, arguments=arguments)
        (self.folder / "setup.py").write_text(text)

    def run(self, *arguments, gpus="8.0 9.0", **env):
        own = {"TORCH_CUDA_ARCH_LIST": gpus, "CCACHE_DIR": str(self.folder / "ccache")}
        env = python_package.build_environment(self.site, self.release, **own) | env
        return run(self.python, "setup.py", *arguments, cwd=self.folder, env=env)

    def build(self, *arguments, **options):
        result = self.run("build_ext", "--inplace", *arguments, **options)
        assert result.status == 0, result.out + result.err
        return set(re.findall(r" -c \S*?(\w+\.cu) ", result.out + result.err))


def path_without_ccache(first):
    folders = locate.search_path().split(os.pathsep)
    if shutil.which("ccache", path=os.defpath):
        pytest.skip("the system has a ccache, which PyTorch prefers")
    return os.pathsep.join([str(first), *(f for f in folders if not Path(f, "ccache").exists())])


def path_with_ccache():
    return f"{tool('ccache').parent}:{locate.search_path()}"


@pytest.fixture
def package(site, tmp_path):
    return Package(site, tmp_path)


@both_ways
@pytest.mark.parametrize("release", python_builds.TORCH_RELEASES)
def test_each_source_gets_its_images_and_follows_the_request(package, release, ninja):
    package.declare(KERNELS, ninja, release=release)
    # PyTorch itself refuses this list.
    assert package.build(gpus="sm_80, H100") == {"hopper.cu", "generic.cu"}
    assert fatbin.images(package.library) == ["8.0", "9.0a"]
    assert package.build(gpus="sm_80, H100") == set()

    assert package.build(gpus="8.0") == (set() if ninja else {"generic.cu"})
    assert fatbin.images(package.library) == ["8.0"]
    question = "from pkg import _C_kernels; print(*_C_kernels.BUILT)"
    assert run(package.python, "-c", question, cwd=package.folder).ok().out == "generic\n"


@both_ways
def test_extensions_that_share_a_source_beside_one_without_smfit(package, ninja):
    code = """
kernel(ops, "k", sources=["generic.cu"], archs="9.0a")
extensions += [CUDAExtension("pkg.other", ["generic.cu"])]
extensions += [CUDAExtension("pkg.plain", ["hopper.cu"])]
target(extensions[1], gpus="8.6")
"""
    package.declare(code, ninja)
    package.build(*["--parallel", "3"] * ninja, gpus="9.0")
    built = {path.stem: fatbin.images(path) for path in package.folder.glob("pkg/*.so")}
    assert built == {"_C": ["9.0a"], "other": ["8.6"], "plain": ["9.0"]}


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_kernels_compile_side_by_side_up_to_max_jobs(package, jobs):
    log = package.folder / "log"
    nvcc = nvcc_program("13.0")
    script = f'case "$*" in *-MD*) echo start >>{log}; sleep 2; echo end >>{log};; esac\n'
    wrapper = executable(package.folder / "wrapper", script + f'exec {nvcc} "$@"')
    package.declare(KERNELS)
    package.build(MAX_JOBS=jobs, PYTORCH_NVCC=str(wrapper))
    assert log.read_text().split()[:2] == ["start", "end" if jobs == "1" else "start"]


@both_ways
def test_verify_fails_each_time_on_a_dependency_without_the_gpu(package, ninja):
    Workshop(package.folder).compile("dep", "8.0")
    package.declare(KERNELS, ninja, 'extra_objects=["dep.o"]')
    for _ in range(2):
        result = package.run("build_ext").fails("VERIFY of _C", "dep.o", "no code for 9.0")
        assert "Traceback" not in result.err
    assert not list(package.folder.rglob("*.so"))
    package.build(SMFIT_VERIFY_IGNORE="dep.o")


def test_verify_finds_a_shared_launcher(package):
    for name in ("hopper", "generic"):
        (package.folder / f"{name}.cu").write_text(LAUNCHER.replace("NAME", name))
    arguments = 'extra_compile_args={"nvcc": ["-O0"]}'
    for verify in ("True", "None"):
        package.declare(KERNELS.replace("True", verify), arguments=arguments)
        package.run("build_ext", SMFIT_AUTO_VERIFY="").fails("VERIFY of _C", "launch")
    package.declare(KERNELS.replace("True", "False"), arguments=arguments)
    package.build(SMFIT_AUTO_VERIFY="")


def test_large_puts_the_gpu_code_last(package):
    package.declare(f"{KERNELS}target(ops, large=True)")
    package.build()
    sections = run("readelf", "--section-headers", "--wide", package.library).ok().out
    assert sections.index(" .bss ") < sections.index(" .nv_fatbin ")
    run(
        package.python, "-c", "import ctypes, torch; ctypes.CDLL('pkg/_C.so')", cwd=package.folder
    ).ok()


@pytest.mark.parametrize(
    ("ninja", "keywords", "arguments"),
    [(True, "lto=True", ""), (False, "rdc=True", ""), (True, "", "dlink=True")],
)
def test_the_device_link(package, ninja, keywords, arguments):
    package.declare(f"target(ops, {keywords})" + KERNELS, ninja, arguments)
    # An install of CUDA 13.0 may lack libnvvm, which LTO needs.
    package.build(CUDA_HOME=str(nvcc_program("13.2").parents[1]))
    # LTO code is compiled for each image of the link.
    on_hopper = "generic hopper" if "lto" in keywords else "hopper"
    assert [linked.on(gpu, package.library) for gpu in (80, 90)] == ["generic", on_hopper]
    load = "import ctypes, torch; ctypes.CDLL('pkg/_C.so')"
    assert run(package.python, "-c", load, cwd=package.folder).status == 0


def test_a_failed_compile_stops_the_rest(package):
    (package.folder / "generic.cu").write_text("#error broken")
    package.declare(KERNELS)
    result = package.run("build_ext", MAX_JOBS="1")
    assert result.status != 0
    assert "#error broken" in result.out
    assert "hopper.cu" not in result.out


def test_a_source_archive_needs_no_toolkit_and_has_every_kernel(package):
    package.declare(KERNELS)
    assert package.run("sdist", gpus="8.0", CUDA_HOME="/no").status == 0
    with tarfile.open(next(package.folder.glob("dist/*.tar.gz"))) as archive:
        names = {name.rpartition("/")[2] for name in archive.getnames()}
    assert {"hopper.cu", "generic.cu"} <= names


def test_a_strict_editable_install_has_the_module_of_kernels(package):
    package.declare(KERNELS)
    result = package.run("editable_wheel", "--mode", "strict", gpus="8.0")
    assert result.status == 0, result.out + result.err
    assert list(package.folder.glob("build/__editable__*/pkg/_C_kernels.py"))


def test_measured_leaves_out_a_twin_and_passes_verify(site, tmp_path):
    package = Package(site, tmp_path)
    package.declare('ops.sources.append("generic.cu")\ntarget(ops, measured=True, verify=True)')
    (tmp_path / "generic.cu").write_text("__global__ void fill(int* out) { *out = 1; }\n")
    package.build(gpus="8.6 8.9")
    assert [label for label, _ in fatbin.payloads(package.library.read_bytes())] == ["8.6"]


def test_the_build_ext_of_pytorch_cannot_ignore_the_declarations(package):
    package.declare(f"{KERNELS}from torch.utils.cpp_extension import BuildExtension")
    package.run("build_ext").fails("Use smfit.torch.BuildExtension")


@both_ways
def test_an_sccache_that_is_merely_on_the_path_is_not_used(package, ninja):
    package.declare(KERNELS, ninja)
    # Only nvcc is kept from it.
    executable(package.folder / "bin/sccache", 'case "$1" in *nvcc) exit 1;; esac; exec "$@"')
    result = package.run("build_ext", "--inplace", PATH=path_without_ccache(package.folder / "bin"))
    result.warns("the sccache on the path is not put before nvcc")
    assert fatbin.images(package.library) == ["8.0", "9.0a"]


BY_ARCHITECTURE = """
__global__ void fill(int* out) {{
#if __CUDA_ARCH__ == 800
  *out = {};
#elif __CUDA_ARCH__ == 900
  *out = {};
#endif
}}
"""


def cache_hits(package):
    env = {"CCACHE_DIR": str(package.folder / "ccache")}
    lines = run(tool("ccache"), "--print-stats", env=env).ok().out.splitlines()
    counts = dict(map(str.split, lines))
    return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])


@pytest.mark.parametrize(
    ("release", "ninja", "keywords"),
    [
        (NEWEST, True, ""),
        (NEWEST, False, ""),
        (NEWEST, True, "measured=True"),
        (python_builds.OLDEST_TORCH, True, ""),
    ],
)
def test_ccache_hits_in_a_new_build_folder_and_is_never_stale(package, release, ninja, keywords):
    package.declare(
        f'ops.sources = ["generic.cu"]\ntarget(ops, {keywords})', ninja, release=release
    )
    env = {"PATH": path_with_ccache(), "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime"}
    if release != NEWEST:
        env["PYTORCH_NVCC"] = f"ccache {nvcc_program(python_builds.TORCH_RELEASES[release])}"

    def images(*values, folder="temp"):
        (package.folder / "generic.cu").write_text(BY_ARCHITECTURE.format(*values))
        package.build("--force", "--build-temp", folder, **env)
        return dict(fatbin.payloads(package.library.read_bytes()))

    first = images(1, 1)
    assert images(1, 1, folder="other" if ninja and not keywords else "temp") == first
    assert cache_hits(package) == 1
    # Whichever pass ccache looks at, one of these edits is to the other.
    for values, edited in (((2, 1), "8.0"), ((1, 2), "9.0")):
        assert [label for label, code in images(*values).items() if code != first[label]] == [
            edited
        ]


def test_measured_keeps_the_sccache_of_pytorch(package):
    log = package.folder / "log"
    executable(package.folder / "bin/sccache", f'echo "$1" >>{log}; exec "$@"')
    package.declare(
        'target(ops, measured=True)\nkernel(ops, "k", sources="generic.cu", archs="8.0+PTX")'
    )
    result = package.run("build_ext", "--inplace", PATH=path_without_ccache(package.folder / "bin"))
    assert result.status == 0, result.out + result.err
    assert re.search(r"smfit compile .* sccache \S*nvcc ", result.out)
    assert re.search("nvcc|cicc", log.read_text())
    # The plan knows of it, and gives each cubin a pass.
    assert "compute_90,code=sm_90" in result.out


WRAPS = """
import threading

class BuildExtension(BuildExtension):
    def build_extension(self, extension):
        earlier, thread = self.compiler.compile, threading.get_ident()

        def compile(sources, **options):
            assert threading.get_ident() == thread
            {}

        self.compiler.compile = compile
        super().build_extension(extension)
"""


def test_a_subclass_may_wrap_the_compiles_but_not_bypass_the_plan(package):
    add_flag = 'options["extra_postargs"]["nvcc"].append("-DWRAPPED")'
    package.declare(KERNELS + WRAPS.format(f"{add_flag}; return earlier(sources, **options)"))
    result = package.run("build_ext", "--inplace")
    assert (result.status, result.out.count("-DWRAPPED")) == (0, 2), result.out + result.err
    assert fatbin.images(package.library) == ["8.0", "9.0a"]

    Workshop(package.folder).compile("dep", "8.0")
    package.declare(KERNELS + WRAPS.format('return ["dep.o"]'))
    package.run("build_ext").fails("without the plan's flags")


def test_an_extension_with_no_kernel_left_says_so_at_its_import(package):
    code = 'kernel(ops, "hopper", sources=["host.cpp", "hopper.cu"], archs="9.0a")'
    package.declare(code, arguments='extra_link_args=["-lonly_where_hopper_is_built"]')
    package.build(gpus="8.0")
    code = "import ctypes; ctypes.CDLL('pkg/_C.so'); import pkg._C"
    run(package.python, "-c", code, cwd=package.folder).fails("ImportError: pkg._C has no kernel")


def compiles_in(text):
    """The words of each compile by nvcc, without the quotes that a log may add."""
    lines = re.findall(r"\S*/nvcc .* -c .*", text)
    return sorted(re.sub(r"['\"\\]", "", line).split() for line in lines)


@both_ways
@pytest.mark.parametrize("release", [python_builds.OLDEST_TORCH, NEWEST])
def test_planning_records_the_commands_of_the_build_and_builds_nothing(package, release, ninja):
    plain = 'extensions += [CUDAExtension("pkg.plain", ["hopper.cu"])]\ntarget(ops, rdc=True)'
    package.declare(plain + KERNELS, ninja, release=release)
    assert package.run("smfit_plan").status == 0
    assert not [path for path in package.folder.rglob("*") if path.suffix in (".o", ".so")]
    entries = json.loads((package.folder / "build/compile_commands.json").read_text())
    files = [Path(entry["file"]).name for entry in entries]
    assert files == ["generic.cu", "hopper.cu", "hopper.cu", "host.cpp"]
    plan = (package.folder / "build/smfit-plan.json").read_text()

    built = package.run("build_ext")
    assert built.status == 0, built.out + built.err
    commands = [entry.get("command") or shlex.join(entry["arguments"]) for entry in entries]
    assert len(compiles_in("\n".join(commands))) == 3
    assert compiles_in("\n".join(commands)) == compiles_in(built.out + built.err)
    assert (package.folder / "build/smfit-plan.json").read_text() == plan


def test_a_port_is_compared_with_the_setup_py_before_it(package):
    (commands,) = docs.run_by("test_a_port_is_compared_with_the_setup_py_before_it")
    before, after, compare = commands.splitlines()
    package.declare(
        'ops.sources += ["hopper.cu", "generic.cu"]\n'
        "from torch.utils.cpp_extension import BuildExtension"
    )
    assert package.run(*shlex.split(before, comments=True)[2:]).status == 0
    assert not (package.folder / "before/smfit-plan.json").exists()
    for archs, status in (("any", 0), ("9.0a", 1)):
        package.declare(
            f'ops.sources += ["generic.cu"]\nkernel(ops, "k", sources="hopper.cu", archs="{archs}")'
        )
        assert package.run(*shlex.split(after, comments=True)[2:]).status == 0
        result = run(program(), *compare.split()[1:], cwd=package.folder)
        assert result.status == status, result.out + result.err
    assert "GPUs lose code: 8.0 " in result.out


def test_planning_refuses_what_it_cannot_do(package):
    package.declare(KERNELS)
    package.run("smfit_plan", "bdist_wheel").fails("without other commands")
    assert package.run("smfit_plan").status == 0
    # A plan that fails leaves no earlier one to be compared.
    assert "Traceback" not in package.run("smfit_plan", gpus="9.0.a").fails("Did you mean").err
    assert not list(package.folder.glob("build/*.json"))
    package.declare(
        "from setuptools.command.build_ext import build_ext\n"
        "BuildExtension.with_options = lambda **_: build_ext"
    )
    package.run("smfit_plan").fails("derives from PyTorch's BuildExtension")
