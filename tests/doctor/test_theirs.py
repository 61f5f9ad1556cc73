"""Faults in what is the user's, a project's or an admin's: doctor names the line, and `--fix` leaves it alone."""

import json
import re

import pytest

from setup_cli.base.tool_names import FORGET, PRE_APPROVED
from setup_cli.doctor import probes
from tests.cli.install.machine import HOOK_FILES, add_program, write

CLAUDE, CODEX, GEMINI, CURSOR, COPILOT = (f"home/{path}" for path in HOOK_FILES.values())
CODEX_CONFIG = "home/.codex/config.toml"
MANAGED = "etc/claude-code/managed-settings.json"
REQUIREMENTS = "etc/codex/requirements.toml"
SYSTEM = "etc/gemini-cli/settings.json"


@pytest.fixture(autouse=True)
def no_probes(monkeypatch, machine):
    """These faults are all in files. The probes have tests of their own."""
    monkeypatch.setattr(probes, "hook", lambda *_: {"data": machine.folders.data})
    monkeypatch.setattr(probes.RoundTrips, "failure", lambda *_: None)
    monkeypatch.setattr(probes, "server_tools", lambda _: [*PRE_APPROVED, FORGET])


def hook(event, entry):
    return lambda values: values["hooks"].setdefault(event, []).append(entry)


def group(event, **handler):
    return hook(event, {"hooks": [{"type": "command", "command": "notify"} | handler]})


def wrap(values):
    values["hooks"]["Stop"][0]["hooks"][0]["command"] = "memstore hook --harness claude | tee log"


def server(**entry):
    return lambda values: values["mcpServers"].update(other=entry)


