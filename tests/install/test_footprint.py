"""What is left of memstore's own files."""

import json
from pathlib import Path

import pytest

from setup_cli.base import files, paths
from setup_cli.install import footprint, receipt
from tests.install.support import install, snapshot, uninstall, whole_host


def store(*names):
    for name in names:
        files.write_private(paths.locate().in_data(name), b"x")


def test_nothing_is_left_if_nothing_was_stored(home):
    install(*whole_host(home / ".agent"))
    store("logs/memstore.log", "status/agent.json", "projects.json")
    uninstall(*whole_host(home / ".agent"))
    assert snapshot(home) == {}


@pytest.mark.parametrize("name", ["memory.db", "queue/1.json", "queue/mine.txt", "pauses.json", "config.toml"])
def test_what_the_user_stored_stays_until_a_purge(home, monkeypatch, name):
    monkeypatch.setenv("MEMSTORE_HOME", str(home / "data"))
    install(*whole_host(home / ".agent"))
    store(name)
    uninstall(*whole_host(home / ".agent"))
    assert {path.name for path in (home / "data").iterdir()} == {"folders.json", Path(name).parts[0]}
    footprint.purge(paths.locate())
    assert snapshot(home) == {}


def test_a_purge_spares_the_users_files_in_our_folder(home, monkeypatch):
    monkeypatch.setenv("MEMSTORE_HOME", str(home))
    (home / "notes").mkdir()
    (home / "notes" / "memory.db").write_text("mine")
    (home / "logs").symlink_to("notes")
    store("conversations/claude-ideas.md", "status/weekly.json")
    before = snapshot(home)
    paths.prepare(paths.locate())
    store("memory.db", "memory.db-wal", "projects.json.0a1b.tmp", "logs/memstore.log.1")
    footprint.purge(paths.locate())
    assert snapshot(home) == before


def test_a_purge_knows_every_file_that_a_conversation_leaves_in_the_users_folder(user, home, monkeypatch):
    monkeypatch.setenv("MEMSTORE_HOME", str(home))
    user.env["MEMSTORE_HOME"] = str(home)
    user.run("remember", "Deploy on Tuesdays.")
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(user.repo), "prompt": "When to deploy?"}
        user.run("hook", "--harness", "claude", stdin=json.dumps(payload))
    user.run("flush")
    assert any((home / "conversations").iterdir())
    footprint.purge(paths.locate())
    assert snapshot(home) == {}


def test_tidying_a_folder_that_we_never_used_deletes_nothing(home, monkeypatch):
    monkeypatch.setenv("MEMSTORE_HOME", str(home))
    store("logs/mine.log")
    before = snapshot(home)
    uninstall(*whole_host(home / ".agent"))
    assert snapshot(home) == before


def test_a_purge_keeps_the_receipt_of_a_host_that_is_still_installed(home):
    install(*whole_host(home / ".agent"))
    footprint.purge(paths.locate())
    assert receipt.owners(paths.locate()) == ["agent"]
