import json
import threading
import time
from pathlib import Path

import pytest

from setup_cli import __version__
from setup_cli.auth import status
from setup_cli.backends import team as team_files
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base.contexts import Contexts
from tests.auth.test_own_server import EMAIL, browser  # noqa: F401

TEAM_CHECKS = ("context", "sign-in", "token", "server", "version", "copy", "unsent", "refused")


@pytest.fixture
def problems(run):
    def problems():
        checks = json.loads(run("doctor", "--json", expect=1))["checks"]  # No agent is set up.
        found = [check for check in checks if check["id"] in TEAM_CHECKS and check["status"] != "ok"]
        return {check["id"]: "{status}: {message} {fix}".format(**check) for check in found}

    return problems


def test_a_healthy_team(run, joined, problems):
    assert problems() == {}
    assert run("doctor", expect=1).splitlines()[-4:] == [
        f"✓ Context      This project uses 127.0.0.1:{joined.port}/acme.",
        "✓              Signed in as ada@example.com.",
        "✓              The token is in a file that only you can read.",
        "✓              The server answers. Your role: member.",
    ]


def test_expired_is_told_from_signed_out(run, joined, problems):
    joined.live.clear()
    assert "has expired. Run `memstore login" in problems()["sign-in"]
    run("logout")
    assert problems()["sign-in"].startswith("fail: You are not signed in")


def test_a_server_that_hangs(joined, problems, monkeypatch):
    monkeypatch.setattr(status, "DEADLINE_SECONDS", 0.2)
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
    outbox.refused.add({"reason": "It is too large."})
    monkeypatch.chdir(tmp_path)
    found = problems()
    assert found.keys() == {"unsent", "refused"}
    assert "It is too large." in found["refused"]


def test_a_server_that_is_down(joined, problems):
    joined.replies["/api/me"] = lambda _: (503, {})
    assert "is not working right now" in problems()["server"]


@pytest.mark.parametrize(("version", "is_newer"), [("99.0.0", True), (f"{__version__}9", False), ("0.0.1", False)])
def test_a_server_that_is_newer(joined, problems, version, is_newer):
    me = {"id": "ada", "email": "ada@example.com", "orgs": [{"name": "acme", "role": "member"}]}
    joined.replies["/api/me"] = lambda _: (200, me | {"server": {"version": version}})
    assert ("memstore upgrade" in problems().get("version", "")) == is_newer


@pytest.mark.usefixtures("browser")
def test_our_own_server_and_the_repair_of_its_local_copy(run, live_server, folders, problems):
    live_server.person(EMAIL, org="acme")
    run("join", live_server.url, "--yes")
    run("remember", "Deploys happen on Tuesdays.")
    screen = run("doctor", expect=1)
    assert f"Signed in as {EMAIL}, until {time.localtime(time.time() + 90 * 86_400).tm_year}-" in screen
    assert f"The server runs memstore {__version__} on " in screen

    key = Contexts(folders).teams[0].key
    Path(team_files.copy_path(folders, key)).write_text("not a database" * 500)
    Outbox(folders, key).add("remember", {"episodes": []})
    assert problems().keys() == {"copy", "unsent"}
    assert "Rebuilt the local copy" in run("doctor", "--fix", expect=1)
    assert problems() == {}
    assert b"Tuesdays" in Path(team_files.copy_path(folders, key)).read_bytes()