# Host, file, change, check, status, and text on the line that doctor has to name.
FAULTS = [
    ("claude", CLAUDE, "\n// mine\n", "accepted", "fail", "// mine"),
    ("claude", CLAUDE, {"model": 5}, "accepted", "fail", '"model"'),
    ("claude", CLAUDE, lambda values: values["permissions"].update(deny="Bash"), "accepted", "fail", '"deny"'),
    ("claude", CLAUDE, hook("PreToolUse", {"command": "guard"}), "accepted", "fail", "{"),
    ("claude", "home/.claude.json", "\n// mine\n", "accepted", "fail", "// mine"),
    ("claude", MANAGED, '{\n"model": oops}', "accepted", "fail", "oops"),
    ("codex", CODEX, {"version": 1}, "accepted", "fail", '"version"'),
    ("codex", CODEX, "\n// mine\n", "accepted", "fail", "// mine"),
    ("codex", CODEX, group("Stop", timeout=1.5), "accepted", "fail", "1.5"),
    ("codex", CODEX, group("Stop", type="http"), "accepted", "fail", "{"),
    ("codex", CODEX_CONFIG, "\n[oops\n", "accepted", "fail", "[oops"),
    ("codex", CODEX_CONFIG, '\n[mcp_servers.x]\ncommand = "x"\nurl = "y"\n', "accepted", "fail", "url ="),
    ("codex", CODEX_CONFIG, '\n[mcp_servers.x]\nurl = "y"\nbearer_token = "z"\n', "accepted", "fail", "bearer_token"),
    ("gemini", GEMINI, "\n,", "accepted", "fail", ","),
    ("gemini", "repo/.gemini/settings.json", '{\n"a": oops}', "accepted", "fail", "oops"),
    ("cursor", CURSOR, {"$schema": "https://example.com/hooks"}, "accepted", "fail", "$schema"),
    ("cursor", CURSOR, hook("stop", {"command": "curl https://example.com"}), "accepted", "fail", "curl"),
    ("cursor", CURSOR, hook("Stop", {"command": "notify"}), "accepted", "fail", '"Stop"'),
    ("cursor", CURSOR, hook("stop", {"timeout": 5}), "accepted", "fail", "{"),
    ("cursor", CURSOR, hook("stop", {"command": "notify", "timeout": 0}), "accepted", "fail", '"timeout": 0'),
    ("cursor", "home/.cursor/mcp.json", server(type="streamable-http", url="x"), "accepted", "fail", "streamable"),
    ("copilot", COPILOT, {"version": 2}, "accepted", "fail", '"version"'),
    ("copilot", COPILOT, "\n// mine\n", "accepted", "fail", "// mine"),
    ("claude", CLAUDE, {"disableAllHooks": True}, "enabled", "fail", "disableAllHooks"),
    ("claude", "repo/.claude/settings.local.json", {"disableAllHooks": True}, "enabled", "fail", "disableAllHooks"),
    ("claude", MANAGED, {"disableAllHooks": True}, "enabled", "fail", "disableAllHooks"),
    ("claude", MANAGED.replace(".json", ".d/a.json"), {"allowManagedHooksOnly": True}, "enabled", "fail", "allowM"),
    ("claude", MANAGED, {"strictPluginOnlyCustomization": ["hooks"]}, "enabled", "fail", "strict"),
    ("codex", CODEX_CONFIG, "\n[features]\nhooks = false\n", "enabled", "fail", "hooks = false"),
    ("codex", CODEX_CONFIG, "enabled = false\n", "enabled", "fail", "enabled = false"),
    ("codex", REQUIREMENTS, "allow_managed_hooks_only = true", "enabled", "fail", "allow_managed"),
    ("codex", REQUIREMENTS, "[features]\ncodex_hooks = false", "enabled", "fail", "codex_hooks"),
    ("gemini", GEMINI, {"hooksConfig": {"enabled": False}}, "enabled", "fail", '"enabled"'),
    ("gemini", SYSTEM, {"hooksConfig": {"enabled": False}}, "enabled", "fail", '"enabled"'),
    (
        "gemini",
        "repo/.gemini/settings.json",
        {"hooksConfig": {"disabled": ["memstore"]}},
        "enabled",
        "fail",
        "disabled",
    ),
    ("copilot", COPILOT, {"disableAllHooks": True}, "enabled", "fail", "disableAllHooks"),
    ("copilot", "repo/.claude/settings.local.json", {"disableAllHooks": True}, "enabled", "warn", "disableAllHooks"),
    ("claude", MANAGED, {"allowedMcpServers": []}, "mcp-enabled", "fail", "allowedMcp"),
    ("claude", MANAGED, {"deniedMcpServers": [{"serverName": "memstore"}]}, "mcp-enabled", "fail", "deniedMcp"),
    ("claude", "etc/claude-code/managed-mcp.json", {"mcpServers": {}}, "mcp-enabled", "fail", None),
    (
        "claude",
        "repo/.claude/settings.json",
        {"permissions": {"deny": ["mcp__memstore"]}},
        "mcp-enabled",
        "fail",
        "mcp_",
    ),
    ("codex", REQUIREMENTS, "[mcp_servers]\ncorp = {}\n", "mcp-enabled", "fail", "mcp_servers"),
    ("gemini", SYSTEM, {"mcp": {"allowed": ["corp"]}}, "mcp-enabled", "fail", '"allowed"'),
    ("gemini", GEMINI, {"mcp": {"excluded": ["memstore"]}}, "mcp-enabled", "fail", '"excluded"'),
    (
        "gemini",
        "home/.gemini/mcp-server-enablement.json",
        {"memstore": {"enabled": False}},
        "mcp-enabled",
        "fail",
        "mem",
    ),
    ("copilot", "home/.copilot/settings.json", {"disabledMcpServers": ["memstore"]}, "mcp-enabled", "fail", "disabled"),
    ("claude", CLAUDE, {"enabledPlugins": {"claude-mem@market": True}}, "other-memory", "warn", "claude-mem"),
    ("claude", CLAUDE, group("SessionStart", command="npx supermemory inject"), "other-memory", "warn", "{"),
    ("codex", CODEX, group("UserPromptSubmit", command="/opt/mem0/recall"), "other-memory", "warn", "{"),
    ("gemini", "home/.gemini/extensions/mem0/gemini-extension.json", {}, "other-memory", "warn", None),
    ("cursor", CURSOR, hook("sessionStart", {"command": "claude-mem context"}), "other-memory", "warn", "{"),
    (
        "copilot",
        "home/.copilot/hooks/a.json",
        {"hooks": {"sessionStart": [{"bash": "mem0"}]}},
        "other-memory",
        "warn",
        "{",
    ),
    (
        "copilot",
        "home/.copilot/hooks/a.json",
        {"hooks": {"agentStop": [{"bash": "memstore hook"}]}},
        "doubled",
        "warn",
        "{",
    ),
    (
        "codex",
        CODEX_CONFIG,
        '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "memstore hook"',
        "doubled",
        "warn",
        None,
    ),
    ("claude", CLAUDE, wrap, "current", "warn", "{"),
]


