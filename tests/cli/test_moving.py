"""An export and an import move the whole store to another home."""

import json
import os
import sqlite3
from contextlib import closing, contextmanager
from unittest import mock

import pytest

from setup_cli.base import clock, paths
from setup_cli.memory import episodes, jsonl, shared_schema, sqlite, stores
from setup_cli.memory.learning.traces import SHELL, Call
from setup_cli.memory.model import TRACE, Selection, Viewer
from setup_cli.memory.reading import Reader
from setup_cli.memory.ride_alongs.packing import Packing
from setup_cli.memory.sqlite import migrations
from tests.agent import Agent, files_holding, stored, texts
from tests.backends.team.support import PROJECT, on_server
from tests.memory.learning.test_advice import SIMILAR
from tests.memory.learning.test_fixes import ERROR, INSTALLS, SURE, UNSURE, fixes, talk
from tests.memory.learning.test_sessions import solve
from tests.support import User

CODE = "The vault code is zanzibar quokka"
KEY = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
TABLES = ("episodes", "sessions", "traces", "advice_uses", "marks", "tombstones", "forgotten_periods", "recalls")


@pytest.fixture
def other(user, tmp_path):
    """The same person on a new machine."""
    (tmp_path / "other").mkdir()
    return User(tmp_path / "other", user.repo)


@contextmanager
def store_of(user):
    with mock.patch.dict(os.environ, user.env), stores.local(paths.locate()) as engine:
        yield engine


def dump(user):
    """Every row, less what numbers it or names a checkout on one machine."""

    def shown(row):
        kept = {name: value for name, value in dict(row).items() if name not in ("seq", "trace", "checkout")}
        return repr({**kept, "source": kept.get("source") or "import"})  # `talk` gives its turns no source.

    with store_of(user) as engine, closing(sqlite3.connect(engine.database.path)) as database:
        database.row_factory = sqlite3.Row
        return {
            table: sorted(map(shown, database.execute(f"SELECT * FROM {table}"))) for table in (*TABLES, "remedies")
        }


def export(user, *options):
    return user.run("export", *options).stdout


def load(user, lines, *options, **more):
    return user.run("import", "jsonl", "-", *options, stdin=lines, **more).stderr


def records(lines):
    return [json.loads(line) for line in lines.splitlines()]


def joined(found):
    return "".join(map(jsonl.line_of, found))


def rate(engine, session, reward, reason=""):
    engine.rate({"session": session, "projects": ["app"], "reward": reward, "reason": reason, "at": clock.now()})


def forget_code(user):
    user.run("forget", user.json("remember", "--general", CODE)["id"], "--yes")


def test_everything_arrives_and_a_second_import_adds_nothing(user, other):
    solved = solve(user)
    user.run("outcome", "good", "it was the migration", "--session", solved.session)
    later, gone = Agent(user, "codex"), Agent(user, "claude")
    assert "make migrate" in later.turn(SIMILAR)
    gone.turn("Where is the okapi?")
    Agent(user, "claude").start()
    user.run("outcome", "bad", "wrong table", "--session", later.session)
    user.run("forget", "--session", gone.session, "--yes")
    forget_code(user)
    rule, second = (user.json("remember", text)["id"] for text in ("Always use pnpm", "Never push on Fridays"))
    user.run("edit", rule, "--text", "Always use pnpm 9", "--pin")
    user.run("task", "add", "Move the ledger")
    with store_of(user) as engine:
        engine.revise({"id": rule, "beside": second})
    before, lines = dump(user), export(user)
    assert all(before.values())
    assert len(records(lines)) == len(stored(user))
    for _ in range(2):
        load(other, lines)
        assert dump(other) == before
    for command in (["sessions"], ["sessions", solved.session], ["task", "list"]):
        assert other.json(*command) == user.json(*command)
    shown = other.json("show", rule)
    assert (shown["text"], shown["pinned"], len(shown["history"])) == ("Always use pnpm 9", True, 1)
    load(user, lines)
    assert dump(user) == before
    for command in (["list"], ["search", "payments"]):
        for each in other.json(*command)["results"]:
            assert not each.keys() & {"trace", "session_record", "forgotten", "unattached"}


@pytest.mark.parametrize("change", [{"text": f"Error: `make` failed with: {ERROR}\nFixed by: `x`"}, {"is_wrong": True}])
def test_a_changed_fix_that_rests_on_two_sessions_stays_changed(user, other, change):
    with store_of(user) as engine:
        talk(engine, UNSURE)
        talk(engine, UNSURE)
        engine.revise({"id": fixes(engine)[0]["id"], **change})
    load(other, export(user))
    assert dump(other) == dump(user)


