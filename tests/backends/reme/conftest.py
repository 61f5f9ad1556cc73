import contextlib
import time

import pytest

from setup_cli.backends.reme.outbox import Outbox
from setup_cli.base import paths
from setup_cli.base.contexts import Contexts
from tests.auth.conftest import run
from tests.backends.reme.fake import FakeReme

__all__ = ["run"]


@pytest.fixture
def user(user, monkeypatch):
    monkeypatch.chdir(user.repo)
    return user


@pytest.fixture
def server():
    with contextlib.closing(FakeReme()) as server:
        server.start()
        yield server


@pytest.fixture
def reme(server, run):
    """Joined, in a zone where it is about noon, so that no date ends during the test."""
    run("join", server.url)
    run("config", "set", "timezone", f"Etc/GMT{time.gmtime().tm_hour - 12:+d}")
    run("config", "set", "recall_timeout", "10")
    return server


@pytest.fixture
def box(reme):
    folders = paths.locate()
    return Outbox(folders, Contexts(folders).reme)
