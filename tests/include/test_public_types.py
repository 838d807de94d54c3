"""A type that users name is declared in a public header."""

import re

import pytest

from support.tools import ROOT, run

HEADERS = ROOT / "include/smfit"
FORWARDING = {
    "detail/images.hpp": "image",
    "detail/machine/diagnostic.hpp": "outcome<int>",
    "detail/machine/job.hpp": "job_rank",
    "detail/machine/process_grid.hpp": "process_grid",
    "detail/machine/types.hpp": "topology",
}


@pytest.mark.script
def test_detail_opens_no_public_namespace():
    for header in (HEADERS / "detail").rglob("*.hpp"):
        for name in re.findall(r"^namespace (\S+)", header.read_text(), re.MULTILINE):
            assert name.startswith("smfit::detail"), header


@pytest.mark.build
@pytest.mark.full
@pytest.mark.parametrize(
    ("header", "name"),
    [
        *FORWARDING.items(),
        ("capability.hpp", "capability"),
        ("diagnostic.hpp", "diagnostic"),
    ],
)
def test_a_header_alone_gives_its_type(tmp_path, header, name):
    source = tmp_path / "use.cpp"
    source.write_text(f"#include <smfit/{header}>\nauto size = sizeof(smfit::{name});\n")
    run("g++", "-std=c++17", "-fsyntax-only", f"-I{HEADERS.parent}", source).ok()
