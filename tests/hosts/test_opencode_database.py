"""Importing from OpenCode's database. The real program's is read in `tests/real`."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from setup_cli.cli.memory.import_sessions import import_sessions
from setup_cli.hosts.opencode import database as opencode_database
from tests.agent import texts
from tests.hosts.player import Player

SCHEMA = """
    CREATE TABLE session (id, parent_id, directory, permission, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data);
"""


@pytest.fixture
def database(home):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    return path


def add(database, folder, session, *messages, parent=None):
    now = int(time.time() * 1000)
    with closing(sqlite3.connect(database)) as db, db:
        db.executescript(SCHEMA.replace("TABLE", "TABLE IF NOT EXISTS"))
        db.execute("INSERT INTO session VALUES (?, ?, ?, NULL, ?, ?)", (session, parent, str(folder), now, now))
        for number, (data, *parts) in enumerate(messages):
            message = f"{session}-{number}"
            db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (message, session, now + number, json.dumps(data)))
            db.executemany(
                "INSERT INTO part VALUES (?, ?, ?)", [(n, message, json.dumps(p)) for n, p in enumerate(parts)]
            )


def text(words, **more):
    return {"type": "text", "text": words, **more}


def test_only_the_users_words_and_the_answer_are_imported(user, database):
    asked, answered = {"role": "user", "summary": {"diffs": []}}, {"role": "assistant", "time": {"completed": 1}}
    edit = {"type": "tool", "tool": "edit", "state": {"status": "completed", "input": {"filePath": "db.py"}}}
    add(
        database,
        user.repo,
        "main",
        (asked, text("Which port?"), text("The text of a file.", synthetic=True)),
        (answered, {"type": "reasoning", "text": "I wonder."}, edit, text("Port 61873.")),
        (asked, {"type": "compaction"}),
        (answered | {"summary": True}, text("A summary.")),
        ({"role": "assistant", "time": {}}, text("Still being writ")),
    )
    add(database, user.repo, "child", (asked, text("Always use tabs.")), parent="main")

    user.run("import", "sessions", "--yes")
    user.run("import", "sessions", "--yes")

    assert texts(user) == ["Asked: Which port?\nAnswered: Port 61873.\nFiles changed: db.py"]


def test_a_commands_template_states_no_rule(user, database, home):
    template = "---\r\ndescription: Translate\r\n---\r\nTranslate $ARGUMENTS.\r\n\r\nAlways answer in French.\r\n"
    (user.repo / ".opencode/commands").mkdir(parents=True)
    (user.repo / ".opencode/commands/tr.md").write_bytes(template.encode("utf-8-sig"))
    prompts = ("Translate hello.\n\nAlways answer in French.", "Always use pnpm here, never npm.")
    add(database, user.repo, "main", *(({"role": "user"}, text(prompt)) for prompt in prompts))

    user.run("import", "sessions", "--yes")

    assert [each for each in texts(user) if not each.startswith("Asked")] == [prompts[1]]


def test_what_was_said_with_capture_off_is_not_imported(user, database):
    user.run("hooks", "install", "--harness", "opencode")
    player = Player(user, "opencode")
    user.run("config", "set", "capture", "off")
    player.turn("My diagnosis is offrecord-77.", steps=player.script["steps"][:-1])
    add(database, user.repo, player.script["session"], ({"role": "user"}, text("My diagnosis is offrecord-77.")))
    user.run("config", "set", "capture", "on")
    player.turn("", steps=player.script["steps"][-1:])

    assert texts(user) == []
    user.run("import", "sessions", "--yes")
    assert texts(user) == []


def test_a_database_of_another_shape_is_named(user, database):
    with closing(sqlite3.connect(database)) as db:
        db.execute("CREATE TABLE conversation (id)")

    assert "opencode.db" in user.run("import", "sessions", "--yes", expect=None).stderr


def test_a_conversation_is_read_once_until_it_changes(user, database, monkeypatch):
    add(database, user.repo, "main", ({"role": "user"}, text("Which port?")))
    readings, rows = [], opencode_database.rows
    monkeypatch.setattr(opencode_database, "rows", lambda *where: readings.append(where) or rows(*where))
    import_sessions(yes=True)
    assert len(readings) == 1

    with closing(sqlite3.connect(database)) as db, db:
        db.execute("INSERT INTO message VALUES ('later', 'main', ?, ?)", (time.time() * 1000 + 9, '{"role": "user"}'))
        db.execute("INSERT INTO part VALUES (0, 'later', ?)", (json.dumps(text("And which host?")),))
    import_sessions(yes=True)
    assert any("And which host?" in each for each in texts(user))
