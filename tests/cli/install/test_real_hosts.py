"""What the real hosts make of the files that setup writes."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import rig
from tests.cli.install.machine import install, read, write
from tests.rig import programs

pytestmark = pytest.mark.real

BLANKET_APPROVALS = ("--allowedTools", "--dangerously-bypass-approvals", "--yolo", "--allow-all-tools")
# A prefix shows that the manifest was read.
SKILL_PREFIXES = {"claude": "memstore:", "codex": "memstore:", "gemini": "", "copilot": ""}


def set_up(user, host):
    install(user, host)
    if host == "codex":
        rig.trust_codex_hooks(user.home, user.repo)
    if host == "gemini":
        rig.trust_gemini_folder(user.home, user.repo)


def drive(user, host, *steps):
    turn = rig.drive(host, "Hello", *steps, home=user.home, cwd=user.repo)
    user.run("flush")
    return turn


def drop_blanket_approval(patch, host):
    original = rig.HOSTS[host].command

    def command(run):
        argv, env = original(run)
        return [word for word in argv if not word.startswith(BLANKET_APPROVALS)], env

    patch.setattr(rig.HOSTS[host], "command", command)


@pytest.mark.parametrize("host", rig.HOSTS)
def test_skills_load_and_all_tools_but_forgetting_are_pre_approved(user, host, monkeypatch):
    set_up(user, host)
    user.run("remember", "The staging port is 61873")
    forget = rig.McpCall("forget_memory", {"id": user.json("search", "staging")["results"][0]["id"]})
    search = rig.McpCall("search_memory", {"query": "staging port"})
    with monkeypatch.context() as patch:
        drop_blanket_approval(patch, host)
        turn = drive(user, host, search, rig.McpCall("remember_memory", {"text": "The mascot is an okapi"}), forget)
    assert (SKILL_PREFIXES[host] + "memstore-guide" in turn.sent(0)) == (host != "codex")
    assert "Keep something in memory" not in turn.sent(0)  # A command is for the user to start.
    assert "61873" not in turn.sent(0)
    assert "61873" in turn.sent(1)
    assert user.json("search", "okapi")["results"]
    assert "61873" in user.run("export").stdout
    # The same call does forget once it is approved.
    drive(user, host, forget)
    assert "61873" not in user.run("export").stdout


def test_copilot_s_approval_hook_neither_allows_nor_denies_once_the_launcher_is_gone(user):
    set_up(user, "copilot")
    # The MCP server has to keep working, or no approval would be asked for.
    servers = user.home / ".copilot" / "mcp-config.json"
    link, user.program = user.program, user.program.resolve()
    write(servers, servers.read_text().replace("${HOME}/.local/bin/memstore", str(user.program)))
    link.unlink()
    remember = rig.McpCall("remember_memory", {"text": "The mascot is an okapi"})
    with pytest.MonkeyPatch.context() as patch:
        drop_blanket_approval(patch, "copilot")
        drive(user, "copilot", remember)
        assert "okapi" not in user.run("export").stdout
    drive(user, "copilot", remember)
    assert "okapi" in user.run("export").stdout


def test_claude_validates_the_manifest(user):
    install(user, "claude")
    command = ["claude", "plugin", "validate", "--strict", str(user.home / ".claude" / "skills" / "memstore")]
    with programs.started(command, home=user.home, cwd=user.repo, stdout=subprocess.PIPE) as claude:
        output = claude.communicate()[0]
    assert claude.returncode == 0, output


def test_setup_while_claude_rewrites_its_file(user):
    state, added, is_over = user.home / ".claude.json", [], threading.Event()

    def add_server():
        name = f"notes{len(added)}"
        command = ["claude", "mcp", "add", "--scope", "user", name, "--", "notes-mcp"]
        with programs.started(command, home=user.home, cwd=user.repo, stdout=subprocess.DEVNULL) as claude:
            assert claude.wait() == 0
        added.append(name)

    def keep_adding():
        while not is_over.is_set():
            add_server()

    add_server()
    with ThreadPoolExecutor() as pool:
        claude = pool.submit(keep_adding)
        try:
            for _ in range(2):
                user.run("setup", "--yes", "--harness=claude")
                assert "memstore" in read(state)["mcpServers"]
                user.run("uninstall", "--yes")
                assert "memstore" not in read(state)["mcpServers"]
            user.run("setup", "--yes", "--harness=claude")
        finally:
            is_over.set()
        claude.result()

    assert len(added) > 1
    assert sorted(read(state)["mcpServers"]) == sorted([*added, "memstore"])


def test_doctor_follows_codex_s_trust(user):
    def trust():
        checks = user.json("doctor", env={"PATH": rig.PATH})["checks"]
        return next(check["message"] for check in checks if check["id"] == "trusted")

    install(user, "codex")
    rig.trust_codex_hooks(user.home, user.repo)
    assert trust() == "Codex trusts the hooks."
    path = user.home / ".codex" / "hooks.json"
    hooks = read(path)
    hooks["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 11
    write(path, hooks)
    assert "changed since you trusted" in trust()
    install(user, "codex")
    assert trust() == "Codex trusts the hooks."
