"""Hooks, bridge and commands against a team server, when it works and when it does not."""

import json
import os

import pytest

from setup_cli.backends.team import copy, sending, status
from setup_cli.base import contexts
from setup_cli.memory import reading
from tests.agent import Agent, context_of, files_holding, texts
from tests.backends.team.calls import use_tool
from tests.backends.team.support import PROJECT, clone_of_the_project, join, on_server, sign_in_with_token
from tests.mcp.test_tools import call, exchange, request
from tests.server.harness import in_process
from tests.support import make_repo

FACT = "The staging database listens on port 5433"
QUESTION = "Which port does the staging database use?"


def found(user, *words, **options):
    return [result["text"] for result in user.json("search", *words, **options)["results"]]


@pytest.mark.slow
def test_statements_and_conversations_go_to_the_server_and_are_only_their_authors(member, teammate, live_server):
    assert "Only you" in member.run("remember", FACT).stderr
    assert FACT in Agent(member, "claude").turn(QUESTION, "5433.")
    member.run("flush")
    assert on_server(live_server, member) == [FACT, f"Asked: {QUESTION}\nAnswered: 5433."]
    assert texts(member) == []
    assert len(found(member, "staging")) == 2
    assert "Last: 5433." in Agent(member, "codex").start()

    teammate.run("flush")
    assert found(teammate, "staging", "--all-projects") == []
    assert files_holding(teammate.home, "5433") == []


@pytest.mark.slow
def test_what_is_published_reaches_a_teammates_hook_and_leaves_it_when_forgotten(member, teammate, gateway, wait_until):
    memory_id = teammate.json("remember", FACT, "--for", "team")["id"]
    Agent(member, "claude").start()
    wait_until(lambda: copy.held_projects(member.folders, member.team))
    gateway.fault = "hang"
    told = Agent(member, "codex").ask(QUESTION)
    assert FACT in told
    assert "team note from teammate@example.com" in told

    gateway.fault = None
    assert "Only its author or an admin" in member.run("forget", memory_id, "--yes", expect=1).stderr
    teammate.run("forget", memory_id, "--yes")
    member.run("flush")
    assert files_holding(member.data, "listens on") == []


@pytest.mark.slow
def test_team_preferences_arrive_once_the_first_copy_has(member, teammate):
    teammate.run("remember", "Always squash commits", "--for", "team")
    agent = Agent(member, "gemini")
    assert "squash" not in agent.turn("Hello")
    member.run("flush")
    assert "Always squash commits" in agent.turn("Go on")
    assert agent.turn("And on") == ""


@pytest.mark.slow
def test_other_projects_and_what_is_general_never_reach_the_server(member, gateway, tmp_path):
    private = make_repo(tmp_path / "diary")
    member.run("remember", "Whisper one", cwd=private)
    member.run("remember", "--general", "Always whisper")
    Agent(member, "claude", private, env={"MEMSTORE_URL": gateway.url, "MEMSTORE_ORG": "acme"}).turn("Whisper two")
    call(member, "remember_memory", {"text": "Whisper three", "project": "example.com/acme/never-seen"})
    assert len(found(member, "whisper", cwd=private)) == 3
    member.run("forget", "--project", ".", "--yes", cwd=private)
    member.run("flush", cwd=private)
    assert gateway.bodies == []
    assert "Always whisper" in Agent(member, "codex").start()


@pytest.mark.slow
def test_joining_uploads_nothing_from_before_until_it_is_imported(user, live_server):
    clone_of_the_project(user).run("remember", FACT)
    agent = Agent(user, "claude")
    agent.turn("Earlier?")
    agent.ask("Under way?")
    resumed = Agent(user, "claude")
    resumed.write({"type": "user", "message": {"content": "Long ago?"}, "timestamp": "2026-01-01T00:00:00Z"})
    join(user, live_server, "member@example.com")
    agent.answer("Answered after joining.")
    resumed.turn("Later?")
    user.run("flush")
    assert on_server(live_server, user) == ["Asked: Later?\nAnswered: Done."]
    assert found(user, "staging") == [FACT]

    exported = user.run("export", "--local").stdout
    assert "only you can read them" in user.run("import", "jsonl", "-", stdin=exported).stderr
    assert len(on_server(live_server, user)) == len(user.run("export").stdout.splitlines()) == 4


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["portal", "lose the answer"])
def test_writes_wait_out_a_failing_server_and_are_stored_once(member, live_server, gateway, fault):
    gateway.fault = fault
    assert "queued" in member.run("remember", FACT).stderr
    assert FACT in Agent(member, "claude").turn(QUESTION)
    searched = member.run("search", "staging")
    assert FACT in searched.stdout
    assert "local copy" in searched.stderr
    assert "still queued" in member.run("flush", expect=1).stderr
    assert "--local" in member.run("export", expect=1).stderr

    gateway.fault = None
    member.run("flush")
    assert on_server(live_server, member) == [FACT, f"Asked: {QUESTION}\nAnswered: Done."]


