"""The docs' snippets run, and give the status and the output that they show."""

import re
import shutil

import pytest

from devtools import locate
from support import ccache, docs, fatbin, transcript
from support.checkout import copy_checkout
from support.machines import cuda_include, two_gpus
from support.program import UNUSED_PROGRAM, program
from support.project import Project
from support.tools import NO_GPU, QUICK_NVCC, ROOT, cmake_program, literal, nvcc_program, run

pytestmark = pytest.mark.build

README_PROJECT = docs.first("README.md", "cmake")
README_CONFIGURE = docs.first("README.md", "console")


def shell(*folders):
    """A user's environment, with CMake and nvcc on the path."""
    tools = (*folders, cmake_program("newest").parent, nvcc_program("13.0").parent)
    return NO_GPU | QUICK_NVCC | {"PATH": ":".join([*map(str, tools), locate.search_path()])}


def follow(block, folder, scratch):
    env = shell(program().parent)
    if block.on_two_gpus:
        del env["CUDA_VISIBLE_DEVICES"]
        env |= two_gpus(scratch).env()
    # A build with VERIFY would compile the program again. test_verify.py has one that does.
    settings = scratch / "program.cmake"
    settings.write_text(f"set(SMFIT_PROGRAM {literal(program())})")
    env["CMAKE_TOOLCHAIN_FILE"] = str(settings)
    if block.language == "console":
        transcript.check(block.text, folder, env)
    else:
        result = run("bash", "-ec", block.text, cwd=folder, env=env)
        assert result.status == 0, result.out + result.err


def beside_a_clone(folder):
    folder.mkdir(exist_ok=True)
    (folder / "smfit").symlink_to(ROOT)
    return folder


@pytest.fixture(scope="module")
def readme(tmp_path_factory):
    """The folder of the README's project, which is pasted, configured as shown there, and built."""
    folder = beside_a_clone(tmp_path_factory.mktemp("readme"))
    (folder / "CMakeLists.txt").write_text(README_PROJECT.text)
    for name in re.findall(r"(\w+)\.cu\b", README_PROJECT.text):
        (folder / f"{name}.cu").write_text(fatbin.marked_source(name))
    transcript.check(README_CONFIGURE.text, folder, shell())
    run(cmake_program("newest"), "--build", "build", cwd=folder, env=QUICK_NVCC).ok()
    return folder


def test_the_readmes_project_as_pasted(readme):
    assert "9.0a" in fatbin.images(readme / "build/libops.so")


@pytest.mark.configure
@pytest.mark.parametrize(
    "block", [block for block in docs.standing_alone("cmake") if block != README_PROJECT], ids=str
)
def test_cmake(project, block):
    code = block.text
    for name in re.findall(r"\b\w+\.cpp\b", code):
        project.write(name, "")
    shown = dict(re.findall(r"^# (\w+): (.*)$", code, re.MULTILINE))
    code = f"enable_testing()\n{code}show({' '.join(shown)})"
    result = project.configure(code, SMFIT_PROGRAM=UNUSED_PROGRAM).ok()
    assert result.values == {name: text.split(";") for name, text in shown.items()}


@pytest.mark.parametrize("block", docs.standing_alone("cpp", "cuda"), ids=str)
def test_cxx(readme, tmp_path, block):
    source = tmp_path / ("snippet.cu" if block.language == "cuda" else "snippet.cpp")
    source.write_text(block.text)
    options = ["-std=c++17", f"-I{ROOT}/include", f"-I{readme}/build/smfit-generated/ops"]
    if block.language == "cuda":
        compiler = [nvcc_program("13.0")]
    else:
        compiler = [*ccache.launcher(), "g++", "-isystem", cuda_include()]
    run(*compiler, *options, "-c", source.name, cwd=tmp_path, env=ccache.environment(tmp_path)).ok()
    if block.is_program:
        run(nvcc_program("13.0"), "--no-device-link", "snippet.o", cwd=tmp_path).ok()
        follow(docs.after(block), tmp_path, tmp_path)


def test_the_tutorial_picks_a_kernel(readme, tmp_path):
    (shown,) = [block for block in docs.blocks("docs/tutorial.md") if block.file == "scale.cpp"]
    # The README's library has kernels of the same names, and is built already.
    picker = shown.text.replace("scale", "ops").replace("SCALE", "OPS")
    main = """
        void launch_hopper(float*, float) {}
        void launch_generic(float*, float) {}
        int main() {
          return launch_for(9, 0) != launch_hopper || launch_for(8, 9) != launch_generic ||
                 launch_for(7, 5) != nullptr;
        }"""
    (tmp_path / "launch.cpp").write_text(picker + main)
    run("g++", f"-I{readme}/build/smfit-generated/ops", "launch.cpp", cwd=tmp_path).ok()
    run(tmp_path / "a.out").ok()


def uses_dev(block):
    return "./dev " in block.text


@pytest.mark.parametrize(
    "block",
    [
        block
        for block in docs.standing_alone("sh", "console")
        if not uses_dev(block) and block != README_CONFIGURE
    ],
    ids=str,
)
def test_shell(readme, tmp_path, block):
    follow(block, readme, tmp_path)


@pytest.mark.parametrize("page", docs.walkthroughs())
def test_a_walkthrough_from_an_empty_folder(tmp_path, page):
    folder = beside_a_clone(tmp_path / "empty")
    for block in docs.blocks(page):
        if block.file:
            path = folder / block.file.removesuffix(", continued")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a" if block.file.endswith(", continued") else "w") as file:
                file.write(block.text)
        elif block.is_step:
            follow(block, folder, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("block", list(filter(uses_dev, docs.standing_alone("sh"))), ids=str)
def test_dev(tmp_path, block):
    checkout = copy_checkout(tmp_path / "smfit")
    (checkout / ".dev").symlink_to(locate.HOME)
    # This test is one of them, so the tests are listed and not run.
    commands = block.text.replace("./dev test", "./dev test --show-only")
    result = run("bash", "-ec", commands, cwd=checkout, env=QUICK_NVCC)
    assert result.status == 0, result.out + result.err


@pytest.mark.full
def test_the_launcher_test(tmp_path, seeds):
    code, source = docs.run_by("test_the_launcher_test")
    project = Project(cmake_program("newest"), tmp_path / "source", seeds)
    project.write("sum.cu", source)
    project.configure(code, SMFIT_GPUS="9.0", SMFIT_PROGRAM=program()).ok()
    project.build("--parallel", "2")
    out = run(project.cmake.with_name("ctest"), cwd=project.binary).ok().out
    outcomes = dict(re.findall(r"#\d+: (\S+) [. *]+(Passed|Skipped)", out))
    assert list(outcomes) == [f"sum.{way}.TEST_ITEMS_1000" for way in ("host", "cdp", "graph")]
    assert shutil.which("nvidia-smi") or set(outcomes.values()) == {"Skipped"}
