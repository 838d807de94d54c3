import pytest

from support.measuring import SAME, write


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, SAME)
    (tmp_path / "temporary files").mkdir()
    return tmp_path
