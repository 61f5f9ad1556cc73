import json
import threading

import pytest

from setup_cli.auth import standing
from setup_cli.contexts import Contexts
from setup_cli.memory.team.outbox import Outbox

TEAM_CHECKS = ("context", "sign-in", "token", "server", "unsent", "refused")


@pytest.fixture
def problems(run):
    def problems():
        checks = json.loads(run("doctor", "--json", expect=1))["checks"]  # No agent is set up.
        found = [check for check in checks if check["id"] in TEAM_CHECKS and check["status"] != "ok"]
        return {check["id"]: "{status}: {message} {fix}".format(**check) for check in found}

    return problems


def test_a_healthy_team(run, joined, problems):
    assert problems() == {}
    assert run("doctor", expect=1).splitlines()[-3:] == [
        f"✓ Context      This project uses 127.0.0.1:{joined.port}/acme.",
        "✓              Signed in as ada@example.com.",
        "✓              The token is in a file that only you can read.",
    ]


def test_expired_is_told_from_signed_out(run, joined, problems):
    joined.live.clear()
    assert "has expired. Run `memstore login" in problems()["sign-in"]
    run("logout")
    assert problems()["sign-in"].startswith("fail: You are not signed in")


def test_a_server_that_hangs(joined, problems, monkeypatch):
    monkeypatch.setattr(standing, "DEADLINE_SECONDS", 0.2)
    over = threading.Event()
    joined.replies["/api/me"] = lambda _: over.wait(60) and None
    assert problems() == {"server": f"fail: 127.0.0.1:{joined.port} did not answer in time. Try again later."}
    over.set()


def test_a_removed_member(joined, problems):
    joined.orgs = []
    assert "no longer a member of acme" in problems()["server"]


def test_unsent_and_refused_work_shows_from_any_project(joined, problems, folders, monkeypatch, tmp_path):
    outbox = Outbox(folders, Contexts(folders).teams[0].key)
    outbox.add("remember", {"episodes": []})
    outbox.set_aside({}, "It is too large.")
    monkeypatch.chdir(tmp_path)
    found = problems()
    assert found.keys() == {"unsent", "refused"}
    assert "It is too large." in found["refused"]
