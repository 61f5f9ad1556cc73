"""Stores that the first format left in a bad state are put right, with nothing deleted."""

import json
import os
import sqlite3
import time

import pytest

from setup_cli.addons import file_records
from setup_cli.base import clock, files, paths
from setup_cli.memory import postgres, reindexing, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.sqlite import migrations
from setup_cli.worker.progress import Progress
from setup_cli.worker.turns import Turns
from tests.agent import stored
from tests.backends.team.support import join
from tests.base.projects.conftest import STARTER, work, workers_started  # noqa: F401
from tests.support import git

DAY = 24 * 3600


def days_ago(days):
    return clock.stamp(time.time() - days * DAY)


def add(database, text, project, *, kind="note", session="", source="terminal", at=None):
    """As the first format's writer did."""
    key, at = stable_id(project, "me", text), at or days_ago(1)
    [(seq,)] = database.execute(
        "INSERT INTO episodes (org, author, id, audience, project, kind, source, session, created_at, size, text) "
        "VALUES ('', '', ?, 'me', ?, ?, ?, ?, ?, 3, ?) RETURNING seq",
        [key, project, kind, source, session, at, text],
    )
    if kind != "superseded":
        terms, scopes = Terms(text).indexed(), Engine(database, Viewer()).scopes(["me"], [project, None])
        if isinstance(database, sqlite.SQLiteDatabase):
            sql = "INSERT INTO episode_index (rowid, terms, scopes) VALUES (?, ?, ?)"
            database.execute(sql, [seq, " ".join(terms), " ".join(scopes)])
        else:
            database.index(seq, terms, scopes)
    return key


@pytest.fixture
def old_store(monkeypatch):
    folders = paths.locate()
    paths.prepare(folders)
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", migrations.STEPS[:2])
        database = sqlite.open_for_writing(folders.database)
    yield database
    database.close()


def old_history(checkouts):
    """Each checkout is given with the days since it was made and since it got its present name, and its names."""
    history = {}
    for checkout, (made, renamed, *names) in checkouts.items():
        for file, days in (("description", made), ("config", renamed)):
            os.utime(checkout / ".git" / file, (time.time() - days * DAY,) * 2)
        history[str(checkout)] = {"born": (checkout / ".git/description").stat().st_mtime_ns, "names": names}
    files.write_json(paths.locate().in_data("projects.json"), history)


def old_transcript(user, session, folder):
    path = user.home / f"{session}.jsonl"
    row = {"type": "user", "message": {"content": "Hi"}, "cwd": str(folder), "sessionId": session, "uuid": "1"}
    path.write_text(json.dumps(row) + "\n")
    Progress("claude", Turns(session), transcript=str(path)).save(paths.locate())


@pytest.mark.slow
def test_merged_clones_are_untangled_as_far_as_there_is_evidence(old_store, work, user):  # noqa: F811
    mill, quay = work.clone("mill", "example.com/me/mill"), work.clone("quay", "example.com/me/quay")
    old_history({mill: (30, 10, "example.com/me/mill", STARTER), quay: (20, 5, "example.com/me/quay", STARTER)})
    add(old_store, "mill: before the other was cloned", STARTER, at=days_ago(25))
    add(old_store, "quay: after the other had left", STARTER, at=days_ago(7))
    add(old_store, "mill: by its transcript", STARTER, kind="conversation", session="s1", at=days_ago(15))
    old_transcript(user, "s1", mill)
    add(old_store, "quay: its session went on", STARTER, kind="conversation", session="s2", at=days_ago(15))
    add(old_store, "quay: under the new name", "example.com/me/quay", kind="conversation", session="s2")
    add(old_store, "either", STARTER, at=days_ago(15))

    for checkout in (mill, quay):
        assert {text.partition(":")[0] for text in work.texts(checkout)} == {checkout.name}
    assert (len(work.texts(mill)), len(work.texts(quay)), len(stored(user))) == (2, 3, 6)
    [finding] = [each for each in user.json("doctor", cwd=mill, expect=1)["checks"] if each["id"] == "project"]
    assert f"memstore project merge {STARTER}" in finding["fix"]
    user.run("forget", "--project", ".", "--yes", cwd=quay)
    assert len(stored(user)) == 3


