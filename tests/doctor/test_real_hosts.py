"""Doctor's rules for what a host rejects, held against the hosts themselves."""

import subprocess

import pytest

from setup_cli.hosts.claude import rejections
from setup_cli.hosts.codex import trust
from tests.cli.install.machine import write
from tests.doctor.test_theirs import CLAUDE, CODEX, CODEX_CONFIG, group
from tests.rig import programs

pytestmark = pytest.mark.real


def output(machine, *command):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with programs.started(command, home=machine.user.home, cwd=machine.user.repo, **streams) as host:
        return host.communicate()[0]


def test_claude_rejects_each_key_that_doctor_checks(machine):
    names = [name for _, listed in rejections.TYPES.values() for name in listed.split()]
    wrong = {name: "soon" if name == "cleanupPeriodDays" else 5 for name in names if "." not in name}
    write(machine.path(CLAUDE), wrong | {"permissions": {name.split(".")[1]: 5 for name in names if "." in name}})
    lines = output(machine, "claude", "doctor").splitlines()
    voiding = [line for line in lines if "Expected" in line and "ignored" not in line]
    assert [name for name in names if not any(f" {name}" in line for line in voiding)] == []


@pytest.mark.parametrize(
    ("file", "how", "is_rejected"),
    [
        (CODEX, {"version": 1}, True),
        (CODEX, group("Stop", timeout=1.5), True),
        (CODEX, group("PermissionRequest", type="http"), True),
        (CODEX, group("Stop", type="prompt"), False),
        (CODEX, group("SomethingNew", type="http"), False),
        (CODEX_CONFIG, '\n[mcp_servers.x]\nurl = "y"\nbearer_token = "z"\n', True),
    ],
)
def test_codex_agrees(machine, monkeypatch, file, how, is_rejected):
    machine.set_up("codex")
    machine.change(file, how)
    assert ("accepted" in machine.check().statuses) == is_rejected
    assert output(machine, "codex", "--version")  # The rig refuses to start a host that could reach a network.
    monkeypatch.setenv("PATH", programs.PATH)
    assert bool(trust.list_hooks("codex")["hooks"]) != is_rejected