@pytest.mark.slow
def test_a_hanging_server_holds_up_neither_the_bridge_nor_local_capture(member, gateway, tmp_path, wait_until):
    gateway.fault = "hang"
    result = call(member, "remember_memory", {"text": FACT})
    assert "isError" not in result
    assert "queued" in result["content"][1]["text"]
    Agent(member, "claude").turn("In the team's project?")
    Agent(member, "claude", make_repo(tmp_path / "other")).turn("Elsewhere?")
    wait_until(lambda: "Elsewhere?\\nAnswered" in member.run("export", "--local").stdout)


def test_retry_after_is_honoured(member, gateway):
    gateway.fault = ("busy", 600)
    member.run("remember", FACT)
    gateway.fault = None
    assert "is busy" in member.run("flush", expect=1).stderr
    assert len(gateway.bodies) == 1


def test_one_refused_item_is_set_aside_and_blocks_nothing(member, live_server, gateway):
    gateway.fault = ("refuse", b"poison")
    lines = "".join(json.dumps({"text": text}) + "\n" for text in ("before", "poison", "after"))
    assert "set aside" in member.run("import", "jsonl", "-", stdin=lines, expect=1).stderr
    member.run("remember", "later")
    assert on_server(live_server, member) == ["before", "after", "later"]
    assert "1 write set aside" in member.run("flush", expect=1).stderr

    gateway.fault = None
    member.run("flush", "--refused", "retry")
    assert "poison" in on_server(live_server, member)
    assert status.of(member.folders, member.team) == status.Status(0, [], None)


@pytest.mark.slow
def test_forgetting_offline_clears_this_machine_now_and_the_server_later(member, live_server, gateway):
    stored_id = member.json("remember", "Quixotica is on the server")["id"]
    gateway.fault = "reset"
    queued_id = member.json("remember", "Quixotica is still queued")["id"]
    Agent(member, "claude").turn("Note that Quixotica is still queued")
    member.run("outcome", "bad", "Quixotica is still queued")
    for memory_id in (stored_id, queued_id):
        assert "gone from this machine" in member.run("forget", memory_id, "--yes").stderr
    assert files_holding(member.data, "quixotica") == []

    gateway.fault = None
    member.run("flush")
    assert on_server(live_server, member) == [
        "Asked: Note that [forgotten]\nAnswered: Done.",
        "Task: Note that [forgotten]\nPitfall: [forgotten]",
    ]


def test_a_removed_member_loses_the_copy(member, teammate, live_server):
    teammate.run("remember", FACT, "--for", "team")
    member.run("flush")
    assert files_holding(member.data, "listens on")
    live_server.remove(member.account, "acme")
    assert "not a member" in member.run("flush").stderr
    assert files_holding(member.data, "listens on") == []


@pytest.mark.slow
def test_signed_out_the_agent_is_told_once_and_work_waits_for_its_own_author(member, live_server, gateway):
    os.remove(contexts.sign_in_path(member.folders, gateway.url))
    agent = Agent(member, "claude")
    assert "memstore login" in agent.start()
    assert agent.turn("Mine?") == ""
    assert "memstore login" in member.run("flush", expect=1).stderr

    stranger = live_server.person("stranger@example.com", "acme")
    sign_in_with_token(member.folders, gateway.url, stranger.token)
    member.run("flush", expect=1)
    assert live_server.db.execute("SELECT count(*) FROM episodes") == [(0,)]

    sign_in_with_token(member.folders, gateway.url, member.account.token)
    member.run("flush")
    assert on_server(live_server, member) == ["Asked: Mine?\nAnswered: Done."]


