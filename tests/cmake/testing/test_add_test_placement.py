"""smfit_add_test picks a GPU, on machines played by stand-ins. CTest and Open MPI are real."""

import json
import re

import pytest

from support.machines import A100, B200, H100, MPI_FLAGS, T4, mpirun, workstation
from support.program import program
from support.project import Project
from support.tools import cmake_program, executable

pytestmark = pytest.mark.build

# With a folder as its argument, it holds its GPU for a moment, and fails if another test has it.
REPORTS = """
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
const char* value(const char* name) { return getenv(name) ? getenv(name) : "-"; }
int main(int count, char** words) {
  printf("ran %s %s rank=%s at=%s,%s\\n", value("SMFIT_DEVICE_UUID"), value("CUDA_VISIBLE_DEVICES"),
         value("OMPI_COMM_WORLD_RANK"), value("SMFIT_GRID_ROW"), value("SMFIT_GRID_COL"));
  if (count > 1 && (chdir(words[1]) || mkdir(value("SMFIT_DEVICE_UUID"), 0700) || usleep(100000) ||
                    rmdir(value("SMFIT_DEVICE_UUID")))) {
    return 1;
  }
  return atoi(value("TEST_STATUS"));
}
"""
# Each test logs its start and its end. A small one waits until all three have started.
MEETS = """
#include <algorithm>
#include <fstream>
#include <iterator>
#include <stdlib.h>
#include <unistd.h>
void note(char mark) { std::ofstream(getenv("TEST_LOG"), std::ios::app) << mark; }
long started() {
  std::ifstream log(getenv("TEST_LOG"));
  return std::count(std::istreambuf_iterator<char>(log), {}, '+');
}
int main() {
#ifdef N
  note('+');
  for (int tries = 0; started() < 3 && tries < 3000; ++tries) usleep(10000);
  note('-');
#else
  note('L');
  usleep(200000);
  note('l');
#endif
}
"""
TESTS = """
enable_testing()
smfit_add_test(ampere SOURCES t.cpp ARCHS 8.0)
smfit_add_test(engine SOURCES t.cpp REQUIRES hw_decompression)
smfit_add_test(grid SOURCES t.cpp ARCHS 8.0 GRID 2 2 RANK_ORDER COL_MAJOR)
smfit_add_test(legacy SOURCES t.cpp GRID "2x2")
add_subdirectory(below)
"""
BELOW = """
set(SMFIT_SCHEDULE_GPUS ON)
smfit_add_test(holds SOURCES ../t.cpp PARAMS N=1:2:3:4 ARGS "${CMAKE_BINARY_DIR}")
smfit_add_test(whole SOURCES ../t.cpp GRID 1 2)
"""
MIXED = [T4.at(1), H100.at(2), A100.at(3), A100.at(4)]


@pytest.fixture(scope="module")
def ctest(cmake, tmp_path_factory, seeds):
    project = Project(cmake, tmp_path_factory.mktemp("placed") / "the source", seeds)
    project.write("t.cpp", REPORTS)
    project.lists(BELOW, "below")
    flags = {"MPIEXEC_EXECUTABLE": mpirun(), "MPIEXEC_PREFLAGS": " ".join(MPI_FLAGS)}
    project.configure(TESTS, SMFIT_GPUS="8.0 9.0 10.0", SMFIT_PROGRAM=program(), **flags).ok()
    project.build()

    def start(machine, pattern, *options, **variables):
        command = (cmake.with_name("ctest"), "--test-dir", project.binary, "-V", "-R", pattern)
        return machine.run(*command, *options, **variables)

    return start


def runs(result):
    assert result.status == 0, result.out + result.err
    return sorted(re.findall(r"^\d+: ran (.*)$", result.out, re.MULTILINE))


def alone_on(gpu):
    return f"{gpu.uuid} {gpu.uuid} rank=- at=0,0"


def test_a_test_runs_on_the_gpu_that_fits(ctest, tmp_path):
    machine = workstation(tmp_path, MIXED)
    assert runs(ctest(machine, "ampere")) == [alone_on(MIXED[2])]
    step = {"SLURM_STEP_ID": 0, "SLURM_PROCID": 0, "SLURM_NTASKS": 1, "SLURM_LOCALID": 0}
    assert runs(ctest(machine, "ampere", **step)) == [alone_on(MIXED[2])]
    assert "(Failed)" in ctest(machine, "ampere", TEST_STATUS=3).fails().out


@pytest.mark.parametrize("name", ["ampere", "grid"])
def test_no_fitting_gpu_is_a_skip_or_a_failure(ctest, tmp_path, name):
    machine = workstation(tmp_path, MIXED[:2])
    reason = "no GPU fits: the images (8.0) run on no visible GPU (7.5, 9.0)."
    skipped = ctest(machine, name).ok().out
    assert "(Skipped)" in skipped
    # Once: the ranks were never started.
    assert skipped.count(reason) == 1
    failed = ctest(machine, name, SMFIT_REQUIRE_GPU=1).fails().out
    assert "(Failed)" in failed
    assert reason in failed


