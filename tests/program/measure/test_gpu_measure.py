"""A kernel whose pass is merged gives the same bits."""

import pytest

from support import checked_in
from support.gpu import NO_JIT, needs_gpu
from support.measuring import measure
from support.tools import cmake_program, run

pytestmark = [pytest.mark.gpu, needs_gpu]


def test_the_same_results_from_another_pass(tmp_path):
    def kernels(folder, **variables):
        checked_in.build(cmake_program("any"), "benchmarks/merged", folder, **variables)
        lines = run(folder / "kernels", env=NO_JIT).ok().out.splitlines()
        return {line.split()[1] for line in lines}, [line.split()[2] for line in lines]

    passes, hashes = kernels(tmp_path / "own")
    assert (passes, len(hashes)) == ({"90"}, 2)
    assert measure(tmp_path / "own", "--write", tmp_path / "m.json").status == 0
    assert kernels(tmp_path / "merged", MEASURED_FILE=tmp_path / "m.json") == ({"80"}, hashes)
