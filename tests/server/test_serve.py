"""`memstore serve` as a process, and its settings."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.install import footprint
from setup_cli.net.listening import listen
from setup_cli.server import config
from setup_cli.server.storage import Storage
from tests.postgres import free_port
from tests.server.harness import in_process


@contextmanager
def serving(user, *arguments):
    command = [user.program, "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, env=user.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Listening on http://127.0.0.1:"), process.stderr.read()
            with httpx.Client(base_url=line.split()[-1], trust_env=False, timeout=60) as client:
                yield process, client
        finally:
            process.kill()


@pytest.mark.slow
def test_behind_a_proxy_it_logs_no_secret_and_finishes_its_work_before_stopping(user, wait_until):
    with serving(user, "--public-url", "https://Memstore.test/") as (process, client):
        with in_process(user.data / "server.db") as replica:
            ann = replica.person("ann@example.com", org="acme", admin=True)
        client.headers.update({"X-Forwarded-For": "203.0.113.7", "Host": "elsewhere.test", **ann.headers})
        invited = client.post("/api/orgs/acme/invitations?q=hush", json={"email": "hush@example.com"})
        assert invited.json()["link"].startswith("https://memstore.test/invitations/")
        page = client.get(httpx.URL(invited.json()["link"]).path)
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
        client.get("/hush")
        client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": ["hush"]})

        address, body = ("127.0.0.1", client.base_url.port), b'{"name": "ci", "access": "read"}'
        with socket.create_connection(address) as slow, slow.makefile("rb") as reply:
            head = f"Authorization: Bearer {ann.token}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
            slow.sendall(
                f"POST /api/orgs/acme/keys HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n{head}\r\n\r\n".encode()
            )
            assert b"100 Continue" in reply.readline()
            process.send_signal(signal.SIGTERM)
            wait_until(lambda: not is_listening(address))
            slow.sendall(body)
            assert b"201 Created" in reply.read()
        log = process.communicate(timeout=60)[1]
    assert process.returncode == 0
    lines = [json.loads(line) for line in log.splitlines()]
    assert (lines[0]["event"], lines[-1]["event"]) == ("started", "stopped")
    expected = {"route": "/api/orgs/{org}/invitations", "status": 201, "client": "203.0.113.7", "caller": ann.id}
    assert expected.items() <= lines[1].items()
    assert not any(secret in log for secret in ("hush", "msa_", "msi_", "msk_"))
    assert (user.data / "server.db").stat().st_mode & 0o077 == 0
    assert not (user.data / "memory.db").exists()


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


@pytest.mark.slow
def test_local_serves_the_persons_own_store(user):
    user.run("remember", "--general", "The kestrel cluster is in Oslo.")
    with serving(user, "--local") as (process, client):
        params = {"name": "search_memory", "arguments": {"query": "kestrel"}}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        assert "Oslo" in client.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"}).text
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert not (user.data / "server.db").exists()


@pytest.mark.parametrize(("arguments", "advice"), [(["--local"], "loopback"), ([], "--public-url")])
def test_it_does_not_open_to_the_network_carelessly(user, arguments, advice):
    assert advice in user.run("serve", "--host", "memstore.invalid", *arguments, expect=2).stderr


def test_a_port_in_use():
    with listen("127.0.0.1", 0) as taken, pytest.raises(MemstoreError, match=r"is in use.*--port"):
        listen("127.0.0.1", taken.getsockname()[1])


@pytest.mark.parametrize(
    ("login", "advice"),
    [("me:hush", "Connection refused"), ("me:hush%zz", "encode"), ("me:a@hush", "encode"), ("me:hush/hush", "encode")],
)
def test_a_database_that_is_down_is_one_line_without_its_password(login, advice):
    with pytest.raises(MemstoreError, match=advice) as raised:
        Storage(f"postgresql://{login}@127.0.0.1:{free_port()}/memstore")
    assert "hush" not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_without_the_extra_it_says_what_to_install(user):
    program = "import sys; sys.modules.update(uvicorn=None, fastapi=None); from setup_cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "serve"], env=user.env, capture_output=True, text=True)
    command = done.stderr.splitlines()[-1]
    assert done.returncode == 1
    assert sys.executable in command
    packages = command.partition(" install ")[2].replace(sys.executable, "")
    assert "fastapi" in packages
    assert "memstore" not in packages


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("Memstore.Example.com", "https://memstore.example.com"),
        ("https://memstore.example.com:443/mcp/", "https://memstore.example.com"),
        ("http://[::1]:8765/", "http://[::1]:8765"),
        *(
            (bad, None)
            for bad in ("http://a.example", "https://a.example/x", "https://me@a.example", "https://a:b", "")
        ),
    ],
)
def test_the_public_url(given, stored):
    if stored:
        assert config.origin(given) == stored
    else:
        with pytest.raises(MemstoreError, match="public URL"):
            config.origin(given)


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"SMTP_HOST": "mail.test"}, "MAIL_FROM"),
        ({"SMTP_HOST": "mail.test", "MAIL_FROM": "a@b.test", "SMTP_SECURITY": "none"}, "SMTP_SECURITY"),
        ({"SMTP_PORT": "99999"}, "SMTP_PORT"),
        ({"MAX_BODY_BYTES": "4MB"}, "MAX_BODY_BYTES"),
        ({"TRUSTED_PROXIES": "*"}, "TRUSTED_PROXIES"),
        ({"OIDC_CLIENT_ID": "x"}, "OIDC_CLIENT_SECRET"),
        ({"OIDC_ISSUER": "http://id.test", "OIDC_CLIENT_ID": "x", "OIDC_CLIENT_SECRET": "y"}, "OIDC_ISSUER"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, variables, named):
    for name, value in variables.items():
        monkeypatch.setenv(f"MEMSTORE_{name}", value)
    with pytest.raises(MemstoreError, match=f"MEMSTORE_{named}"):
        config.load(public_url="https://memstore.test", database="")


def test_a_teams_database_outlives_tidy_and_purge(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "elsewhere"))
    with in_process(config.database_location(None)) as server:
        ann = server.person("ann@example.com")
    monkeypatch.delenv("XDG_DATA_HOME")
    footprint.tidy(paths.locate())
    footprint.purge(paths.locate())
    with in_process(config.database_location(None)) as server:
        assert server.get("/api/me", ann).status_code == 200
    with pytest.raises(MemstoreError, match="your own store"):
        config.database_location(paths.locate().database)


@pytest.mark.parametrize("given", ["/srv/team.db\r", '"/srv/team.db"', "postgresql://db/team\r"])
def test_what_an_environment_file_left_around_the_database_is_refused(given):
    with pytest.raises(MemstoreError, match="quotes, a space or a line end"):
        config.database_location(given)


def test_a_password_from_a_file_with_crlf_keeps_only_its_own_characters(monkeypatch):
    monkeypatch.setenv("MEMSTORE_SMTP_PASSWORD", " a b \r")
    assert config.load(public_url="http://localhost", database="team.db").smtp_password == " a b "


def test_a_setting_in_a_legacy_code_page_is_refused(monkeypatch):
    monkeypatch.setenv("MEMSTORE_MAIL_FROM", "Caf\udce9 <memstore@example.com>")
    with pytest.raises(MemstoreError, match="MEMSTORE_MAIL_FROM is not UTF-8"):
        config.load(public_url="http://localhost", database="team.db")
