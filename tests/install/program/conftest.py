import pytest

from tests.install.program.stand_ins import Person


@pytest.fixture
def person(tmp_path):
    return Person(tmp_path)
