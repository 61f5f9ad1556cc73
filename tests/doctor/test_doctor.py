"""The command, and what it shows."""

import json
import subprocess
import sys

import pytest

from setup_cli.doctor import finding_text
from tests.cli.install.machine import NAMES, add_agents, merge, screen, tree, write
from tests.support import MEMSTORE


@pytest.mark.slow
def test_a_healthy_machine_is_calm_and_stays_untouched(machine, user, snapshot):
    for name in NAMES:
        machine.set_up(name)
    before = tree(user.home)
    assert screen(user, user.run("doctor")) == snapshot
    report = user.json("doctor", "--fix")
    assert report["changes"] == []
    assert {tuple(check) for check in report["checks"]} == {("id", "harness", "status", "message", "fix")}
    for name in NAMES:
        ids = {check["id"] for check in report["checks"] if check["harness"] == name}
        assert ids >= {"installed", "current", "trusted", "accepted", "mcp-enabled", "hook", "mcp", "last-hook"}
    assert tree(user.home) == before


@pytest.mark.slow
def test_the_screen_gives_each_problem_its_fix(machine, user, snapshot):
    add_agents(user, "cursor")
    for name in ("claude", "copilot"):
        machine.set_up(name)
    merge(user.home / ".claude/settings.json", disableAllHooks=True)
    (user.home / ".copilot/mcp-config.json").unlink()
    assert screen(user, user.run("doctor", expect=1)) == snapshot
    assert screen(user, user.run("doctor", "--fix", expect=1)) == snapshot


def test_nothing_set_up(machine, user):
    before = tree(user.home)
    assert machine.fix().statuses == {"setup": "fail"}
    assert tree(user.home) == before


def test_the_only_launcher_is_not_executable(machine, user):
    machine.set_up("cursor")
    user.program.unlink()
    user.program.write_bytes(MEMSTORE.read_bytes())
    done = subprocess.run([sys.executable, user.program, "doctor"], env=user.env, capture_output=True, text=True)
    assert (done.returncode, "chmod +x" in done.stdout) == (1, True)


@pytest.mark.slow
def test_the_last_hook_and_its_warning(machine, user):
    machine.set_up("claude")
    payload = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(user.repo), "source": "startup"}
    user.run("hook", "--harness", "claude", stdin=json.dumps(payload))
    assert "Last hook just now" in machine.check().said("last-hook")
    user.run("hook", "--harness", "claude", stdin="my private words")
    found = machine.check()
    assert (found.statuses, "private words" in found.text) == ({"last-hook": "warn"}, False)


def test_what_a_broken_server_prints_is_safe_to_paste(machine, user):
    machine.set_up("cursor")
    noisy = machine.path("noisy/memstore")
    write(noisy, '#!/bin/sh\necho "no $FLAVOUR in $HOME/x at https://ann:pw@example.com/a?sig=77" >&2\n')
    noisy.chmod(0o755)
    entry = {"command": str(noisy), "args": ["mcp"], "env": {"FLAVOUR": "plum-pudding"}}
    machine.change("home/.cursor/mcp.json", {"mcpServers": {"memstore": entry}})
    found = machine.check()
    assert "no [REDACTED] in ~/x at https://example.com/a" in found.said("mcp")
    assert not any(secret in found.text for secret in ("plum", "ann:", "sig=", str(user.home)))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("in {home}, ({home}/a) and {home}.", "in ~, (~/a) and ~."),
        ("{home}2/a", "{home}2/a"),
        ("it said plum-pudding", "it said [REDACTED]"),
        ("via http://ann:p@ss@proxy:8080/", "via http://proxy:8080/"),
        ("ghp_" + "a1B2" * 9, "[REDACTED]"),
    ],
)
def test_safe(monkeypatch, text, shown):
    monkeypatch.setenv("HOME", "/home/dev")
    monkeypatch.setenv("MEMSTORE_TOKEN", "plum-pudding")
    assert finding_text.redacted(text.format(home="/home/dev")) == shown.format(home="/home/dev")
