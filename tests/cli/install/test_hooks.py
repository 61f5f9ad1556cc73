"""`memstore hooks`, and what it writes for each host."""

import re
import subprocess
import tomllib

import pytest

from setup_cli.hosts import commands
from tests.cli.install.machine import (
    HOOK_FILES,
    NAMES,
    add_agents,
    install,
    link_launcher,
    merge,
    portable,
    read,
    screen,
    tree,
    write,
)
from tests.support import MEMSTORE


def hook_lines(user, name):
    events = commands.our_handlers(read(user.home / HOOK_FILES[name]))
    return {commands.hook_line(handler) for handlers in events.values() for handler in handlers}


@pytest.mark.parametrize("name", NAMES)
def test_rendered_files(user, name, snapshot):
    """Codex asks every user for trust again if a hook's command, timeout or matcher changes here."""
    install(user, name)
    written = {path: content for path, content in tree(user.home).items() if content and path.startswith(f".{name}")}
    pages = [f"## {path}\n{'' if path.endswith('.md') else content.decode()}" for path, content in written.items()]
    assert portable(user, "\n".join(pages)) == snapshot


@pytest.mark.slow_cases
@pytest.mark.parametrize("name", NAMES)
def test_a_second_install_changes_nothing_and_uninstall_leaves_nothing(user, name):
    before = tree(user.home)
    install(user, name)
    installed = tree(user.home)
    assert "nothing to change" in install(user, name).stderr
    assert tree(user.home) == installed
    user.run("hooks", "uninstall", "--harness", name)
    assert tree(user.home) == before


@pytest.mark.parametrize(
    ("name", "variable", "expected"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", {"settings.json", ".claude.json"}),
        ("codex", "CODEX_HOME", {"hooks.json", "config.toml"}),
        ("gemini", "GEMINI_CLI_HOME", {".gemini/settings.json"}),
        ("copilot", "COPILOT_HOME", {"hooks/memstore.json", "mcp-config.json"}),
    ],
)
def test_a_host_s_folder_can_be_moved(user, tmp_path, name, variable, expected):
    install(user, name, env={variable: str(tmp_path / "moved")})
    assert expected <= tree(tmp_path / "moved").keys()
    assert not list(user.home.glob(f".{name}*"))


@pytest.mark.slow_cases
@pytest.mark.parametrize("folder", ["my tools", 'it\'s "here"', "$HOME ${PATH} `id`", "*star\\ café"])
def test_any_path_works_for_the_launcher_and_the_memory(user, tmp_path, folder):
    user.program.unlink()
    link_launcher(user, tmp_path / folder)
    user.env["MEMSTORE_HOME"] = str(tmp_path / folder / "memory")
    install(user, *NAMES)
    probes = [check for check in user.json("doctor")["checks"] if check["id"] in ("current", "hook", "mcp")]
    assert [check["status"] for check in probes] == ["ok"] * 15
    assert not re.search(r"\$[\w{]", (user.home / HOOK_FILES["gemini"]).read_text()), "Gemini would expand it"
    assert not re.search(r"/[/*]", (user.home / HOOK_FILES["cursor"]).read_text()), "Cursor would see a comment"


def test_doubled_slashes_never_reach_a_hook(user, tmp_path):
    user.program.unlink()
    link_launcher(user, tmp_path / "bin")
    user.program = f"/{tmp_path}//bin/memstore"
    install(user, "cursor")
    assert hook_lines(user, "cursor") == {f"{tmp_path}/bin/memstore hook --harness cursor"}


def test_the_link_is_recorded_even_when_the_program_behind_it_is_run(user):
    user.program = MEMSTORE
    install(user, "codex")
    assert hook_lines(user, "codex") == {"~/.local/bin/memstore hook --harness codex || true"}


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot"])
def test_hooks_succeed_with_the_launcher_gone(user, name):
    install(user, name)
    user.program.unlink()
    runs = [subprocess.run(line, shell=True, capture_output=True) for line in hook_lines(user, name)]
    assert {(run.returncode, run.stdout) for run in runs} == {(0, b"")}


