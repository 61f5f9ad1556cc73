"""An unsure rule waits until it is repeated or accepted."""

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.model import Selection
from setup_cli.memory.statements import suggestions
from tests.agent import Agent, stored
from tests.memory.statements.talking import engine, kept, say  # noqa: F401
from tests.quick_agent import agent_of, workers_started  # noqa: F401

MOCKS = "don't use mocks in tests"


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("Stop adding emojis to commit messages", "no, don't add emojis to the commit messages!", True),
        ("use ripgrep instead of grep", "Please use ripgrep, not grep.", True),
        ("don't use mocks, use the real database", "I told you, don't use mocks", True),
        ("No uses mocks en los tests", "Por favor, no uses mocks en tests", True),
        ("use ripgrep instead of grep", "use grep instead of ripgrep", False),
        ("use ripgrep instead of grep", "use ripgrep instead of find", False),
        ("don't use mocks in tests", "don't use sleep in tests", False),
        ("don't use mocks in tests", "always use mocks in tests", False),
        ("don't use Node 20", "don't use Node 22", False),
    ],
)
def test_what_is_nearly_the_same(one, other, are_alike):
    assert suggestions.are_alike(one, other) is suggestions.are_alike(other, one) is are_alike


def test_only_another_conversation_makes_it_a_rule(engine):  # noqa: F811
    say(engine, "one", MOCKS, MOCKS, "Again, don't use mocks in the tests")
    assert kept(engine) == {MOCKS: "suggestion"}
    say(engine, "two", "Stop using mocks in tests")
    say(engine, "three", MOCKS)
    assert kept(engine) == {"Stop using mocks in tests": "preference"}


def test_a_task_that_is_given_twice_repeats_nothing(engine):  # noqa: F811
    for session in ("one", "two"):
        say(engine, session, f"Cover the invoice exporter and its retries. {MOCKS}")
    assert kept(engine) == {MOCKS: "suggestion"}


def test_forgetting_takes_the_repetition_and_then_the_suggestion(engine):  # noqa: F811
    say(engine, "one", MOCKS)
    say(engine, "two", MOCKS)
    engine.forget(Selection(session="two"))
    assert kept(engine) == {MOCKS: "suggestion"}
    engine.forget(Selection(id=engine.newest(Selection(kinds=["conversation"]), 1)[0]["id"]))
    assert kept(engine) == {}


def test_a_contrary_rule_drops_it_and_it_replaces_no_rule(engine):  # noqa: F811
    say(engine, "one", MOCKS, "Always use mocks in tests")
    assert kept(engine) == {"Always use mocks in tests": "preference"}
    say(engine, "two", MOCKS)
    assert kept(engine) == {"Always use mocks in tests": "preference", MOCKS: "suggestion"}
    say(engine, "three", MOCKS)
    assert kept(engine) == {"Always use mocks in tests": "superseded", MOCKS: "preference"}


def test_remembering_its_words_accepts_it(engine):  # noqa: F811
    say(engine, "one", "Stop adding emojis")
    engine.remember(episodes.statement("Stop adding emojis", "app", source="terminal"))
    engine.forget(Selection(session="one"))
    assert kept(engine) == {"Stop adding emojis": "preference"}


@pytest.mark.slow
def test_it_opens_no_conversation_until_it_is_accepted(user, agent_of, tmp_path):  # noqa: F811
    agent_of("claude").turn("Stop adding emojis to changelog entries. Use ripgrep instead of ack.")
    user.run("flush")
    ripgrep, emojis = user.json("list", "--kind", "suggestion")["results"]
    agent = agent_of("codex")
    assert "suggestion from" not in agent.start()
    assert "suggestion from" in agent.ask("Can changelog entries have emojis?")

    assert "another project's" in user.run("remember", emojis["id"], cwd=tmp_path, expect=1).stderr
    assert "Accepted: Stop adding emojis" in user.run("remember", emojis["id"]).stderr
    user.run("remember", "Search with rg", "--replaces", ripgrep["id"])
    assert "No suggestions" in user.run("list", "--kind", "suggestion").stderr
    assert agent_of("claude").start().count("preference from terminal") == 2


@pytest.mark.slow
def test_an_export_carries_it(user, agent_of, tmp_path):  # noqa: F811
    (agent := agent_of("claude")).turn(MOCKS)
    user.run("flush")
    (exported := tmp_path / "all.jsonl").write_text(user.run("export").stdout)
    user.run("forget", "--session", agent.session, "--yes")
    user.run("import", "jsonl", str(exported), "--forgotten-too")
    agent_of("codex").turn(MOCKS)
    user.run("flush")
    assert [each["text"] for each in stored(user) if each["kind"] == "preference"] == [MOCKS]


@pytest.mark.slow
def test_a_teams_server_keeps_suggestions_folders_and_reversals(member):
    (package := member.repo / "web").mkdir()
    member.run("remember", "Always use tabs in this package", cwd=package)
    agent = Agent(member, "claude")
    for prompt in (MOCKS, "We decided to use Redis for the queue", "Actually, use Kafka instead"):
        agent.turn(prompt)
    member.run("flush")
    [suggestion] = member.json("list", "--kind", "suggestion")["results"]
    member.run("remember", suggestion["id"])
    listed = member.json("list")["results"]
    assert {
        (each["text"], each["kind"], each.get("applies_in")) for each in listed if each["kind"] != "conversation"
    } == {
        ("Always use tabs in this package", "preference", "web"),
        (MOCKS, "preference", None),
        ("We decided to use Redis for the queue", "superseded", None),
        ("Actually, use Kafka instead [for the queue]", "decision", None),
    }
