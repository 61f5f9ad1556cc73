"""Each test causes one fault and sees doctor name it."""

import json
import sys

import pytest

from setup_cli import paths
from setup_cli.capture import status as hook_status
from setup_cli.errors import MemstoreError
from setup_cli.hosts import named, rpc
from setup_cli.install import site
from tests.setup.machine import HOOK_FILES, NAMES, add_agents, add_program, install, merge, read, screen, tree, write

CODEX_EVENTS = "session_start user_prompt_submit post_tool_use stop interrupt pre_compact session_end"


def problems(user, **options):
    """Each check that did not pass, by id."""
    done = user.run("doctor", "--json", expect=None, **options)
    report = json.loads(done.stdout)
    found = {check["id"]: check for check in report["checks"] if check["status"] != "ok"}
    failed = any(check["status"] == "fail" for check in found.values())
    assert (report["ok"], done.returncode) == (not failed, int(failed))
    assert all(check["fix"] for check in found.values())
    return found


def statuses(user, **options):
    return {name: check["status"] for name, check in problems(user, **options).items()}


def append(path, text):
    path.write_text(path.read_text() + text)


def record_codex_trust(user, extra=""):
    for event in CODEX_EVENTS.split():
        key = f"{user.home}/.codex/hooks.json:{event}:0:0"
        append(user.home / ".codex/config.toml", f'\n[hooks.state."{key}"]\ntrusted_hash = "sha256:0"\n{extra}')


def trust_in_gemini(user, rules=None):
    write(user.home / ".gemini/trustedFolders.json", rules or {str(user.repo): "TRUST_FOLDER"})


def test_a_healthy_machine_is_calm_and_stays_untouched(user, snapshot):
    install(user, *NAMES)
    record_codex_trust(user)
    trust_in_gemini(user)
    before = tree(user.home)
    assert screen(user, user.run("doctor")) == snapshot
    checks = user.json("doctor")["checks"]
    assert {tuple(check) for check in checks} == {("id", "harness", "status", "message", "fix")}
    for name in NAMES:
        ids = {check["id"] for check in checks if check["harness"] == name}
        assert ids == {"installed", "current", "trusted", "enabled", "hook", "mcp", "last-hook"}
    assert tree(user.home) == before


def test_the_screen_gives_each_problem_its_fix(user, snapshot):
    add_agents(user, "cursor")
    install(user, "claude", "codex")
    merge(user.home / ".claude/settings.json", disableAllHooks=True)
    assert screen(user, user.run("doctor", expect=1)) == snapshot


def test_nothing_set_up(user):
    before = tree(user.home)
    assert statuses(user) == {"setup": "fail"}
    assert tree(user.home) == before


def test_entries_erased_by_a_host_are_named_and_the_fix_works(user):
    install(user, "claude")
    path = user.home / ".claude/settings.json"
    merge(path, hooks={event: groups for event, groups in read(path)["hooks"].items() if event != "Stop"})
    assert "hooks for Stop are missing" in problems(user)["installed"]["message"]
    install(user, "claude")
    merge(user.home / ".claude.json", mcpServers={})
    assert "MCP server is missing" in problems(user)["installed"]["message"]
    install(user, "claude")
    assert not problems(user)


def test_a_broken_file_is_named_with_its_line(user):
    install(user, "claude")
    path = user.home / ".claude/settings.json"
    write(path, "\n// mine\n" + path.read_text())
    (problem,) = problems(user).values()
    assert problem["status"] == "fail"
    assert "settings.json, line 2" in problem["message"]


def test_a_missing_skill_is_out_of_date(user):
    install(user, "copilot")
    (user.home / ".copilot/skills/memstore-recall/SKILL.md").unlink()
    assert statuses(user) == {"current": "warn"}


def test_a_launcher_that_is_gone(user):
    install(user, "claude")
    link, user.program = user.program, user.program.resolve()
    link.unlink()
    found = problems(user)
    assert all(str(link) in found[check]["message"] and found[check]["status"] == "fail" for check in ("hook", "mcp"))


def test_a_hook_that_needs_the_terminal_s_path(user):
    install(user, "cursor")
    path = user.home / ".cursor/hooks.json"
    write(path, path.read_text().replace(str(user.program), "memstore"))
    assert statuses(user, env={"PATH": f"{user.program.parent}:/usr/bin:/bin"})["hook"] == "fail"


