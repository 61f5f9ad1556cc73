"""Faults in memstore's own entries: doctor names each, and `--fix` puts back the very bytes that setup wrote."""

import re
import shutil
import sys

import pytest

from setup_cli.base.errors import MemstoreError
from setup_cli.doctor import host_checks
from setup_cli.hosts import named, rpc
from setup_cli.install.routes import changes
from setup_cli.install.routes.routes import Route
from tests.cli.install.machine import HOOK_FILES, NAMES, add_agents, read, write
from tests.support import MEMSTORE

CLAUDE, CODEX, GEMINI, CURSOR, COPILOT = (f"home/{path}" for path in HOOK_FILES.values())
THEIRS = {"hooks": [{"type": "command", "command": "notify"}]}
LIVED_IN = {
    "claude": {"model": "opus", "hooks": {"Stop": [THEIRS]}},
    "codex": {"description": "mine", "hooks": {"PreToolUse": [THEIRS]}},
    "gemini": {"ui": {"theme": "dark"}, "hooks": {"AfterAgent": [THEIRS]}},
    "cursor": {"version": 1, "hooks": {"stop": [{"command": "notify"}]}},
    "copilot": {"version": 1, "hooks": {"agentStop": [{"bash": "notify"}]}},
}


def set_up(machine, host):
    write(machine.user.home / HOOK_FILES[host], LIVED_IN[host])
    machine.set_up(host)


def edit(file, how):
    return lambda machine: machine.change(file, how)


def double(file, event):
    return edit(file, lambda values: values["hooks"][event].append(values["hooks"][event][-1]))


def copy_from_claude(file, event):
    entry = {"hooks": [{"type": "command", "command": "memstore hook --harness claude || true"}]}
    return edit(file, lambda values: values["hooks"][event].append(entry))


LAUNCHER = "~/.local/bin/memstore"


def spelled_in(machine, file):
    return re.search(r'[^"]*/.local/bin/memstore', machine.path(file).read_text())[0]


def old_launcher(file, mode):
    def cause(machine):
        old = machine.path("old/memstore")
        if mode:
            write(old, "#!/bin/sh\nexit 3\n")
            old.chmod(mode)
        machine.swap(file, spelled_in(machine, file), str(old))

    return cause


