"""What the worker reads and keeps is bounded, and reaching a bound is reported."""

import json
import os
import time

import pytest

from setup_cli.base import log, paths, redaction
from setup_cli.base.errors import MemstoreError
from setup_cli.cli.memory.import_sessions import import_sessions
from setup_cli.doctor import memory_checks
from setup_cli.memory.engine import Engine
from setup_cli.state import spool
from setup_cli.worker import housekeeping, progress, transcript_file, transcript_sync, turns
from tests.agent import files_holding, stored, texts, transcript_rows


def reported():
    found = list(memory_checks.limits_reached(paths.locate()))
    assert {finding.status for finding in found} <= {"warn"}
    return " ".join(finding.message for finding in found)


def logged(user):
    return (user.data / "logs" / "memstore.log").read_text()


def resumed(agent_of, count):
    """A conversation with that many turns from before memstore, where an import finds it. Prompts repeat."""
    agent = agent_of("claude")
    agent.transcript = agent.user.home / ".claude" / "projects" / "p" / f"{agent.session}.jsonl"
    agent.transcript.parent.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        prompt = {**transcript_rows("claude", "user", f"Question {number % 7}"), "cwd": str(agent.folder)}
        agent.write(prompt, transcript_rows("claude", "assistant", f"Answer {number}"))
    return agent


def notes(count):
    return sorted(f"Asked: Question {number % 7}\nAnswered: Answer {number}" for number in range(count))


@pytest.mark.parametrize("is_record_damaged", [False, True])
def test_a_long_past_is_left_to_the_import_which_doubles_nothing(user, agent_of, monkeypatch, is_record_damaged):
    monkeypatch.setattr(progress, "LONG_PAST_BYTES", 3000)
    monkeypatch.setattr(progress, "RECENT_BYTES", 1000)
    agent = resumed(agent_of, 40)
    agent.start()
    agent.turn("Question 5", "Answer 40")
    agent.fire("end")
    assert 1 < len(texts(user)) < 10
    assert "only its end was read" in reported()
    if is_record_damaged:
        (user.data / "conversations" / f"claude-{agent.session}.worker.json").write_text("")
    import_sessions(yes=True)
    agent.turn("Question 6", "Answer 41")
    assert sorted(texts(user)) == notes(42)


def test_a_long_read_goes_on_from_where_it_was_stopped(user, agent_of, monkeypatch):
    monkeypatch.setattr(transcript_sync, "SAVE_EVERY_BYTES", 1000)
    resumed(agent_of, 40).fire("end")
    captured, capture = [], Engine.capture

    def failing_once(engine, batch):
        captured.append(len(batch))
        if len(captured) == 4:
            raise MemstoreError("The disk is full.")
        capture(engine, batch)

    monkeypatch.setattr(Engine, "capture", failing_once)
    with pytest.raises(MemstoreError):
        stored(user)
    assert sorted(texts(user)) == notes(40)
    assert sum(captured) == 40 + captured[3]


def test_a_conversations_record_does_not_grow_with_its_turns(user, agent_of, monkeypatch):
    monkeypatch.setattr(turns, "MAX_COUNTED_PROMPTS", 3)
    agent = resumed(agent_of, 0)
    for number in range(16):
        agent.turn(f"Question {number % 7}", f"Answer {number}")
    assert sorted(texts(user)) == notes(16)
    [record] = user.data.glob("conversations/*.worker.json")
    assert len(json.loads(record.read_text())["turns"]["counts"]) <= 3
    record.unlink()
    agent.fire("end")
    assert sorted(texts(user)) == notes(16)


def test_only_the_ends_of_a_huge_prompt_are_redacted(user, agent_of, monkeypatch):
    sizes, find = [], redaction.known_by_shape
    monkeypatch.setattr(redaction, "known_by_shape", lambda text: sizes.append(len(text)) or find(text))
    agent_of("claude").turn("Start " + "log line\n" * 200_000 + "Why?")
    [text] = texts(user)
    assert (text[:12], text[-20:]) == ("Asked: Start", "Why?\nAnswered: Done.")
    assert max(sizes) < 65_000


