"""Discovery and the two grants."""

import os
import signal
import socket
import stat
import subprocess
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from setup_cli.auth import browser, grants, sign_ins
from setup_cli.base import contexts
from tests.auth.scripted import PORTAL, RESOURCE
from tests.cli.install.machine import tree


def refusal(run, team, home, *options):
    """The one line that a failed join ends with. It leaves nothing behind."""
    last = run("join", team.url, "--yes", *options, expect=1).splitlines()[-1]
    assert last.startswith("Error: ")
    assert tree(home) == {}
    return last


def test_the_browser_signs_in_and_the_user_is_told_where_the_token_is(run, team, desktop, folders, me):
    screen = run("join", f"127.0.0.1:{team.port}/mcp", "--yes")
    assert desktop.opened[0] in screen.splitlines()
    assert "No keyring was found" in screen
    assert team.sent_to("/authorization")[0].fields["resource"] == f"{team.url}/mcp"
    assert stat.S_IMODE(os.stat(contexts.sign_in_path(folders, team.url)).st_mode) == 0o600
    assert me(team) == "ada@example.com"


def test_the_listener_waits_through_stray_requests(run, team, desktop):
    approve, pages = desktop.visit, []

    def visit(url):
        asked = dict(parse_qsl(urlsplit(url).query))
        back = httpx.URL(asked["redirect_uri"])
        with socket.create_connection((back.host, back.port)):  # A browser's idle spare.
            for stray in ("/favicon.ico", "?code=x&state=wrong", "?error=access_denied", f"?state={asked['state']}"):
                pages.append(httpx.get(back.join(stray), trust_env=False))
            pages.append(approve(url))

    desktop.visit = visit
    assert "Signed in" in run("join", team.url, "--yes")
    assert [page.status_code for page in pages] == [404, 404, 404, 404, 200]
    assert "You can close this tab" in pages[-1].text


@pytest.mark.parametrize(
    ("callback", "words"),
    [
        ({"code": None, "error": "access_denied"}, "denied"),
        ({"iss": "https://other.example"}, "did not come from"),
        ({"iss": None}, "did not come from"),
        ({"error": "server_error", "error_description": "no\x1b[2J\n✓ luck"}, "(no[2J ✓ luck)"),
    ],
)
def test_a_bad_answer_from_the_browser_is_never_exchanged(run, team, desktop, home, callback, words):
    team.callback = callback
    assert words in refusal(run, team, home)
    assert not team.sent_to("/token")


@pytest.mark.parametrize(
    ("document", "key", "value", "words"),
    [
        ("resource", "resource", "https://other.example/mcp", "its address is https://other.example;"),
        ("resource", "authorization_servers", "text", "names no issuer"),
        ("resource", "authorization_servers", ["ftp://127.0.0.1"], "unsafe issuer"),
        ("metadata", "issuer", "https://other.example", "does not identify itself"),
        ("metadata", "code_challenge_methods_supported", ["plain"], "PKCE"),
        *(
            ("metadata", f"{name}_endpoint", "ftp://127.0.0.1/", "unsafe")
            for name in ("authorization", "token", "registration", "revocation", "device_authorization")
        ),
    ],
)
def test_discovery_is_checked_before_anything_is_opened(run, team, desktop, home, document, key, value, words):
    getattr(team, document)[key] = value
    assert words in refusal(run, team, home)
    assert not desktop.opened
    assert not team.sent_to("/registration")


@pytest.mark.parametrize(
    ("reply", "words"),
    [(PORTAL, "no memstore server"), ((302, "", {"Location": "/x"}), "no memstore server"), ((502, ""), "not working")],
)
def test_a_wrong_address(run, team, home, reply, words):
    team.replies[RESOURCE] = reply
    assert words in refusal(run, team, home)
    assert [request.path for request in team.requests] == ["/health_check", RESOURCE]


def test_a_server_that_is_down(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Could not reach" in run("join", f"127.0.0.1:{closed.getsockname()[1]}", "--yes", expect=1)


def test_nobody_approves(run, team, desktop, home, monkeypatch):
    monkeypatch.setattr(grants, "APPROVAL_SECONDS", 0.01)
    desktop.visit = lambda url: None
    assert "not approved in time" in refusal(run, team, home)


def test_ctrl_c(user, team):
    team.replies["/token"] = (400, {"error": "authorization_pending"})
    argv = [user.program, "join", team.url, "--yes"]
    with subprocess.Popen(argv, env=user.env, stderr=subprocess.PIPE, encoding="utf-8") as process:
        next(line for line in process.stderr if "Waiting" in line)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == "Error: The sign-in was cancelled, so nothing was changed."
    assert tree(user.home) == {}


@pytest.mark.parametrize(
    ("variables", "expected"), [({"BROWSER": "true"}, True), ({"BROWSER": "true", "SSH_TTY": "x"}, False)]
)
def test_over_ssh_there_is_no_browser(user, variables, expected):
    code = f"import sys, {browser.__name__} as browser; sys.exit(browser.is_available())"
    assert subprocess.run([user.program.with_name("python"), "-c", code], env=variables).returncode == expected


def test_the_device_grant_waits_slows_down_and_outlasts_an_outage(run, team, desktop, monkeypatch):
    naps = []
    monkeypatch.setattr(grants, "time", SimpleNamespace(sleep=naps.append, monotonic=lambda: sum(naps)))
    replies = iter([(400, {"error": "authorization_pending"}), (400, {"error": "slow_down"}), (503, ""), None])
    team.replies["/token"] = lambda _: next(replies)
    assert "BCDF-GHJK" in run("join", team.url, "--yes", "--device")
    assert naps == pytest.approx([0.01, 0.01, 5.01, 10.01])
    assert not desktop.opened


@pytest.mark.parametrize(("error", "words"), [("access_denied", "denied"), ("expired_token", "not approved in time")])
def test_the_device_grant_ends(run, team, home, error, words):
    team.replies["/token"] = (400, {"error": error})
    assert words in refusal(run, team, home, "--device")


def test_the_device_page_is_checked_too(run, team, home):
    offer = {"device_code": "d", "user_code": "u", "verification_uri": "file:///tmp/page"}
    team.replies["/device_authorization"] = (200, offer)
    assert "unsafe" in refusal(run, team, home, "--device")


def test_a_token_for_ci(run, team, monkeypatch, me):
    team.live["key"] = "ci"
    monkeypatch.setenv("MEMSTORE_TOKEN", "key\n")
    monkeypatch.setenv("MEMSTORE_URL", team.url)
    assert "only this repository" in run("join")
    monkeypatch.setenv("MEMSTORE_TOKEN", "wrong")
    assert "does not accept the token" in run("join", expect=1)
    assert me(team) == me(team, started_by_host=True) == "ci@example.com"
    assert "fixed key" in run("logout")


def test_a_token_goes_only_to_the_server_that_it_was_meant_for(run, joined, monkeypatch, folders):
    monkeypatch.setenv("MEMSTORE_TOKEN", "key")
    assert "needs its server" in run("login", expect=2)
    monkeypatch.setenv("MEMSTORE_URL", "memstore.example.com")
    assert "belongs to the server in MEMSTORE_URL" in run("login", joined.url, expect=2)
    assert not any(request.bearer == "key" for request in joined.requests)
    assert not sign_ins.load(folders, joined.url).is_fixed