def test_a_fix_goes_on_gathering_evidence(user, other):
    with store_of(user) as engine:
        talk(engine, SURE)
    load(other, export(user))
    with store_of(other) as engine:
        talk(engine, SURE)
        assert [fix["source"] for fix in fixes(engine)] == ["2 sessions"]


def test_the_later_rating_holds_whichever_file_comes_last(user, other):
    with store_of(user) as engine:
        session = talk(engine, SURE, reward=1)
        older = export(user)
        rate(engine, session, -1, "it broke the build")
    newer = export(user)
    for lines in (older, newer, older):
        load(other, lines)
    assert other.json("sessions", session) == user.json("sessions", session)
    assert sorted(texts(other)) == sorted(texts(user))


def test_a_trace_and_a_session_with_no_memory_travel_too(user, other):
    with store_of(user) as engine:
        for project in ("app", "lib"):
            report = {"session": project, "harness": "mcp", "project": project, "at": clock.now(), "served": []}
            text = "Asked: Go\nCalled get_token: name=staging7\nGave: "
            trace = episodes.new(episodes.stable_id(project), text, TRACE, project, session=project, at=clock.now())
            engine.record({**report, "has_ended": True}, [trace])
    assert "lacks 4 session records" in user.run("export").stderr
    load(user, '{"text": "A note", "project": "app"}')
    load(other, export(user, "--project", "app"))
    assert [len(dump(other)[table]) for table in ("sessions", "traces")] == [1, 1]
    load(other, export(user))
    assert dump(other) == dump(user)


def test_what_was_forgotten_stays_out_of_the_new_home(user, other):
    with store_of(user) as engine:
        session = talk(engine, "Where is the okapi?", reward=-1)
        rate(engine, talk(engine, f"Mind this: {CODE}", SURE), 1, f"as I said: {CODE}")
    older = export(user)
    forget_code(user)
    user.run("forget", "--session", session, "--yes")
    newer = export(user)
    assert "zanzibar" not in newer
    assert "forgotten" not in {name for each in records(export(user, "--project", "app")) for name in each}
    load(other, newer)
    assert "--forgotten-too" in load(other, older)
    with store_of(other) as engine:
        assert [each["session"] for each in engine.sessions(Selection(session=session), 9)] == []
    assert not [row for rows in dump(other).values() for row in rows if "okapi" in row or "zanzibar" in row]


def test_the_new_homes_own_forgettings_cut_traces_and_reasons(user, other):
    with store_of(user) as engine:
        rate(engine, talk(engine, [Call(SHELL, f"echo {CODE}")]), 0, f"as I said: {CODE}")
    forget_code(other)
    load(other, export(user))
    assert files_holding(other.home, "zanzibar") == []
    assert "echo [forgotten]" in export(other)


def test_a_forgotten_turn_brings_back_no_trace_and_no_session_unless_asked(user):
    with store_of(user) as engine:
        talk(engine, SURE, reward=1)
    before, lines = dump(user), export(user)
    user.run("forget", next(each["id"] for each in stored(user) if each["kind"] == "conversation"), "--yes")
    after = dump(user)
    load(user, lines)
    assert dump(user) == after
    load(user, lines, "--forgotten-too")
    assert [dump(user)[table] for table in ("sessions", "traces")] == [before["sessions"], before["traces"]]


def test_a_forgotten_fix_does_not_return_to_its_trace(user):
    with store_of(user) as engine:
        talk(engine, SURE)
        lines = export(user)
        engine.forget(Selection(id=fixes(engine)[0]["id"]))
    load(user, lines)
    assert INSTALLS.arguments not in export(user)


def test_anothers_forgettings_erase_nothing_that_is_held(user, other):
    with store_of(user) as engine:
        session = talk(engine, f"Mind this: {CODE}", SURE, reward=1)
    load(other, first := export(user))
    before = dump(other)
    forget_code(user)
    user.run("forget", "--session", session, "--yes")
    user.run("remember", "A note")
    for lines in (export(user), first):
        load(other, lines)
    after = dump(other)
    assert all(set(before[table]) <= set(after[table]) for table in before)
    assert after["forgotten_periods"]


def test_forgotten_too_takes_no_forgettings(user, other):
    forget_code(user)
    user.run("remember", "A note")
    load(other, export(user), "--forgotten-too")
    assert dump(other)["tombstones"] == []


