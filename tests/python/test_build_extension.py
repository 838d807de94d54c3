"""smfit.torch.BuildExtension with the newest releases of PyTorch, with Ninja and without."""

import re
import tarfile

import pytest

from devtools import locate, python_builds
from support import fatbin, linked, python_package
from support.inspection import Workshop
from support.program import program
from support.tools import cmake_program, executable, nvcc_program, run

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
        self.python = python_package.torch_python(release)
        text = SETUP.format(code=code, ninja=ninja, arguments=arguments)
        (self.folder / "setup.py").write_text(text)

    def run(self, *arguments, gpus="8.0 9.0", **env):
        env = python_package.build_environment(self.site, TORCH_CUDA_ARCH_LIST=gpus) | env
        return run(self.python, "setup.py", *arguments, cwd=self.folder, env=env)

    def build(self, *arguments, **options):
        result = self.run("build_ext", "--inplace", *arguments, **options)
        assert result.status == 0, result.out + result.err
        return set(re.findall(r" -c \S*?(\w+\.cu) ", result.out + result.err))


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
    package.declare(KERNELS, arguments='extra_compile_args={"nvcc": ["-O0"]}')
    package.run("build_ext").fails("VERIFY of _C", "launch")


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
    executable(package.folder / "bin/sccache", "exit 1")
    package.declare(KERNELS, ninja)
    package.build(PATH=f"{package.folder / 'bin'}:{locate.search_path()}")
    assert fatbin.images(package.library) == ["8.0", "9.0a"]
