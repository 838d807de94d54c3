"""Older relocatable code that the configure cannot see. test_gpu_mixed_link.py shows the harm."""

import pytest

from support.cub import calls_cub
from support.inspection import Workshop
from support.tools import in_ci, literal
from support.verified import configure, fails, passes

pytestmark = pytest.mark.build

MAIN = "void older();\nint main() { older(); }\n"


@pytest.mark.parametrize("cuda", in_ci(["12.4", "12.9", "13.0", "13.5"], "13.0"))
def test_cub_beside_an_imported_library(project, tmp_path, cuda):
    # CUDA 12.9 has the newer form of cubins only from 10.0 up.
    gpu = "12.0" if cuda == "12.9" else "9.0"
    project.cuda, shop = cuda, Workshop(tmp_path, cuda)

    def make_library(images):
        source = "__global__ void k() {}\nvoid older() { k<<<1, 1>>>(); }"
        (tmp_path / "libolder.a").unlink(missing_ok=True)
        return shop.archive("libolder.a", shop.compile("older", images, "-rdc=true", source=source))

    project.write("main.cu", calls_cub("ask") + MAIN)
    code = f"""add_executable(app main.cu)
        smfit_target(app RDC)
        target_link_libraries(app {literal(make_library(f"{gpu}(8.0)"))})"""
    configure(project, code, gpus=gpu, SMFIT_AUTO_VERIFY="ON").ok()
    assert (
        f"main.cu (in app) calls CUB or Thrust, which would fail on {gpu}: "
        "the device link mixes it with older code from older.o (in libolder.a)."
    ) in fails(project)

    project.configure(SMFIT_ALLOW_MIXED_LINK="ON").ok()
    passes(project)

    make_library(gpu)
    project.configure(SMFIT_ALLOW_MIXED_LINK="OFF").ok()
    passes(project)

    make_library(f"{gpu}(8.0)")
    project.write("main.cu", MAIN)
    passes(project)


@pytest.mark.matrix
def test_a_library_that_has_allowed_its_own_link(project):
    project.write("newer.cu", calls_cub("ask"))
    project.write("older.cu", "__global__ void k() {}\nvoid older() { k<<<1, 1>>>(); }")
    project.write(
        "main.cu", "int ask(int&);\nvoid older();\nint main() { int n; older(); ask(n); }"
    )
    code = """add_library(lib STATIC newer.cu)
        smfit_target(lib RDC)
        smfit_kernel(lib older SOURCES older.cu ARCHS 8.0+PTX)
        add_executable(app main.cu)
        smfit_target(app VERIFY)
        target_link_libraries(app lib)"""
    configure(project, code, "9.0", SMFIT_ALLOW_MIXED_LINK="ON", SMFIT_AUTO_VERIFY="ON").ok()
    passes(project)
