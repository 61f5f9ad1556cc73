"""The worker's whole-process CPU for one turn, as a ratio to `python -c pass`, and at the end of a long transcript."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import transcripts
import workdays
import years
from installation import HOOK, Installation

from setup_cli.base import projects
from setup_cli.base.paths import Folders
from setup_cli.memory import notes, stores
from setup_cli.memory.model import CONVERSATION, Selection
from setup_cli.service import run_worker
from setup_cli.state import spool

SHORT_MEGABYTES = 0.25
MOST_GROWTH = 1.3
TARGET = 7
STORED_TURNS = 10_000
CUE = "I don't know why it fails, so try the other one instead."
RULE = "From now on, always run linter {number} before you commit."
# The hook says when it would start a worker, so that this process can start it and count its cost.
_HOOK_WITHOUT_WORKER = """
import os
from setup_cli.main import main
from setup_cli.state import spool
spool.start_worker = lambda: os.write(2, b"due")
main()
"""


class Conversation:
    """In an installed home that has years of memory. Its project's files are committed."""

    def __init__(self, installation, root):
        self.installation, self.root, self.writer = installation, root, workdays.Writer()
        self.session = f"in-{root.name}"
        self.transcript = workdays.Transcript(installation.env["HOME"], root, self.session, time.time())
        self._commit_files()
        self.hook("SessionStart", source="startup")

    def turn(self, prompt, commits=False):
        """The CPU seconds of each worker that the turn starts."""
        calls, answer = self.writer.calls(self.root, 5), self.writer.answer()
        costs = self.hook("UserPromptSubmit", prompt=prompt)
        self.transcript.add_turn(prompt, calls, answer)
        for tool, arguments, output, failed in calls:
            if tool == "Edit":
                self._write(arguments["file_path"])
            result = {"error": output} if failed else {"tool_response": {"stdout": output}}
            event = "PostToolUseFailure" if failed else "PostToolUse"
            costs += self.hook(event, tool_name=tool, tool_input=arguments, **result)
        if commits:
            self._commit()
        costs += self.hook("Stop", last_assistant_message=answer)
        with stores.local(self.installation.folders, create=False) as store:
            [stored] = store.newest(Selection(session=self.session, kinds=[CONVERSATION]), 1)
        if notes.asked(stored["text"]) != prompt or answer.split("\n")[0] not in stored["text"]:
            sys.exit("The turn was not stored")
        return costs

    def hook(self, name, **fields):
        place = {"session_id": self.session, "transcript_path": str(self.transcript.path), "cwd": str(self.root)}
        given = json.dumps({**place, "hook_event_name": name, **fields}).encode()
        command = [self.installation.python, "-I", "-c", _HOOK_WITHOUT_WORKER, *HOOK]
        done = subprocess.run(command, input=given, env=self.installation.env, capture_output=True, check=True)
        return [self.cost_of("-I", "-m", run_worker.__name__)] if done.stderr == b"due" else []

    def cost_of(self, *arguments):
        command, env = [self.installation.python, *arguments], self.installation.env
        return transcripts.cost_of(command, env["HOME"], env)[0]

    def _commit_files(self):
        with stores.local(self.installation.folders, create=False) as store:
            project = projects.at(self.installation.folders, str(self.root))
            turns = store.newest(Selection(projects=project.names, kinds=[CONVERSATION]), STORED_TURNS)
        for name in {"README.md", *(name for turn in turns for name in notes.changed_files(turn["text"]))}:
            self._write(self.root / name)
        self._commit()

    def _commit(self):
        for command in ("add -A", "-c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m work"):
            subprocess.run(["git", *command.split()], cwd=self.root, env=self.installation.env, check=True)

    def _write(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(f"# {time.time()}\n")


def against_python(folder, runs):
    """Print the table, and return the highest ratio."""
    installation = Installation(folder)
    years.fill_home(installation.folders, installation.repo, STORED_TURNS)
    large, small = (Conversation(installation, root) for root in (installation.repo, folder / "projects/p1"))
    cases = {
        "In a project with few memories": (small, "", False),
        f"In the project that has half of {STORED_TURNS:,} turns": (large, "", False),
        "The same, and the turn makes a commit": (large, "", True),
        "The same, and the prompt has words of a rule but states none": (large, f" {CUE}", False),
        "The same, and the prompt states a new rule": (large, f" {RULE}", False),
    }
    print("| Turn | Workers started | Their CPU, ms | `python -c pass`, ms | Ratio |\n" + "|---" * 5 + "|")
    worst = 0
    for name, (talk, more, commits) in cases.items():
        talk.turn(talk.writer.request())  # The first one judges every memory's files anew.
        turns, bare = [], []
        for number in range(runs):
            turns.append(talk.turn(talk.writer.request() + more.format(number=number), commits))
            bare += [talk.cost_of("-c", "pass") for _ in range(3)]
        started, cpu, base = (statistics.median(each) for each in (map(len, turns), map(sum, turns), bare))
        print(f"| {name} | {started:g} | {cpu * 1000:.0f} | {base * 1000:.1f} | {cpu / base:.1f}x |", flush=True)
        worst = max(worst, cpu / base)
    return worst


class Home:
    def __init__(self, folder, megabytes):
        self.folder = folder
        self.megabytes = megabytes
        self.turns = transcripts.write(folder, "followed", megabytes)
        data = str(folder / ".local/share/memstore")
        self.folders = Folders(data, data)
        transcripts.cost_of([transcripts.MEMSTORE, "import", "sessions", "--yes"], folder)

    def hook(self, session, name, **fields):
        path = str(transcripts.path_of(self.folder, session))
        payload = {"session_id": session, "transcript_path": path, "cwd": str(self.folder), "hook_event_name": name}
        command = [transcripts.MEMSTORE, "hook", "--harness", "claude"]
        given = json.dumps(payload | fields).encode()
        subprocess.run(command, input=given, env={"HOME": str(self.folder)}, stdout=subprocess.DEVNULL, check=True)

    def turn(self, session):
        """The worker's CPU seconds and peak megabytes."""
        self.turns += 1
        before = transcripts.count_notes(self.folder)
        with spool.locked(self.folders):  # So that the hooks leave the work to the process that is measured.
            self.hook(session, "UserPromptSubmit", prompt=transcripts.prompt(self.turns))
            transcripts.add_turn(self.folder, session, self.turns)
            self.hook(session, "PostToolUse", tool_name="Bash", tool_input={"command": "rg post"})
            self.hook(session, "Stop", last_assistant_message=transcripts.ANSWER)
            if len(spool.waiting(self.folders)) != 2:
                sys.exit("Only the prompt and the end of the turn should be queued")
        cost = transcripts.cost_of([sys.executable, "-P", "-m", run_worker.__name__], self.folder)
        if spool.waiting(self.folders) or transcripts.count_notes(self.folder) <= before:
            sys.exit("The turn was not stored")
        return cost

    def next_turn(self):
        return self.turn("followed")

    def first_turn(self):
        session = f"resumed-{self.turns}"
        transcripts.write(self.folder, session, self.megabytes)
        cost = self.turn(session)
        transcripts.path_of(self.folder, session).unlink()
        return cost


def against_a_short_transcript(folder, megabytes, runs):
    """Print the table, and return the highest ratio."""
    cases = {"A turn in a known conversation": Home.next_turn, "The first turn of a resumed one": Home.first_turn}
    print(f"| Work | CPU at {SHORT_MEGABYTES} MB, ms | At {megabytes:,} MB | Ratio | Peak MB |\n" + "|---" * 5 + "|")
    worst, homes = 0, [Home(folder / str(size), size) for size in (SHORT_MEGABYTES, megabytes)]
    for name, case in cases.items():
        costs = [[case(home) for home in homes] for _ in range(runs)]
        short, long = (statistics.median(run[side][0] for run in costs) for side in (0, 1))
        peak, worst = max(run[1][1] for run in costs), max(worst, long / short)
        print(f"| {name} | {short * 1000:.0f} | {long * 1000:.0f} | {long / short:.2f}x | {peak:.0f} |", flush=True)
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    if min(options.megabytes, options.runs) < 1:
        parser.error("--megabytes and --runs must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        growth = against_a_short_transcript(Path(folder), options.megabytes, options.runs)
    print()
    with tempfile.TemporaryDirectory() as folder:
        ratio = against_python(Path(folder).resolve(), options.runs)
    missed = [f"Missed: a long transcript costs over {MOST_GROWTH}x"] * (growth > MOST_GROWTH)
    missed += [f"Missed: a turn costs over {TARGET}x `python -c pass`"] * (ratio > TARGET)
    sys.exit("\n".join(missed) or 0)


if __name__ == "__main__":
    main()
