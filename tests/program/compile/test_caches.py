"""smfit compile beside a real ccache and sccache."""

import pytest

from support import sccache
from support.measuring import (
    NO_STORE,
    SAME,
    compile_with,
    compiled,
    same_as_nvcc,
    write,
)
from support.program import program
from support.tools import executable, nvcc_program, run, tool

pytestmark = pytest.mark.build

IMAGES = "8.6 8.9 9.0"
HEADERS = """#if !defined(__CUDA_ARCH__)
#include "host.h"
#elif __CUDA_ARCH__ == 860
#include "low.h"
#else
#define VALUE 0
#endif
#ifndef MORE
#define MORE 0
#endif
__global__ void k(int* out) { *out = VALUE + MORE; }
int host() { return VALUE; }
"""


@pytest.fixture
def env(folder):
    return NO_STORE | {"CCACHE_DIR": str(folder / "cache")}


def test_ccache_keeps_each_way_apart(folder, env):
    ccache = tool("ccache")
    for options, images in (([], IMAGES), (["--drop-repeats"], "8.6 9.0")):
        missed, log = compiled(folder, [*options, ccache], "a", IMAGES, env=env)
        assert (list(missed), log["plain"]) == (images.split(), None)
        assert compiled(folder, [*options, ccache], "a", IMAGES, env=env) == (missed, None)
    assert list(folder.glob("*.d")) == []


@pytest.mark.parametrize(
    "flags",
    [
        [],
        pytest.param(["-MD"], marks=pytest.mark.matrix),
        ["-MMD"],
        ["--generate-dependencies-with-compile", "--dependency-output", "a.d"],
    ],
)
def test_ccache_sees_the_files_of_every_pass(folder, env, flags):
    write(folder, HEADERS)
    env |= {"CCACHE_NODIRECT": "1", "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime"}
    for host, low, more in ((1, 1, ""), (2, 1, ""), (2, 2, ""), (2, 2, "-DMORE=1")):
        (folder / "host.h").write_text(f"#define VALUE {host}\n")
        (folder / "low.h").write_text(f"#define VALUE {low}\n")
        arguments = (folder, [tool("ccache")], "a", "8.6 9.0", *flags)
        same_as_nvcc(*arguments, env=env | {"NVCC_APPEND_FLAGS": more})
    is_hit = compiled(*arguments, env=env | {"NVCC_APPEND_FLAGS": more})[1] is None
    assert is_hit == (flags != ["-MMD"])


def test_a_link_goes_through(folder, env):
    (folder / "main.cpp").write_text("int main() {}")
    run(
        program(), "compile", tool("ccache"), nvcc_program("13.0"), "main.cpp", cwd=folder, env=env
    ).ok()
    assert run(folder / "a.out").status == 0


def test_an_nvcc_that_is_a_link_to_ccache(folder, env):
    (folder / "links").mkdir()
    (folder / "links/nvcc").symlink_to(tool("ccache"))
    env["PATH"] = f"{folder}/links:{nvcc_program('13.0').parent}:/usr/bin:/bin"
    assert compiled(folder, [], "a", "9.0", nvcc="nvcc", env=env)[1]["plain"] is None
    assert compiled(folder, [], "a", "9.0", nvcc=folder / "links/nvcc", env=env)[1] is None


def test_a_prefix_of_the_users_own_still_runs(folder, env):
    prefix = executable(folder / "prefix", f'touch "{folder}/ran"\nexec "$@"')
    (folder / "cache").mkdir()
    (folder / "cache/ccache.conf").write_text(f"prefix_command = {prefix}\n")
    assert compiled(folder, [tool("ccache")], "a", "9.0", env=env)[1]["plain"] is None
    assert (folder / "ran").exists()


def test_ccache_before_smfit_keeps_nothing(folder, env):
    """It would take smfit for the compiler, and see neither the toolkit nor all passes."""
    first = executable(folder / "first", f'exec "{tool("ccache")}" "{program()}" "$@"')
    for _ in range(2):
        assert compiled(folder, [], "a", "9.0", smfit=first, env=env)[1]["plain"] is None
        arguments = (folder, [], "a", "9.0", "-MD")
        log = compiled(*arguments, smfit=first, env=env | {"CCACHE_DEPEND": "1"})[1]
        assert log["plain"] is None


def test_sccache_gets_the_misses(folder):
    """The first compile starts the server, which the later ones must still find working."""
    with sccache.cache(starts_server=False) as cache:
        arguments = (folder, [cache.program], "a", IMAGES, "-MD")
        env = cache.env | {"TMPDIR": str(folder / "temporary files")}
        same_as_nvcc(*arguments, env=env | NO_STORE)
        assert sccache.device_steps(cache.take_stats()["cache_misses"]) == 6

        same_as_nvcc(*arguments, env=env | {"SMFIT_CACHE_DIR": str(folder / "store")})
        stats = cache.take_stats()
        assert [sccache.device_steps(stats[kind]) for kind in ("cache_hits", "cache_misses")] == [
            6,
            0,
        ]

        write(folder, SAME + "int host;")
        same_as_nvcc(*arguments, env=env | {"SMFIT_CACHE_DIR": str(folder / "store")})
        stats = cache.take_stats()
        assert [sccache.device_steps(stats[kind]) for kind in ("cache_hits", "cache_misses")] == [
            0,
            0,
        ]

        (folder / "a.cu").write_text("__global__ void broken( {}")
        assert "error" in compile_with(*arguments, env=env).fails().err


@pytest.mark.parametrize("is_absolute", [False, True])
def test_lines_through_sccache_name_the_real_folder(folder, is_absolute):
    with sccache.cache() as cache:
        name = str(folder / "a") if is_absolute else "a"
        same_as_nvcc(folder, [cache.program], name, "9.0", "-lineinfo", env=cache.env | NO_STORE)


def test_sccache_before_smfit_is_refused(folder):
    with sccache.cache() as cache:
        words = [cache.program, program(), "compile", nvcc_program("13.0"), "-c", "a.cu"]
        run(*words, cwd=folder, env=cache.env).fails("Put it last")


@pytest.mark.full
def test_a_cluster_gets_the_misses(folder):
    with sccache.cluster(folder / "cluster") as cache:
        codes, log = compiled(folder, [cache.program], "a", IMAGES, env=cache.env | NO_STORE)
        stats = cache.take_stats()
    # A cluster compiles host code from its preprocessed text, which moves a nop here and there.
    assert (codes, log["plain"]) == (compiled(folder, None, "a", IMAGES)[0], None)
    assert (sum(stats["dist_compiles"].values()) >= 6, stats["dist_errors"]) == (True, 0)
