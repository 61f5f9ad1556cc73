"""Plays conversations as Claude Code would, through the hook's and the worker's own code, in this process."""

import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from setup_cli.base import clock, paths
from setup_cli.hook import answer
from setup_cli.memory import sqlite
from setup_cli.memory.frame import Frame
from setup_cli.memory.model import FIX, Selection, Viewer
from setup_cli.memory.reading import Reader
from setup_cli.service import run_worker
from setup_cli.state import spool

RULE_KINDS = ("preference", "correction", "decision", "superseded")
FIRST_SECOND = 1_767_600_000
# The clock is ours, since hooks drop an event that is repeated within 3 s, and look for advice once in 30 s.
SECONDS_AN_EVENT = 5
SECONDS_TO_TYPE = 40


@dataclass
class Told:
    text: str = ""
    # The lines of the text that offer a fix.
    fixes: list[str] = field(default_factory=list)


@dataclass
class Played:
    start: Told
    prompts: list[Told] = field(default_factory=list)
    # By the numbers of the turn and of the call.
    failures: dict[tuple[int, int], Told] = field(default_factory=dict)

    def until(self, turn=sys.maxsize, call=sys.maxsize):
        """All that the model had been told once that call had failed."""
        replies = [told for at, told in self.failures.items() if at <= (turn, call)]
        return [self.start, *self.prompts[: turn + 1], *replies]


class Machine:
    def __init__(self, root):
        self.home, self.repository = root / "home", root / "shop"
        self.now = float(FIRST_SECOND)
        self.is_worker_due = False
        self.records = []

    def hook(self, payload):
        self.now += SECONDS_AN_EVENT
        self.records = []
        with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))):
            reply = answer._answer(["--harness", "claude"])  # `main` would end this process.
        text = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        fixes = [record.line for record in self.records if record.memory["kind"] == FIX and record.line]
        if self.is_worker_due:
            self.is_worker_due = False
            with chdir(self.repository):  # The worker leaves the folder.
                run_worker.main(paths.locate(started_by_host=True))
        return Told(text, [line for line in fixes if line in text])

    def rules(self):
        database = sqlite.open_for_hook(paths.locate().database)
        if not database:
            return []
        kept = [rule["text"] for rule in Reader(database, Viewer()).export(Selection(kinds=RULE_KINDS))]
        database.close()
        return kept

    def faults(self):
        """What hooks and the worker logged. They hide every error from the agent, and so from the figures."""
        return [line for log in self.home.rglob("*.log") for line in log.read_text("utf-8").splitlines()]


class Talk:
    def __init__(self, machine, number):
        self.machine = machine
        self.session = f"00000000-0000-4000-8000-{number:012}"
        self.transcript = machine.home / ".claude" / "projects" / "shop" / f"{self.session}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.rows = 0

    def play(self, turns):
        played = Played(self.hook("SessionStart", source="startup"))
        for number, turn in enumerate(turns):
            self.machine.now += SECONDS_TO_TYPE
            played.prompts.append(self.hook("UserPromptSubmit", prompt=turn["prompt"]))
            self.write("user", turn["prompt"])
            for position, call in enumerate(turn.get("calls", [])):
                fields = self.call("Bash", {"command": call["command"]}, call["output"], failed=call["failed"])
                if call["failed"]:  # The others are in the transcript alone.
                    played.failures[number, position] = self.hook("PostToolUseFailure", **fields, error=call["output"])
            for path in turn.get("files", []):  # The data does not say when in the turn a file was edited.
                self.call("Edit", {"file_path": str(self.machine.repository / path)}, "", failed=False)
            if turn["answer"]:  # Else it was interrupted, which no hook hears.
                self.write("assistant", [{"type": "text", "text": turn["answer"]}])
                self.hook("Stop", last_assistant_message=turn["answer"])
        self.hook("SessionEnd", reason="other")
        return played

    def call(self, tool, arguments, output, *, failed):
        call = f"toolu_{self.rows}"
        self.write("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output or "ok", "is_error": failed}
        self.write("user", [result])
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": call}

    def hook(self, event, **fields):
        place = {"transcript_path": str(self.transcript), "cwd": str(self.machine.repository)}
        return self.machine.hook({"hook_event_name": event, "session_id": self.session, **place, **fields})

    def write(self, role, content):
        self.rows += 1
        row = {
            "type": role,
            "message": {"role": role, "content": content},
            "uuid": f"row-{self.rows}",
            "parentUuid": f"row-{self.rows - 1}" if self.rows > 1 else None,
            "isSidechain": False,
            "timestamp": clock.stamp(self.machine.now),
            "entrypoint": "cli",
            "cwd": str(self.machine.repository),
            "sessionId": self.session,
        }
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")


@contextmanager
def scratch_machine():
    """An empty home and a git repository, which are this process's own for as long as the block lasts."""
    with ExitStack() as stack:
        machine = Machine(Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve())
        machine.home.mkdir()
        machine.repository.mkdir()
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE"), str(machine.home))
        environment |= {"CLAUDE_CODE_ENTRYPOINT": "cli", "CLAUDE_PROJECT_DIR": str(machine.repository)}
        frame_text = Frame.text

        def noting_records(frame):
            machine.records = frame.told
            return frame_text(frame)

        for replacement in (
            patch.dict(os.environ, environment, clear=True),
            patch("time.time", lambda: machine.now),
            patch("os.fsync", lambda _: None),
            patch.object(spool, "start_worker", lambda *_: setattr(machine, "is_worker_due", True)),
            patch.object(Frame, "text", noting_records),
            chdir(machine.repository),
        ):
            stack.enter_context(replacement)
        git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        for command in (
            "init -q -b main",
            "commit -q --allow-empty -m start",
            "remote add origin git@example.com:acme/shop.git",
        ):
            subprocess.run([*git, *command.split()], check=True)
        yield machine


def play(conversations):
    """Return what each conversation was told, the rules that were kept, and the faults that were logged."""
    with scratch_machine() as machine:
        played = [Talk(machine, number).play(each["turns"]) for number, each in enumerate(conversations)]
        return played, machine.rules(), machine.faults()
