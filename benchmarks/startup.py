"""Whole-process CPU of what an agent waits for, as a ratio to `python -c pass`. docs/benchmarks.md has the method."""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import notes

from setup_cli.capture import spool
from setup_cli.paths import Folders

PROJECT = Path(__file__).resolve().parents[1]
WARM_UP_ROUNDS = 3
MARKER = "zq61873"
FACT = f"The billing staging database listens on port {MARKER}."
QUESTION = "Which port does the billing staging database listen on?"


@dataclass
class Case:
    name: str
    argv: list
    make_input: Callable[[], str]
    is_right: Callable[[str], bool]
    target: float | None = None
    seconds: list[float] = field(default_factory=list)


class Installation:
    """What a user gets from install.sh, in a scratch home."""

    def __init__(self, folder):
        self.repo = folder / "repo"
        self.program = folder / ".local/bin/memstore"
        self.python = folder / ".local/share/memstore-cli/current/bin/python"
        data = str(folder / ".local/share/memstore")
        self.folders = Folders(data, data)
        self.env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "MEMSTORE_HOME": data}
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        env = os.environ | {"HOME": str(folder), "XDG_DATA_HOME": "", "PATH": path}
        subprocess.run([PROJECT / "install.sh", "--help"], env=env, stdout=subprocess.DEVNULL, check=True)
        subprocess.run(["git", "init", "--quiet", self.repo], env=self.env, check=True)

    def run(self, *arguments, **options):
        subprocess.run([self.program, *arguments], env=self.env, cwd=self.repo, check=True, **options)

    def fill(self, count):
        texts = list(notes.generate(count - 1))
        texts.insert(count // 2, FACT)
        file = self.repo.with_name("memories.jsonl")
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        self.run("import", "jsonl", file)

    def wait_for_the_worker(self):
        """A conversation's start sets it off, and it would take the next case's prompt from the queue."""
        while spool.waiting(self.folders):
            time.sleep(0.01)
        time.sleep(0.1)

    def cpu_seconds(self, case):
        given = case.make_input()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(case.argv, env=self.env, cwd=self.repo, **pipes) as process:
            process.stdin.write(given)
            process.stdin.close()
            reply = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if '"SessionStart"' in given:
            self.wait_for_the_worker()
        # Or the store would grow by the benchmark's own prompts, and recall those.
        for item in spool.waiting(self.folders):
            os.remove(item)
        if status or not case.is_right(reply):
            sys.exit(f"{case.name}: wrong reply (status {status}): {reply[:2000]}")
        return usage.ru_utime + usage.ru_stime


def cases(installation):
    hook = [installation.program, "hook", "--harness", "claude"]

    def payload(name, session, **fields):
        return json.dumps({"session_id": session, "cwd": str(installation.repo), "hook_event_name": name, **fields})

    def start():
        return payload("SessionStart", str(uuid.uuid4()), source="startup")

    def event(name, **fields):
        # A conversation is given each memory once, so every run is in a new one that has just started.
        def in_new_conversation():
            started = start()
            installation.run(*hook[1:], input=started.encode(), stdout=subprocess.DEVNULL)
            installation.wait_for_the_worker()
            return payload(name, json.loads(started)["session_id"], **fields)

        return in_new_conversation

    def prompt(text):
        return event("UserPromptSubmit", prompt=text)

    def recalls_nothing(reply):
        return "additionalContext" not in reply

    def recalls(reply):
        return MARKER in reply

    tool_call = event("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_response={"stdout": "src"})
    unrelated = prompt("Translate the sidebar greeting into Portuguese.")
    long_prompt = prompt(f"{notes.common_words(400)}. {QUESTION}")
    bridge = [installation.program, "mcp"]
    return [
        Case("python -c pass", [installation.python, "-c", "pass"], str, lambda reply: not reply),
        Case("Start of a conversation", hook, start, lambda reply: "search_memory" in reply),
        Case("Hook after a tool call", hook, tool_call, recalls_nothing, 2.5),
        Case("Prompt that recalls nothing", hook, unrelated, recalls_nothing, 2.5),
        Case("Prompt with recall", hook, prompt(QUESTION), recalls, 4),
        Case("The same, after 400 common words", hook, long_prompt, recalls, 4),
        Case("`memstore mcp` to its tools/list reply", bridge, handshake, lambda reply: "search_memory" in reply, 3),
    ]


def handshake():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


def report(measured):
    """Print the table, and return whether every target was met."""
    baseline, all_met = statistics.median(measured[0].seconds), True
    print("| Process | CPU, ms | Ratio | Target |\n|---|---|---|---|")
    for case in measured:
        median = statistics.median(case.seconds)
        met = case.target is None or median / baseline <= case.target
        all_met &= met
        target = f"{case.target}x{'' if met else ', missed'}" if case.target else ""
        print(f"| {case.name} | {median * 1000:.1f} | {median / baseline:.2f}x | {target} |")
    return all_met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=40)
    options = parser.parse_args()
    if min(options.memories, options.runs) < 1:
        parser.error("--memories and --runs must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        installation.fill(options.memories)
        measured = cases(installation)
        for number in range(-WARM_UP_ROUNDS, options.runs):
            for case in measured:
                seconds = installation.cpu_seconds(case)
                if number >= 0:
                    case.seconds.append(seconds)
    print(f"\nPython {platform.python_version()}, {options.memories:,} memories, median of {options.runs} runs\n")
    sys.exit(not report(measured))


if __name__ == "__main__":
    main()
