"""Forgetting a general memory, whose words a team's conversations hold too."""

from pathlib import Path

import pytest

from setup_cli.auth import sign_ins
from setup_cli.backends.team import copy, copy_path
from setup_cli.backends.team.outbox import Outbox
from tests.agent import Agent, files_holding, texts
from tests.backends.team.support import on_server, sign_in_with_token
from tests.support import make_repo

pytestmark = pytest.mark.slow

WORDS = "Never mention the Kestrel acquisition in commit messages"
ECHO = f"Committed the parser. I kept to your rule: {WORDS}."


def forget(user, memory_id):
    return user.run("forget", memory_id, "--yes").stderr


def anywhere_on(server):
    tables = ("episodes", "traces", "sessions", "tombstones")
    return str([server.db.execute(f"SELECT * FROM {table}") for table in tables]).lower()


def converse(user, prompt, answer, **where):
    agent = Agent(user, "claude", **where)
    agent.ask(prompt)
    agent.shell("git status")
    agent.answer(answer)
    user.run("flush")


def test_its_words_leave_the_teams_turns_and_traces_and_nobody_elses(member, teammate, live_server):
    memory_id = member.json("remember", WORDS, "--general")["id"]
    for user in (member, teammate):
        converse(user, "Commit the parser", ECHO)
    assert "Commit the parser" in member.run("forget", memory_id, expect=1).stderr

    forget(member, memory_id)
    cut = "Asked: Commit the parser\nAnswered: Committed the parser. I kept to your rule: [forgotten]."
    assert on_server(live_server, member) == [cut]
    assert "kestrel" not in member.run("sessions", member.json("sessions")["sessions"][0]["session"]).stdout.lower()
    member.run("flush")
    assert files_holding(member.data, "kestrel") == []
    assert WORDS in on_server(live_server, teammate)[0]


@pytest.mark.parametrize("was_sent", [True, False])
def test_offline_they_leave_this_machine_now_and_the_server_later(member, live_server, gateway, was_sent):
    memory_id = member.json("remember", WORDS, "--general")["id"]
    gateway.fault = None if was_sent else "reset"
    Agent(member, "claude").turn("Commit the parser", ECHO)
    member.run("flush", expect=None)
    gateway.fault = "reset"
    assert "goes from the server when" in forget(member, memory_id)
    assert files_holding(member.data, "kestrel") == []

    gateway.fault = None
    member.run("flush")
    assert "commit the parser" in anywhere_on(live_server) and "kestrel" not in anywhere_on(live_server)


def test_a_server_that_never_had_the_words_hears_nothing_of_them(member, gateway):
    memory_id = member.json("remember", WORDS, "--general")["id"]
    converse(member, "Commit the parser", "Committed the parser.")
    forget(member, memory_id)
    member.run("flush")
    assert [body for body in gateway.bodies if b"digest" in body or memory_id.encode() in body] == []


def test_one_that_the_team_shared_leaves_the_turns_of_local_projects(member, tmp_path):
    memory_id = member.json("remember", WORDS, "--general", "--for", "team")["id"]
    converse(member, "Commit the parser", ECHO, folder=make_repo(tmp_path / "own"))
    assert WORDS in texts(member)[0]
    member.run("edit", memory_id, "--text", "Keep company names out of the history")
    assert "Commit the parser" in member.run("forget", memory_id, expect=1).stderr
    forget(member, memory_id)
    assert texts(member)[0].endswith("your rule: [forgotten].")
    assert files_holding(member.data, "kestrel") == []


@pytest.fixture
def quoted(member):
    memory_id = member.json("remember", WORDS, "--general")["id"]
    converse(member, "Commit the parser", ECHO)
    return memory_id


def assert_cut_after_a_flush(member, server):
    assert texts(member) == []
    member.run("flush")
    assert "commit the parser" in anywhere_on(server) and "kestrel" not in anywhere_on(server)
    assert files_holding(member.data, "kestrel") == []


def test_a_busy_outbox_does_not_stop_it(member, live_server, quoted):
    with Outbox(member.folders, member.team.key).locked(60):
        forget(member, quoted)
    assert_cut_after_a_flush(member, live_server)


def test_a_damaged_copy_does_not_stop_it(member, live_server, quoted):
    with Outbox(member.folders, member.team.key).locked(60):
        Path(copy_path(member.folders, member.team.key)).write_bytes(b"not a database" * 100)
        forget(member, quoted)
        copy.remove(member.folders, member.team)
    assert_cut_after_a_flush(member, live_server)


def test_forgotten_while_signed_out_they_go_at_the_next_sign_in(member, live_server, quoted):
    with Outbox(member.folders, member.team.key).locked(60):
        sign_ins.remove(member.folders, member.team.server)
        copy.remove(member.folders, member.team)
    forget(member, quoted)
    sign_in_with_token(member.folders, member.team.server, member.account.token)
    assert_cut_after_a_flush(member, live_server)


def test_an_agent_that_repeats_them_later_does_not_send_them_but_the_user_can(member, live_server):
    memory_id = member.json("remember", WORDS, "--general")["id"]
    agent = Agent(member, "claude")
    assert WORDS in agent.start()
    forget(member, memory_id)
    agent.turn("Commit the parser", ECHO)
    member.run("flush")
    assert "commit the parser" in anywhere_on(live_server) and "kestrel" not in anywhere_on(live_server)
    agent.turn(f"Who wrote '{WORDS}' in the wiki?")
    member.run("flush")
    assert any(f"Who wrote '{WORDS}'" in text for text in on_server(live_server, member))


def test_a_server_that_refuses_to_cut_is_named_and_the_memory_still_goes(member, gateway, quoted):
    gateway.fault = ("refuse", b"digest")
    assert "still quote it" in " ".join(forget(member, quoted).split())
    assert texts(member) == []
