import pytest

from tests.cli.install.machine import link_launcher


@pytest.fixture
def user(user):
    return link_launcher(user)
