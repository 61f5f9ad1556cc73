"""The line that the user sees in their agent."""

import json
import time

import pytest

from setup_cli.base import clock
from tests.agent import Agent, stored
from tests.quick_agent import QuickAgent

FACT = "The staging database listens on port 5432."
QUESTION = "Which port does the staging database listen on?"
RULE = "From now on, always use pnpm"
SHOWING = ("claude", "codex", "gemini", "copilot")


@pytest.fixture
def fact(user, tmp_path):
    line = {"text": FACT, "created_at": clock.stamp(time.time() - 9.5 * 86400)}
    (tmp_path / "fact.jsonl").write_text(json.dumps(line))
    user.run("import", "jsonl", tmp_path / "fact.jsonl")


@pytest.mark.parametrize("host", SHOWING)
def test_a_recall_is_shown_once_with_its_age(fact, agent_of, host):
    agent = agent_of(host)
    agent.start()
    assert "5432" in agent.turn(QUESTION)
    agent.turn("Rename the sidebar")
    assert agent.notices == [f'memstore: Recalled "{FACT[:-1]}" (from 9 days ago). See `memstore why`.']


@pytest.mark.parametrize("host", SHOWING)
def test_nothing_is_shown_when_nothing_happened(fact, agent_of, host):
    agent = agent_of(host)
    agent.start()
    agent.turn("Rename the sidebar")
    agent.fire("tool")
    agent.fire("end")
    assert agent.notices == []


def test_the_setting_turns_it_off_and_the_model_gets_the_same(user, fact, agent_of):
    told = agent_of("claude").ask(QUESTION)
    user.run("config", "set", "notice", "off")
    user.run("config", "set", "capture", "off")
    quiet = agent_of("claude")
    assert quiet.ask(QUESTION).splitlines()[2:] == told.splitlines()[2:]
    assert "memstore why" not in told
    assert quiet.notices == []


def test_a_rule_is_announced_at_the_end_of_its_turn_and_can_be_undone(user, agent_of, workers_started):
    agent = agent_of("claude")
    agent.ask(RULE)
    assert workers_started
    stored(user)
    agent.answer("Understood.")
    [notice] = agent.notices
    assert notice.startswith(f'memstore: Kept the rule "{RULE}". Undo: `memstore forget ')
    user.run(*notice.split("`")[1].split()[1:], "--yes")
    assert "pnpm" not in agent_of("claude").opening()


def test_a_rule_after_an_interrupted_turn_is_announced_too(user, agent_of):
    agent = agent_of("claude")
    agent.ask("Add a date picker")
    agent.ask(RULE)
    stored(user)
    agent.answer("Understood.")
    assert agent.notices[-1].startswith(f'memstore: Kept the rule "{RULE}".')


def test_a_rule_that_no_screen_showed_is_announced_once_in_the_next_that_can(user, agent_of, monkeypatch):
    cursor = agent_of("cursor")
    cursor.turn(RULE)
    stored(user)
    cursor.turn("Thanks")
    with monkeypatch.context() as script:
        script.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
        agent_of("claude").start()
    first, second = agent_of("codex"), agent_of("claude")
    first.start()
    second.start()
    assert cursor.notices == []
    assert ["Kept the rule" in each.notices[0] for each in (first, second)] == [True, False]


def test_a_replacement_names_both_and_undoing_it_brings_the_old_one_back(user, agent_of):
    user.run("remember", "Always use npm")
    agent = agent_of("claude")
    agent.start()
    agent.ask(RULE)
    stored(user)
    agent.answer("Understood.")
    assert 'in place of "Always use npm"' in agent.notices[-1]
    assert "This holds again: Always use npm" in user.run(*agent.notices[-1].split("`")[1].split()[1:], "-y").stderr


def test_what_the_user_stored_themselves_is_not_news(user, agent_of):
    user.run("remember", RULE)
    agent = agent_of("claude")
    agent.start()
    assert agent.notices == ["memstore: Recalled 1 rule (from just now). See `memstore why`."]


def test_a_memory_cannot_drive_the_terminal_or_add_a_line(user, agent_of):
    user.run("remember", "The \x1b[2Jstaging\u202e database\nlistens on port 5432\x07")
    agent = agent_of("claude")
    agent.ask(QUESTION)
    assert "5432" in agent.notices[0]
    assert agent.notices[0].isprintable()


def test_a_damaged_store_is_said_once(user, fact, agent_of):
    (user.data / "memory.db").write_bytes(b"not a database" * 100)
    agent = agent_of("claude")
    agent.start()
    agent.turn(QUESTION)
    [notice] = agent.notices
    assert "is damaged" in notice
    assert notice.endswith("Run `memstore doctor`.")


def test_a_teammates_new_rule_is_announced_once(member, teammate):
    key = teammate.run("remember", "--for", "team", "Never deploy on Fridays").stdout.strip()
    member.run("flush")
    agents = [Agent(member, "claude") for _ in range(2)]
    for agent in agents:
        assert "Fridays" in agent.start()
    assert 'New team rule from teammate@example.com: "Never deploy on Fridays".' in agents[0].notices[0]
    assert "New team rule" not in agents[1].notices[0]
    teammate.run("edit", key, "--text", "Always deploy on Fridays")
    member.run("flush")
    agents[1].ask("Hello")
    assert "New team rule" in agents[1].notices[1]
    member.run("flush")


def test_a_deleted_store_is_said(user, fact, agent_of):
    (user.data / "memory.db").unlink()
    (agent := agent_of("claude")).start()
    assert "emptied or deleted" in agent.notices[0]


def test_a_failing_server_is_said_once(member, gateway, workers_started):
    gateway.fault = "error"
    member.run("remember", "It waits in the outbox")
    agent = QuickAgent(member, "claude")
    agent.turn("Hello")
    agent.turn("Hello again")
    [notice] = agent.notices
    assert "is not working right now" in notice


def test_being_signed_out_is_said(member, workers_started):
    for path in (member.data / "sign-ins").iterdir():
        path.unlink()
    agent = QuickAgent(member, "claude")
    agent.start()
    assert "memstore login" in agent.notices[0]


def test_an_opening_gives_one_age(user, agent_of):
    user.run("remember", RULE)
    agent_of("codex").turn("Rename the sidebar", "It is the drawer now.")
    stored(user)
    agent = agent_of("claude")
    agent.start()
    assert agent.notices == [
        "memstore: Recalled 1 rule and 1 recent conversation (newest from just now). See `memstore why`."
    ]
