"""What is kept of a conversation, and what is not."""

import json
import os
import shutil
import threading
import time

import pytest

from setup_cli.base import paths
from setup_cli.state import spool
from setup_cli.worker import housekeeping
from tests.agent import HOSTS, SAMPLES, Agent, files_holding, stored, texts, transcript_rows
from tests.support import make_repo

SAMPLE_NOTES = {
    ("claude", "transcript.jsonl"): [
        "Asked: What changed in this repo?\nAnswered: One file is untracked: README.md.",
        "Asked: How do we deploy?\nAnswered: Deploys go through staging.",
    ],
    ("codex", "transcript.jsonl"): [
        "Asked: How do we deploy?\nAnswered: Use deploy.sh.",
        "Asked: On which day? Write it down.\nAnswered: Tuesdays. I added it to NOTES.md.\nFiles changed: NOTES.md",
    ],
    ("gemini", "transcript.jsonl"): [
        "Asked: Do the tests pass\nAnswered: The tests pass.",
        "Asked: How do we deploy\nAnswered: Deploy with make ship.",
    ],
    ("gemini", "transcript-headless-resumed.jsonl"): [
        "Asked: first prompt\nAnswered: Done.",
        "Asked: second prompt\nAnswered: Second.",
    ],
    ("copilot", "events.jsonl"): [
        "Asked: Is the working tree clean?\nAnswered: The working tree is clean.",
        "Asked: How do we deploy?\nAnswered: Run make release.",
    ],
    ("cursor", "transcript.composed.jsonl"): [
        "Asked: Run the tests.\nAnswered: All 12 tests pass.",
        "Asked: We always use uv here, not pip. Fix the README.\nAnswered: The README now says `uv sync`.\n"
        "Files changed: README.md",
        "We always use uv here, not pip.",
    ],
}


def note(asked, answered="Done."):
    return f"Asked: {asked}\nAnswered: {answered}"


@pytest.mark.slow_cases
@pytest.mark.parametrize(("host", "name"), SAMPLE_NOTES)
@pytest.mark.parametrize("as_saved", ["clean", "bom-crlf-junk"])
def test_sample_transcripts(user, host, name, as_saved):
    agent = Agent(user, host)
    text = (SAMPLES / host / name).read_text().replace("/home/dev/repo", str(user.repo))
    if as_saved != "clean":
        junk = '\r\nnot json\r\n[1]\r\n{"type": "user", "message": 4, "data": [], "content": 5}\r\n{"type": "new"}\r\n'
        text = "\ufeff" + text.replace("\n", junk)
    agent.transcript.write_text(text)
    agent.fire("end")
    agent.fire("start")
    agent.fire("end")
    assert texts(user) == SAMPLE_NOTES[host, name]


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", HOSTS)
def test_each_turn_is_kept_once_and_only_what_is_new_is_added(user, host):
    agent = Agent(user, host)
    agent.start()
    agent.turn("yes", "First.")
    [first] = stored(user)
    agent.turn("yes", "Second.")
    agent.fire("compact")
    agent.turn("And more?", "Third.")
    for _ in range(3):
        agent.fire("end")
    assert texts(user) == [note("yes", "First."), note("yes", "Second."), note("And more?", "Third.")]
    assert stored(user)[0] == first
    assert (first["source"], first["session"], first["project"]) == (host, agent.session, str(user.repo))


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", HOSTS)
def test_a_worker_that_comes_late_keeps_the_same_notes(user, host):
    user.run("pause")
    user.run("resume")
    agent = Agent(user, host)
    with spool.locked(paths.locate()):
        agent.turn("One?", "First.")
        agent.turn("Two?", "Second.")
        for path in spool.waiting(paths.locate()):  # Every event arrives twice as well.
            shutil.copy(path, path.replace(".json", "-again.json"))
    assert texts(user) == [note("One?", "First."), note("Two?", "Second.")]


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_losing_the_workers_record_stores_nothing_twice(user, host):
    agent = Agent(user, host)
    agent.turn("One?", "First.")
    user.run("flush")
    [record] = (user.data / "conversations").glob("*.worker.json")
    record.write_text("{")
    agent.turn("Two?", "Second.")
    assert texts(user) == [note("One?", "First."), note("Two?", "Second.")]


