"""Fixes that are learned with no rating: how they are weighed, told, found and forgotten."""

import re
import time
import uuid

import pytest

from setup_cli.base import clock
from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning import known_fixes, policy, traces
from setup_cli.memory.learning.traces import SHELL, Call
from setup_cli.memory.model import CONVERSATION, TRACE, Selection, Viewer
from tests.agent import Agent, context_of, files_holding
from tests.mcp.test_tools import call
from tests.memory.learning.test_advice import Org
from tests.memory.learning.test_sessions import ran

ERROR = "sqlc-gen-kiwi: program not found"
FAILS, PASSES = Call(SHELL, "make queries", ERROR, failed=True), Call(SHELL, "make queries")
INSTALLS = Call(SHELL, "go install ./tools/sqlc-gen-kiwi")
SURE = [FAILS, INSTALLS, PASSES]
UNSURE = [FAILS, Call(SHELL, "make bootstrap"), PASSES]


@pytest.fixture
def engine(engine_database):
    return Engine(engine_database, Viewer())


def talk(engine, *turns, served=(), reward=None, days_ago=0, project="app"):
    """A turn is its calls, or its prompt. Each is recorded by itself, as the worker does."""
    session = str(uuid.uuid4())
    for number, turn in enumerate(turns, start=1):
        time.sleep(0.002)  # Times are kept to the millisecond.
        at = clock.stamp(time.time() - days_ago * 24 * 3600)
        prompt, calls = (turn, []) if isinstance(turn, str) else ("Regenerate the stubs", turn)
        key = episodes.stable_id(session, number)
        note = episodes.new(key, f"Asked: {prompt}\nAnswered: Done.", CONVERSATION, project, session=session, at=at)
        engine.capture([note])
        report = {"session": session, "harness": "claude", "project": project, "at": at, "served": list(served)}
        trace = {**note, "kind": TRACE, "text": traces.write(prompt, calls, "Done.")}
        engine.record({**report, "has_ended": number == len(turns)}, [trace])
    if reward:
        engine.rate({"session": session, "projects": [project], "reward": reward, "reason": "", "at": clock.now()})
    return session


def fixes(engine):
    return engine.newest(Selection(kinds=["fix"]), 99)


def test_many_conversations_make_one_fix_for_each_project_and_it_keeps_its_id(engine):
    talk(engine, SURE)
    [first] = fixes(engine)
    assert first["text"] == f"Error: `make queries` failed with: {ERROR}\nFixed by: `{INSTALLS.arguments}`"
    talk(engine, SURE)
    talk(engine, SURE, SURE)
    assert [(fix["id"], fix["source"]) for fix in fixes(engine)] == [(first["id"], "3 sessions")]
    talk(engine, SURE, project="other")
    assert [fix["project"] for fix in fixes(engine)] == ["other", "app"]


def test_an_unsure_fix_waits_for_a_second_conversation(engine):
    talk(engine, UNSURE, UNSURE)
    assert fixes(engine) == []
    talk(engine, [FAILS, Call(SHELL, "make docs"), *UNSURE[1:]])
    assert [fix["text"].splitlines()[1] for fix in fixes(engine)] == ["Fixed by: `make bootstrap`"]


def test_the_success_can_come_in_a_later_turn(engine):
    talk(engine, "Hello", [FAILS], "Why is that?", SURE[1:], "Next", "And the next", "And one more")
    assert len(fixes(engine)) == 1


@pytest.mark.parametrize(
    ("calls", "said", "reward", "is_kept"),
    [
        (UNSURE, "Now the docs", None, False),
        (UNSURE, "That worked, thanks", None, True),
        (UNSURE, "That worked, thanks", -1, False),
        (SURE, "Still broken", None, False),
        (SURE, "还是不行", None, False),
        (SURE, "Still broken", 1, True),
        ([FAILS, Call(SHELL, "rm -rf .cache"), PASSES], "That worked", None, False),
        ([FAILS, Call(SHELL, "rm -rf .cache"), PASSES], "Thanks", 1, True),
    ],
)
def test_what_the_user_says_next_is_evidence_and_a_rating_outranks_it(engine, calls, said, reward, is_kept):
    talk(engine, calls, said, reward=reward)
    assert bool(fixes(engine)) == is_kept


def test_a_fix_that_was_told_and_did_not_help_is_withheld_until_it_helps_again(engine):
    talk(engine, SURE)
    [fix] = fixes(engine)
    talk(engine, "Something else", "Still broken", served=[fix["id"]])
    assert fixes(engine)
    talk(engine, [INSTALLS], "Still broken", served=[fix["id"]])
    assert fixes(engine) == []
    talk(engine, SURE)
    assert fixes(engine)


