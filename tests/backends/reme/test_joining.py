import json

import pytest

from setup_cli.base import paths, projects
from setup_cli.base.contexts import Contexts, Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings.options import OPTIONS
from tests.agent import Agent, texts
from tests.backends.reme import fake
from tests.backends.reme.support import checks, complete_turn
from tests.support import make_repo


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


@pytest.mark.slow
def test_setup_needs_no_sign_in_and_says_what_reme_cannot_do(user, server, tmp_path):
    said = user.run("setup", f"{server.url}/mcp", "--harness", "claude", "--yes", cwd=tmp_path).stderr
    for words in ("Using ReMe 0.4.2.0", "all projects", "advice or ratings", "projects apart", "erase its transcripts"):
        assert words in said
    assert [job for job, _ in server.requests] == ["health_check"]
    assert user.json("whoami") == {"context": f"reme@127.0.0.1:{server.port}", "servers": [], "reme": server.url}
    assert "stays there" in user.run("uninstall", "--purge", "--yes").stderr
    assert not list(user.home.rglob("*memstore*"))


def test_wrong_addresses_and_flags(server, run, home):
    assert "no orgs" in run("join", server.url, "--org", "acme", expect=2)
    assert "https://" in run("join", "http://reme.example.com:2333", expect=1)
    server.stop()
    assert "server is running" in run("join", server.url, expect=1)
    assert not list(home.iterdir())


def test_projects_narrows_it_and_a_team_keeps_its_own(user, server, run, tmp_path):
    folders = paths.locate()
    ours, teams, other = (make_repo(tmp_path / name) for name in ("work/ours", "work/teams", "other"))

    def contexts():
        return [Contexts(folders).name_of(projects.at(folders, str(repo)))[:4] for repo in (ours, teams, other)]

    joined = Contexts(folders)
    joined.add(Team("https://team.example.com", "acme", "1", "dev@example.com", [str(teams)]))
    joined.save()
    run("join", server.url)
    assert contexts() == ["reme", "team", "reme"]
    run("join", server.url, "--projects", tmp_path / "work")
    run("login", server.url)
    assert contexts() == ["reme", "team", "loca"]


def test_a_project_that_is_kept_local_is_never_mentioned(user, reme, run):
    run("context", "use", "local")
    reme.requests.clear()
    Agent(user, "claude").turn("Which port?")
    for command in (["remember", "Lunch is at noon"], ["search", "lunch"], ["flush"]):
        run(*command)
    assert not reme.requests
    assert len(texts(user)) == 2
    run("context", "use", "reme")
    assert f"* reme@127.0.0.1:{reme.port}" in run("context", "list")


def test_commands_say_what_reme_has_no_part_in(user, reme, run):
    Agent(user, "claude").turn("Which port?")
    assert "ReMe keeps no advice or ratings" in run("outcome", "good")
    for command in ("list", "export"):
        said = run(command)
        assert "Which port?" in said
        assert "ReMe's own notes are not included" in said


def test_leaving_loses_nothing_unless_told_to(reme, run):
    complete_turn("one")
    run("config", "set", "shutdown_timeout", "0.1")
    gate = reme.hang("health_check")
    assert "--discard-unsent" in run("context", "remove", "reme", expect=1)
    assert "Not sent: 1 write" in run("logout")
    assert json.loads(run("context", "list", "--json"))["current"] == "local"
    gate.set()
    run("join", reme.url)
    run("flush")
    assert reme.said() == ["one", "Done."]

    complete_turn("two")
    reme.stop()
    assert "Deleted without being sent" in run("context", "remove", "reme", "--discard-unsent")
    reme.start()
    run("join", reme.url)
    run("flush")
    assert len(reme.batches) == 1


def test_the_plugins_settings_are_imported(server, run, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    run("config", "set", "recall_limit", "3")
    given = {"recall_limit": 9, "timezone": "Europe/Paris", "auto_recall": False, "context_max_chars": 500}
    given |= {"recall_timeout": 11, "colour": 1, "mcp_url": f"{server.url}/mcp", "api_url": ""}
    write(tmp_path / "claude/reme/config.json", "\ufeff" + json.dumps(given, indent=1).replace("\n", "\r\n"))
    said = run("join", server.url)
    assert "recall_timeout is 11" in said
    assert "'colour' is not one" in said
    assert "another address" not in said
    values = {name: found["value"] for name, found in json.loads(run("config", "list", "--json"))["settings"].items()}
    wanted = {"recall_limit": 3, "timezone": "Europe/Paris", "auto_recall": False, "context_max_chars": 500}
    assert values.items() >= (wanted | {"recall_timeout": 5}).items()


@pytest.mark.parametrize(("text", "words"), [("{", "cannot be read as UTF-8 JSON"), ("[]", "not a JSON object")])
def test_a_broken_plugin_config_is_named(server, run, home, text, words):
    write(home / ".claude/reme/config.json", text)
    assert words in run("join", server.url)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("auto_recall", [True, False], ["maybe"]),
        ("auto_memory", [True, False], [2]),
        ("recall_limit", [1, 2.0, 500], [0, -1, 1.5, True]),
        ("memory_interval", [1, 500], [0]),
        ("context_max_chars", [1, 10**7], [0]),
        ("recall_min_score", [0, 1e-07, 12.5], [-0.1, "nan", "inf"]),
        ("recall_timeout", [0.01, 10], [0, 10.1]),
        ("request_timeout", [0.01, 600], [0, 601]),
        ("shutdown_timeout", [0.01, 2], [0, 2.1]),
        ("timezone", ["UTC", "America/New_York"], ["Mars/Base", "", "../x", "Europe", 8]),
    ],
)
def test_bounds(name, good, bad):
    assert [OPTIONS[name].parse(value, name) for value in good] == good
    for value in bad:
        with pytest.raises(MemstoreError, match=name):
            OPTIONS[name].parse(value, name)


def test_doctor_follows_remes_health_and_queue(reme, run):
    assert [checks(run)[name]["status"] for name in ("reme", "reme-queue")] == ["ok", "ok"]
    reme.faults["auto_memory"] = fake.failure("AuthenticationError: Error code: 401")
    complete_turn("one")
    run("flush", expect=1)
    reme.faults["health_check"] = {"success": True, "metadata": {"health": {"healthy": False}}}
    found = checks(run)
    assert "not healthy" in found["reme"]["message"]
    assert found["reme-queue"]["status"] == "warn"
    assert "401" in found["reme-queue"]["message"]
    reme.stop()
    assert "reme start" in checks(run)["reme"]["fix"]


HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "python /opt/reme/hooks/auto_memory.py"}]}]}}


@pytest.mark.parametrize(
    ("settings", "its_own", "is_recording"),
    [
        ({"enabledPlugins": {"reme@reme-marketplace": True}}, {}, True),
        (HOOK, {}, True),
        ({"enabledPlugins": {"reme@reme-marketplace": True}}, {"auto_memory": False}, False),
        ({"enabledPlugins": {"reme@reme-marketplace": False, "remember@tools": True}}, {}, False),
    ],
)
def test_doctor_warns_of_remes_own_plugin(reme, run, home, settings, its_own, is_recording):
    write(home / ".claude/settings.json", json.dumps(settings))
    write(home / ".claude/reme/config.json", json.dumps(its_own))
    assert ("reme-plugin" in checks(run)) == is_recording
