"""A killed worker, a full disk, many conversations at once and a clock that jumps."""

import json
import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from setup_cli.base import files, paths
from setup_cli.doctor import memory_checks
from setup_cli.memory import stores
from setup_cli.memory.model import Selection
from setup_cli.service import run_worker
from setup_cli.state import limits, spool, status
from setup_cli.worker import drain, housekeeping
from tests.agent import HOSTS, Agent, stored, texts, transcript_rows
from tests.fuzzing import TIMES

# For a full disk at every step, and all twenty hooks in the same instant.
THOROUGH = TIMES > 1
HOUR, DAY = 3600, 24 * 3600


def note(asked, answered="Done."):
    return f"Asked: {asked}\nAnswered: {answered}"


@pytest.mark.slow
@pytest.mark.parametrize(("how", "count"), [("kill", 1000), ("fill", 1000 if THOROUGH else 20)])
def test_the_next_worker_finishes_what_a_broken_one_began(user, agent_of, set_clock, how, count):
    set_clock(-2 * HOUR)
    killed = agent_of("codex")
    killed.ask("Why?")
    killed.write(transcript_rows("codex", "assistant", "Because."))
    os.utime(killed.transcript, (time.time(), time.time()))
    set_clock(0)
    claude, cursor = agent_of("claude"), agent_of("cursor")
    claude.turn("Always use pnpm.", "First.")
    cursor.turn("yes", "One.")
    cursor.turn("yes", "Two.")
    claude.fire("end")
    command = [sys.executable, Path(__file__).with_name("breaking.py"), how, str(count)]
    outcomes = json.loads(subprocess.check_output(command, env=user.env))

    unbroken = outcomes.pop("unbroken")
    assert [text for text, _ in unbroken["episodes"]] == [
        "Always use pnpm.",
        note("Always use pnpm.", "First."),
        note("Why?", "Because."),
        note("yes", "One."),
        note("yes", "Two."),
    ]
    assert (unbroken["queue"], unbroken["temporary"], len(unbroken["traces"])) == ([], [], 4)
    assert len(outcomes) >= min(count, 50)
    assert {step: outcome for step, outcome in outcomes.items() if outcome != unbroken} == {}


def test_hooks_answer_on_a_full_disk_and_the_transcript_makes_up_for_them(user, agent_of):
    agent = agent_of("claude")
    agent.turn("One?", "First.")
    stored(user)
    agent.write(transcript_rows("claude", "user", "Two?"), transcript_rows("claude", "assistant", "Second."))
    for name in ("SessionStart-resume", "UserPromptSubmit", "PostToolUse", "Stop"):
        done = subprocess.run(
            [user.program, "hook", "--harness", "claude"],
            input=json.dumps(agent.payload(name)).encode(),
            env=user.env,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        )
        assert (done.returncode, done.stderr, type(json.loads(done.stdout))) == (0, b"", dict)
    agent.turn("Three?", "Third.")
    assert texts(user) == [note("One?", "First."), note("Two?", "Second."), note("Three?", "Third.")]


