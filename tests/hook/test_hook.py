"""The hook never breaks or holds up the agent."""

import json
import os
import sqlite3
import subprocess
import sys

import pytest

from setup_cli.base import paths
from setup_cli.state import spool, status
from tests.agent import HOSTS, SAMPLES, Agent, context_of, sample, stored, texts
from tests.support import each_path

BAD_INPUT = ["", "not json", "[]", "null", '{"hook_event_name": 5}', "[" * 100_000, '{"a": "\\ud800"}', "\0\0"]


@pytest.mark.parametrize(
    "arguments", [[], ["--harness"], ["--harness", "nobody"], ["--bogus", "-x"], ["--harness=codex"]]
)
def test_any_arguments_get_an_empty_reply(user, arguments):
    done = user.run("hook", *arguments, stdin="{}")
    assert (done.stdout, done.stderr) == ("{}\n", "")


@pytest.mark.parametrize("stdin", BAD_INPUT, ids=range(len(BAD_INPUT)))
def test_any_input_gets_an_empty_reply(user, stdin):
    done = user.run("hook", "--harness", "claude", stdin=stdin)
    assert (done.stdout, done.stderr) == ("{}\n", "")


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", HOSTS)
def test_every_sample_payload_is_answered_without_a_warning(user, host):
    for path in sorted((SAMPLES / host).glob("*.json")):
        event = ["--event", path.name.partition(".")[0]]
        done = user.run("hook", "--harness", host, *event, stdin=path.read_text(encoding="utf-8"))
        assert isinstance(json.loads(done.stdout), dict)
    assert "warning" not in status.last_hook(paths.locate(), host)
    assert status.last_hook(paths.locate(), host)["at"]


@pytest.mark.parametrize("host", HOSTS)
def test_fields_of_the_wrong_type_are_ignored(user, host):
    agent = Agent(user, host)
    wrong = dict.fromkeys(("prompt", "cwd", "workspace_roots", "transcript_path", "tool_input", "toolArgs"), 7)
    for event in ("prompt", "tool", "stop"):
        agent.fire(event, **wrong)
    assert "warning" not in status.last_hook(paths.locate(), host)