def test_a_required_feature(ctest, tmp_path):
    gpus = [H100.at(1), B200.at(2, clock=500)]
    assert runs(ctest(workstation(tmp_path / "a", gpus, cuda=gpus), "engine")) == [
        alone_on(gpus[1])
    ]
    result = ctest(workstation(tmp_path / "b", gpus[:1], cuda=gpus[:1]), "engine").ok()
    assert "(Skipped)" in result.out
    assert "hw_decompression is required" in result.out


def test_a_grid(ctest, tmp_path):
    machine = workstation(tmp_path, MIXED)
    assert runs(ctest(machine, "grid")) == sorted(
        f"{MIXED[2 + rank % 2].uuid} - rank={rank} at={place}"
        for rank, place in enumerate(["0,0", "1,0", "0,1", "1,1"])
    )
    assert "rank=1 at=0,1" in ctest(machine, "legacy").out
    assert "rank=1 at=1,0" in ctest(machine, "legacy", CUDECOMP_USE_COL_MAJOR_RANK_ORDER=1).out


def test_ctest_gives_each_test_a_gpu_of_its_own(ctest, tmp_path):
    gpus = [H100.at(bus) for bus in (1, 2, 3)]
    result = ctest(workstation(tmp_path, gpus), "holds", "-j4", CUDA_VISIBLE_DEVICES="2,1")
    assert len(runs(result)) == 4
    assert set(runs(result)) == {alone_on(gpus[1]), alone_on(gpus[2])}


def test_a_scheduled_grid_may_have_more_ranks_than_gpus(ctest, tmp_path):
    assert len(runs(ctest(workstation(tmp_path, [H100.at(1)]), "holds|whole", "-j4"))) == 6


@pytest.mark.parametrize("has_nvml", [True, False])
def test_scheduled_tests_are_skipped_without_a_gpu(ctest, tmp_path, has_nvml):
    result = ctest(workstation(tmp_path, [], has_nvml=has_nvml), "holds|whole", "-j4").ok()
    assert result.out.count("(Skipped)") == 5


def test_the_users_own_resource_file_wins(ctest, tmp_path):
    spec = tmp_path / "spec.json"
    local = [{"gpus": [{"id": "1"}]}]
    spec.write_text(json.dumps({"version": {"major": 1, "minor": 0}, "local": local}))
    gpus = [H100.at(1), H100.at(2)]
    result = ctest(workstation(tmp_path, gpus), "holds", "-j4", "--resource-spec-file", spec)
    assert runs(result) == [alone_on(gpus[1])] * 4


def test_small_tests_share_a_gpu_and_others_take_all_of_it(cmake, tmp_path, seeds):
    project = Project(cmake, tmp_path / "source", seeds)
    project.write("t.cpp", MEETS)
    project.lists("smfit_add_test(small SOURCES ../t.cpp GPU_PERCENT 33% PARAMS N=1:2:3)", "below")
    # The large test comes first, and from another directory.
    code = "enable_testing()\nsmfit_add_test(large SOURCES t.cpp)\nadd_subdirectory(below)"
    project.configure(
        code, SMFIT_GPUS="9.0", SMFIT_PROGRAM=program(), SMFIT_SCHEDULE_GPUS="ON"
    ).ok()
    project.build()
    log = tmp_path / "log"
    ctest = (cmake.with_name("ctest"), "--test-dir", project.binary, "-j8")
    workstation(tmp_path / "one", [H100.at(1)]).run(*ctest, TEST_LOG=log).ok()
    assert log.read_text() in ("Ll+++---", "+++---Ll")
    assert workstation(tmp_path / "none", []).run(*ctest).ok().out.count("(Skipped)") == 4


def test_a_cross_build_and_a_test_launcher(tmp_path, seeds):
    project = Project(cmake_program("newest"), tmp_path / "source", seeds)
    project.write("t.cpp", REPORTS)
    wrapper = executable(tmp_path / "wrapper", 'echo wrapped; exec "$@"')
    code = "enable_testing()\nset(CMAKE_CROSSCOMPILING ON)\nsmfit_add_test(t SOURCES t.cpp)"
    ctest = (project.cmake.with_name("ctest"), "--test-dir", project.binary, "-V")
    machine = workstation(tmp_path, MIXED)
    result = project.configure(code, SMFIT_GPUS="9.0", CMAKE_TEST_LAUNCHER=wrapper).ok()
    assert "tests will not pick a GPU" in result.out
    project.build()
    assert runs(machine.run(*ctest)) == ["- - rank=- at=-,-"]

    project.configure(SMFIT_PROGRAM=program(), CMAKE_CROSSCOMPILING_EMULATOR=wrapper).ok()
    result = machine.run(*ctest)
    assert runs(result) == [alone_on(MIXED[1])]
    assert result.out.count("1: wrapped") == 2