@pytest.mark.real
def test_a_disk_that_fills_up_under_the_worker(user, agent_of, tmp_path):
    agent = agent_of("claude")
    for number in range(3):
        agent.turn(f"Question {number}?")
    script = """
        set -e
        cp -a "$1/." "$2" && mount -t tmpfs -o size=2m none "$1" && cp -a "$2/." "$1"
        cat /dev/zero >"$1/filler" || true
        for _ in $(seq 60); do
            "$0" flush && break
            echo full
            truncate -s -32K "$1/filler"
        done
        "$0" export
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, user.program, user.data, tmp_path / "copy"]
    done = subprocess.run(command, env=user.env, cwd=user.repo, capture_output=True, text=True, check=True)
    lines = done.stdout.splitlines()
    assert (lines[0], "Traceback" in done.stderr) == ("full", False)
    assert [json.loads(line)["text"] for line in lines if line != "full"] == [note(f"Question {n}?") for n in range(3)]


def processes_of(user):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            found += [path] if f"HOME={user.home}\0".encode() in path.read_bytes() else []
    return found


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It looks for processes in /proc.")
def test_twenty_conversations_at_once_are_stored_and_leave_no_process(user, wait_until):
    agents = [Agent(user, HOSTS[number % len(HOSTS)]) for number in range(20)]
    with ThreadPoolExecutor(20 if THOROUGH else 3) as pool:
        list(pool.map(lambda agent: agent.ask("What now?"), agents))
        list(pool.map(lambda agent: agent.answer(agent.session), agents))
    wait_until(lambda: not spool.waiting(paths.locate()) and not processes_of(user))
    assert sorted(texts(user)) == sorted(note("What now?", agent.session) for agent in agents)
    assert not (user.data / "logs").exists()


def test_a_worker_that_is_held_up_ends_by_itself_and_says_so(user, agent_of):
    assert run_worker.DEADLINE_SECONDS < 60
    agent_of("claude").turn("One?")
    program = "from setup_cli.service import run_worker as w; w.DEADLINE_SECONDS = 0.1; w.main(w.paths.locate())"
    with stores.local(paths.locate()) as memory, memory.transaction():
        assert subprocess.run([sys.executable, "-c", program], env=user.env).returncode == 1
    assert limits.recent(paths.locate()) == [limits.DEADLINE]
    assert texts(user) == [note("One?")]


@pytest.mark.parametrize("host", HOSTS)
def test_no_worker_starts_for_a_tool_call_or_while_one_is_at_work(agent_of, workers_started, host):
    agent = agent_of(host)
    agent.ask("One?")
    agent.fire("tool")
    with spool.locked(paths.locate()):
        agent.fire("stop")
    assert not workers_started
    agent.fire("end")
    assert len(workers_started) == 1


@pytest.fixture
def set_clock(monkeypatch):
    true_time, true_time_ns = time.time, time.time_ns

    def set_off_by(seconds):
        monkeypatch.setattr(time, "time", lambda: true_time() + seconds)
        monkeypatch.setattr(time, "time_ns", lambda: true_time_ns() + seconds * 10**9)

    return set_off_by


@pytest.mark.parametrize("jump", [-HOUR, HOUR, -400 * DAY, 400 * DAY])
@pytest.mark.parametrize("host", ["claude", "cursor", "copilot"])
def test_turns_keep_their_answers_when_the_clock_jumps(user, agent_of, set_clock, host, jump):
    agent = agent_of(host)
    agent.ask("One?")
    set_clock(jump)
    agent.answer("First.")
    agent.ask("Two?")
    set_clock(0)
    agent.answer("Second.")
    assert sorted(texts(user)) == [note("One?", "First."), note("Two?", "Second.")]


def test_the_later_of_two_rules_stands_when_the_clock_is_set_back(user, agent_of, set_clock):
    agent = agent_of("claude")
    agent.turn("Always use npm.")
    set_clock(-HOUR)
    agent.turn("Always use pnpm.")
    agent.fire("end")
    assert [each["text"] for each in stored(user) if each["kind"] == "preference"] == ["Always use pnpm."]
    with stores.local(paths.locate()) as memory:
        assert memory.sessions(Selection(), 1)[0]["has_ended"]


def test_an_answer_that_never_came_is_not_waited_for_after_a_jump(user, agent_of, set_clock, monkeypatch):
    agent = agent_of("copilot")
    agent.ask("One?")
    agent.fire("stop")
    set_clock(-HOUR)
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("It waited."))
    assert texts(user) == ["Asked: One?\nUnfinished."]


def test_what_is_dated_in_the_future_still_expires(user, agent_of, set_clock):
    folders, agent = paths.locate(), agent_of("claude")
    agent.ask("One?")
    stored(user)
    agent.write(transcript_rows("claude", "assistant", "Perhaps said with capture off."))
    status.record_hook(folders, "claude", "prompt", "A warning.")
    files.write_private(f"{spool.folder(folders)}/left.tmp", b"not redacted")
    set_clock(-400 * DAY)
    with spool.locked(folders):
        drain.finish_unended(folders, time.time())
        housekeeping.sweep(folders, time.time())
    status.record_hook(folders, "claude", "stop", None)
    assert "warning" not in status.last_hook(folders, "claude")
    assert [*user.data.glob("queue/*"), *user.data.glob("conversations/*.open.json")] == []
    assert texts(user) == ["Asked: One?\nUnfinished."]
    agent.fire("stop")
    assert [found.status for found in memory_checks.queue(folders)] == ["fail"]


def test_a_leap_forward_costs_no_note_and_lets_nothing_private_out(user, agent_of, monkeypatch):
    folders, cursor, muted = paths.locate(), agent_of("cursor"), agent_of("claude")
    cursor.turn("yes", "One.")
    cursor.transcript.unlink()
    with monkeypatch.context() as patch:
        patch.setenv("MEMSTORE_CAPTURE", "off")
        muted.turn("Whisper?")
    stored(user)
    with spool.locked(folders):
        housekeeping.sweep(folders, time.time())
        housekeeping.sweep(folders, time.time() + 3000 * DAY)
    assert not list(user.data.glob("conversations/cursor-*"))
    cursor.turn("yes", "Two.")
    muted.turn("Aloud?")
    assert texts(user) == [note("yes", "One."), note("yes", "Two."), note("Aloud?")]