def test_many_forgettings_are_spread_over_the_lines_with_passages_first(user, other):
    with store_of(user) as engine, engine.transaction():
        for number in range(14_000):
            text = f"The quokka number {number} lives in the seventh burrow" if number % 100 == 0 else ""
            engine.tombstones().bury(episodes.new(episodes.stable_id(number), text, "note", "app", at=clock.now()))
    user.run("remember", "One note")
    done = user.run("export")
    assert "The export lacks" in done.stderr
    assert sum("digest" in each for each in records(done.stdout)[0]["forgotten"]["tombstones"]) == 140
    user.run("remember", "Another note")
    lines = export(user)
    assert max(map(len, lines.splitlines())) <= jsonl.MAX_LINE
    load(other, lines)
    assert dump(other) == dump(user)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"trace": "Asked: x"}, "trace"),
        ({"trace": {"text": 1}}, "trace.text"),
        ({"session_record": {}}, "session_record.active_at"),
        ({"session_record": {"active_at": "2026-01-01", "reward": 7}}, "session_record.reward"),
        ({"session_record": {"active_at": "2026-01-01", "reward": 1}}, "session_record.rated_at"),
        ({"session_record": {"active_at": "2026-01-01", "advice": {"a": []}}}, "session_record.advice"),
        ({"beside": ["x"]}, "beside"),
        ({"forgotten": {"periods": [{"until": "soon"}]}}, "forgotten.periods.until"),
        ({"forgotten": {"tombstones": [{"id": "a", "words": -1}]}}, "forgotten.tombstones.words"),
        ({"unattached": {"traces": {}}}, "unattached.traces"),
    ],
)
def test_a_bad_field_is_named_and_nothing_is_imported(user, fields, named):
    good = episodes.new("0" * 16, "A note", "note", "app", session="s", at=clock.now())
    assert f'line 2: Its "{named}" ' in load(user, joined([good, {**good, **fields}]), expect=1)
    assert stored(user) == []


def test_another_tools_fields_of_these_names_are_ignored(user):
    assert "Imported 1 memory" in load(user, '{"text": "A note", "id": 7, "trace": "abc", "forgotten": false}')


@pytest.mark.parametrize("text", [f"Called shell: echo {KEY}", f"odd\n{KEY}", "Asked: <private>\nGave: ghp_"])
def test_secrets_are_redacted(user, other, text):
    with store_of(user) as engine:
        talk(engine, "Hello", reward=1)
    found = records(export(user))
    next(each for each in found if "trace" in each)["trace"]["text"] = text
    next(each for each in found if "session_record" in each)["session_record"]["reason"] = f"used {KEY}"
    load(other, joined(found))
    assert files_holding(other.home, "ghp_") == []


def test_a_trace_whose_record_was_taken_out_still_has_a_session(user, other):
    with store_of(user) as engine:
        session = talk(engine, "Hello", "And again")
    load(other, joined(records(export(user))[1:]))
    with store_of(other) as engine:
        assert [each["trace"] for each in engine.sessions(Selection(session=session), 1)] == [
            ["Asked: And again\nAnswered: Done."]
        ]


def test_a_store_of_the_first_format_is_exported_without_being_migrated(other):
    with closing(sqlite.SQLiteDatabase(":memory:", 0)) as database:
        for step in migrations.STEPS[: migrations.READABLE_VERSION]:
            shared_schema.run(database, step)
        database.execute(f"PRAGMA user_version = {migrations.READABLE_VERSION}")
        database.execute("INSERT INTO tombstones VALUES ('', '', ?, 0, '')", ["1" * 16])
        database.execute("INSERT INTO traces VALUES (1, '', '', ?, 's', 'app', ?, 'Asked: x')", ["2" * 16, clock.now()])
        assert database.read_as_if_migrated()
        note = episodes.new("0" * 16, "A note", "note", "app")
        load(other, "".join(Packing(Reader(database, Viewer()), Selection()).lines([note])))
    assert [len(dump(other)[table]) for table in ("tombstones", "traces")] == [1, 1]


def test_a_teams_project_gets_the_memories_and_is_told_of_the_rest(member, live_server, tmp_path):
    (tmp_path / "old").mkdir()
    old = User(tmp_path / "old", tmp_path / "old-repo")
    with store_of(old) as engine:
        talk(engine, "For the team", project=PROJECT)
        kept = talk(engine, "For myself")
    assert f"traces and ratings of {PROJECT} were left out" in load(member, export(old))
    assert on_server(live_server, member) == ["Asked: For the team\nAnswered: Done."]
    with store_of(member) as engine:
        assert [each["session"] for each in engine.sessions(Selection(), 9)] == [kept]
