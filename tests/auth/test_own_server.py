"""The client and memstore's own server, together."""

import httpx
import pytest

from setup_cli.auth import renewal, sign_ins, tokens
from setup_cli.cli.team import signing_in
from setup_cli.net.errors import Unreachable
from setup_cli.net.transport import Transport
from setup_cli.server.orgs import requests
from tests.server.identity.parties import EMAIL, PASSWORD, Browser


@pytest.fixture
def browser(live_server, desktop):
    """Someone in no org, who signs in and allows whatever the terminal opens."""
    live_server.person(EMAIL, password=PASSWORD)
    browser = Browser(live_server)

    def visit(url):
        browser.open(url)
        browser.submit(email=EMAIL, password=PASSWORD)
        httpx.get(browser.submit(answer="allow").headers["location"], trust_env=False)

    desktop.visit = visit
    return browser


def test_from_asking_to_join_to_signing_out(run, live_server, browser, desktop, folders, me, make_due):
    live_server.person("admin@example.com", org="acme", admin=True)
    assert "tell one of its admins" in run("join", live_server.url, "--org", "acme", "--yes", expect=1)
    requests.decide(live_server.db, "acme", EMAIL, approve=True)
    assert "could not be fetched" not in run("login")
    assert len(desktop.opened) == 1
    run("remember", "Deploys happen on Tuesdays.")

    first = sign_ins.load(folders, live_server.url)
    make_due(live_server)
    assert me(live_server, started_by_host=True) == EMAIL
    last = sign_ins.load(folders, live_server.url)
    assert last.refresh_token != first.refresh_token
    assert "Tuesdays" in run("search", "deploys")

    assert "!" not in run("logout")
    assert live_server.get("/api/me", headers={"Authorization": f"Bearer {last.access_token}"}).status_code == 401


def test_a_reply_that_is_lost_after_the_token_was_spent(run, live_server, browser, folders, monkeypatch):
    live_server.person(EMAIL, org="acme")
    run("join", live_server.url, "--yes")
    request, lost = tokens.request, []

    def losing_the_first(*arguments):
        reply = request(*arguments)
        if not lost:
            lost.append(reply)
            raise Unreachable("lost")
        return reply

    monkeypatch.setattr(tokens, "request", losing_the_first)
    with Transport() as transport:
        renewed = renewal._request(transport, sign_ins.load(folders, live_server.url))
    assert renewed.access_token != lost[0].access_token
    assert live_server.get("/api/me", headers={"Authorization": f"Bearer {renewed.access_token}"}).status_code == 200


@pytest.mark.slow
def test_the_device_grant(run, live_server, browser, monkeypatch):
    def approve(url, code):
        browser.open(url)
        browser.submit(email=EMAIL, password=PASSWORD)
        assert code in browser.page.text
        browser.submit(answer="allow")

    live_server.person(EMAIL, org="acme")
    monkeypatch.setattr(signing_in, "_present_code", approve)
    assert "You are in acme" in run("join", live_server.url, "--device", "--yes")


def test_a_service_key(run, live_server, monkeypatch):
    monkeypatch.setenv("MEMSTORE_TOKEN", live_server.key("acme", name="nightly").token)
    assert "not beta" in run("join", live_server.url, "--org", "beta", expect=1)
    assert "You are in acme" in run("join", live_server.url)
    assert "nightly" in run("whoami")
