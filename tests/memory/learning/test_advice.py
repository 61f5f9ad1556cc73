"""What is learned from rated sessions, on the engine and both databases."""

import time
import uuid

import pytest

from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import advice, episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning import policy, schema, sharing, traces
from setup_cli.memory.learning.traces import EDIT, SHELL, Call
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.statements import agreement

TASK = "The payments tests fail with a missing table, please fix them"
SIMILAR = "Get the failing payment test suite green again"
SOLVED = [
    Call(SHELL, "git status && ls", "clean"),
    Call(SHELL, "pytest tests/payments", "Exit code 1 no such table: ledger", failed=True),
    Call("Read", '{"file_path": "db.py"}', "import sqlite3"),
    Call(EDIT, "db.py"),
    Call(SHELL, "make migrate", "ok"),
    Call(SHELL, "pytest tests/payments", "3 passed"),
]


@pytest.fixture
def engine(engine_database):
    return Engine(engine_database, Viewer())


def work(engine, task=TASK, calls=SOLVED, *, reward=None, reason="", served=(), at=None, has_ended=False):
    session, at = str(uuid.uuid4()), at or clock.now()
    turn = {**episodes.statement(session, "app", source="claude"), "text": traces.write(task, calls, "It is fixed.")}
    report = {"session": session, "harness": "claude", "project": "app", "at": at, "has_ended": has_ended}
    engine.record({**report, "served": list(served)}, [{**turn, "created_at": at}])
    if reward is not None:
        engine.rate({"session": session, "projects": ["app"], "reward": reward, "reason": reason, "at": at})
    return session


def advised(engine, query=SIMILAR, served=()):
    return advice.chosen(engine.advice(query, ["app"]), useful_min=advice.USEFUL_MIN, served=served, session="new")


def test_a_good_session_teaches_its_steps_its_pitfall_and_the_fix(engine):
    work(engine, reward=1)
    assert {piece["kind"]: piece["text"] for piece in engine.newest(Selection(), 9)} == {
        "advice": f"Task: {TASK}\n"
        "Steps that worked: edit `db.py`; `make migrate`; `pytest tests/payments`\n"
        "Pitfall: `pytest tests/payments` failed with: no such table: ledger\n"
        "Concluded: It is fixed.",
        "fix": "Error: `pytest tests/payments` failed with: no such table: ledger\n"
        "Fixed by: edit `db.py`; `make migrate`",
    }
    assert advised(engine)[0]["source"] == "your claude session rated good"


def test_a_bad_session_teaches_only_what_to_avoid(engine):
    work(engine, calls=[Call(SHELL, "rm -rf migrations")], reward=-1, reason="it deleted the migrations")
    [piece] = advised(engine)
    assert piece["text"].splitlines()[1:] == [
        "Tried, with a bad outcome: `rm -rf migrations`",
        "Pitfall: it deleted the migrations",
    ]


@pytest.mark.parametrize(
    "prompt",
    [
        "Translate the footer into French",
        "Fix the failing tests",
        "What is the next task?",
        "Add a table of contents to the guide",
    ],
)
def test_an_unrelated_task_gets_nothing(engine, prompt):
    work(engine, reward=1)
    assert advised(engine, prompt) == []


def test_an_unrated_session_teaches_nothing_and_a_new_rating_replaces_the_old(engine):
    session = work(engine, has_ended=True)
    assert advised(engine) == []
    for reward in (1, -1):
        assert (
            engine.rate({"session": None, "projects": ["app"], "reward": reward, "reason": "", "at": clock.now()})
            == session
        )
    [piece] = engine.newest(Selection(), 9)
    assert "Steps that worked" not in piece["text"]


def test_request_filler_is_no_reason_for_advice(engine):
    work(engine, "The docker image build fails on the psycopg2 wheel, can you sort it out?", reward=1)
    assert advised(engine, "can you sort out the image alt text?") == []


def test_work_after_a_rating_is_not_what_worked(engine):
    session = work(engine, reward=1)
    later = clock.stamp(time.time() + 1)
    text = traces.write("Now wipe the old buckets", [Call(SHELL, "aws s3 rb s3://preview --force")], "Wiped.")
    turn = {**episodes.statement("later", "app", source="claude"), "text": text, "created_at": later}
    report = {"session": session, "harness": "claude", "project": "app", "at": later, "served": [], "has_ended": True}
    engine.record(report, [turn])
    assert "make migrate" in advised(engine)[0]["text"]
    assert "aws" not in str(engine.newest(Selection(), 9))


def test_a_remembered_procedure_serves_until_advice_is_learned(engine):
    engine.remember(
        episodes.statement("If payment tests are failing, run make seed", "app", source="wiki", kind="procedure")
    )
    assert [piece["source"] for piece in advised(engine)] == ["wiki"]
    work(engine, reward=1)
    assert "wiki" not in [piece["source"] for piece in advised(engine)]


