"""Runs the program's unit tests, which are the C++ files of this folder."""

import re

import pytest

from devtools import libraries
from support.program import environment, program
from support.tools import alone_in, cmake_program, run

pytestmark = pytest.mark.build


def test_the_units():
    if libraries.find_googletest() is None:
        pytest.skip("GoogleTest is not installed")
    with alone_in(program().parent) as folder:
        command = [cmake_program("newest"), "--build", folder, "--target", "unit_tests"]
        built = run(*command, env=environment(folder))
    assert built.status == 0, built.out + built.err
    result = run(folder / "unit_tests", "--gtest_brief=1")
    assert (result.status, bool(re.search(r"PASSED +\] [1-9]", result.out))) == (0, True), (
        result.out
    )
