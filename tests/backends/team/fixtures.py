import pytest

from tests.backends.team.support import Gateway, clone_of_the_project, join
from tests.support import User


@pytest.fixture
def gateway(live_server):
    gateway = Gateway(live_server.url)
    yield gateway
    gateway.stop()


@pytest.fixture
def member(user, live_server, gateway):
    """The test's own user, in a team project, reaching the server through the gateway."""
    return join(clone_of_the_project(user), live_server, "member@example.com", url=gateway.url)


@pytest.fixture
def teammate(tmp_path, live_server):
    (tmp_path / "teammate").mkdir()
    other = clone_of_the_project(User(tmp_path / "teammate", tmp_path / "teammate" / "repo"))
    return join(other, live_server, "teammate@example.com")
