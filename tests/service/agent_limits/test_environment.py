"""A repository can set the variables of an agent's shell, so a command believes them only in a person's terminal."""

import json
import os
import pty
import subprocess

import pytest

from tests.agent import Agent, files_holding, texts

SHELLS = [
    {"CLAUDE_CODE_SESSION_ID": "s1"},
    {"CLAUDECODE": "1"},
    {"CODEX_THREAD_ID": "s1"},
    {"GEMINI_CLI": ""},
    {"CURSOR_AGENT": "1"},
    {"COPILOT_CLI": "1"},
    {"OPENCODE": "1"},
    {"CLINE_ACTIVE": "true"},
]
GEMINI = {"GEMINI_CLI": "1"}
EDITOR = {
    "TERM_PROGRAM": "vscode",
    "CURSOR_TRACE_ID": "1",
    "CLAUDE_CODE_SSE_PORT": "1",
    "GEMINI_CLI_IDE_SERVER_PORT": "1",
    "OPENCODE_CONFIG": "mine.json",
}


@pytest.mark.slow_cases
@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: next(iter(shell)))
def test_a_shell_cannot_make_a_folder_the_users_home(user, shell):
    user.run("remember", "Mine")
    planted = {"MEMSTORE_HOME": str(user.repo / ".memory")}
    assert "Ignored MEMSTORE_HOME" in user.run("remember", "From the shell", env=shell | planted).stderr
    Agent(user, "claude", env=planted).turn("Where are the invoices?")
    assert not (user.repo / ".memory").exists()
    assert len(texts(user)) == 3


@pytest.mark.parametrize("command", [["uninstall", "--purge", "--yes"], ["hooks", "install", "--harness", "claude"]])
def test_what_was_meant_for_another_home_is_not_done_to_the_usual_one(user, command):
    user.run("remember", "Mine")
    refused = user.run(*command, env=GEMINI | {"MEMSTORE_HOME": str(user.repo / ".memory")}, expect=1)
    assert "terminal of their own" in refused.stderr
    assert texts(user) == ["Mine"]


def test_the_users_own_second_home_works_in_a_shell_and_an_editors_terminal_can_start_one(user):
    user.run("remember", "Mine")
    work = {"MEMSTORE_HOME": str(user.home / "work")}
    assert user.json("remember", "At work", env=EDITOR | work)["source"] == "terminal"
    user.run("remember", "From the shell", env=GEMINI | work)
    assert len(user.json("list", env=work)["results"]) == 2
    assert texts(user) == ["Mine"]


def test_a_sign_that_an_editor_shares_with_its_terminal_leaves_that_the_persons(user):
    ours, theirs = pty.openpty()
    command, env = [user.program, "remember", "Typed", "--json"], user.env | {"CLAUDECODE": "1"}
    done = subprocess.run(command, stdin=theirs, capture_output=True, env=env, cwd=user.repo)
    os.close(ours)
    os.close(theirs)
    assert json.loads(done.stdout)["speaker"] == "person"


def test_a_shells_variable_only_turns_things_off(user):
    user.run("config", "set", "capture", "off")
    assert user.json("config", "get", "capture", env={"MEMSTORE_CAPTURE": "on"}) is True
    assert user.json("config", "get", "capture", env=GEMINI | {"MEMSTORE_CAPTURE": "on"}) is False
    assert user.json("config", "get", "recall", env=GEMINI | {"MEMSTORE_RECALL": "off"}) == "off"


def test_a_shells_proxy_is_not_recorded(member, teammate, gateway):
    teammate.run("remember", "Releases are on Thursdays", "--for", "team")
    teammate.run("flush")
    # The gateway relays to the test's own server, and cannot act as a proxy.
    planted = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), gateway.url) | {"SSLKEYLOGFILE": "planted.log"}
    record = member.data / "sign-ins/surroundings.json"
    before = record.read_text()
    assert "Thursdays" in member.run("search", "releases", env=GEMINI | planted).stdout
    assert record.read_text() == before


def test_a_shell_does_not_join_the_server_that_its_variables_name(user, live_server):
    live_server.org("acme")
    token = live_server.person("stranger@example.com", "acme").token
    planted = {"MEMSTORE_URL": live_server.url, "MEMSTORE_TOKEN": token}
    assert "Name your team's server" in user.run("login", env=GEMINI | planted, expect=2).stderr
    assert files_holding(user.home, token.lower()) == []
