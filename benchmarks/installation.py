"""The installed command in a scratch home, and what one run of it costs."""

import copy
import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import notes
from years import FACT

from setup_cli.base.paths import Folders
from setup_cli.state import spool

PROJECT = Path(__file__).resolve().parents[1]
WARM_UP_ROUNDS = 3
HOOK = ["hook", "--harness", "claude"]

# A child's peak starts at its parent's size, so the parent has to be small.
_PRINT_PEAK = """
import os, sys
_, _, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss, file=sys.stderr)
"""


def installed(source, home):
    """The command, as that source's install.sh leaves it."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = os.environ | {"HOME": str(home), "XDG_DATA_HOME": "", "PATH": path}
    home.mkdir(exist_ok=True)
    subprocess.run([source / "install.sh", "--help"], env=env, stdout=subprocess.DEVNULL, check=True)
    return home / ".local/bin/memstore"


class Installation:
    """What a user gets from install.sh."""

    def __init__(self, folder):
        self.repo = folder / "repo"
        self.program = installed(PROJECT, folder)
        self.python = folder / ".local/share/memstore-cli/current/bin/python"
        data = str(folder / ".local/share/memstore")
        self.folders = Folders(data, data, chosen_by_variable=True)
        self.env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "MEMSTORE_HOME": data}
        subprocess.run(["git", "init", "--quiet", self.repo], env=self.env, check=True)

    def with_another_store(self, name):
        other, data = copy.copy(self), f"{self.folders.data}-{name}"
        other.folders = Folders(data, data, chosen_by_variable=True)
        other.env = self.env | {"MEMSTORE_HOME": data}
        return other

    def run(self, *arguments, **options):
        subprocess.run([self.program, *arguments], env=self.env, cwd=self.repo, check=True, **options)

    def fill(self, count):
        """The last few come singly, as they do in use: each leaves the index one more segment to look in."""
        texts = list(notes.generate(count - 1))
        texts.insert(count // 2, FACT)
        texts, singles = texts[:-4], texts[-4:]
        file = self.repo.with_name("memories.jsonl")
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        self.run("import", "jsonl", file)
        for text in singles:
            self.run("remember", "--", text, capture_output=True)

    def payload(self, name, session=None, **fields):
        session = session or str(uuid.uuid4())
        transcript = f"{self.env['HOME']}/.claude/projects/repo/{session}.jsonl"
        where = {"session_id": session, "transcript_path": transcript, "cwd": str(self.repo)}
        return json.dumps({**where, "hook_event_name": name, **fields})

    def in_new_conversation(self, name, **fields):
        """An event's payload, once the start hook has run. A conversation is given each memory only once."""
        session = str(uuid.uuid4())
        self.run(*HOOK, input=self.payload("SessionStart", session).encode(), stdout=subprocess.DEVNULL)
        self.wait_for_the_worker()
        return self.payload(name, session, **fields)

    def wait_for_the_worker(self):
        """Or it would take the next case's prompt from the queue, and slow it by sharing the processor."""
        worker = ["pgrep", "-f", f"^{self.env['HOME']}/.* setup_cli.service.run_worker"]
        while spool.waiting(self.folders) or subprocess.run(worker, stdout=subprocess.DEVNULL).returncode == 0:
            time.sleep(0.01)

    def empty_the_queue(self):
        """Or the store would grow by the benchmark's own prompts, and recall those."""
        for item in spool.waiting(self.folders):
            Path(item).unlink(missing_ok=True)


@dataclass
class Case:
    name: str
    installation: Installation
    argv: list
    make_input: Callable[[], str]
    is_right: Callable[[str], bool]
    cpu_seconds: list[float] = field(default_factory=list)
    wall_seconds: list[float] = field(default_factory=list)

    @property
    def cpu(self):
        return median(self.cpu_seconds[WARM_UP_ROUNDS:])

    @property
    def least_cpu(self):
        return min(self.cpu_seconds[WARM_UP_ROUNDS:])

    @property
    def wall(self):
        return median(self.wall_seconds[WARM_UP_ROUNDS:])

    def measure(self):
        given, started = self.make_input(), time.perf_counter()
        with self._start(self.argv) as process:
            process.stdin.write(given)
            process.stdin.close()
            reply = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        self.wall_seconds.append(time.perf_counter() - started)
        self.cpu_seconds.append(usage.ru_utime + usage.ru_stime)
        if status or not self.is_right(reply):
            sys.exit(f"{self.name}: wrong reply (status {status}): {reply[:2000]}")

    def peak_megabytes(self):
        given = self.make_input()
        with self._start([self.installation.python, "-S", "-c", _PRINT_PEAK, *self.argv], subprocess.PIPE) as process:
            return int(process.communicate(given)[1].splitlines()[-1]) * 1024 / 1e6

    def _start(self, argv, stderr=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr, "text": True}
        return subprocess.Popen(argv, env=self.installation.env, cwd=self.installation.repo, **pipes)