FAULTS = [
    ("claude", edit(CLAUDE, lambda values: values["hooks"].pop("SessionEnd")), "installed", "hooks for SessionEnd"),
    ("claude", edit("home/.claude.json", {"mcpServers": {}}), "installed", "~/.claude.json: memstore's MCP server"),
    ("gemini", lambda machine: write(machine.path(GEMINI), LIVED_IN["gemini"]), "installed", "Quit Gemini CLI"),
    ("cursor", lambda machine: machine.path("home/.cursor/mcp.json").unlink(), "installed", "MCP server is missing"),
    ("gemini", lambda machine: machine.swap(GEMINI, "10000", "10", 1), "current", "settings.json, line "),
    ("codex", lambda machine: machine.swap(CODEX, '"timeout": 10', '"timeout": 11', 1), "current", "was edited"),
    ("copilot", lambda machine: shutil.rmtree(machine.path("home/.copilot/skills")), "current", "it is missing"),
    ("claude", double(CLAUDE, "Stop"), "doubled", "Stop is there more than once"),
    ("codex", double(CODEX, "Stop"), "doubled", "hooks.json, line "),
    ("cursor", double(CURSOR, "stop"), "doubled", "more than once"),
    ("copilot", double(COPILOT, "agentStop"), "doubled", "more than once"),
    ("codex", copy_from_claude(CODEX, "Stop"), "copied", "copied from Claude Code"),
    ("gemini", copy_from_claude(GEMINI, "BeforeAgent"), "copied", "copied from Claude Code"),
    ("claude", old_launcher(CLAUDE, None), "launcher", "moved or deleted"),
    ("claude", old_launcher("home/.claude.json", 0o644), "launcher", "is not executable"),
    ("cursor", old_launcher(CURSOR, 0o755), "hook", "exit code 3"),
    ("cursor", old_launcher("home/.cursor/mcp.json", 0o755), "mcp", "exit code 3"),
    ("cursor", lambda machine: machine.swap(CURSOR, LAUNCHER, "memstore"), "hook", "not found"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("host", "cause", "check", "words"), FAULTS)
def test_a_fault_is_named_and_mended(machine, host, cause, check, words):
    set_up(machine, host)
    healthy = machine.files()
    cause(machine)
    found = machine.check()
    assert check in found.statuses
    assert words in found.said(check)
    assert "memstore doctor --fix" in found.said(check)
    mended = machine.fix()
    assert mended.changes
    assert mended.problems == []
    assert stripped(machine.files()) == stripped(healthy)


def stripped(files):
    """The tests' own rewriting of a file drops its last line end."""
    return {name: content and content.rstrip(b"\n") for name, content in files.items()}


def test_the_user_s_comments_tabs_and_line_ends_survive_a_repair(machine):
    theirs = b'{\r\n\t// mine\r\n\t"ui": {"theme":"dark"}\r\n}'
    machine.path(GEMINI).parent.mkdir()
    machine.path(GEMINI).write_bytes(theirs)
    machine.set_up("gemini")
    healthy = machine.path(GEMINI).read_bytes()
    machine.path(GEMINI).write_bytes(theirs)
    assert not machine.fix().problems
    assert machine.path(GEMINI).read_bytes() == healthy


@pytest.mark.slow
def test_removing_a_double_keeps_the_place_by_which_codex_trusts_the_next_hook(machine):
    machine.set_up("codex")
    machine.change(CODEX, lambda values: values["hooks"]["Stop"].extend([values["hooks"]["Stop"][0], THEIRS]))
    assert not machine.fix().problems
    assert read(machine.path(CODEX))["hooks"]["Stop"][1:] == [{"hooks": []}, THEIRS]


def test_a_double_whose_removal_would_cost_another_hook_its_trust_stays(machine):
    machine.set_up("codex")
    ours = read(machine.path(CODEX))["hooks"]["Stop"][0]
    machine.change(CODEX, lambda values: values["hooks"]["Stop"].append({"hooks": ours["hooks"] + THEIRS["hooks"]}))
    before = machine.files()
    assert "by hand" in machine.fix().said("doubled")
    assert machine.files() == before


def test_an_edited_skill_outlives_a_repair(machine):
    machine.set_up("copilot")
    skill = "home/.copilot/skills/memstore-guide/SKILL.md"
    machine.append(skill, "Mine.")
    machine.path(COPILOT).unlink()
    assert not machine.fix().problems
    assert machine.path(skill).read_text().endswith("Mine.")


def test_a_read_only_file_is_named_and_not_forced(machine):
    machine.set_up("cursor")
    machine.change(CURSOR, lambda values: values["hooks"].pop("stop"))
    machine.path(CURSOR).chmod(0o444)
    found = machine.fix()
    assert ("read-only" in found.said("writable"), found.changes) == (True, [])


def test_no_host_is_installed_that_was_not_set_up_there(machine, monkeypatch):
    for host in ("claude", "copilot", "cursor"):
        machine.set_up(host)
    add_agents(machine.user, "gemini")
    write(machine.path(CODEX), {"hooks": read(machine.path(CLAUDE))["hooks"]})
    shutil.rmtree(machine.path("home/.cursor"))
    machine.path("home/work").mkdir()
    monkeypatch.setenv("COPILOT_HOME", str(machine.path("home/work")))
    before = machine.files()
    found = machine.fix()
    ids = {check["harness"]: check["id"] for check in found.problems}
    assert ids == {"codex": "copied", "gemini": "set-up", "cursor": "set-up", "copilot": "set-up"}
    assert machine.files() == before


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", NAMES)
def test_a_plugin_alone_is_healthy_and_gets_no_second_set_of_hooks(machine, host):
    machine.set_up(host, as_plugin=True)
    before = machine.files()
    next(machine.user.home.rglob("launcher.sh")).unlink()
    found = machine.fix()
    assert (found.problems, len(found.changes)) == ([], 2)
    assert {"hook", "mcp"} <= {check["id"] for check in found.json["checks"]}
    assert machine.files() == before


@pytest.mark.slow
def test_a_plugin_that_the_host_installed_beside_our_hooks(machine):
    set_up(machine, "claude")
    market = machine.path("market")
    assert machine.user.run("plugin", "build", market)
    source = {"memstore": {"source": {"source": "directory", "path": str(market)}}}
    plugin = {"extraKnownMarketplaces": source, "enabledPlugins": {"memstore@memstore": True}}
    machine.change(CLAUDE, plugin)
    assert machine.check().statuses == {"plugin": "warn"}
    assert not machine.fix().problems
    assert read(machine.path(CLAUDE)) == LIVED_IN["claude"] | plugin


@pytest.mark.parametrize(
    ("host", "switch_off"),
    [
        ("claude", edit(CLAUDE, {"enabledPlugins": {"memstore@skills-dir": False}})),
        ("codex", lambda machine: machine.swap("home/.codex/config.toml", "enabled = true", "enabled = false")),
        ("copilot", lambda machine: machine.swap("home/.copilot/settings.json", "true", "false")),
    ],
)
def test_a_plugin_that_the_user_switched_off_stays_off(machine, host, switch_off):
    machine.set_up(host, as_plugin=True)
    switch_off(machine)
    before = machine.files()
    assert machine.fix().statuses == {"enabled": "fail"}
    assert machine.files() == before


@pytest.mark.parametrize(
    ("host", "expected"), [("claude", {}), ("codex", {"trusted": "warn"}), ("copilot", {"trusted": "warn"})]
)
def test_a_project_s_files_count_and_need_a_trusted_folder(machine, host, expected):
    changes.install(machine.folders, machine.site, Route(named(host), "project", machine.user.repo))
    before = machine.files()
    assert machine.fix().statuses == expected
    assert machine.files() == before


def test_doctor_runs_nothing_that_a_repository_names(machine):
    program = machine.path("repo/memstore")
    write(program, f"#!/bin/sh\ntouch {machine.path('ran')}\n")
    program.chmod(0o755)
    handler = {"type": "command", "command": f"{program} hook --harness claude"}
    machine.change("repo/.claude/settings.json", {"hooks": {"Stop": [{"hooks": [handler]}]}})
    machine.change("repo/.mcp.json", {"mcpServers": {"memstore": {"command": str(program), "args": ["mcp"]}}})
    assert "--scope project" in machine.fix().said("installed")
    assert not machine.path("ran").exists()


@pytest.mark.parametrize("host", ["aider", "windsurf", "opencode"])
def test_a_host_without_hooks(machine, host):
    machine.set_up(host)
    healthy = machine.files()
    named(host).config.wanted(machine.site)[0].path.write_text("")
    assert machine.check().statuses == {"installed": "fail"}
    assert not machine.fix().problems
    assert machine.files() == healthy


def test_a_hook_that_uses_another_memory(machine):
    other = machine.path("other")
    machine.user.run("remember", "Deploys happen on Tuesdays", env={"MEMSTORE_HOME": str(other)})
    machine.set_up("cursor")
    machine.swap(CURSOR, LAUNCHER, f"MEMSTORE_HOME={other} {machine.user.program}")
    assert f"uses the memory in {other}" in machine.check().said("hook")
    assert not machine.fix().problems


def test_a_slow_server(machine, monkeypatch):
    monkeypatch.setattr(host_checks, "SLOW_SECONDS", 0.1)
    machine.set_up("cursor")
    slow = machine.path("slow/memstore")
    write(slow, f'#!/bin/sh\nsleep 0.1\nexec {MEMSTORE} "$@"\n')
    slow.chmod(0o755)
    machine.swap("home/.cursor/mcp.json", spelled_in(machine, "home/.cursor/mcp.json"), str(slow))
    assert machine.check().statuses["mcp-speed"] == "warn"


def test_a_silent_child_is_given_up_on(monkeypatch):
    monkeypatch.setattr(rpc, "DEADLINE_SECONDS", 0.2)
    with pytest.raises(MemstoreError, match="no answer"):
        rpc.converse([sys.executable, "-c", "import time; time.sleep(600)"], [{"id": 1}], {})


def test_clines_extension_that_comes_after_setup_gets_the_server(machine):
    machine.path("home/.cline").mkdir()
    machine.set_up("cline")
    storage = machine.path("home/.config/Code/User/globalStorage/saoudrizwan.claude-dev")
    storage.mkdir(parents=True)

    assert "missing" in machine.check().said("installed")
    assert [problem["harness"] for problem in machine.fix().problems] == ["vscode"]
    assert "memstore" in (storage / "settings" / "cline_mcp_settings.json").read_text()


def test_a_config_that_continue_makes_after_setup_gets_the_server(machine):
    machine.path("home/.continue").mkdir()
    machine.set_up("continue")
    machine.append("home/.continue/config.yaml", "name: mine\n")

    assert "MCP server is missing" in machine.check().said("installed")
    assert not machine.fix().problems
    assert "name: memstore" in machine.path("home/.continue/config.yaml").read_text()