def test_an_instruction_file_goes_with_the_clone_that_it_was_read_in(old_store, work, user):  # noqa: F811
    mill, quay = work.clone("mill", "example.com/me/mill"), work.clone("quay", "example.com/me/quay")
    old_history({mill: (30, 10, "example.com/me/mill", STARTER), quay: (20, 5, "example.com/me/quay", STARTER)})
    add(old_store, "The quay's guide", STARTER, kind="document", session="file:1", source="CLAUDE.md")
    entry = {"path": str(quay / "CLAUDE.md"), "digest": "", "session": "file:1", "context": "local"}
    files.write_json(file_records.path(paths.locate(), "starter", STARTER), {"CLAUDE.md": entry})
    user.run("upgrade", "--refresh-only")
    assert old_store.execute("SELECT project FROM episodes") == [("example.com/me/quay",)]
    work.agent(quay).start()  # The file has gone since.
    assert stored(user) == []


@pytest.mark.slow
def test_the_only_heir_of_a_name_takes_all_of_it_and_its_team(old_store, work, user, live_server):  # noqa: F811
    join(user, live_server, "jo@example.com", patterns=())
    heir, one, other = (work.clone(name, f"example.com/me/{name}") for name in ("heir", "one", "other"))
    old_history(
        {
            heir: (9, 8, "example.com/me/heir", "example.com/me/before"),
            one: (9, 8, "example.com/me/one", STARTER),
            other: (9, 8, "example.com/me/other", STARTER),
        }
    )
    contexts = paths.locate().in_data("contexts.json")
    chosen = dict.fromkeys(("example.com/me/before", STARTER), user.team.name)
    files.write_json(contexts, {**files.read_json(contexts), "version": 1, "chosen": chosen})
    add(old_store, "Never lose me", "example.com/me/before", kind="preference")

    assert "Never lose me" in work.agent(heir).start()  # No writer has migrated the store yet.
    assert old_store.version() == 2
    for _ in ("before the move", "after it"):
        used = [user.json("context", "list", cwd=each)["current"] for each in (heir, one, other)]
        assert used == [user.team.name, "local", "local"]
        user.run("flush")
    assert [each["project"] for each in stored(user)] == ["example.com/me/heir"]


def test_folders_under_a_dotfiles_home_get_their_own_conversations(old_store, work, user):  # noqa: F811
    git(user.home, "init")
    old_history({user.home: (9, 9, str(user.home))})
    for name in ("taxes", "poems"):
        (user.home / name).mkdir()
        add(old_store, f"About {name}", str(user.home), kind="conversation", session=name)
        old_transcript(user, name, user.home / name)
    add(old_store, "From the terminal", str(user.home))
    assert [work.texts(user.home / name) for name in ("taxes", "poems", ".")] == [
        ["About taxes"],
        ["About poems"],
        ["From the terminal"],
    ]


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.real)])
def old_database(request, monkeypatch):
    if request.param == "sqlite":
        return request.getfixturevalue("old_store")
    import psycopg

    url = request.getfixturevalue("postgres_url")
    database = postgres.PostgresDatabase(psycopg.connect(url, autocommit=True, cursor_factory=psycopg.RawCursor))
    with monkeypatch.context() as patch:
        patch.setattr(postgres, "STEPS", postgres.STEPS[:2])
        database.migrate()
    request.addfinalizer(database._connection.close)
    return database


