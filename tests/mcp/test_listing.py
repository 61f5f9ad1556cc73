"""What an agent pays for in each request: the tools that it is shown, the opening, and the skill's description."""

import json
import time
from pathlib import Path

import pytest

from setup_cli.hosts import templates
from setup_cli.mcp import tools
from tests.agent import Agent
from tests.mcp.test_tools import exchange, request

CLIENTS = {"claude": "claude-code", "codex": "codex-mcp-client", "gemini": "gemini-cli", "copilot": "copilot"}
AT_FIRST = {"search_memory", "remember_memory", "forget_memory"}
SESSIONS = {"start_session", "get_advice", "end_session"}
BRIEFS = {"get_brief", "list_briefs"}
# Characters of ours, with an empty memory and then with a note. At these, benchmarks/context.py meets its target.
BUDGETS = {"claude": (1_600, 1_900), "codex": (810, 1_700), "gemini": (1_600, 1_900), "copilot": (1_750, 2_050)}


def as_client(user, host, line, **options):
    hello = request("initialize", clientInfo={"name": CLIENTS.get(host, host)})
    return exchange(user, hello, line, **options)[1]["result"]


def set_up(user, host):
    user.run("hooks", "install", "--harness", host)
    if host == "codex":
        with open(user.home / ".codex" / "config.toml", "a") as config:
            config.write('[hooks.state."hooks.json:session_start:0:0"]\ntrusted_hash = "sha256:0"\n')


def listed(user, host, **options):
    return {tool["name"]: tool for tool in as_client(user, host, request("tools/list"), **options)["tools"]}


@pytest.mark.parametrize("host", BUDGETS)
def test_what_is_always_paid_stays_in_its_budget(user, host):
    def characters():
        shown = [[tool["name"], tool["description"], tool["inputSchema"]] for tool in listed(user, host).values()]
        opening = Agent(user, host).opening().replace(str(user.repo), "")
        skills = "".join(skill.content.decode().split("---\n")[1] for skill in templates.skills(Path()))
        return len(json.dumps(shown, separators=(",", ":")) + tools.INSTRUCTIONS + opening + skills * (host != "codex"))

    set_up(user, host)
    empty = characters()
    user.run("remember", "The staging port is 61873")
    assert empty <= BUDGETS[host][0]
    assert characters() <= BUDGETS[host][1]


def test_tools_come_with_what_they_are_for(user):
    user.run("hooks", "install", "--harness", "claude")
    assert listed(user, "claude").keys() == {*AT_FIRST, "end_session"}
    Agent(user, "claude").start()

    user.run("remember", "The staging port is 61873")
    every_day = listed(user, "claude")
    assert every_day.keys() == {*AT_FIRST, "end_session", "get_episode"}
    assert {"limit", "all_projects"} < every_day["search_memory"]["inputSchema"]["properties"].keys()
    assert "replaces" in every_day["remember_memory"]["inputSchema"]["properties"]

    user.run("task", "add", "Split PDF rendering")
    assert listed(user, "claude").keys() - every_day.keys() == {"list_tasks", "update_task"}
    (user.data / "model.json").write_text("{}")
    assert listed(user, "claude").keys() > BRIEFS

    everything = listed(user, "claude", env={"MEMSTORE_MCP_TOOLS": "all"})
    assert list(everything.values()) == tools.offered(with_team=True, with_tasks=True)
    assert all(tool["annotations"] == everything[name]["annotations"] for name, tool in every_day.items())


def test_an_agent_keeps_its_own_sessions_unless_its_hooks_run(user):
    assert listed(user, "codex").keys() > SESSIONS
    user.run("hooks", "install", "--harness", "codex")  # Codex skips hooks that the user has not trusted.
    assert listed(user, "codex").keys() > SESSIONS
    assert "project" in listed(user, "codex")["remember_memory"]["inputSchema"]["properties"]
    set_up(user, "codex")
    assert listed(user, "codex").keys() == AT_FIRST
    assert listed(user, "cline").keys() > SESSIONS

    user.run("remember", "The staging port is 61873")  # That trust may be for other hooks.
    assert listed(user, "codex").keys() > SESSIONS | BRIEFS
    Agent(user, "codex").start()
    assert listed(user, "codex").keys() & SESSIONS == {"end_session"}

    (user.data / "status" / "codex.json").write_text(json.dumps({"at": time.time() - 8 * 24 * 3600, "event": "end"}))
    assert listed(user, "codex").keys() > SESSIONS


def test_what_is_not_listed_still_answers(user):
    def text(tool, **arguments):
        result = as_client(user, "codex", request("tools/call", name=tool, arguments=arguments))
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    set_up(user, "codex")
    assert "nothing" in text("search_memory", query="port", limit=3, project=str(user.repo))
    assert "nothing" in text("list_briefs")
    assert "session_id" in text("start_session", context="Fix the importer")


def test_codex_rates_its_conversation_without_the_id(user):
    set_up(user, "codex")
    agent, other = Agent(user, "codex"), Agent(user, "codex")
    assert agent.start() == ""
    agent.turn("Fix the ledger importer")
    other.turn("Rename the billing module")
    user.run("flush")
    assert "session_id" not in json.dumps(listed(user, "codex")["end_session"])

    rating = {"name": "end_session", "arguments": {"outcome": "good"}}
    assert as_client(user, "codex", request("tools/call", **rating))["isError"]
    rated = as_client(user, "codex", request("tools/call", **rating, _meta={"sessionId": agent.session}))
    assert rated["structuredContent"] == {"session_id": agent.session, "reward": 1}


@pytest.mark.parametrize("host", CLIENTS)
def test_the_opening_says_what_the_server_cannot(user, host):
    user.run("hooks", "install", "--harness", host)
    assert ("search_memory before guessing" in Agent(user, host).opening()) == (host == "copilot")
    user.run("pause")
    assert "remember_memory only when asked" in Agent(user, host).opening()


def test_an_agent_keeps_its_own_sessions_again_once_its_hooks_are_removed(user):
    set_up(user, "claude")
    Agent(user, "claude").start()
    assert "start_session" not in listed(user, "claude")
    user.run("hooks", "uninstall", "--harness", "claude")
    assert listed(user, "claude").keys() > SESSIONS
