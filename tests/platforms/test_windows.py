"""Windows under wine: the program as mingw-w64 builds it, and the real cmake.exe and nvcc.exe.

nvcc compiles only with MSVC there, so nothing here compiles a CUDA source for Windows.
"""

import json
import os
import shutil

import pytest

from devtools import locate, platforms
from support.inspection import Workshop, kernel_name, report, succeed, verdicts
from support.program import WARNINGS, program
from support.project import OPENING, Project
from support.tools import ROOT, cmake_program, run

pytestmark = [pytest.mark.build, pytest.mark.matrix]

MINGW = "x86_64-w64-mingw32-g++-posix"


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    if not (shutil.which("wine") and shutil.which(MINGW) and platforms.find_for_windows("nvcc")):
        pytest.skip("wine, mingw-w64 or the tools for Windows are not installed")
    env = {"WINEPREFIX": str(tmp_path_factory.mktemp("wine")), "WINEDEBUG": "-all"}
    env |= {"LANG": "C.UTF-8", "SMFIT_CMAKE": tool("cmake")}
    run("wine", "wineboot", env=env)
    return lambda *words, **options: run("wine", *words, env=env, **options)


def on_drive(path):
    return f"Z:{path}"


def tool(name):
    return on_drive(platforms.find_for_windows(name))


@pytest.fixture(scope="module")
def exe(wine):
    cmake, folder = cmake_program("newest"), ROOT / "build/program-for-windows"
    options = ["-G", locate.generator(), "-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_BUILD_TYPE=None"]
    options += [f"-DCMAKE_CXX_COMPILER={MINGW}", f"-DCMAKE_CXX_FLAGS={WARNINGS} -O1"]
    succeed(cmake, "-S", ROOT / "tools/smfit", "-B", folder, *options, "-DSMFIT_WITH_LIBRARIES=OFF")
    succeed(cmake, "--build", folder, "--parallel", str(os.cpu_count()))
    return folder / "smfit.exe"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("windows"))
    plain = "-Xfatbin=-compress=false"
    shop.compile("gemm", "8.0 9.0 9.0-virtual", plain)
    shop.compile("hopper", "9.0a", plain)
    shop.shared("both.so", "gemm.o", "hopper.o")
    (shop.folder / "pkg/b\u00fccher").mkdir(parents=True)
    dll = shop.for_windows(shop.compile("dll", "8.0", plain, to="fatbin"))[1]
    shutil.copy(dll, shop.folder / "pkg/b\u00fccher")
    shutil.copy(shop.folder / "both.so", shop.folder / "pkg")
    (shop.folder / "policy").write_text("smfit-policy 1\r\nrequire 8.0\r\nonly 9.0 in both.so")
    return shop


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("inspect --json both.so", 0),
        ("inspect --require 8.0 pkg", 1),
        ("inspect --markdown --policy policy pkg", 0),
        ("inspect gemm.cu", 2),
        ("diff --json both.so gemm.o", 1),
        ("diff gemm.o both.so", 0),
        ("size --json pkg", 0),
        ("size --max 1K both.so", 1),
    ],
)
def test_the_program_says_what_it_says_on_linux(wine, exe, shop, arguments, status):
    here = run(program(with_libraries=False), *arguments.split(), cwd=shop.folder)
    there = wine(exe, *arguments.split(), cwd=shop.folder)
    assert (there.status, there.out, there.err) == (status, here.out, here.err)


def test_a_path_with_backslashes(wine, exe, shop):
    result = wine(exe, "inspect", "--require", "8.0", "pkg\\both.so", cwd=shop.folder)
    result.fails("pkg/both.so: 8.0 is required", kernel_name("hopper"))


def test_flags_with_cmake_and_nvcc_for_windows(wine, exe):
    options = ["--nvcc", tool("nvcc"), "--gpus", "8.6 9.0", "--archs", "9.0a"]
    result = wine(exe, "flags", *options).warns("no code for 8.6")
    assert result.out.split()[:-6] == ["--generate-code=arch=compute_90a,code=sm_90a"]


