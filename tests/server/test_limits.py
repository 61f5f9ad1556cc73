"""Size, rate, and what `--local` lets in."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from setup_cli.base import paths
from setup_cli.server import limits
from setup_cli.server.errors import TooOften
from tests.server.harness import in_process

LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_over_the_limit_gets_413(start_server, is_chunked):
    server = start_server(live=True, max_body_bytes=2000)
    ann = server.person("ann@example.com", org="acme", admin=True)

    def post(path, size):
        body = b'{"name": "ci", "access": "read"}'.ljust(size)
        content = iter([body[:1500], body[1500:]]) if is_chunked else body
        return server.post(path, ann, content=content, headers={"Content-Type": "application/json"})

    for path in ("/api/orgs/acme/keys", "/mcp", "/sign-in"):
        reply = post(path, 2001)
        assert ("transfer-encoding" in reply.request.headers) == is_chunked
        assert (reply.status_code, reply.json()["error"]) == (413, "too_large")
    assert post("/api/orgs/acme/keys", 2000).status_code == 201


def test_one_busy_token_gets_429_for_the_rest_of_the_minute(start_server, monkeypatch):
    server = start_server(requests_per_minute=3)
    ann, bob = server.person("ann@example.com"), server.person("bob@example.com")
    replies = [server.get("/api/me", ann) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert server.get("/api/me", bob).status_code == 200
    assert {server.get("/health").status_code for _ in range(5)} == {200}
    wait, real = int(replies[-1].headers["Retry-After"]), time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: real() + wait)
    assert server.get("/api/me", ann).status_code == 200


def test_made_up_tokens_do_not_escape_the_limit(start_server):
    server = start_server(requests_per_minute=1)
    statuses = [server.get("/api/me", headers={"Authorization": f"Bearer {n}"}).status_code for n in range(21)]
    assert statuses == [401] * 20 + [429]


def test_a_throttle_is_shared_by_replicas(server, database_location):
    def attempt(replica, key="guess"):
        try:
            limits.throttle(replica.db, key, 5, 600)
        except TooOften as refusal:
            return 0 < int(refusal.headers["Retry-After"]) <= 600 and "refused"
        return "allowed"

    with in_process(database_location) as second, ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(attempt, [server, second] * 8)) == ["allowed"] * 5 + ["refused"] * 11
    assert attempt(server, "other") == "allowed"
    server.db.execute("UPDATE throttles SET until = until - 600")
    assert attempt(server) == "allowed"


def test_local_serves_only_mcp_and_health_to_this_machine(start_server):
    server = start_server(live=True, local=True, database=paths.locate().database)

    def status(**headers):
        accept = {"Accept": "application/json, text/event-stream"}
        return server.post("/mcp", json=LIST_TOOLS, headers=accept | headers).status_code

    assert status() == status(Host=f"localhost:{server.port}", Origin=f"http://localhost:{server.port}") == 200
    for host in ("example.com", f"example.com:{server.port}", f"localhost.example.com:{server.port}"):
        assert status(Host=host) == 403
    for origin in ("https://example.com", "null", "", "http://localhost:1", f"http://example.com:{server.port}"):
        assert status(Origin=origin) == 403
    assert server.get("/health").status_code == 200
    for path in ("/", "/api/me", "/sign-in", "/.well-known/oauth-authorization-server", "/docs"):
        assert server.get(path).status_code == 404
    assert server.db.execute("SELECT name FROM sqlite_master WHERE name IN ('people', 'orgs')") == []