def test_a_killed_host_loses_only_its_last_answer(user, wait_until):
    agent = Agent(user, "claude")
    agent.turn("One?", "First.")
    user.run("flush")
    agent.ask("Two?")
    Agent(user, "codex").start()
    wait_until(lambda: "Asked: Two?\\nUnfinished." in user.run("export").stdout)
    assert texts(user)[0] == note("One?", "First.")


def test_claudes_answer_comes_from_the_payload_when_the_transcript_lags(user):
    agent = Agent(user, "claude")
    agent.ask("One?")
    agent.fire("stop", last_assistant_message="The real answer.")
    agent.write(transcript_rows("claude", "assistant", "Let me look."))
    agent.fire("end")
    assert texts(user) == [note("One?", "The real answer.")]


def test_copilots_answer_is_waited_for(user):
    agent = Agent(user, "copilot")
    agent.fire("prompt", prompt="One?")
    rows = [transcript_rows("copilot", "user", "One?"), transcript_rows("copilot", "assistant", "Late.")]
    agent.fire("stop")
    threading.Timer(0.5, agent.write, rows).start()
    assert texts(user) == [note("One?", "Late.")]


def test_a_half_written_line_is_read_once_it_is_whole(user):
    agent = Agent(user, "claude")
    line = json.dumps(transcript_rows("claude", "user", "One?")) + "\n"
    agent.transcript.write_text(line[:20])
    agent.fire("compact")
    user.run("flush")
    agent.transcript.write_text(line)
    agent.answer("First.")
    assert texts(user) == [note("One?", "First.")]


def test_cursors_print_mode_is_read_from_a_transcript_that_it_does_not_name(user):
    agent = Agent(user, "cursor")
    folder = user.home / ".cursor" / "projects" / "some-slug" / "agent-transcripts" / agent.session
    folder.mkdir(parents=True)
    shutil.copy(SAMPLES / "cursor" / "transcript.composed.jsonl", folder / f"{agent.session}.jsonl")
    agent.fire("sessionEnd.cli-print", transcript_path=None)
    assert texts(user)[0] == note("Run the tests.", "All 12 tests pass.")


def test_claudes_own_rows_are_left_out(user):
    def said(text, **fields):
        return {"type": "user", "message": {"content": text}, **fields}

    def did(*content, **fields):
        return {"type": "assistant", "message": {"content": list(content)}, **fields}

    def edit(name):
        return {"type": "tool_use", "id": name, "name": "Write", "input": {"file_path": str(user.repo / name)}}

    agent = Agent(user, "claude")
    agent.write(
        said(
            "<command-message>x</command-message><command-name>/review</command-name><command-args>a b</command-args>"
        ),
        said("the command's body", isMeta=True),
        did({"type": "thinking", "thinking": "private thoughts"}, edit("kept.py"), edit("refused.py")),
        said([{"type": "tool_result", "tool_use_id": "kept.py", "content": "tool output"}]),
        said([{"type": "tool_result", "tool_use_id": "refused.py", "is_error": True}]),
        said("a subagent's task", isSidechain=True),
        did({"type": "text", "text": "a subagent's answer"}, isSidechain=True),
        did({"type": "text", "text": "Started."}),
        said("<task-notification>a report</task-notification>"),
        did({"type": "text", "text": "All good."}),
        said("<command-name>/compact</command-name>"),
        said("<local-command-stdout>Compacted</local-command-stdout>"),
        said("a summary", isCompactSummary=True),
    )
    agent.fire("end")
    assert texts(user) == ["Asked: /review a b\nAnswered: Started. All good.\nFiles changed: kept.py"]