def test_advice_is_judged_and_retired_when_it_keeps_failing(engine):
    work(engine, reward=1)
    [piece] = engine.newest(Selection(kinds=["advice"]), 9)

    def use(calls, reward):
        session = work(engine, "Something else entirely", calls, reward=reward, served=[piece["id"]])
        return engine.sessions(Selection(session=session), 1)[0]["advice"][piece["id"]]

    assert use([Call(SHELL, "make other")], -1) == "not applied"
    assert [use(SOLVED, reward) for reward in (1, -1, -1)] == ["helped", "failed", "failed"]
    assert engine.get(piece["id"])["source"].endswith("helped 1 of 3 times")
    use(SOLVED, -1)
    assert engine.get(piece["id"]) is None


def test_an_idle_session_is_ended_and_judged(engine):
    work(engine, reward=1)
    [piece] = engine.newest(Selection(kinds=["advice"]), 9)
    idle = work(engine, served=[piece["id"]], at=clock.stamp(time.time() - 3600))
    sessions = {session["session"]: session for session in engine.sessions(Selection(), 9)}
    assert [session["has_ended"] for session in sessions.values()] == [False, True]
    assert sessions[idle]["advice"] == {piece["id"]: "applied"}


def test_no_more_than_twelve_pieces_a_session(engine):
    work(engine, reward=1)
    assert len(advised(engine, served=list(map(str, range(11))))) == 1
    assert advised(engine, served=list(map(str, range(12)))) == []


def everything_stored(engine):
    tables = ("episodes", "traces", "sessions", "lesson_parts")
    return str([engine.database.execute(f"SELECT * FROM {table}") for table in tables])


def test_forgetting_reaches_traces_and_the_advice_learned_from_them(engine):
    statement = episodes.statement("no such table: ledger", "app", source="test")
    engine.remember(statement)
    session = work(engine, reward=1, reason="No such table ledger was it")
    engine.forget(Selection(id=statement["id"]))
    assert "ledger" not in everything_stored(engine)
    assert "make migrate" in advised(engine)[0]["text"]

    engine.forget(Selection(session=session))
    assert everything_stored(engine) == "[[], [], [], []]"


def test_forgotten_advice_is_not_learned_again(engine):
    session = work(engine, reward=1)
    [piece] = engine.newest(Selection(kinds=["advice"]), 9)
    engine.forget(Selection(id=piece["id"]))
    engine.rate({"session": session, "projects": ["app"], "reward": 1, "reason": "", "at": clock.now()})
    assert engine.get(piece["id"]) is None


class Org:
    def __init__(self, database):
        self.database = database
        self.people = [Engine(database, Viewer("acme", f"person{number}")) for number in range(5)]

    def set(self, name, value):
        with self.database.transaction():
            policy.store(self.database, "acme", name, value)
            sharing.rebuild_all(self.database, "acme")

    def solve(self, *numbers):
        for number in numbers:
            own_step = Call(SHELL, f"./whisper-{number}.sh")
            work(self.people[number], f"{TASK} for whisperclient{number}", [*SOLVED, own_step], reward=1)

    def shared(self):
        return [piece["text"] for piece in advised(self.people[4])]


def test_a_step_reaches_others_only_once_three_people_hold_it(engine_database):
    org = Org(engine_database)
    org.set("learning", "on")
    org.solve(0, 0, 0, 1)
    assert advised(org.people[1])
    assert org.shared() == []

    org.solve(2)
    assert org.shared() == [
        "Task: fail, fix, missing, payments, table, tests\n"
        "Steps that worked: edit `db.py`; `make migrate`; `pytest tests/payments`\n"
        "Pitfall: `pytest tests/payments` failed"
    ]
    with engine_database.transaction():
        agreement.withdraw(engine_database, "acme", "person2")
    assert org.shared() == []

    org.solve(3)
    assert org.shared()
    [own] = [piece for piece in org.people[3].newest(Selection(kinds=["advice"]), 9) if piece["audience"] == "me"]
    org.people[3].forget(Selection(id=own["id"]))
    assert org.shared() == []


def test_the_admin_decides_whether_to_share_and_on_what_evidence(engine_database):
    org = Org(engine_database)
    org.solve(0, 1, 2)
    assert org.shared() == []
    org.set("learning", "on")
    assert org.shared()
    org.set("schema", "[learning]\npeople = 4")
    assert org.shared() == []
    org.set("learning", "off")
    org.solve(3)
    assert advised(org.people[3]) == org.shared() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[learning]\npeople = 2", "3 or more"),
        ("[learnin]", "no key 'learnin'"),
        ("[[extract]]\nsource = 'a'", "goal"),
        ("[", "TOML"),
        ("a." * 200 + "a = 1", "100 levels"),
    ],
)
def test_a_bad_schema_is_explained(text, cause):
    with pytest.raises(MemstoreError, match=cause):
        schema.parse(text)