def test_the_mcp_entry_follows_memstore_home(user, tmp_path):
    install(user, "claude", env={"MEMSTORE_HOME": str(tmp_path / "memory")})
    assert read(user.home / ".claude.json")["mcpServers"]["memstore"]["env"] == {"MEMSTORE_HOME": f"{tmp_path}/memory"}
    install(user, "claude")
    assert read(user.home / ".claude.json")["mcpServers"]["memstore"]["env"] == {"MEMSTORE_HOME": ""}


def test_keys_added_to_our_mcp_entry_survive_a_new_launcher(user, tmp_path):
    install(user, "codex")
    config = user.home / ".codex" / "config.toml"
    config.write_text(config.read_text().replace("args =", "enabled = false\nargs ="))
    user.program.unlink()
    install(link_launcher(user, tmp_path / "new"), "codex")
    server = tomllib.loads(config.read_text())["mcp_servers"]["memstore"]
    assert (server["command"], server["enabled"]) == (str(user.program), False)


def test_cursor_s_allowlist_is_extended_but_never_started(user):
    permissions = user.home / ".cursor" / "permissions.json"
    assert "not pre-approved in Cursor" in install(user, "cursor").stderr
    assert not permissions.exists()
    write(permissions, {"mcpAllowlist": ["notes:*"]})
    assert "are pre-approved" in install(user, "cursor").stderr
    reading = "search_memory get_episode get_brief list_briefs list_tasks"
    writing = "remember_memory start_session get_advice end_session update_task"
    ours = [f"memstore:{tool}" for tool in f"{reading} {writing}".split()]
    assert read(permissions) == {"mcpAllowlist": ["notes:*", *ours]}
    user.run("hooks", "uninstall", "--harness", "cursor")
    assert read(permissions) == {"mcpAllowlist": ["notes:*"]}


def test_codex_keeps_the_position_of_later_hooks(user):
    install(user, "codex")
    path, theirs = user.home / HOOK_FILES["codex"], {"hooks": [{"type": "command", "command": "lint"}]}
    events = read(path)["hooks"]
    merge(path, hooks=events | {"Stop": [*events["Stop"], theirs]})
    user.run("hooks", "uninstall", "--harness", "codex")
    assert read(path) == {"hooks": {"Stop": [{"hooks": []}, theirs]}}


def test_a_hook_added_to_our_group_is_kept_and_ours_is_not_doubled(user):
    install(user, "claude")
    path, theirs = user.home / HOOK_FILES["claude"], {"type": "command", "command": "lint"}
    settings = read(path)
    settings["hooks"]["Stop"][0]["hooks"].append(theirs)
    write(path, settings)
    install(user, "claude")
    assert read(path) == settings
    user.run("hooks", "uninstall", "--harness", "claude")
    assert read(path) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}


def test_dry_runs_write_nothing(user):
    before = tree(user.home)
    assert "+[mcp_servers.memstore]" in user.run("hooks", "install", "--harness=codex", "--dry-run").stdout
    assert tree(user.home) == before
    install(user, "codex")
    installed = tree(user.home)
    assert "-[mcp_servers.memstore]" in user.run("hooks", "uninstall", "--harness=codex", "--dry-run").stdout
    assert tree(user.home) == installed


def test_screens(user, snapshot):
    add_agents(user, "claude", "codex")
    assert screen(user, install(user, "codex")) == snapshot(name="install")
    assert screen(user, user.run("hooks", "list")) == snapshot(name="list")
    rows = user.json("hooks", "list")["harnesses"]
    assert [(row["detected"], row["installed"]) for row in rows[:3]] == [(True, False), (True, True), (False, False)]
    assert screen(user, user.run("hooks", "uninstall", "--harness=codex")) == snapshot(name="uninstall")


def test_bad_options_are_refused_before_anything_is_written(user):
    before = tree(user.home)
    assert "Choose from: claude" in install(user, "claude", "vim", expect=2).stderr
    assert "--scope user" in user.run("hooks", "install", "--harness=aider", "--scope=project", expect=1).stderr
    assert tree(user.home) == before


def test_skills_and_commands_in_two_shared_folders_are_named_apart(user):
    summary = install(user, "pi").stderr

    assert "~/.pi/agent/skills/memstore-guide/SKILL.md" in summary
    assert "~/.pi/agent/prompts/memstore-*" in summary
