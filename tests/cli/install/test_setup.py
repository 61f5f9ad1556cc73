"""`memstore setup` and `memstore uninstall`."""

import json
import os
import pty
import select
import subprocess

import pytest

from tests.cli.install.machine import NAMES, add_agents, add_program, install, link_launcher, screen, tree, write


def installed(user):
    return [row["harness"] for row in user.json("hooks", "list")["harnesses"] if row["installed"]]


def in_terminal(user, command, *dialogue):
    """Run a command in a terminal, sending each (prompt, keys) pair's keys when its prompt shows."""
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    env = user.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with subprocess.Popen([user.program, *command], env=env, cwd=user.repo, **streams) as child:
        waiting, seen = list(dialogue), b""
        for _ in range(1200):
            if select.select([ours], [], [], 0.1)[0]:
                seen += os.read(ours, 65536)
            elif child.poll() is not None:
                break
            if waiting and waiting[0][0].encode() in seen:
                os.write(ours, waiting.pop(0)[1].encode())
        child.kill()
    os.close(ours)
    os.close(theirs)
    assert not waiting, seen.decode()
    return child.returncode


@pytest.mark.slow
def test_setup_then_uninstall(user, snapshot):
    add_agents(user)
    before = tree(user.home)
    assert screen(user, user.run("setup", "--yes")) == snapshot(name="setup")
    assert not (user.data / "memory.db").exists()
    assert screen(user, user.run("setup", "--yes")) == snapshot(name="again")
    assert screen(user, user.run("uninstall", "--yes")) == snapshot(name="uninstall")
    assert tree(user.home) == before


def test_with_no_agent_it_says_what_it_looked_for(user, snapshot):
    assert screen(user, user.run("setup", "--yes", expect=1)) == snapshot


@pytest.mark.slow_cases
@pytest.mark.parametrize(("name", "program"), [*zip(NAMES, NAMES, strict=True), ("cursor", "cursor-agent")])
def test_a_program_on_path_is_found_without_being_run(user, tmp_path, name, program):
    add_program(user, program, f"touch {tmp_path}/ran")
    user.run("setup", "--yes")
    assert installed(user) == [name]
    assert not (tmp_path / "ran").exists()


def test_antigravity_s_folder_is_not_gemini(user):
    (user.home / ".gemini" / "antigravity-cli").mkdir(parents=True)
    assert "Found Antigravity.\n" in user.run("setup", "--dry-run").stderr
    write(user.home / ".gemini" / "settings.json", {})
    assert "Gemini CLI" in user.run("setup", "--dry-run").stderr


@pytest.mark.slow
def test_a_dry_run_prints_the_real_diff_and_writes_nothing(user):
    add_agents(user)
    write(user.home / ".claude" / "settings.json", '{\n\t"model": "opus"\n}\n')
    before = tree(user.home)
    diff = user.run("setup", "--dry-run").stdout
    assert tree(user.home) == before
    user.run("setup", "--yes")
    lines = (user.home / ".claude" / "settings.json").read_text().splitlines()
    assert {line[1:] for line in diff.splitlines()} >= set(lines)


def test_without_a_terminal_it_names_the_flag(user):
    add_agents(user, "claude")
    before = tree(user.home)
    assert "--yes" in user.run("setup", expect=1).stderr
    assert "--yes" in user.run("setup", "--harness", "claude-code", expect=1).stderr
    assert tree(user.home) == before


@pytest.mark.slow
def test_only_ticked_agents_are_set_up(user):
    add_agents(user, "claude", "cursor")
    assert in_terminal(user, ["setup"], ("Cursor", " \r"), ("Go ahead?", "y")) == 0
    assert installed(user) == ["cursor"]


def test_saying_no_changes_nothing(user):
    add_agents(user, "claude")
    before = tree(user.home)
    assert in_terminal(user, ["setup"], ("Claude Code", "\r"), ("Go ahead?", "n")) == 1
    assert tree(user.home) == before