@pytest.mark.parametrize(
    ("said", "reward", "verdict"),
    [
        ("Still broken", None, "failed"),
        ("It works now", None, "helped"),
        ("Still broken", 1, "helped"),
        ("Go on", None, "applied"),
    ],
)
def test_advice_is_judged_by_what_follows_the_turn_that_applied_it(engine, said, reward, verdict):
    talk(engine, [INSTALLS], reward=1)
    [piece] = engine.newest(Selection(kinds=["advice"]), 9)
    session = talk(engine, "Hello", "That is wrong", [INSTALLS], said, served=[piece["id"]], reward=reward)
    assert engine.sessions(Selection(session=session), 1)[0]["advice"] == {piece["id"]: verdict}


def test_only_a_fix_that_was_needed_often_and_lately_is_for_the_opening(engine):
    for days_ago in (40, 20, 1):
        talk(engine, SURE, days_ago=days_ago)
    assert known_fixes.often_needed(fixes(engine)) == []
    talk(engine, SURE)
    assert known_fixes.often_needed(fixes(engine)) == fixes(engine) != []


def everything(engine):
    return str([engine.database.execute(f"SELECT * FROM {table}") for table in ("episodes", "traces", "remedies")])


def test_forgetting_a_session_takes_its_evidence(engine):
    first, second, third = (talk(engine, UNSURE) for _ in range(3))
    engine.forget(Selection(session=first))
    assert [(fix["session"], fix["source"]) for fix in fixes(engine)] == [(second, "2 sessions")]
    engine.forget(Selection(session=third))
    assert fixes(engine) == []
    engine.forget(Selection(session=second))
    assert everything(engine) == "[[], [], []]"


def test_forgetting_a_turn_leaves_what_other_turns_teach(engine):
    talk(engine, SURE)
    second = talk(engine, SURE)
    engine.forget(Selection(id=fixes(engine)[0]["turn"]))
    assert [fix["session"] for fix in fixes(engine)] == [second]


def test_a_forgotten_passage_leaves_no_fix(engine):
    statement = episodes.statement("sqlc-gen-kiwi", "app", source="test")
    engine.remember(statement)
    talk(engine, SURE)
    engine.forget(Selection(id=statement["id"]))
    assert "kiwi" not in everything(engine)
    assert fixes(engine) == []


def test_a_forgotten_fix_does_not_return_from_its_other_conversations(engine):
    sessions = [talk(engine, SURE) for _ in range(3)]
    engine.forget(Selection(id=fixes(engine)[0]["id"]))
    for session in sessions:
        engine.rate({"session": session, "projects": ["app"], "reward": 1, "reason": "", "at": clock.now()})
    assert fixes(engine) == []


def test_a_forgotten_fix_leaves_the_traces_and_the_advice_of_its_project(engine):
    talk(engine, [Call(SHELL, "make docs"), FAILS], f"It says {ERROR}, why?", SURE[1:], reward=1)
    talk(engine, SURE)
    talk(engine, [FAILS])
    [fix] = fixes(engine)
    assert engine.preview(Selection(id=fix["id"]), 9)["counts"]["shortened"] == 2
    engine.forget(Selection(id=fix["id"]))
    assert [word in everything(engine) for word in ("kiwi", "make queries", "make docs")] == [False, False, True]
    assert engine.search("kiwi program", None, 9) == []
    talk(engine, SURE)
    assert len(fixes(engine)) == 1


def test_forgetting_a_fix_spares_other_errors_and_other_projects(engine):
    lacks_plum = Call(SHELL, "make queries", "plum-gen: program not found", failed=True)
    talk(engine, [FAILS, INSTALLS, PASSES], [lacks_plum, Call(SHELL, "go install ./plum-gen"), PASSES])
    talk(engine, SURE, project="other")
    [kiwi] = (fix for fix in fixes(engine) if fix["project"] == "app" and "kiwi" in fix["text"])
    engine.forget(Selection(id=kiwi["id"]))
    assert [(fix["project"], "kiwi" in fix["text"]) for fix in fixes(engine)] == [("other", True), ("app", False)]


def test_a_forgotten_respelling_of_a_long_command_is_erased(engine):
    line = "report-tool export --customer quince-holdings --from january --until march"
    wrong = Call(SHELL, f"{line} --colour", "error: unknown option '--colour' was given", failed=True)
    talk(engine, [wrong, Call(SHELL, f"{line} --color")])
    engine.forget(Selection(id=fixes(engine)[0]["id"]))
    assert "quince" not in everything(engine)