def test_rules_tasks_summaries_and_origins_are_migrated(old_database):
    for days, text, kind in (
        (9, "Never use any in TypeScript", "superseded"),
        (8, "Always use TypeScript", "preference"),
        (7, "Always use npm", "superseded"),
        (6, "Always use yarn", "preference"),
    ):
        add(old_database, text, "app", kind=kind, at=days_ago(days))
    at = days_ago(5)
    turn = add(old_database, "Asked: No, never do so", "app", kind="conversation", session="s1", source="codex", at=at)
    add(old_database, "No, never do so", "(general)", kind="correction", session="s1", source="codex", at=at)
    add(old_database, "Stored by the agent", "app", session="s1", source="codex", at=days_ago(4))
    period = "2026-01-01T00:00:00.000Z"
    add(old_database, f"Ship\nSoon\nStatus: active\nProject: app\nActive: {period}", "(general)", kind="task")
    summary = "Old (task summary)\nIt ended\n- Far away (id 0123456789abcdef, 2026-01-02T03:04, session …89abcdef)"
    add(old_database, summary, "app", kind="summary", session="task:1")

    old_database.migrate()

    engine = Engine(old_database, Viewer())
    found = {each["text"].partition("\n")[0]: each for each in engine.export(Selection())}
    assert "Never use any in TypeScript" in [each["text"] for each in engine.search("TypeScript", ["app"], 5)]
    assert found["Always use npm"]["replaced_by"] == found["Always use yarn"]["id"]
    assert {name: found["Ship"][name] for name in ("text", "status", "worked_in", "periods")} == {
        "text": "Ship\nSoon",
        "status": "active",
        "worked_in": ["app"],
        "periods": [[period, ""]],
    }
    assert [found["No, never do so"][name] for name in ("turn", "speaker", "said_in")] == [turn, "person", "app"]
    assert [found["Stored by the agent"][name] for name in ("turn", "speaker")] == [turn, "agent"]
    assert engine.forget(Selection(id=turn)) == 3
    engine.forget(Selection(session="0123456789abcdef"))
    assert engine.get(found["Old (task summary)"]["id"])["text"] == "Old (task summary)\nIt ended"


def add_with_old_terms(database, text, *, org="", author="", audience="me", kind="note"):
    [(seq,)] = database.execute(
        "INSERT INTO episodes (org, author, id, audience, project, kind, source, session, created_at, size, text) "
        "VALUES (?, ?, ?, ?, 'app', ?, 'terminal', '', ?, 99, ?) RETURNING seq",
        [org, author, stable_id(text), audience, kind, days_ago(1), text],
    )
    database.index(seq, text.lower().split(), Engine(database, Viewer(org, author)).scopes([audience], ["app", None]))


def test_old_memories_get_todays_terms_and_keep_their_readers(old_database):
    add_with_old_terms(old_database, "Task 014 is the exporter", org="acme", author="ann", audience="team")
    add_with_old_terms(old_database, "Hay que ejecutarlas de noche", org="acme", author="ann")

    old_database.migrate()
    reindexing.finish(old_database)

    def counts(person):
        reader = Engine(old_database, Viewer("acme", person))
        return [len(reader.search(query, ["app"], 5)) for query in ("#14", "ejecutar", "hay")]

    assert (counts("ann"), counts("bob")) == ([1, 1, 0], [1, 0, 0])
    assert old_database.execute("SELECT max(size) FROM episodes") == [(3,)]


def test_reindexing_goes_on_where_a_killed_process_left_it(old_store, monkeypatch):
    for number in range(1, 8):
        add_with_old_terms(old_store, f"Task 00{number} is done")
    monkeypatch.setattr(reindexing, "_BATCH", 2)
    indexed, index = [], sqlite.SQLiteDatabase.index

    def die_once(database, seq, *rest):
        indexed.append(seq)
        if len(indexed) == 4:
            raise KeyboardInterrupt
        index(database, seq, *rest)

    monkeypatch.setattr(sqlite.SQLiteDatabase, "index", die_once)
    with pytest.raises(KeyboardInterrupt):
        sqlite.open_for_writing(old_store.path)
    for _ in range(2):
        sqlite.open_for_writing(old_store.path).close()

    assert indexed == [6, 7, 4, 5, 4, 5, 2, 3, 1]
    engine = Engine(old_store, Viewer())
    assert [len(engine.search(f"#{number}", ["app"], 5)) for number in range(1, 8)] == [1] * 7


def test_it_can_be_read_where_it_cannot_be_migrated(old_store, monkeypatch):
    add(old_store, "Readable all the same", "app")

    def refuse(*_):
        raise sqlite._explained(sqlite3.OperationalError("cannot modify it because it is a view"), "store")

    monkeypatch.setattr(sqlite.SQLiteDatabase, "migrate", refuse)
    engine = Engine(sqlite.open_for_writing(old_store.path), Viewer())
    assert [each["text"] for each in engine.search("readable", ["app"], 5)] == ["Readable all the same"]
    engine.database.close()