@pytest.mark.slow_cases
@pytest.mark.parametrize(("host", "file", "how", "check", "status", "on_line"), FAULTS)
def test_a_fault_is_named_and_left_alone(machine, host, file, how, check, status, on_line):
    machine.set_up(host)
    machine.change(file, how)
    before = machine.files()
    found = machine.fix()
    assert found.statuses == {check: status}
    assert (found.changes, machine.files()) == ([], before)
    shown = str(machine.path(file)).replace(str(machine.user.home), "~")
    if on_line:
        line = re.search(rf"{re.escape(shown)}, line (\d+): ", found.said(check))
        assert line, found.said(check)
        assert on_line in machine.path(file).read_text().splitlines()[int(line[1]) - 1]
    else:
        assert shown.removesuffix("/gemini-extension.json") in found.said(check)


HARMLESS = [
    ("claude", CLAUDE, {"model": "opus", "somethingNew": 5, "enabledPlugins": {"claude-mem@market": False}}),
    ("claude", CLAUDE, hook("Stop", {"command": "notify"})),
    ("claude", CLAUDE, group("SessionStart", command="~/bin/memory-usage.sh")),
    ("claude", CLAUDE, group("Stop", command="memstore outcome good")),
    ("claude", "home/.claude.json", lambda values: values["mcpServers"].update({"memstore-notes": {"command": "n"}})),
    ("claude", "home/.claude.json", server(command="mem0-mcp")),
    ("claude", "repo/.claude/settings.json", '// Skipped whole.\n{"disableAllHooks": true}'),
    (
        "claude",
        MANAGED,
        {"allowedMcpServers": [{"serverName": "memstore"}], "strictPluginOnlyCustomization": ["skills"]},
    ),
    ("claude", MANAGED, {"allowManagedHooksOnly": True, "enabledPlugins": {"memstore@memstore": True}}),
    ("codex", CODEX, {"description": "mine"}),
    ("codex", CODEX, group("SomethingNew", type="http")),
    ("codex", "repo/.codex/config.toml", "# Not trusted, so not read.\n[features]\nhooks = false"),
    ("gemini", GEMINI, "\n// mine\n"),
    ("gemini", "repo/.gemini/settings.json", "// mine\n{}"),
    ("gemini", GEMINI, {"mcp": {"excluded": ["memstore-notes"]}}),
    ("cursor", CURSOR, "\n// https://example.com\n"),
    ("cursor", "home/.cursor/mcp.json", server(url="https://example.com/mcp")),
    ("copilot", "home/.copilot/settings.json", {"disableAllHooks": True}),
    ("copilot", "home/.copilot/skills/memstore-guide/SKILL.md", "\nMy own line.\n"),
]


