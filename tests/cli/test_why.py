"""`memstore why`, and the record behind it."""

import sqlite3
from contextlib import closing

import pytest

from setup_cli.memory import notes, recalls
from tests.agent import HOSTS, Agent, files_holding, stored
from tests.backends.team.calls import ask
from tests.support import contents

FACT = "The staging database listens on port 5432."
QUESTION = "Which port does the staging database listen on?"


def recorded(user):
    stored(user)
    user.run("flush")
    with closing(sqlite3.connect(user.data / "memory.db")) as database:
        return [key for (key,) in database.execute("SELECT id FROM recalls WHERE id <> ''")]


@pytest.fixture
def fact(user):
    return user.run("remember", FACT).stdout.strip()


@pytest.mark.parametrize("host", HOSTS)
def test_it_says_what_each_prompt_was_told_and_what_was_kept(user, fact, agent_of, host):
    rule = user.run("remember", "Never push to main").stdout.strip()
    agent = agent_of(host)
    agent.start()
    agent.turn("Always answer in French", "Bien.")
    agent.turn(QUESTION, "On 5432.")
    found = user.json("why")
    *_, first, second = found["steps"]
    assert found["session"] == agent.session
    assert [each["id"] for step in found["steps"] for each in step["told"]] == [rule, fact]
    assert (second["prompt"], second["told"][0]["id"]) == (QUESTION, fact)
    assert "staging" in second["told"][0]["reason"]
    assert {each["memory"]["kind"] for each in first["kept"]} == {"preference", "conversation"}


def test_it_works_while_the_turn_runs_and_for_an_earlier_session(user, fact, agent_of):
    earlier = agent_of("claude")
    earlier.ask(QUESTION)
    assert f"told {fact}  {FACT}" in user.run("why").stdout
    agent_of("codex").turn("Rename the sidebar")
    assert fact not in user.run("why").stdout
    assert fact in user.run("why", "--session", earlier.session[:6]).stdout
    assert "no session nonesuch" in user.run("why", "--session", "nonesuch", expect=1).stderr
    assert user.json("show", fact)["recalled"]["times"] == 1


def test_a_prompt_is_tried_and_nothing_is_recorded(user, fact):
    near = user.run("remember", "The reporting warehouse has a read-only copy of each database table.").stdout.strip()

    before, found = contents(user.data), user.json("why", QUESTION)
    assert [each["id"] for each in found["steps"][1]["told"]] == [fact]
    assert [(each["id"], each["reason"]) for each in found["missed"]] == [
        (near, "It shares too little with the prompt: database.")
    ]
    assert contents(user.data) == before


def test_with_nothing_recorded_it_says_what_to_do(user):
    assert "No conversation here" in user.run("why").stderr
    assert user.json("why") == {"session": None, "steps": []}
    assert "Nothing was recalled" in user.run("why", "anything").stdout


def test_the_record_holds_no_words_and_nothing_of_a_private_prompt(user, fact, agent_of):
    assert "5432" in agent_of("claude").ask(QUESTION)
    assert not files_holding(user.data / "recalled", "staging")
    assert "5432" in agent_of("claude").ask(f"<private>{QUESTION}</private>")
    user.run("pause")
    assert "5432" in agent_of("claude").ask(QUESTION)
    assert recorded(user) == [fact]


@pytest.mark.parametrize("by", ["memory", "turn", "session", "project"])
def test_the_record_goes_with_what_it_names(user, agent_of, by):
    fact = user.run("remember", "--general", FACT).stdout.strip()
    agent = agent_of("claude")
    agent.turn(QUESTION, "I will look it up in the settings.")
    assert recorded(user) == [fact]
    [turn] = (each["id"] for each in stored(user) if each["kind"] == "conversation")
    named = {"memory": [fact], "turn": [turn], "session": ["--session", agent.session], "project": ["--project", "."]}
    user.run("forget", *named[by], "--yes")
    assert recorded(user) == []


def test_the_record_is_bounded(user, fact, agent_of, monkeypatch):
    monkeypatch.setattr(recalls, "MOST", 4)
    for _ in range(5):
        agent_of("claude").ask(QUESTION)
    assert recorded(user) == [fact, fact]


def test_a_server_hears_only_of_the_memories_that_it_holds(member, gateway, live_server):
    own = member.run("remember", "--general", "Always answer in French").stdout.strip()
    fact = member.run("remember", FACT).stdout.strip()
    agent = Agent(member, "claude")
    agent.turn(QUESTION, "On 5432.")
    member.run("flush")
    assert [each["id"] for step in member.json("why")["steps"] for each in step["told"]] == [own, fact]
    assert member.json("show", own)["recalled"]["times"] == member.json("show", fact)["recalled"]["times"] == 1
    told = ask(live_server, member.account, "recalls", selection={"session": agent.session}).json()["result"]
    assert [each["id"] for each in told] == [fact]
    assert not any(own.encode() in body for body in gateway.bodies)


def test_a_plan_is_printed_once(user):
    Agent(user, "claude").turn("Plan how to add refunds", "1. Add a table.\n2. Add a route.\n3. Email the customer.")
    stored(user)
    for command in (["list"], ["search", "refunds"], ["brief", "."], ["why", "Hello"]):
        shown = user.run(*command).stdout
        assert (shown.count("1. Add a table."), "|" in shown) == (1, False)


def test_an_answer_that_is_not_the_plan_is_printed_beside_it():
    note = notes.write("Plan it", "Saved. Mind step 2.", is_finished=True, files=[], plan="1. A\n2. B")
    assert notes.readable(note) == "Asked: Plan it\nAnswered: Saved. Mind step 2.\nPlan:\n  1. A\n  2. B"
