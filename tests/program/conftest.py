import pytest

from tests.program.stand_ins import Person


@pytest.fixture
def person(tmp_path):
    return Person(tmp_path)
