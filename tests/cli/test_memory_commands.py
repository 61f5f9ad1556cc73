"""remember, search, list, export, import and config, as typed."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from setup_cli.base import paths
from setup_cli.memory import sqlite
from setup_cli.memory.sqlite.migrations import STEPS
from setup_cli.state import status
from tests.agent import Agent, stored, texts
from tests.support import make_repo


def test_remember_then_search(user):
    memory_id = user.run("remember", "Deploys", "go through staging", "--kind", "procedure").stdout.strip()
    user.run("remember", "Deploys  go through staging", "--kind", "procedure")
    [result] = user.json("search", "how", "to", "deploy")["results"]
    assert (result["id"], result["kind"], result["source"]) == (memory_id, "procedure", "terminal")


def test_search_covers_other_projects_only_when_asked(user, tmp_path):
    user.run("remember", "Deploys go through staging", cwd=make_repo(tmp_path / "other"))
    assert user.json("search", "deploy") == {"results": []}
    assert len(user.json("search", "deploy", "--all-projects")["results"]) == 1


def test_reading_an_empty_memory_writes_nothing(user):
    for command in (["search", "x"], ["list"], ["export"], ["flush"], ["resume"], ["config", "list"]):
        user.run(*command)
    assert list(user.home.iterdir()) == []


@pytest.mark.slow
def test_the_screens(user, snapshot):
    lines = [
        {"text": "Deploys go through [bold]staging\x1b[2J", "created_at": "2026-03-01", "general": True},
        {"text": "Deploy\non Tuesdays", "created_at": "2026-03-02", "session": "s1", "project": "example.com/a/b"},
    ]
    imported = user.run("import", "jsonl", "-", stdin="\n".join(map(json.dumps, lines)))
    commands = (["list", "--all-projects"], ["search", "deploy"], ["search", "zebra"], ["config", "list"])
    screens = [done.stdout + done.stderr for done in (imported, *(user.run(*command) for command in commands))]
    assert "\n".join(screens) == snapshot


@pytest.mark.slow_cases
@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([" "], 1, "empty"),
        (["<private>x</private>"], 1, "private"),
        (["x" * 32_001], 1, "limit is 32,000"),
        (["password=hunter2x\n" * 1_700], 1, "redacted the text has 33,999 characters"),
        (["x", "--kind", "wish"], 2, "preference"),
        (["x", "--for", "team"], 1, "no team"),
    ],
)
def test_remember_refuses(user, arguments, code, cause):
    assert cause in user.run("remember", *arguments, expect=code).stderr
    assert texts(user) == []


def test_remember_says_what_it_redacted(user):
    assert "left out" in user.run("remember", "Connect to postgres://app:s3cr3tpw@db/app").stderr
    assert "s3cr3tpw" not in texts(user)[0]


def test_many_first_writers_at_once_lose_nothing(user):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: user.run("remember", f"note {number}"), range(8)))
    assert sorted(texts(user)) == [f"note {number}" for number in range(8)]


@pytest.mark.slow
def test_export_then_import_gives_the_same_store(user, tmp_path):
    user.run("remember", "--general", "Always use pnpm \u2028 咖啡")
    Agent(user, "claude").turn("One?")
    before = stored(user)
    user.run("export", "all.jsonl")
    assert (user.repo / "all.jsonl").stat().st_mode & 0o777 == 0o600
    assert "--force" in user.run("export", "all.jsonl", expect=1).stderr
    user.env["MEMSTORE_HOME"] = str(tmp_path / "second")
    for _ in range(2):
        user.run("import", "jsonl", user.repo / "all.jsonl", cwd=tmp_path)
    assert stored(user) == before


def test_import_takes_files_as_people_save_them(user):
    lines = [
        '{"text": "one", "id": 1, "created_at": "2026-03-01 12:00:00+02:00", "session": 7}',
        "",
        '{"text": "two", "id": 1}',
    ]
    (user.repo / "in.jsonl").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
    user.run("import", "jsonl", "in.jsonl")
    one, two = before = stored(user)
    assert (one["created_at"], one["session"], one["project"]) == ("2026-03-01T10:00:00.000Z", "7", str(user.repo))
    assert two["text"] == "two"
    assert "2 more were here already" in user.run("import", "jsonl", "in.jsonl").stderr
    assert stored(user) == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "line 2: It is not JSON"),
        (b'{"body": "x"}', 'line 2: It needs to be an object with a "text"'),
        (b'{"text": "x", "created_at": "01/02/2026"}', "01/02/2026 is ambiguous"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b"[" * 2_000_000, "line 2: It is longer than"),
    ],
    ids=range(5),
)
def test_one_bad_line_is_named_and_nothing_is_imported(user, line, cause):
    (user.repo / "in.jsonl").write_bytes(b'{"text": "good"}\n' + line)
    assert cause in user.run("import", "jsonl", "in.jsonl", expect=1).stderr
    assert texts(user) == []


def test_a_missing_file_is_named(user):
    assert "nowhere.jsonl: No such file" in user.run("import", "jsonl", "nowhere.jsonl", expect=1).stderr


def test_a_newer_store_is_left_alone(user):
    user.run("remember", "anything")
    assert len(STEPS) == sqlite.SCHEMA_VERSION
    with sqlite3.connect(user.data / "memory.db") as store:
        assert store.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        store.execute("PRAGMA user_version = 999")
    assert "newer memstore" in user.run("remember", "more", expect=1).stderr


@pytest.fixture
def config_file(user):
    user.run("config", "set", "capture", "off")
    return Path(paths.locate().config_file)


def test_config_set_keeps_the_rest_of_the_file(user, config_file):
    config_file.write_bytes(b'\xef\xbb\xbf# mine\r\ncapture = "OFF"  # why\r\n')
    user.run("config", "set", "recall", "first")
    assert config_file.read_bytes() == b'\xef\xbb\xbf# mine\r\ncapture = "OFF"  # why\r\nrecall = "first"\r\n'
    assert user.run("config", "get", "capture").stdout == "off\n"
    assert user.run("config", "get", "recall", env={"MEMSTORE_RECALL": "every"}).stdout == "every\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("capture = false\ncolour = 1", "'colour'"),
        ("capture = false\nrecall = 9", "recall is 9"),
        ("capture = fal", "line 1"),
    ],
)
def test_a_bad_config_is_named_and_does_not_turn_capture_back_on(user, config_file, content, cause):
    config_file.write_text(content + "\n")
    assert cause in user.run("config", "list", expect=1).stderr
    Agent(user, "claude").turn("Whisper?")
    assert cause in status.last_hook(paths.locate(), "claude")["warning"]
    assert texts(user) == []


def test_this_folder_at_the_top_is_said_to_mean_the_project(user):
    (user.repo / "web").mkdir()
    assert "all of the project" in user.run("remember", "In this folder, always use tabs").stderr
    assert "all of the project" not in user.run("remember", "In this folder, use spaces", cwd=user.repo / "web").stderr
    assert "all of the project" not in user.run("remember", "Always use pnpm").stderr