@pytest.mark.slow
def test_a_broken_file_stops_only_its_own_agent(user, snapshot):
    add_agents(user, "claude", "cursor")
    write(user.home / ".cursor" / "mcp.json", '{\n  "a": 1\n  "b": 2\n}\n')
    before = tree(user.home / ".cursor")
    assert screen(user, user.run("setup", "--yes", expect=1)) == snapshot
    assert installed(user) == ["claude"]
    user.run("uninstall", "--yes")
    assert tree(user.home / ".cursor") == before


@pytest.mark.slow
def test_memories_stay_unless_purged(user):
    before = tree(user.home)
    install(user, "claude")
    user.run("remember", "Deploys happen on Tuesdays")
    assert "--yes" in user.run("uninstall", "--purge", expect=1).stderr
    assert "--purge" in user.run("uninstall", "--yes").stderr
    assert user.json("search", "deploys")["results"]
    user.run("uninstall", "--yes", "--purge")
    assert tree(user.home) == before


def test_a_purge_names_the_server_database_that_it_leaves(user):
    user.run("remember", "Deploys go through staging")
    (user.data / "server.db").touch()
    assert "server.db" in user.run("uninstall", "--yes", "--purge").stderr
    assert (user.data / "server.db").exists()


@pytest.mark.slow
def test_nothing_is_purged_while_an_agent_still_has_hooks(user):
    install(user, "claude")
    user.run("remember", "Deploys happen on Tuesdays")
    (user.home / ".claude" / "settings.json").chmod(0o444)
    assert "Nothing was purged" in user.run("uninstall", "--yes", "--purge", expect=1).stderr
    assert user.json("search", "deploys")["results"]


def test_uninstall_finds_a_moved_folder_without_its_variable(user, tmp_path):
    install(user, "codex", env={"CODEX_HOME": str(tmp_path / "moved")})
    user.run("uninstall", "--yes")
    assert not (tmp_path / "moved").exists()


@pytest.mark.slow
def test_setup_offers_to_import_past_conversations(user):
    said = {"type": "user", "cwd": str(user.repo), "sessionId": "s1", "message": {"content": "Where is the ledger?"}}
    write(user.home / ".claude" / "projects" / "repo" / "s1.jsonl", json.dumps(said) + "\n")
    assert in_terminal(user, ["setup"], ("Which agents", "\r"), ("Go ahead", "y"), ("Import 1 conv", "y")) == 0
    assert "Where is the ledger?" in user.run("export").stdout


def test_a_dry_run_hides_a_hexadecimal_key_near_the_change(user):
    key = "9f86d081884c7d65" * 4
    (user.home / ".aider.conf.yml").write_text(f"api-key:\n- together={key}\n")
    shown = user.run("setup", "--dry-run", "--harness", "aider").stdout
    assert "- together=[REDACTED]" in shown
    assert key not in shown


def test_claude_desktop_is_to_be_quit_only_after_its_file_has_changed(user):
    (user.home / ".config" / "Claude").mkdir(parents=True)
    assert "Quit Claude Desktop" in user.run("setup", "--yes", "--harness=claude-desktop").stderr
    assert "Left for you" not in user.run("setup", "--yes", "--harness=claude-desktop").stderr


def test_reaching_the_limit_of_backups_is_reported(user):
    write(user.home / ".claude.json", {"numStartups": 1})
    folder = user.data / "installed-hosts" / "backups"
    for number in range(200):
        write(folder / f"settings.json.{number:08}.first", "{}")
    assert "limit, 200 copies or 256 MB: deleted 1 old one." in user.run("hooks", "install", "--harness=claude").stderr
    assert len(list(folder.iterdir())) == 200
    assert len(list(folder.glob("claude.json.*"))) == 1


def test_the_last_step_puts_memstore_on_the_path_unless_it_is_there(user):
    user.program.unlink()
    link_launcher(user, folder := user.home / "my tools")
    step = user.run("setup", "--yes", "--harness=claude").stderr.splitlines()[-1]
    found = subprocess.run(["sh", "-c", f"{step}; command -v memstore"], env=user.env, capture_output=True, text=True)
    assert found.stdout == f"{user.program}\n"
    again = user.run("setup", "--yes", "--harness=codex", env={"PATH": f"{folder}:/usr/bin:/bin"})
    assert "export PATH" not in again.stderr