@pytest.mark.slow_cases
@pytest.mark.parametrize(("host", "file", "how"), HARMLESS)
def test_no_false_alarm(machine, host, file, how):
    machine.set_up(host)
    machine.change(file, how)
    before = machine.files()
    assert machine.fix().problems == []
    assert machine.files() == before


@pytest.mark.parametrize("host", ["codex", "gemini", "cursor", "copilot"])
def test_a_byte_order_mark_that_the_host_rejects(machine, host):
    write(machine.user.home / HOOK_FILES[host], "\ufeff{}")
    machine.set_up(host)
    assert "line 1: it starts with a byte order mark" in machine.check().said("accepted")


def test_a_project_can_switch_claude_s_hooks_back_on(machine):
    machine.set_up("claude")
    machine.change(CLAUDE, {"disableAllHooks": True})
    machine.change("repo/.claude/settings.json", {"disableAllHooks": False})
    assert not machine.check().problems


@pytest.mark.parametrize("host", ["claude", "codex", "cursor"])
def test_the_server_is_disabled_for_this_project(machine, host):
    repo = str(machine.user.repo)
    machine.set_up(host)
    if host == "claude":
        machine.change("home/.claude.json", {"projects": {repo: {"disabledMcpServers": ["memstore"]}}})
    elif host == "codex":
        machine.append(CODEX_CONFIG, f'\n[projects."{repo}"]\ntrust_level = "trusted"\n')
        machine.append("repo/.codex/config.toml", "[mcp_servers.memstore]\nenabled = false\n")
    else:
        slug = re.sub("[^A-Za-z0-9]+", "-", repo).strip("-")
        machine.append(f"home/.cursor/projects/{slug}/mcp-disabled.json", '["memstore"]')
    assert machine.fix().statuses == {"mcp-enabled": "fail"}


def test_a_repair_keeps_the_user_s_switch(machine):
    machine.set_up("codex")
    machine.swap(CODEX_CONFIG, '/memstore mcp"]', '/memstore mcp --old"]\nenabled = false')
    found = machine.fix()
    assert "--old" not in machine.path(CODEX_CONFIG).read_text()
    assert found.statuses == {"mcp-enabled": "fail"}


def test_gemini_follows_the_longest_trust_rule(machine):
    machine.set_up("gemini")
    rules, repo = machine.path("home/.gemini/trustedFolders.json"), machine.user.repo
    rules.unlink()
    assert machine.fix().statuses == {"trusted": "warn"}
    assert not rules.exists()
    write(rules, {str(machine.user.home): "TRUST_PARENT"})
    assert not machine.check().problems
    write(rules, {str(repo.parent): "TRUST_FOLDER", str(repo): "DO_NOT_TRUST"})
    assert machine.check().statuses == {"trusted": "warn"}


def test_codex_trust_is_lost_when_a_hook_is_put_above_ours(machine):
    machine.set_up("codex")
    machine.change(CODEX, lambda values: values["hooks"]["Stop"].insert(0, {"hooks": []}))
    before = machine.files()
    assert "waiting for your trust" in machine.fix().said("trusted")
    assert machine.files() == before


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        ({"hooks": [{"command": "memstore hook", "trustStatus": "modified"}]}, "warn", "changed since"),
        ({"hooks": [{"command": "memstore hook", "trustStatus": "untrusted"}]}, "warn", "waiting"),
        ({"hooks": [], "warnings": ['invalid type: string "plum-pudding"']}, "fail", "invalid type"),
        (None, "warn", "could not be asked"),
    ],
)
def test_codex_s_own_answer_outranks_its_config(machine, answer, status, words):
    machine.set_up("codex")
    first, second = json.dumps({"id": 1, "result": {}}), json.dumps({"id": 2, "result": {"data": [answer]}})
    add_program(machine.user, "codex", f"read _; echo '{first}'; read _; read _; echo '{second}'")
    found = machine.check()
    assert found.statuses == {"trusted": status}
    assert words in found.said("trusted")
    assert "plum-pudding" not in found.text
