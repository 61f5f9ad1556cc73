import pytest

from setup_cli.server.identity import expiry
from tests.server.identity.parties import EMAIL, PASSWORD, App, Browser


@pytest.fixture
def app(server):
    return App(server)


@pytest.fixture
def browser(server):
    """Signed in."""
    server.person(EMAIL, password=PASSWORD)
    browser = Browser(server)
    browser.sign_in()
    return browser


@pytest.fixture
def wait(monkeypatch):
    """Stops the clock that sign-in reads. `wait(seconds)` moves it on."""
    now = expiry.now()

    def advance(seconds):
        nonlocal now
        now += seconds

    monkeypatch.setattr(expiry, "now", lambda: now)
    return advance