def test_fixes_and_calls_stay_with_their_author_and_the_policy_holds(engine_database):
    org = Org(engine_database)
    org.set("learning", policy.ON)
    for person in org.people[:3]:
        talk(person, SURE)
    assert len(fixes(org.people[0])) == 1
    assert fixes(org.people[4]) == org.people[4].advice(ERROR, ["app"]) == org.people[4].search(ERROR, None, 9) == []
    org.set("learning", policy.OFF)
    talk(org.people[3], SURE)
    assert fixes(org.people[3]) == []


def test_errors_and_commands_are_found_once_each_and_not_recalled(engine):
    for _ in range(3):
        talk(engine, [FAILS])
        talk(engine, [Call(SHELL, "alembic upgrade head 2>&1"), Call(SHELL, "grep -r alembic .")])
    [error], [command] = (engine.search(query, ["app"], 9) for query in ("kiwi program", "Alembic"))
    assert error["text"].endswith(f"Ran: `make queries`, which failed with: {ERROR}")
    assert command["text"].endswith("Ran: `alembic upgrade head 2>&1`")
    assert engine.get(command["id"])["kind"] == CONVERSATION
    assert engine.search("alembic", ["other"], 9) == engine.search("alembic pelican walrus", ["app"], 9) == []
    assert engine.relevant("alembic upgrade head", ["app"], not_from_session=None) == []
    talk(engine, SURE)
    assert [found["kind"] for found in engine.search("kiwi program", ["app"], 9)] == ["fix"]


@pytest.mark.parametrize("query", ["alembic upgrade head hippopotamus", "ALEMBIC upgrade head yak"])
def test_a_command_is_found_whichever_word_of_four_it_lacks(engine, query):
    talk(engine, [Call(SHELL, "Alembic upgrade head")])
    assert engine.search(query, ["app"], 9)[0]["text"].endswith("Ran: `Alembic upgrade head`")


def solve(user):
    agent = Agent(user, "claude")
    agent.ask("Regenerate the stubs")
    for each in SURE:
        ran(agent, each.arguments, each.result, failed=each.failed)
    agent.answer("They are up to date.")
    user.run("flush")
    return agent


def fails(agent, error=ERROR):
    return context_of(agent.fire("PostToolUseFailure", tool_input={"command": "make all"}, error=error))


@pytest.mark.slow
def test_a_fix_is_told_once_when_its_error_returns_however_soon_after_another(user):
    first = solve(user)
    agent = Agent(user, "claude")
    assert "go install" not in agent.opening("Why is sqlc-gen-kiwi slow to make queries?")
    assert fails(agent, "make: no rule for target all") == ""
    assert "go install" in fails(agent, f"Exit code 2\ncd db && sqlc generate\n{ERROR}\nmake: *** [all] Error 1")
    assert fails(agent) == ""

    piped = Agent(user, "claude")
    piped.opening("Add a currency field")
    reply = piped.fire(
        "tool", tool_input={"command": "make 2>&1 | tail"}, tool_response={"stdout": f"{ERROR}\nmake: *** Error 1"}
    )
    assert "go install" in context_of(reply)

    pasted = Agent(user, "codex")
    pasted.turn("Add a currency field")
    assert "go install" in pasted.ask(f"Now I get this:\n\n{ERROR}")

    assert "go install" in str(call(user, "search_memory", {"query": "sqlc-gen-kiwi"}))
    user.run("forget", "--session", first.session, "--yes")
    assert files_holding(user.data, "go install") == []


@pytest.mark.slow
@pytest.mark.parametrize("who", ["user", "member"])
def test_a_fix_that_is_forgotten_while_its_conversation_runs_stays_off_the_disk(request, who):
    person = request.getfixturevalue(who)
    agent = solve(person)
    [fix_id] = re.findall(r"^[0-9a-f]{16}", person.run("list", "--kind", "fix").stdout, re.MULTILINE)
    assert "also go from the trace" in person.run("forget", fix_id, expect=1).stderr
    person.run("forget", fix_id, "--yes")
    assert files_holding(person.data, "kiwi") == []
    agent.turn("Add a currency field")
    person.run("flush")
    assert files_holding(person.data, "kiwi") == []
    assert "kiwi" not in person.run("sessions", agent.session).stdout


@pytest.mark.slow
def test_a_fix_that_keeps_being_needed_opens_the_conversation(user):
    solve(user)
    solve(user)
    assert "go install" not in Agent(user, "codex").start()
    solve(user)
    agent = Agent(user, "claude")
    assert agent.start().count("go install") == 1
    assert fails(agent) == ""


@pytest.mark.slow
def test_on_a_team_hooks_tell_a_fix_from_the_local_copy(member):
    first = solve(member)
    member.run("flush")
    agent = Agent(member, "claude")
    agent.opening("Add a currency field")
    assert "go install" in fails(agent)
    member.run("forget", "--session", first.session, "--yes")
    assert files_holding(member.data, "go install") == []
