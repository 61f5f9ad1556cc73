"""A team, each person in a real host of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import rig
from tests.backends.team.support import clone_of_the_project
from tests.real.conftest import Machine

pytestmark = pytest.mark.real

WORDINGS = {
    "claude": "The ledger service deploys through the zq61873 cluster.",
    "codex": "the Ledger service deploys through the zq61873 cluster",
    "gemini": "Ledger service deploys through zq61873 cluster!",
}
QUESTION = "Which cluster does the ledger service deploy through?"


def teammate(server, folder, host):
    (folder / "home").mkdir(parents=True)
    machine = clone_of_the_project(Machine(folder / "home", folder / "repo"))
    token = server.person(f"{host}-user@example.com", "acme").token
    machine.run("setup", server.url, "--org", "acme", "--harness", host, "--yes", env={"MEMSTORE_TOKEN": token})
    if host == "codex":
        rig.trust_codex_hooks(machine.home, machine.repo)
    if host == "gemini":
        rig.trust_gemini_folder(machine.home, machine.repo)
    return machine


def test_what_three_people_state_a_fourth_recalls(live_server, tmp_path):
    fourth = teammate(live_server, tmp_path / "fourth", "copilot")
    for host, wording in WORDINGS.items():
        fourth.run("flush")
        assert fourth.json("search", "ledger cluster")["results"] == []
        person = teammate(live_server, tmp_path / host, host)
        person.turn(host, f"Note this down, private-aside-{host}.", rig.McpCall("remember_memory", {"text": wording}))
        person.run("flush")
        assert f"private-aside-{host}" in person.run("export").stdout

    fourth.run("flush")
    turn = fourth.turn("copilot", QUESTION, rig.McpCall("search_memory", {"query": "private aside note"}))
    assert "zq61873" in turn.sent(0)
    assert "private-aside" not in turn.sent()
    fourth.run("flush")


def test_no_acknowledged_write_is_lost_when_a_replica_is_killed():
    benchmark = Path(__file__).parents[2] / "benchmarks" / "server.py"
    command = [sys.executable, benchmark, "--turns", "500", "--seconds", "2"]
    done = subprocess.run(command, env=os.environ, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 lost, 0 doubled." in done.stdout
