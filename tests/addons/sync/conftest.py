import pytest

from tests.addons.sync.machines import Machine


@pytest.fixture
def place(tmp_path):
    return tmp_path / "place"


@pytest.fixture
def laptop(tmp_path, place):
    return Machine(tmp_path / "laptop", place).join()


@pytest.fixture
def desktop(tmp_path, place):
    return Machine(tmp_path / "desktop", place).join()


@pytest.fixture
def third(tmp_path, place):
    return Machine(tmp_path / "third", place).join()
