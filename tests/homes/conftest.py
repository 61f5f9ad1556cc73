import pytest

from tests.setup.machine import link_launcher


@pytest.fixture
def user(user):
    return link_launcher(user)
