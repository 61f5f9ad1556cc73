"""`memstore ui` as a program: who gets an answer, and when it ends."""

import signal
import socket
from urllib.parse import urlsplit

import httpx
import pytest

from setup_cli.net.listening import listen
from setup_cli.web import local
from tests.web.browsing import running_ui


@pytest.fixture
def client():
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as client:
        yield client


def test_only_its_link_from_its_own_pages_is_answered(user, client):
    key = user.run("remember", "The launch is in March").stdout.strip()
    with running_ui(user, "--no-browser") as (process, link):
        base, parts = link.rpartition("/")[0], urlsplit(link)
        origin = f"http://{parts.netloc}"
        assert parts.hostname == "127.0.0.1"
        assert "March" in (page := client.get(link)).text
        assert "set-cookie" not in page.headers
        assert "default-src 'none'" in page.headers["content-security-policy"]
        refused = [
            client.get(address) for address in (origin, f"{origin}/memories", f"{base[:-1]}/memories", f"{origin}/é/")
        ]
        refused += [client.get(link, headers={"Host": host}) for host in (f"evil.test:{parts.port}", "127.0.0.1")]
        for foreign in ("http://evil.test", "null", "http://127.0.0.1:1"):
            refused.append(client.post(f"{base}/forget", data={"id": key}, headers={"Origin": foreign}))
        assert {each.status_code for each in refused} == {403}
        assert not any(secret in each.text for each in refused for secret in ("March", parts.path.split("/")[1]))
        assert client.post(f"{base}/add", data={"text": "x" * 600_000}).status_code == 413
        assert "March" in client.get(link).text
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()


def test_the_browser_gets_a_link_that_works_once(user, client, tmp_path, wait_until):
    (opener := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$1" >{tmp_path}/new; mv {tmp_path}/new {tmp_path}/opened'
    )
    opener.chmod(0o755)
    with running_ui(user, env={"BROWSER": str(opener)}) as (_, link):
        wait_until((tmp_path / "opened").exists)
        opened = (tmp_path / "opened").read_text().strip()
        assert link.split("/")[3] not in opened
        assert client.get(opened).url == link
        assert client.get(opened).status_code == 403


def test_a_port_in_use(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in user.run("ui", "--port", taken.getsockname()[1], expect=1).stderr


def test_it_ends_when_idle(monkeypatch, tmp_path):
    monkeypatch.setattr(local, "IDLE_SECONDS", 0.2)
    with listen("127.0.0.1", 0) as listener:
        assert local.serve(local.LocalPages(listener.getsockname()[1], str(tmp_path)), listener, lambda: None)
