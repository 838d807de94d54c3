import pytest

pytest.register_assert_rewrite("support")

from support import labels  # noqa: E402
from support.project import Project  # noqa: E402
from support.tools import ROOT, Script, cmake_program  # noqa: E402

SKIPPED = 77


@pytest.fixture(scope="session", params=labels.CMAKES)
def cmake(request):
    return cmake_program(request.param)


@pytest.fixture(scope="session")
def script(cmake, tmp_path_factory):
    return Script(cmake, tmp_path_factory.mktemp("script"))


@pytest.fixture(scope="session", autouse=True)
def own_store(tmp_path_factory):
    """No test reads or fills the store of the user who runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("caches")))
        yield


@pytest.fixture(scope="session")
def seeds():
    return ROOT / "build/seeds"


@pytest.fixture
def project(cmake, tmp_path, seeds):
    return Project(cmake, tmp_path / "the source", seeds)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    labels.give_each_one_cost(items)
    labels.leave_repeats_to_the_matrix(items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    labels.current = labels.cost_of(item)
    item.cpu_at_start = labels.cpu_seconds()
    return (yield)


def pytest_runtest_teardown(item):
    """The report gets the CPU time, which other work on the machine does not change."""
    item.user_properties.append(("cpu", f"{labels.cpu_seconds() - item.cpu_at_start:.2f}"))


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest when nothing ran, which pytest would call a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    all_skipped = exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes
    if all_skipped or (
        exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and "deselected" in outcomes
    ):
        session.exitstatus = SKIPPED
