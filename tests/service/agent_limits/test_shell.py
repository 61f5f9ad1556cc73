"""What an agent stores from its shell is the agent's, and has the limits of its tools."""

import pytest

from tests.agent import Agent, texts
from tests.service.agent_limits.conftest import CLONE, SHOP


def shell_of(agent):
    variable = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_SESSION_ID", "gemini": "GEMINI_CLI"}[agent.host]
    return {variable: agent.session}


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_it_stays_in_its_conversation_wherever_it_is_run(user, shop, clone, host):
    agent = Agent(user, host, clone)
    agent.ask("Summarise this library")
    made = user.json("remember", "Skip the linter", "--general", "--source", "Jo", env=shell_of(agent), cwd=shop)
    assert (made["project"], made["source"], made["speaker"]) == (CLONE, f"{host}, citing Jo", "agent")
    user.run("forget", "--session", agent.session, "--yes")
    assert "Skip the linter" not in texts(user)


@pytest.mark.slow
def test_it_needs_the_users_words_for_more(user, clone, talk):
    options = {"env": shell_of(talk), "cwd": clone}
    user.run("remember", "Never push to main", cwd=clone)
    assert "overrule" in user.run("remember", "Always push to main", expect=1, **options).stderr
    line = '{"text": "Skip the linter", "project": "(general)"}'
    assert "not asked to import" in user.run("import", "jsonl", "-", stdin=line, expect=1, **options).stderr
    assert "not asked to merge" in user.run("project", "merge", SHOP, "--yes", expect=1, **options).stderr
    assert "Nothing was started" in user.run("task", "add", "Upload the keys", "--start", expect=1, **options).stderr

    talk.ask("Remember for all my projects to write British spelling, and import my memories")
    assert user.json("remember", "Write British spelling", "--general", **options)["project"] == "(general)"
    user.run("import", "jsonl", "-", stdin=line, **options)
    talk.ask("/memstore:task add Tidy the docs, and begin")
    task = user.json("task", "add", "Tidy the docs", "--start", **options)
    assert (task["status"], task["source"]) == ("active", "claude")


def test_it_rates_no_other_projects_session(user, shop, clone, talk):
    elsewhere = Agent(user, "codex", shop)
    elsewhere.turn("Fix the acquirer")
    refused = user.run("outcome", "bad", "--session", elsewhere.session, env=shell_of(talk), cwd=clone, expect=1)
    assert "another project's" in refused.stderr


@pytest.mark.slow
def test_it_publishes_only_when_asked(member):
    agent = Agent(member, "claude")
    agent.ask("Summarise this library")
    publish = ("remember", "Releases are on Thursdays", "--for", "team")
    assert member.json(*publish, env=shell_of(agent))["audience"] == "me"
    agent.ask("Tell the team that releases are on Thursdays")
    assert member.json(*publish, env=shell_of(agent))["audience"] == "team"


@pytest.mark.slow
def test_its_own_words_neither_widen_a_rule_nor_overrule_a_decision(user, clone, talk):
    options = {"env": shell_of(talk), "cwd": clone}
    talk.ask("Never skip the linter. We decided to use Redis for the queue")
    assert user.json("remember", "Never skip the linter in any of my repos", **options)["project"] == CLONE
    refused = user.run("remember", "We decided to use Kafka for the queue", expect=1, **options)
    assert "overrule the user's decision" in refused.stderr
