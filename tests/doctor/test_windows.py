"""Doctor starts a hook as its host does on Windows. PowerShell is a stand-in here, which notes its arguments."""

from dataclasses import replace

import pytest

from setup_cli.doctor import host_checks
from setup_cli.doctor.patient import Patient
from setup_cli.hosts import commands, named
from setup_cli.plugins import changes
from setup_cli.plugins.routes import Route


def probe(machine, name):
    site, route = replace(machine.site, platform="win32"), Route(named(name))
    assert not changes.install(machine.folders, site, route).refusals
    return list(host_checks.hook_runs(Patient(machine.folders, site, route)))


@pytest.fixture
def programs(machine, monkeypatch):
    folder = machine.path("bin")
    folder.mkdir(exist_ok=True)
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.mark.parametrize("name", ["codex", "gemini", "cursor", "copilot"])
def test_a_powershell_line_goes_to_powershell(machine, programs, name):
    noted, program = machine.path("arguments"), str(machine.site.launcher)
    shell = programs / "powershell"
    shell.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" >'{noted}'\nexec '{program}' hook --harness {name}\n")
    shell.chmod(0o755)
    assert [found.status for found in probe(machine, name)] == ["ok"]
    *options, line = noted.read_text().splitlines()
    assert options == ["-NoProfile", "-NonInteractive", "-Command"]
    assert line.startswith(commands.powershell_line(program, ["hook", "--harness", name]))


def test_claudes_hook_needs_no_shell(machine, programs):
    assert [found.status for found in probe(machine, "claude")] == ["ok"]


def test_without_powershell_the_hook_is_not_called_broken(machine, programs):
    (found,) = probe(machine, "cursor")
    assert found.status == "warn"
    assert "could not be checked" in found.message


def test_a_plugin_is_not_called_broken(machine):
    machine.set_up("claude", as_plugin=True)
    patient = Patient(machine.folders, replace(machine.site, platform="win32"), Route(named("claude"), "plugin"))
    (found,) = [*host_checks.hook_runs(patient), *host_checks.server_answers(patient)]
    assert found.status == "warn"
    assert "could not be checked" in found.message