def test_the_copy_is_bounded_and_fetches_only_what_changed(member, gateway, monkeypatch):
    monkeypatch.setattr(reading, "COPIED_STATEMENTS", 3)
    lines = [{"text": f"note {day}", "created_at": f"2026-03-0{day}"} for day in range(1, 6)]
    member.run("import", "jsonl", "-", stdin="\n".join(map(json.dumps, lines)))
    for _ in range(2):
        gateway.bodies.clear()
        sending.Link(member.folders, member.team, sending.FLUSH).exchange([[PROJECT]])
    assert len(gateway.bodies) == 1
    with copy.opened(member.folders, member.team) as local:
        assert sorted(episode["text"] for episode in local.search("note", None, 9)) == ["note 3", "note 4", "note 5"]
    assert len(found(member, "note")) == 5


@pytest.mark.slow
def test_the_pre_approved_tool_never_publishes(member, teammate):
    result = call(member, "remember_memory", {"text": FACT, "for": "team"})
    assert "publish_memory" in result["content"][0]["text"]
    assert found(teammate, "staging") == []

    [publish] = [
        tool for tool in exchange(member, request("tools/list"))[0]["result"]["tools"] if "publish" in tool["name"]
    ]
    assert publish["annotations"]["openWorldHint"]
    call(member, "publish_memory", {"text": FACT})
    assert found(teammate, "staging") == [FACT]


@pytest.mark.slow
def test_importing_an_export_takes_back_nothing_that_was_published(member, teammate):
    member.run("remember", FACT, "--for", "team")
    member.run("import", "jsonl", "-", stdin=member.run("export").stdout)
    assert found(teammate, "staging") == [FACT]


def test_a_project_that_went_local_is_still_exported_and_forgotten_on_the_server(member, live_server):
    member.run("remember", FACT)
    member.run("context", "use", "local")
    assert FACT in member.run("export", "--project", ".").stdout
    member.run("forget", "--project", ".", "--yes")
    assert on_server(live_server, member) == []


@pytest.mark.slow
def test_a_server_hears_no_private_name_or_id(user, live_server, gateway, tmp_path):
    user.run("remember", "Before there was a remote")
    join(clone_of_the_project(user), live_server, "member@example.com", url=gateway.url)
    private_id = user.json("remember", "Whisper", cwd=make_repo(tmp_path / "diary"))["id"]
    user.run("forget", private_id, "--yes")
    assert found(user, "remote") == ["Before there was a remote"]
    user.run("flush")
    user.run("forget", "--project", ".", "--yes")
    heard = b"".join(gateway.bodies).decode()
    assert PROJECT in heard
    assert str(user.repo) not in heard
    assert private_id not in heard


def test_offline_a_teammates_memory_is_not_reported_as_forgotten(member, teammate, gateway):
    memory_id = teammate.json("remember", FACT, "--for", "team")["id"]
    member.run("flush")
    gateway.fault = "reset"
    assert "Only its author or an admin" in member.run("forget", memory_id, "--yes", expect=1).stderr


def test_the_server_with_no_sign_in_reaches_no_team(member, teammate):
    teammate.run("remember", FACT, "--for", "team")
    member.run("remember", "--general", "My staging client is pgcli")
    with in_process(member.folders.database, local=True, public_url="http://127.0.0.1:8765") as local:
        answer = use_tool(local, None, "search_memory", query="staging").text
    assert "pgcli" in answer
    assert "5433" not in answer


def test_what_the_first_prompt_could_not_know_comes_with_the_next_hook(member, teammate, wait_until):
    teammate.run("remember", FACT, "--for", "team")
    agent = Agent(member, "claude")
    assert FACT not in agent.ask(QUESTION)
    wait_until(lambda: FACT in context_of(agent.fire("tool")))
    assert agent.fire("tool") == {}


@pytest.mark.slow
def test_offline_sessions_says_that_the_teams_are_left_out(member, gateway):
    Agent(member, "claude").turn(QUESTION, "5433.")
    member.run("flush")
    assert "left out" not in member.run("sessions").stderr
    gateway.fault = "reset"
    assert "so they are left out" in " ".join(member.run("sessions").stderr.split())
