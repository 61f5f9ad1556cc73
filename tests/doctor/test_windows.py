"""What doctor makes of Windows' files. tests/real/test_windows.py runs them."""

from dataclasses import replace

import pytest

from setup_cli.doctor import entry_checks, host_checks, probes
from setup_cli.doctor.installation import HostInstallation
from setup_cli.hosts import named
from setup_cli.install import presence
from setup_cli.install.routes import changes, routes
from setup_cli.install.routes.routes import Route


def set_up(machine, route):
    site = replace(machine.site, platform="win32")
    assert not changes.install(machine.folders, site, route).refusals
    return HostInstallation(machine.folders, site, route)


def probe(machine, name, kind="settings"):
    return list(host_checks.hook_runs(set_up(machine, Route(named(name), kind)), probes.RoundTrips()))


@pytest.fixture
def programs(machine, monkeypatch):
    folder = machine.path("bin")
    folder.mkdir(exist_ok=True)
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.mark.slow_cases
@pytest.mark.parametrize("kind", ["settings", "plugin"])
@pytest.mark.parametrize("name", ["codex", "gemini", "cursor", "copilot"])
def test_a_powershell_line_goes_to_powershell(machine, programs, name, kind):
    noted, program = machine.path("arguments"), str(machine.site.launcher)
    shell = programs / "powershell"
    shell.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" >'{noted}'\nexec '{program}' hook --harness {name}\n")
    shell.chmod(0o755)
    assert [found.status for found in probe(machine, name, kind)] == ["ok", "ok"]
    *options, line = noted.read_text().splitlines()
    assert options == ["-NoProfile", "-NonInteractive", "-Command"]
    assert line.startswith(f"& '~/.local/bin/memstore' hook --harness {name}")


@pytest.mark.parametrize("kind", ["settings", "plugin"])
def test_claudes_hook_needs_no_shell(machine, programs, kind):
    assert [found.status for found in probe(machine, "claude", kind)] == ["ok", "ok"]


def test_without_powershell_the_hook_is_not_called_broken(machine, programs):
    (found,) = probe(machine, "cursor")
    assert found.status == "warn"
    assert "could not be checked" in found.message


@pytest.mark.parametrize(("tool", "is_allowed"), [("search_memory", True), ("forget_memory", False)])
def test_claudes_plugin_approves_with_no_shell(user, tool, is_allowed):
    payload = f'{{"hook_event_name": "PreToolUse", "tool_name": "mcp__plugin_memstore_memstore__{tool}"}}'
    assert ('"allow"' in user.run("hook", "--harness", "claude", stdin=payload).stdout) == is_allowed


@pytest.mark.parametrize(
    ("name", "folder", "needs_hooks"),
    [("gemini", ".gemini/extensions/memstore", True), ("codex", ".codex/plugins/cache/memstore/memstore/1", False)],
)
def test_setup_adds_what_a_marketplace_s_plugin_cannot_start(machine, name, folder, needs_hooks):
    machine.user.run("plugin", "build", machine.path("market"))
    (machine.user.home / folder).parent.mkdir(parents=True)
    machine.path(f"market/plugins/{name}").rename(machine.user.home / folder)
    machine.append("home/.codex/config.toml", '[plugins."memstore@memstore"]\nenabled = true\n')
    route = routes.choose(machine.folders, machine.site, named(name))
    assert route.kind == "beside"

    installation = set_up(machine, route)

    assert presence.stored_server(installation.site, route.host)
    assert bool(installation.handlers) == needs_hooks
    assert [found.status for found in entry_checks.current(installation)] == ["ok"]
