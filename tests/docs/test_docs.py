"""The docs' snippets run, and give the results that they show."""

import json
import re
import shutil

import pytest

from devtools import locate
from support import docs
from support.checkout import copy_checkout
from support.program import program
from support.project import Project
from support.tools import NO_GPU, ROOT, cmake_program, nvcc_program, run

pytestmark = pytest.mark.build

BLOCKS = list(docs.blocks())
COMMANDS = re.findall(
    r"^function\(\s*(smfit_\w+)",
    "".join(path.read_text() for path in sorted((ROOT / "cmake/smfit").rglob("*.cmake"))),
    re.MULTILINE,
)
LANGUAGES = ("text", "json", "cmake", "cpp", "cuda", "sh", "console")
README_GPUS = "8.6 9.0 10.0f 12.0+PTX"
# What a page's snippet takes as given.
CONTEXT = {"docs/cmake-overview.md": "set(selection _smfit.1)\n"}


def unmarked(*languages):
    return [block for block in BLOCKS if block.language in languages and not block.runner]


def first(page, language):
    return next(block for block in BLOCKS if (block.page, block.language) == (page, language))


def cmake_code(block):
    code = block.text.replace("GIT_REPOSITORY <url> GIT_TAG <tag>", f'SOURCE_DIR "{ROOT}"')
    return CONTEXT.get(block.page, "") + code


@pytest.fixture(scope="module")
def readme(tmp_path_factory, seeds):
    """The README's project, built in its folder build/."""

    class InTree(Project):
        binary = property(lambda self: self.source / "build")

    project = InTree(cmake_program("newest"), tmp_path_factory.mktemp("readme"), seeds)
    project.configure(cmake_code(first("README.md", "cmake")), SMFIT_GPUS=README_GPUS).ok()
    project.build()
    return project


@pytest.mark.script
@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_block_is_run(page):
    blocks = [block for block in BLOCKS if ROOT / block.page == page]
    assert 2 * len(blocks) == len(re.findall(r"(?m)^\s*(```|~~~)", page.read_text()))
    for block in blocks:
        if block.runner:
            file, test = block.runner.split("::")
            (path,) = (ROOT / "tests").rglob(file)
            source = path.read_text()
            assert f"def {test}(" in source, block
            assert re.search(rf'run_by\(\s*"{test}"', source), block
        else:
            assert block.language in LANGUAGES, block
        if block.language == "json":
            json.loads(block.text)


@pytest.mark.script
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_an_example(command):
    assert f"{command}(" in first(f"docs/commands/{command}.md", "cmake").text


@pytest.mark.configure
@pytest.mark.parametrize("block", unmarked("cmake"), ids=str)
def test_cmake(project, block):
    code = cmake_code(block)
    for name in re.findall(r"\b\w+\.cpp\b", code):
        project.write(name, "")
    shown = dict(re.findall(r"^# (\w+): (.*)$", code, re.MULTILINE))
    result = project.configure(f"enable_testing()\n{code}show({' '.join(shown)})").ok()
    assert result.values == {name: text.split(";") for name, text in shown.items()}


@pytest.mark.parametrize("block", unmarked("cpp", "cuda"), ids=str)
def test_cxx(readme, tmp_path, block):
    toolkit = nvcc_program("13.0")
    source = tmp_path / ("snippet.cu" if block.language == "cuda" else "snippet.cpp")
    source.write_text(block.text)
    includes = [f"-I{ROOT}/include", f"-I{readme.binary}/smfit-generated/ops"]
    if "int main(" not in block.text:
        run(toolkit, "-std=c++17", *includes, "-c", source, cwd=tmp_path).ok()
        return
    run(toolkit, "-std=c++17", *includes, source, cwd=tmp_path).ok()
    # With no GPU it may report a failure, but must not crash.
    assert run(tmp_path / "a.out", env=NO_GPU).status >= 0


def test_the_header_page_picks_a_kernel(readme, tmp_path):
    main = """
        int ran;
        void launch_hopper() { ran = 1; }
        void launch_generic() { ran = 2; }
        int main() { return !(launch(9, 0) && ran == 1 && launch(8, 9) && ran == 2); }"""
    (tmp_path / "launch.cpp").write_text(first("docs/header.md", "cpp").text + main)
    run("g++", f"-I{readme.binary}/smfit-generated/ops", "launch.cpp", cwd=tmp_path).ok()
    run(tmp_path / "a.out").ok()


def uses_dev(block):
    return "./dev " in block.text


@pytest.mark.parametrize(
    "block", [block for block in unmarked("sh", "console") if not uses_dev(block)], ids=str
)
def test_shell(readme, block):
    folders = (program().parent, readme.cmake.parent, locate.search_path())
    env = NO_GPU | {"PATH": ":".join(map(str, folders))}
    if block.language == "sh":
        result = run("bash", "-ec", block.text, cwd=readme.source, env=env)
        assert result.status == 0, result.out + result.err
        return
    steps = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text)
    assert steps
    for command, shown in steps:
        result = run("bash", "-c", f"exec 2>&1\n{command}", cwd=readme.source, env=env)
        assert shown or result.status == 0, result.out
        for part in re.split(r"(?m)^ *\.\.\.\n", shown):
            assert part in result.out


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, marks=[] if block.page == "README.md" else pytest.mark.full)
        for block in unmarked("sh")
        if uses_dev(block)
    ],
    ids=str,
)
def test_dev(tmp_path, block):
    checkout = copy_checkout(tmp_path / "checkout")
    (checkout / ".dev").symlink_to(locate.HOME)
    # This test is one of them, so the tests are listed and not run.
    commands = block.text.replace("./dev test", "./dev test --show-only")
    result = run("bash", "-ec", commands, cwd=checkout)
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


@pytest.mark.script
@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    prose = docs.FENCE.sub("", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / path if path else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
