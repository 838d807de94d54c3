"""Runs the linters on the repository. test_clang_tidy.py has the slow one."""

import pytest

from devtools import lint, locate
from support.tools import ROOT, run

pytestmark = pytest.mark.script


@pytest.mark.parametrize("name", lint.LINTERS)
def test_linter(name):
    linter = lint.LINTERS[name]
    program = locate.program(linter.program) or pytest.skip(f"{linter.program} is not installed")
    assert linter.files()
    result = run(program, *linter.check, *linter.files(), cwd=ROOT)
    assert result.status == 0, result.out + result.err
