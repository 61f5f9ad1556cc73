"""Claude Code transcripts of any size, in a scratch home. A turn is five shell commands and about 85 KB."""

import json
import os
import subprocess
import sys
from pathlib import Path

MEMSTORE = Path(sys.executable).with_name("memstore")
OUTPUT = "src/billing/ledger.py:41: def post(entry, account): return account.append(entry)\n" * 100
ANSWER = "The migration had not been run. " * 20


def prompt(turn):
    return f"Why does ledger test {turn} fail on staging?"


def _rows(home, turn):
    yield {"type": "user", "cwd": str(home), "message": {"content": prompt(turn)}}
    for call in range(5):
        use = {"type": "tool_use", "id": f"{turn}-{call}", "name": "Bash", "input": {"command": f"rg post{call}"}}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": OUTPUT}
        yield {"type": "assistant", "message": {"content": [use]}}
        yield {"type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": OUTPUT}}
    yield {"type": "assistant", "message": {"content": ANSWER}}


def path_of(home, session):
    return Path(home, ".claude", "projects", "p", f"{session}.jsonl")


def add_turn(home, session, turn):
    """Returns the transcript's size."""
    path_of(home, session).parent.mkdir(parents=True, exist_ok=True)
    with path_of(home, session).open("a") as file:
        file.writelines(json.dumps(row) + "\n" for row in _rows(home, turn))
        return file.tell()


def write(home, session, megabytes):
    """Returns the number of turns."""
    turns = 1
    while add_turn(home, session, turns) < megabytes * 1e6:
        turns += 1
    return turns


def cost_of(command, home, env=None):
    """The command's CPU seconds and peak megabytes."""
    env = env or {"HOME": str(home)}
    child = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} ended with status {status}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def count_notes(home):
    with subprocess.Popen([MEMSTORE, "export"], env={"HOME": str(home)}, cwd=home, stdout=subprocess.PIPE) as export:
        return sum(ANSWER.strip().encode() in line for line in export.stdout)