def test_geminis_compression_copies_nothing_and_renews_the_opening(user):
    user.run("remember", "Always use pnpm")
    agent = Agent(user, "gemini")
    agent.turn("One?", "First.")
    agent.ask("Two?")
    agent.write(
        transcript_rows("gemini", "user", "<state_snapshot>a summary</state_snapshot>"),
        transcript_rows("gemini", "assistant", "Got it."),
        transcript_rows("gemini", "user", "One?"),
        transcript_rows("gemini", "assistant", "First."),
        {"$patch": {"removeIds": ["a"]}},
    )
    agent.answer("Second.")
    assert texts(user)[1:] == [note("One?", "First."), note("Two?", "Second.")]
    assert "pnpm" in agent.ask("Three?")


def test_a_command_is_kept_as_typed_not_as_expanded(user):
    agent = Agent(user, "gemini")
    agent.fire("prompt", prompt="A long template that the host made")
    agent.write({"type": "user", "content": [{"text": "A long template"}], "displayContent": [{"text": "/review now"}]})
    agent.answer("Done.")
    assert texts(user) == [note("/review now")]


def test_recalled_text_is_not_captured_when_the_agent_quotes_it(user):
    user.run("remember", "Deploys go through staging")
    agent = Agent(user, "codex")
    told = agent.ask("How do we deploy?")
    agent.answer(f"I was told: {told} That is all.")
    assert texts(user)[1] == note("How do we deploy?", "I was told: That is all.")


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", HOSTS)
def test_secrets_and_private_text_reach_no_file_of_ours(user, host):
    key = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
    agent = Agent(user, host)
    agent.ask("Draft a note <private>my salary</private> today")
    assert files_holding(user.data, "salary") == []
    agent.answer("Here is the note on your salary.")
    agent.turn(f"Push with {key} and password=swordfish9", "I logged in using `swordfish9` as told.")
    agent.turn("<private>my diagnosis</private>", "About your illness.")
    agent.turn("Which was it?", "It was swordfish9")
    assert texts(user) == [
        note("Draft a note today", "[private]"),
        note("Push with [REDACTED] and password=[REDACTED]", "I logged in using `[REDACTED]` as told."),
        note("Which was it?", "It was [REDACTED]"),
    ]
    for secret in (key.lower(), "salary", "swordfish9", "diagnosis", "illness"):
        assert files_holding(user.data, secret) == []


@pytest.mark.parametrize("host", ["claude", "copilot"])
def test_a_prompt_typed_ahead_does_not_take_the_running_turns_answer(user, host):
    agent = Agent(user, host)
    agent.ask("One?")
    agent.fire("prompt", prompt="Two?")
    agent.answer("First.")
    agent.write(transcript_rows(host, "user", "Two?"))
    agent.answer("Second.")
    assert sorted(texts(user)) == [note("One?", "First."), note("Two?", "Second.")]


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", HOSTS)
def test_an_interrupted_turn_does_not_take_the_next_ones_answer(user, host):
    agent = Agent(user, host)
    agent.ask("One?")
    agent.turn("Two?", "Second.")
    assert texts(user) == ["Asked: One?\nUnfinished.", note("Two?", "Second.")]