# What CMake's detection leaves, as it cannot run without MSVC. nvcc finds no cl.exe, as under the
# Visual Studio generator.
DETECTED = """
set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "CUDA architectures")
file(WRITE "${{CMAKE_BINARY_DIR}}/CMakeFiles/${{CMAKE_VERSION}}/CMakeCUDACompiler.cmake" [[
set(CMAKE_CUDA_COMPILER "{nvcc}")
set(CMAKE_CUDA_COMPILER_LOADED 1)
set(CMAKE_CUDA_COMPILER_WORKS TRUE)
set(CMAKE_CUDA_SOURCE_FILE_EXTENSIONS cu)
set(CMAKE_CUDA_COMPILER_ENV_VAR CUDACXX)
]])
set(CMAKE_CUDA_INFORMATION_LOADED 1)
set(_CMAKE_CUDA_WHOLE_FLAG -c)
set(CMAKE_CUDA_COMPILE_OBJECT "<CMAKE_CUDA_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -c <SOURCE>")
set(CMAKE_CUDA_CREATE_SHARED_LIBRARY "link <OBJECTS>")
set(CMAKE_PLATFORM_INFO_INITIALIZED 1)
enable_language(CUDA)
"""


def test_configuring_without_a_host_compiler_on_the_path(wine, tmp_path):
    project = Project(None, tmp_path / "source", None)
    start = "cmake_minimum_required(VERSION 3.20)\nproject(demo NONE)\n"
    start += DETECTED.format(nvcc=tool("nvcc")) + f'include("{on_drive(ROOT)}/cmake/smfit.cmake")\n'
    project.lists(f"{OPENING}smfit_target(ops VERIFY MEASURED)", start=start)
    options = ["-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={tool('ninja')}", "-DSMFIT_COMPRESS=size"]
    options += ["-DSMFIT_GPUS=8.6 9.0", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    folders = ["-S", on_drive(project.source), "-B", on_drive(project.binary)]
    result = wine(platforms.find_for_windows("cmake"), *folders, *options)
    result.warns("VERIFY in smfit_target(ops) checks nothing")
    assert "MEASURED has no effect" in result.out
    assert project.planned() == {"hopper": ["9.0a"], "blackwell": [], "generic": ["8.0"]}
    answer = json.loads(succeed(program(), "diff", "--json", project.binary, project.binary))
    assert answer["after"] == {"compiles": 3, "passes": 4, "images": 4, "cubins": 4}

    # The plan that it has written, in a DLL with fatbins that nvcc has made here.
    shop = Workshop(tmp_path)
    parts = {"entry": "8.6 9.0", "hopper": "9.0a", "generic": "8.0"}
    fatbins = [
        shop.compile(name, images, to="fatbin").read_bytes() for name, images in parts.items()
    ]
    (tmp_path / "all.fatbin").write_bytes(b"".join(fatbins))
    code = shop.for_windows(tmp_path / "all.fatbin")[0]
    (tmp_path / "carrier.cpp").touch()
    prelude = ["-I", project.binary / "smfit-generated/ops", "-include", "smfit_prelude.h"]
    words = [*prelude, "-DSMFIT_PLANNED_CARRIER", "carrier.cpp", code, "-o", "carried.dll"]
    succeed(MINGW, *WARNINGS.split(), "-shared", "-s", *words, cwd=tmp_path)
    file = report(tmp_path / "carried.dll")
    assert (file["targets"], verdicts(file, "8.6 9.0")) == (["ops"], "cubin cubin")

    # VERIFY, as it is run with a program at hand.
    inputs = tmp_path / "inputs.txt"
    (tmp_path / "old").mkdir()
    old = Workshop(tmp_path / "old")
    lost, dll = old.for_windows(old.compile("old", "8.0", to="fatbin"))
    inputs.write_bytes(f"input\tdep\t{lost}\r\nfile\tops\t{dll}\r\n".encode())
    plan = ["--plan", project.binary / "smfit-plan.json", "--target", "ops"]
    run(program(), "verify", *plan, "--inputs", inputs).fails("(in dep) has no code for 9.0")
