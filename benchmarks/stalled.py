"""A hook's wall time while the server hangs or the store is locked, as a ratio to its usual time."""

import argparse
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from installation import HOOK, WARM_UP_ROUNDS, Case, Installation
from years import MARKER, QUESTION

TARGET = 1.2
EVENTS = [
    ("SessionStart", {"source": "startup"}, "Pass project="),
    ("UserPromptSubmit", {"prompt": QUESTION}, MARKER),
    ("PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "src"}}, "{}"),
    ("Stop", {"last_assistant_message": "I could not find out."}, "{}"),
    ("SessionEnd", {"reason": "other"}, "{}"),
]


def join_a_new_server(stack, installation, home):
    env = {"HOME": home, "MEMSTORE_DATABASE": f"{home}/server.db", "MEMSTORE_REQUESTS_PER_MINUTE": "0"}
    program = Path(sys.executable).with_name("memstore")
    admin = partial(subprocess.run, env=env, check=True, capture_output=True, text=True)
    admin([program, "org", "create", "acme", "--admin", "admin@example.com"])
    made = admin([program, "keys", "create", "benchmark", "--read", "--write", "--database", f"{home}/server.db"])
    key = next(word for word in made.stdout.split() if word.startswith("msk_"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    server = stack.enter_context(subprocess.Popen([program, "serve", "--port", "0"], env=env, text=True, **pipes))
    stack.callback(server.kill)
    installation.env["MEMSTORE_TOKEN"] = key
    installation.run("join", server.stdout.readline().split()[-1], "--yes", capture_output=True)
    return server


@contextmanager
def frozen(server):
    """It still takes connections, and answers none."""
    server.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.send_signal(signal.SIGCONT)


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        writer.execute("UPDATE episodes SET source = 'uncommitted' WHERE seq < 100")
        yield


def conversation(installation):
    return [
        Case(name, installation, [installation.program, *HOOK], str, lambda reply, expected=expected: expected in reply)
        for name, _, expected in EVENTS
    ]


def converse(cases, trouble):
    installation, session = cases[0].installation, str(uuid.uuid4())
    with trouble():
        for case, (name, fields, _) in zip(cases, EVENTS, strict=True):
            case.make_input = partial(installation.payload, name, session, **fields)
            case.measure()
            time.sleep(0.5)  # A worker that the hook started has then finished, or is stuck.
    installation.wait_for_the_worker()
    installation.run("forget", "--session", session, "--yes", capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        alone = Installation(Path(folder))
        in_a_team = alone.with_another_store("team")
        server = join_a_new_server(stack, in_a_team, stack.enter_context(tempfile.TemporaryDirectory()))
        troubles = {alone: partial(locked, alone.folders.database), in_a_team: partial(frozen, server)}
        for installation in troubles:
            installation.fill(1_000)
        in_a_team.run("flush")
        pairs = {installation: (conversation(installation), conversation(installation)) for installation in troubles}
        for _ in range(WARM_UP_ROUNDS + runs):
            for installation, (usual, troubled) in pairs.items():
                converse(usual, nullcontext)
                converse(troubled, troubles[installation])
    ratios = [[slow.wall / usual.wall for usual, slow in zip(*pair, strict=True)] for pair in pairs.values()]
    print("| Hook | Store locked by a writer | Server hangs |\n|---|---|---|")
    for (name, _, _), when_locked, when_hanging in zip(EVENTS, *ratios, strict=True):
        print(f"| `{name}` | {when_locked:.2f}x | {when_hanging:.2f}x |")
    sys.exit(max(map(max, ratios)) > TARGET)


if __name__ == "__main__":
    main()
