"""`import sessions`, and catching up on conversations whose end was missed."""

import json
import os
import re
import time

import pytest
from typer.testing import CliRunner

from setup_cli.base import files, paths
from setup_cli.cli.app import app
from setup_cli.memory import stores
from setup_cli.memory.model import Selection
from setup_cli.state import pauses, spool
from setup_cli.worker import drain
from setup_cli.worker.backfill import copying
from tests.agent import HOSTS, Agent, stored, texts, transcript_rows

DAY = "2025-03-04"


def past(user, host, folder=None, session="s1", turns=1):
    folder = str(folder or user.repo)
    slug = re.sub("[^A-Za-z0-9]+", "-", folder).strip("-")
    name, header = {
        "claude": (f"projects/p/{session}.jsonl", {"cwd": folder}),
        "codex": (
            f"sessions/2025/03/04/rollout-{session}.jsonl",
            {"type": "session_meta", "payload": {"id": session, "cwd": folder}},
        ),
        "gemini": (f"tmp/p/chats/session-{session}.jsonl", {"sessionId": session}),
        "cursor": (f"projects/{slug}/agent-transcripts/{session}/{session}.jsonl", {}),
        "copilot": (
            f"session-state/{session}/events.jsonl",
            {"type": "session.start", "data": {"context": {"cwd": folder}}},
        ),
    }[host]
    path = user.home / f".{host}" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if host == "gemini":
        (path.parent.parent / ".project_root").write_text(folder)
    rows = [header] + [
        {**transcript_rows(host, role, f"{words} {n}"), "timestamp": f"{DAY}T10:0{n}:00.000Z"}
        for n in range(turns)
        for role, words in (("user", "Question"), ("assistant", "Answer"))
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def run(*arguments, expect=0):
    done = CliRunner().invoke(app, ["import", "sessions", *arguments], catch_exceptions=False)
    assert done.exit_code == expect
    return done.output


def sessions():
    with stores.local(paths.locate()) as memory:
        return memory.sessions(Selection(), 10)


def test_each_hosts_conversation_is_imported_once_with_its_own_date(user):
    for host in HOSTS:
        os.utime(past(user, host, session=host), (1741082400, 1741082400))
    assert "no conversation left" in run("--yes")
    assert f"Kept on this machine:\n  {user.repo}: 5 conversations" in run("--since", "all", "--dry-run")
    assert not user.data.exists()
    assert "Imported 1 conversation." in run("--since", DAY, "--harness", "codex", "--yes")
    assert "Imported 4 conversations." in run("--since", "all", "--yes")
    found = [(note["source"], note["project"], note["created_at"][:10]) for note in stored(user)]
    assert sorted(found) == [(host, str(user.repo), DAY) for host in sorted(HOSTS)]
    assert [(each["created_at"][:10], each["has_ended"]) for each in sessions()] == [(DAY, True)] * 5
    assert "no conversation left" in run("--since", "all", "--yes")


def test_it_goes_on_after_an_interruption(user, monkeypatch):
    past(user, "claude", turns=4)
    monkeypatch.setattr(copying, "SLICE_BYTES", 250)
    whole = copying.copy

    def interrupted(*arguments):
        yield next(whole(*arguments))
        raise KeyboardInterrupt

    monkeypatch.setattr(copying, "copy", interrupted)
    assert "Stopped." in run("--yes", expect=130)
    assert 0 < len(texts(user)) < 4
    monkeypatch.setattr(copying, "copy", whole)
    run("--yes")
    assert texts(user) == [f"Asked: Question {n}\nAnswered: Answer {n}" for n in range(4)]


def test_hooks_and_the_import_never_keep_a_turn_twice(user):
    agent = Agent(user, "claude")
    agent.transcript = past(user, "claude", session=agent.session)
    run("--yes")
    agent.turn("More?")
    agent.fire("end")
    assert texts(user) == ["Asked: Question 0\nAnswered: Answer 0", "Asked: More?\nAnswered: Done."]
    assert "no conversation left" in run("--yes")


def test_what_was_private_or_a_subagents_stays_out(user):
    muted = Agent(user, "claude", env={"MEMSTORE_CAPTURE": "off"})
    muted.transcript = past(user, "claude", session=muted.session)
    muted.start()
    past(user, "codex", session="forgotten")
    with stores.local(paths.locate()) as memory:
        memory.forget(Selection(session="forgotten"))
    child = past(user, "codex", session="child")
    child.write_text(child.read_text().replace('"id"', '"session_id": "parent", "id"'))
    past(user, "gemini", turns=2)
    pause = {"project": None, "start": f"{DAY}T10:00:30.000Z", "end": f"{DAY}T11:00:00.000Z"}
    files.write_json(str(user.data / "pauses.json"), {"pauses": [pause]})
    assert "Left out: 1 conversation" in run("--yes")
    assert [(note["source"], note["text"][:17]) for note in stored(user)] == [("gemini", "Asked: Question 0")]
    assert [each["session"] for each in sessions()] == ["s1"]


@pytest.mark.slow
def test_a_teams_share_is_announced_and_a_lost_folder_stays_local(member):
    past(member, "claude")
    past(member, "codex", member.repo / "gone", session="gone")
    past(member, "cursor", "/no/such/place", session="unknown")
    assert "--yes" in member.run("import", "sessions", expect=1).stderr
    here, team = member.run("import", "sessions", "--yes").stdout.split("Sent to the team server")
    assert ("Codex 1" in here, "Cursor 1" in here, "Claude Code 1" in team) == (True, True, True)
    assert {note["project"] for note in stored(member)} == {str(member.repo / "gone"), "(no folder)"}
    assert len(member.run("export").stdout.splitlines()) == 3


def catch_up(user, minutes):
    stored(user)
    with spool.locked(paths.locate()):
        drain.finish_unended(paths.locate(), time.time() + minutes * 60)


def test_a_killed_hosts_last_answer_is_kept_and_its_session_ended(user):
    agent = Agent(user, "claude")
    agent.ask("Why?")
    said = (("assistant", "Because."), ("user", "Unannounced"), ("assistant", "Hush."))
    agent.write(*(transcript_rows("claude", *row) for row in said))
    catch_up(user, 2)
    assert texts(user) == ["Asked: Why?\nAnswered: Because."]
    assert not sessions()[0]["has_ended"]
    catch_up(user, 31)
    assert sessions()[0]["has_ended"]
    assert len(texts(user)) == 1


def test_a_conversation_that_was_only_waiting_goes_on(user):
    agent = Agent(user, "claude")
    agent.ask("Why?")
    agent.write(transcript_rows("claude", "assistant", "Let me look."))
    catch_up(user, 31)
    agent.answer("Because.")
    assert texts(user) == ["Asked: Why?\nAnswered: Because."]


@pytest.mark.parametrize("how", ["pause", "setting", "variable"])
def test_catching_up_stops_where_capture_was_switched_off(user, how):
    agent = Agent(user, "claude")
    agent.ask("Why?")
    if how == "pause":
        pauses.Pauses(paths.locate()).start(None)
    elif how == "setting":
        user.run("config", "set", "capture", "off")
    else:
        agent.env = {"MEMSTORE_CAPTURE": "off"}
        agent.start()
    time.sleep(0.02)
    agent.write(transcript_rows("claude", "assistant", "Hush."))
    catch_up(user, 31)
    assert texts(user) == ["Asked: Why?\nUnfinished."]
    assert sessions()[0]["has_ended"]
