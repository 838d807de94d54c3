"""Device links, planned under cmake -P from records that the test writes in collect's place."""

import pytest

pytestmark = pytest.mark.script

DECLARE = """
function(target name type)
  _smfit_append(_smfit.project linkers ${name})
  list(TRANSFORM ARGN PREPEND link/ OUTPUT_VARIABLE links)
  set(interface_links "${links}")
  _smfit_put(_smfit.linkable.${name} type links interface_links)
endfunction()

function(relocatable name gpus)
  _smfit_declare_target(${name} "${gpus}" "" FALSE)
  _smfit_declare_rdc(${name} FALSE)
  foreach(archs IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "k${archs}" kernel)
    _smfit_declare_kernel(${name} ${kernel} test "${archs}" "" "")
    _smfit_set(_smfit.kernel.${name}/${kernel} sources /${name}/${kernel}.cu)
  endforeach()
endfunction()
"""
PLAN = """
_smfit_toolkit(toolkit)
_smfit_put(_smfit.project toolkit)
_smfit_plan(plan _smfit.project)
_smfit_get(_smfit.link.app images resolve)
_smfit_field(archive _smfit.link.lib resolve)
show(images resolve archive)"""


@pytest.mark.parametrize(
    ("gpus", "kernels", "images"),
    [
        ("8.0 9.0", "any 9.0a", "8.0 9.0a"),
        ("10.0 10.3", "any 10.0f", "10.0f 10.3f"),
        ("8.6 12.0+PTX", "8.0+PTX", "8.6 12.0"),
        ("90-virtual", "any", ""),
    ],
)
def test_the_images_of_a_link(script, gpus, kernels, images):
    code = f'target(app EXECUTABLE)\nrelocatable(app "{gpus}" {kernels})'
    assert script(DECLARE + code + PLAN).ok()["images"] == images.split()


@pytest.mark.parametrize(
    ("user", "archive", "images"), [("", "ON", ""), ("relocatable(app 9.0 any)", "OFF", "9.0a")]
)
def test_an_archive_links_itself_unless_its_code_meets_other_code(script, user, archive, images):
    code = f"""
        target(lib STATIC_LIBRARY)
        relocatable(lib 9.0 9.0a)
        target(app EXECUTABLE lib)
        {user}"""
    result = script(DECLARE + code + PLAN).ok()
    assert (result["archive"], result["images"]) == ([archive], images.split())


def test_a_library_that_lacks_a_gpu_of_its_user(script):
    code = """
        target(lib STATIC_LIBRARY)
        relocatable(lib 9.0 any)
        target(app EXECUTABLE lib)
        relocatable(app "8.0 9.0" any)"""
    script(DECLARE + code + PLAN).fails("no device link of app can keep the kernels of lib on 8.0")
