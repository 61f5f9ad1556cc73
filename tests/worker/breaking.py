"""Run as `breaking.py kill|fill COUNT`, with events queued: breaks the worker at COUNT of its write steps in turn.

Each time the data folder is put back first, and a second worker follows. Prints what was stored, as JSON.
"""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import threading
from pathlib import Path

from setup_cli.base import files, paths
from setup_cli.memory import stores
from setup_cli.memory.model import Selection
from setup_cli.service.run_worker import main as work
from setup_cli.state import spool

FOLDERS = paths.locate()
DATA = Path(FOLDERS.data)
BREAKS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "fill": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
}


def before_each_write(act):
    def audit(event, arguments):
        if event in ("os.rename", "os.remove") or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            act()

    def connect(*arguments, real=sqlite3.connect, **options):
        connection = real(*arguments, **options)
        connection.set_trace_callback(lambda sql: sql.startswith(("BEGIN", "COMMIT", "PRAGMA journal")) and act())
        return connection

    sys.addaudithook(audit)
    sqlite3.connect = connect


def run_worker(break_at=None, how=None):
    """In a child. Returns the number of write steps that it reached."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        steps = iter(range(sys.maxsize))

        def step():
            os.write(writing, b".")
            if next(steps) == break_at:
                how()

        try:
            before_each_write(step)
            work(FOLDERS)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        count = len(pipe.read())
    os.waitpid(child, 0)
    return count


def restore(snapshot):
    for path in DATA.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(snapshot, DATA, dirs_exist_ok=True)


def after_the_next_conversation_starts(start):
    spool.put(FOLDERS, start)
    work(FOLDERS)
    for timer in set(threading.enumerate()) - {threading.current_thread()}:
        timer.join()
    with stores.local(FOLDERS) as memory:
        return {
            "episodes": sorted((each["text"], each["id"]) for each in memory.export(Selection())),
            "traces": sorted(memory.database.execute("SELECT id, text FROM traces")),
            "sessions": sorted(memory.database.execute("SELECT session, has_ended FROM sessions")),
            "queue": spool.waiting(FOLDERS),
            "temporary": [path.name for path in (DATA / "conversations").glob("*.tmp")],
        }


def main(how, count):
    snapshot = shutil.copytree(DATA, DATA.with_name("snapshot"))
    start = {**files.read_json(spool.waiting(FOLDERS)[0]), "kind": "start", "session": "next", "text": ""}
    outcomes = {"unbroken": after_the_next_conversation_starts(start)}
    restore(snapshot)
    steps = run_worker()
    for step in random.Random(7).sample(range(steps), min(count, steps)):
        restore(snapshot)
        assert run_worker(step, BREAKS[how]) > step
        outcomes[step] = after_the_next_conversation_starts(start)
    json.dump(outcomes, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