@pytest.mark.parametrize("depth", [0, 101, 950, 100_000])
def test_an_oversized_line_costs_only_itself(user, agent_of, depth):
    agent = agent_of("claude")
    agent.ask("One?")
    value = "[" * depth + "]" * depth or json.dumps("x" * transcript_file.MAX_LINE_BYTES)
    use = '{"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1", "input": %s}]}}\n'
    agent.transcript.write_text(agent.transcript.read_text() + use % value)
    agent.write({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1"}]}})
    agent.answer("First.")
    assert texts(user) == ["Asked: One?\nAnswered: First."]
    assert "over 8,000,000 bytes or 100 levels" in logged(user)


def test_a_queued_event_is_small_whatever_the_payload(user, agent_of):
    agent = agent_of("codex")
    patch = "".join(f"*** Add File: {number}{'x' * 10_000 * (number % 2)}\n" for number in range(200))
    agent.fire("tool", tool_name="apply_patch", tool_input={"command": patch}, tool_response="Success")
    agent_of("cursor").fire("tool", tool_name="x" * 1_000_000, tool_output="y" * 1_000_000)
    assert [os.path.getsize(path) < 20_000 for path in spool.waiting(paths.locate())] == [True, True]
    with pytest.raises(MemstoreError, match="conversation id has over 4,096 characters"):
        agent.fire("stop", session_id="x" * 5000)


def test_a_full_queue_is_reported_even_once_it_is_drained(user, agent_of, workers_started, monkeypatch):
    monkeypatch.setattr(spool, "MAX_ITEMS", 1)
    agent = agent_of("claude")
    agent.turn("One?", "First.")
    assert (len(workers_started), "queue is full" in agent.faults[0]) == (1, True)
    stored(user)
    agent.fire("end")
    assert texts(user) == ["Asked: One?\nAnswered: First."]
    assert "The queue was full" in reported()
    assert "The queue was full" in logged(user)


def test_an_item_with_an_odd_version_does_not_block_the_queue(user, agent_of):
    agent_of("claude").turn("One?")
    (user.data / "queue" / "0.json").write_text('{"version": "x"}')
    assert texts(user) == ["Asked: One?\nAnswered: Done."]


def test_the_oldest_conversations_files_go_when_there_are_too_many(user, agent_of, monkeypatch):
    monkeypatch.setattr(housekeeping, "MAX_FILES", 2)
    agents = [agent_of("claude") for _ in range(3)]
    for age, agent in enumerate(agents):
        agent.fire("tool")
        os.utime(next(user.data.glob(f"conversations/*{agent.session}*")), (0, time.time() - 100 * age))
    with spool.locked(paths.locate()):
        housekeeping.sweep(paths.locate(), time.time())
    assert set(os.listdir(user.data / "conversations")) == {f"claude-{each.session}.hooks.json" for each in agents[:2]}
    assert "too many conversations' files" in reported()


def test_the_log_is_bounded(user, monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 5000)
    log.write(paths.locate(), "test", "One fault.")
    assert reported() == ""
    for _ in range(9):
        log.write(paths.locate(), "test", "a long\nfault " * 1000)
    assert [path.stat().st_size < 7200 for path in user.data.glob("logs/*")] == [True, True]
    assert "The log reached 5,000 bytes" in logged(user)
    assert "The log has filled up" in reported()


@pytest.mark.parametrize("is_hooked", [False, True])
def test_a_fork_leaves_its_parents_turns_to_the_parent(user, agent_of, is_hooked):
    def turn(prompt, prompt_id, parent):
        ids = {"parentUuid": parent, "promptId": "own", "turnPromptId": prompt_id, "cwd": str(user.repo)}
        return {**transcript_rows("claude", "user", prompt), **ids}, transcript_rows("claude", "assistant", "Done.")

    fork = resumed(agent_of, 0)
    if is_hooked:
        fork.fire("prompt", prompt="New?")
    fork.write(*turn("Inherited?", "first", None), *turn("Inherited too?", "second", "a"), *turn("New?", "own", "b"))
    if is_hooked:
        fork.fire("stop", last_assistant_message="Done.")
    else:
        import_sessions(yes=True)
    assert texts(user) == ["Asked: New?\nAnswered: Done."]
    assert files_holding(user.data, "inherited") == []
