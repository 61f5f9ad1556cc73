import os
import sys
from types import SimpleNamespace
from unittest import mock

import httpx
import pytest

from setup_cli.auth import browser, sign_ins
from setup_cli.auth.session import Session
from setup_cli.base import paths
from setup_cli.cli import app
from tests.auth import scripted
from tests.support import git


@pytest.fixture(autouse=True)
def environment(home):
    """No desktop, keyring or proxy. A session that a host started changes the environment, so it is put back."""
    with mock.patch.dict(os.environ, PYTHON_KEYRING_BACKEND="keyring.backends.null.Keyring"):
        for name in list(os.environ):
            if name.upper().endswith(("_PROXY", "DISPLAY")) or name.startswith(("SSH_", "SSL_", "BROWSER")):
                del os.environ[name]
        yield


@pytest.fixture
def user(user, monkeypatch):
    git(user.repo, "remote", "add", "origin", "git@github.com:acme/web.git")
    monkeypatch.chdir(user.repo)
    user.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
    return user


@pytest.fixture
def team():
    with scripted.running() as team:
        yield team


@pytest.fixture
def folders():
    return paths.locate()


@pytest.fixture
def desktop(monkeypatch):
    """A browser that follows redirects. A test may give it another way to `visit`."""
    desktop = SimpleNamespace(opened=[], visit=lambda url: httpx.get(url, follow_redirects=True, trust_env=False))
    monkeypatch.setattr(browser, "is_available", lambda: True)
    monkeypatch.setattr(browser, "open_page", lambda url: (desktop.opened.append(url), desktop.visit(url)))
    return desktop


@pytest.fixture
def run(user, monkeypatch, capsys):
    """Runs a command in this process, and returns all that it printed."""

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", [str(user.program), *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            app.main()
        screen = "".join(reversed(capsys.readouterr()))
        assert (ended.value.code or 0) == expect, screen
        assert "bug in memstore" not in screen
        return screen

    return run


@pytest.fixture
def joined(run, team):
    run("join", team.url, "--projects", "github.com/acme")
    return team


@pytest.fixture
def me(folders):
    """Who a server says is signed in."""

    def me(server, *, started_by_host=False, timeout=60):
        with Session(folders, server.url, started_by_host=started_by_host) as session:
            return session.request("GET", "/api/me", timeout=timeout).json()["email"]

    return me


@pytest.fixture
def make_due(folders):
    def make_due(server):
        sign_in = sign_ins.load(folders, server.url)
        sign_in.renew_at = 1
        sign_ins.save(folders, sign_in)

    return make_due