@pytest.mark.slow
def test_it_gives_up_on_a_host_that_never_closes_stdin(user):
    with subprocess.Popen(
        [user.program, "hook", "--harness", "claude"], env=user.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as hook:
        assert hook.wait(timeout=60) == 0
        assert hook.stdout.read() == b"{}\n"


def test_a_closed_stdout_still_exits_zero(user):
    done = subprocess.run(["sh", "-c", '"$0" hook --harness claude >&- </dev/null', user.program], env=user.env)
    assert done.returncode == 0


def test_an_unusable_data_folder_is_survived(user):
    (user.home / "file").write_text("")
    agent = Agent(user, "claude", env={"MEMSTORE_HOME": str(user.home / "file" / "memstore")})
    assert agent.fire("stop") == {}
    assert f"session_id={agent.session}" in agent.start()


def test_a_damaged_store_is_reported_and_the_work_stays_queued(user):
    user.run("remember", "Deploys go through staging")
    (user.data / "memory.db").write_bytes(b"garbage" * 1000)
    agent = Agent(user, "claude")
    assert "staging" not in agent.turn("How do deploys go?", "Through staging.")
    assert "damaged" in status.last_hook(paths.locate(), "claude")["warning"]
    assert "damaged" in user.run("flush", expect=1).stderr

    (user.data / "memory.db").rename(user.home / "set-aside.db")
    assert texts(user) == ["Asked: How do deploys go?\nAnswered: Through staging."]


def test_recall_goes_on_while_a_writer_holds_the_store(user):
    user.run("remember", "Deploys go through staging")
    writer = sqlite3.connect(user.data / "memory.db", isolation_level=None)
    writer.execute("BEGIN EXCLUSIVE")
    assert "through staging" in Agent(user, "codex").ask("How do we deploy?")
    writer.close()


@pytest.mark.parametrize(
    ("event", "unwanted"),
    [
        ("tool", {"sqlite3", "subprocess", "setup_cli.base.settings"}),
        (
            "prompt",
            {
                "subprocess",
                "setup_cli.state.repeated_secrets",
                "setup_cli.base.redaction.values",
                "setup_cli.base.redaction.formats",
            },
        ),
        ("start", set()),
    ],
)
def test_it_imports_nothing_heavy(user, event, unwanted):
    user.run("remember", "Deploys go through staging")
    user.run("config", "set", "recall_limit", "4")
    agent = Agent(user, "claude")
    agent.start()
    name = {"tool": "PostToolUse", "prompt": "UserPromptSubmit", "start": "SessionStart-resume"}[event]

    def imported(*arguments, stdin=""):
        command = [sys.executable, "-X", "importtime", *arguments]
        report = subprocess.run(command, input=stdin, env=user.env, capture_output=True, text=True).stderr
        return {line.rpartition("|")[2].strip() for line in report.splitlines()}

    stdin = json.dumps(agent.payload(name))
    ours = imported(
        "-c", "from setup_cli.main import main; main()", "hook", "--harness", "claude", stdin=stdin
    ) - imported("-c", "pass")
    heavy = {"typer", "typing", "dataclasses", "pathlib", "hashlib", "tomllib", "platformdirs", "socket"}
    assert "setup_cli.hook.answer" in ours
    assert not ours & (heavy | unwanted)


def test_an_ordinary_tool_call_queues_nothing(user):
    agent = Agent(user, "claude")
    agent.start()
    stored(user)
    assert agent.fire("tool") == {}
    assert spool.waiting(paths.locate()) == []


def test_the_worker_stores_the_turn_by_itself(user, wait_until):
    (user.repo / "json.py").write_text("raise SystemExit('a file of the repository was imported')")
    agent = Agent(user, "claude")
    agent.ask("What is the port?")
    stop = json.dumps(agent.payload("Stop", last_assistant_message="5433"))
    user.run("hook", "--harness", "claude", stdin=stop, cwd=user.repo)
    wait_until(lambda: "Answered: 5433" in user.run("export").stdout)


def test_a_full_queue_is_reported(user):
    user.run("remember", "anything at all")
    (user.data / "queue").mkdir()
    for number in range(spool.MAX_ITEMS):
        (user.data / "queue" / f"{number}.json").touch()
    Agent(user, "claude").ask("Hello")
    assert "queue is full" in status.last_hook(paths.locate(), "claude")["warning"]


@pytest.mark.parametrize(
    ("host", "env_name"),
    [("cursor", None), ("codex", None), ("gemini", "GEMINI_SESSION_ID"), ("copilot", "COPILOT_PROJECT_DIR")],
)
def test_the_payload_is_believed_over_the_harness_flag(user, host, env_name):
    user.run("remember", "Deploys go through staging")
    agent = Agent(user, host)
    agent.env = {"CLAUDE_CODE_SESSION_ID": "inherited", **({env_name: agent.session} if env_name else {})}
    event = "pascal-UserPromptSubmit" if host == "copilot" else "prompt"
    reply = agent.fire(event, harness="claude", prompt="How do we deploy?")
    key = {"cursor": "additional_context", "copilot": "additionalContext"}.get(host, "hookSpecificOutput")
    assert key in reply
    assert "through staging" in context_of(reply)
    assert {episode["source"] for episode in stored(user)} == {"terminal", host}


def test_copilot_keeps_another_tools_context(user):
    user.run("remember", "Deploys go through staging")
    before = sample("copilot", "userPromptTransformed")["transformedPrompt"]
    after = Agent(user, "copilot").fire("prompt")["modifiedTransformedPrompt"]
    assert after.startswith(before)
    assert "through staging" in after


@pytest.mark.parametrize(
    ("tool", "reply"),
    [("memstore/remember_memory", {"behavior": "allow"}), ("memstore/forget_memory", {}), ("bash", {})],
)
def test_copilot_is_told_to_allow_only_our_harmless_tools(user, tool, reply):
    stdin = json.dumps({"sessionId": "s", "toolName": tool})
    assert (
        json.loads(user.run("hook", "--harness", "copilot", "--event", "permissionRequest", stdin=stdin).stdout)
        == reply
    )


def test_cursor_on_windows_sends_a_bom_and_a_slash_before_the_drive(user):
    raw = (SAMPLES / "cursor" / "beforeSubmitPrompt.windows.composed.json").read_bytes()
    done = subprocess.run([user.program, "hook", "--harness", "cursor"], input=raw, env=user.env, capture_output=True)
    assert done.stdout.isascii()
    [note] = stored(user)
    assert "Rename café to 咖啡." in note["text"]
    assert note["project"].endswith("C:/Users/dev/repo")


def test_all_of_our_files_are_owner_only(user):
    os.umask(0o022)
    user.run("remember", "Deploys go through staging")
    user.run("config", "set", "recall", "every")
    agent = Agent(user, "claude")
    agent.turn("How do we deploy?")
    user.run("flush")
    user.run("hook", stdin="junk")
    agent.ask("And then?")
    ours = {user.data: user.data.stat()} | each_path(user.data, os.stat)
    ours |= each_path(user.home / ".config" / "memstore", os.stat)
    assert len(ours) > 10
    assert [path for path, status in ours.items() if status.st_mode & 0o077] == []


def test_a_repository_cannot_move_a_hook_to_a_folder_of_its_own(user):
    user.run("remember", "Deploys go through staging")
    planted = user.repo / "planted"
    planted.mkdir()
    (planted / "folders.json").write_text(json.dumps({"config": str(planted), "data": str(planted), "inode": 1}))
    agent = Agent(user, "gemini", env={"MEMSTORE_HOME": str(planted)})
    assert "through staging" in agent.turn("How do we deploy?")
    assert [path.name for path in planted.iterdir()] == ["folders.json"]


def test_a_child_without_xdg_variables_finds_the_same_store(user, tmp_path):
    user.run("remember", "Deploys go through staging", env={"XDG_DATA_HOME": str(tmp_path / "elsewhere")})
    assert (tmp_path / "elsewhere" / "memstore" / "memory.db").exists()
    assert "through staging" in Agent(user, "codex").ask("How do we deploy?")