def test_claude_takes_up_a_typed_ahead_prompt_in_mid_turn(user):
    agent = Agent(user, "claude")
    agent.ask("One?")
    agent.fire("prompt", prompt="Two?")
    agent.write({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Two?"}})
    agent.answer("Both.")
    assert texts(user) == ["Asked: One?\nUnfinished.", note("Two?", "Both.")]


def test_a_long_turn_is_condensed(user):
    Agent(user, "claude").turn(
        "Start " + "filler " * 30_000 + "the question?", "Begin " + "words " * 9000 + "conclusion."
    )
    [text] = texts(user)
    assert len(text) < 3600
    assert all(word in text for word in ("Start", "the question?", "Begin", "conclusion."))


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("switch", ["pause", "project", "variable", "config"])
def test_what_is_said_with_capture_off_stays_out_for_good(user, host, switch):
    agent = Agent(user, host)
    off, on = {
        "pause": (lambda: user.run("pause"), lambda: user.run("resume")),
        "project": (lambda: user.run("pause", "--project"), lambda: user.run("resume")),
        "variable": (lambda: agent.env.update(MEMSTORE_CAPTURE="off"), agent.env.clear),
        "config": (
            lambda: user.run("config", "set", "capture", "off"),
            lambda: user.run("config", "set", "capture", "on"),
        ),
    }[switch]
    agent.turn("Before?")
    off()
    agent.turn("Whisper?", "Whispered.")
    agent.ask("Whisper more?")
    on()
    agent.answer("Whispered more.")
    agent.turn("After?")
    agent.fire("end")
    assert texts(user) == [note("Before?"), note("After?")]
    assert files_holding(user.data, "whisper") == []


@pytest.mark.parametrize("event", ["start", "compact"])
def test_a_prompt_said_with_capture_off_stays_out_if_another_event_comes_before_it_is_on_disk(user, event):
    agent = Agent(user, "copilot", env={"MEMSTORE_CAPTURE": "off"})
    agent.fire("prompt", prompt="Whisper?", transformedPrompt="Whisper?")
    agent.fire(event)
    agent.write(transcript_rows("copilot", "user", "Whisper?"))
    agent.env.clear()
    agent.answer("Whispered.")
    agent.turn("After?")
    assert texts(user) == [note("After?")]
    assert files_holding(user.data, "whisper") == []


def test_pausing_one_project_leaves_the_others_and_recall(user, tmp_path):
    user.run("remember", "Deploys go through staging")
    user.run("pause", "--project")
    assert "through staging" in Agent(user, "claude").turn("How do we deploy?")
    Agent(user, "claude", make_repo(tmp_path / "other")).turn("Elsewhere?")
    assert texts(user)[1:] == [note("Elsewhere?")]
    assert "still paused" in user.run("resume", cwd=tmp_path / "other").stderr


def test_a_turn_that_no_hook_saw_is_left_out_if_it_fell_in_a_pause(user):
    from setup_cli.base import clock

    agent = Agent(user, "claude")
    user.run("pause")
    agent.write({**transcript_rows("claude", "user", "Whisper?"), "timestamp": clock.now()})
    user.run("resume")
    agent.turn("After?")
    assert texts(user) == [note("After?")]


def test_a_hooks_environment_cannot_turn_capture_or_recall_on(user):
    user.run("remember", "Deploys go through staging")
    user.run("config", "set", "capture", "off")
    user.run("config", "set", "recall", "off")
    agent = Agent(user, "gemini", env={"MEMSTORE_CAPTURE": "on", "MEMSTORE_RECALL": "every"})
    assert agent.turn("How do we deploy?") == ""
    assert len(texts(user)) == 1


def test_a_bad_item_blocks_nothing_and_the_log_holds_no_text(user):
    agent = Agent(user, "claude")
    agent.ask("One?")
    (user.data / "queue" / "0.json").write_text(json.dumps({"text": "confidential words"}))
    agent.answer("First.")
    assert texts(user) == [note("One?", "First.")]
    assert "skipped an event" in (user.data / "logs" / "memstore.log").read_text()
    assert files_holding(user.data, "confidential") == []


def test_old_conversations_files_go_unless_they_guard_something_private_or_a_transcript(user):
    gone, kept = Agent(user, "claude"), Agent(user, "codex")
    gone.turn("One?")
    kept.turn("Two?")
    muted = Agent(user, "claude", env={"MEMSTORE_CAPTURE": "off"})
    muted.turn("Whisper?")
    user.run("flush")
    gone.transcript.unlink()
    with spool.locked(paths.locate()):
        housekeeping.sweep(paths.locate(), time.time() + 31 * 24 * 3600)
    assert sorted(os.listdir(user.data / "conversations")) == [
        f"claude-{muted.session}.hooks.json",
        f"codex-{kept.session}.worker.json",
    ]