@pytest.mark.parametrize(
    ("name", "file", "values", "words"),
    [
        ("claude", "home/.claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("claude", "repo/.claude/settings.local.json", {"disableAllHooks": True}, "settings.local.json"),
        ("codex", "home/.codex/hooks.json", {"version": 1}, "'version'"),
        ("gemini", "home/.gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini", "repo/.gemini/settings.json", {"hooksConfig": {"disabled": ["memstore"]}}, "hooksConfig.disabled"),
        ("gemini", "home/.gemini/settings.json", {"mcp": {"allowed": ["corp"]}}, "mcp.allowed"),
        ("gemini", "home/.gemini/mcp-server-enablement.json", {"memstore": {"enabled": False}}, "disabled"),
        ("cursor", "home/.cursor/hooks.json", {"$schema": "https://example.com/hooks"}, "//"),
        ("copilot", "repo/.claude/settings.local.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("copilot", "home/.copilot/settings.json", {"disabledMcpServers": ["memstore"]}, "disabled"),
    ],
)
def test_off_switches(user, tmp_path, name, file, values, words):
    install(user, name)
    merge(tmp_path / file, **values)
    problem = problems(user)["enabled"]
    assert (problem["harness"], problem["status"]) == (name, "fail")
    assert words in problem["message"]


def test_a_project_can_switch_claude_s_hooks_back_on(user):
    install(user, "claude")
    merge(user.home / ".claude/settings.json", disableAllHooks=True)
    merge(user.repo / ".claude/settings.json", disableAllHooks=False)
    assert not problems(user)


def test_gemini_follows_the_longest_trust_rule(user):
    install(user, "gemini")
    assert statuses(user) == {"trusted": "warn"}
    trust_in_gemini(user, {str(user.home): "TRUST_PARENT"})
    assert not problems(user)
    trust_in_gemini(user, {str(user.repo.parent): "TRUST_FOLDER", str(user.repo): "DO_NOT_TRUST"})
    assert statuses(user) == {"trusted": "warn"}


def test_codex_trust_is_read_from_its_config_when_codex_is_absent(user):
    install(user, "codex")
    assert statuses(user) == {"trusted": "warn"}
    record_codex_trust(user)
    assert not problems(user)


def test_codex_off_switches(user):
    install(user, "codex")
    config = user.home / ".codex/config.toml"
    original = config.read_text()
    append(config, "\n[features]\nhooks = false\n")
    assert statuses(user) == {"enabled": "fail"}
    config.write_text(original)
    record_codex_trust(user, "enabled = false\n")
    assert statuses(user) == {"enabled": "fail"}


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        ({"hooks": [{"command": "memstore hook", "trustStatus": "modified"}]}, "warn", "changed since"),
        ({"hooks": [], "warnings": ["unknown field `version`"]}, "fail", "unknown field"),
        (None, "warn", "could not be asked"),
    ],
)
def test_codex_s_own_answer_outranks_its_config(user, answer, status, words):
    install(user, "codex")
    record_codex_trust(user)
    first, second = json.dumps({"id": 1, "result": {}}), json.dumps({"id": 2, "result": {"data": [answer]}})
    add_program(user, "codex", f"read _; echo '{first}'; read _; read _; echo '{second}'")
    problem = problems(user)["trusted"]
    assert problem["status"] == status
    assert words in problem["message"]


def test_a_silent_child_is_given_up_on(monkeypatch):
    monkeypatch.setattr(rpc, "DEADLINE_SECONDS", 0.2)
    with pytest.raises(MemstoreError, match="no answer"):
        rpc.converse([sys.executable, "-c", "import time; time.sleep(600)"], [{"id": 1}], {})


def test_the_last_hook_and_its_warning(user):
    install(user, "claude")
    payload = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(user.repo), "source": "startup"}
    user.run("hook", "--harness", "claude", stdin=json.dumps(payload))
    assert "Last hook just now" in user.run("doctor").stdout
    user.run("hook", "--harness", "claude", stdin="not JSON")
    assert statuses(user) == {"last-hook": "warn"}


def test_the_store_is_counted_and_its_damage_named(user):
    install(user, "claude")
    user.run("remember", "Deploys happen on Tuesdays")
    assert "1 memory in" in user.run("doctor").stdout
    (user.data / "memory.db").write_bytes(b"not a database" * 500)
    assert statuses(user)["store"] == "fail"


def test_settings_and_pauses(user):
    install(user, "claude")
    assert statuses(user, env={"MEMSTORE_CAPTURE": "off"}) == {"settings": "warn"}
    assert statuses(user, env={"MEMSTORE_RECALL": "sometimes"}) == {"settings": "fail"}
    user.run("pause")
    assert statuses(user) == {"paused": "warn"}


@pytest.mark.parametrize("name", ["codex", "gemini", "cursor", "copilot"])
def test_a_byte_order_mark_that_the_host_rejects(user, name):
    path = user.home / HOOK_FILES[name]
    write(path, "\ufeff{}")
    install(user, name)
    assert "byte order mark" in problems(user)["enabled"]["message"]


@pytest.mark.parametrize(
    ("name", "constant", "file", "policy"),
    [
        ("claude", "MANAGED", "managed-settings.d/corp.json", '{"allowManagedHooksOnly": true}'),
        ("codex", "REQUIREMENTS", "requirements.toml", "allow_managed_hooks_only = true"),
    ],
)
def test_an_admin_s_policy(user, tmp_path, monkeypatch, name, constant, file, policy):
    install(user, name)
    config, path = named(name).config, tmp_path / "etc" / file
    write(path, policy)
    monkeypatch.setattr(config.checks, constant, path if constant == "REQUIREMENTS" else tmp_path / "etc")
    (failure,) = [found for found in config.check(site.current(paths.locate())) if found.status == "fail"]
    assert str(path) in failure.message


def test_a_stuck_queue(user):
    install(user, "claude")
    hook_status.record_worker(paths.locate(), "The disk is full.")
    assert not problems(user)
    write(user.data / "queue" / "1.json", {})
    assert "The disk is full" in problems(user)["queue"]["message"]


def test_a_hook_that_uses_another_memory(user, tmp_path):
    other = {"MEMSTORE_HOME": str(tmp_path / "other")}
    user.run("remember", "Deploys happen on Tuesdays", env=other)
    install(user, "cursor")
    path = user.home / HOOK_FILES["cursor"]
    write(path, path.read_text().replace(str(user.program), f"MEMSTORE_HOME={tmp_path}/other {user.program}"))
    assert f"uses the memory in {tmp_path}/other" in problems(user)["hook"]["message"]
