"""Runs the command line in a forked child that meets a fault at one of its writes. An audit hook finds the writes."""

import io
import multiprocessing
import os
import resource
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module

from setup_cli.hosts import HOSTS
from setup_cli.main import main
from tests.support import MEMSTORE

# Once here, and not in each child.
for _module in ("app", "install.installer", "install.report_screen"):
    import_module(f"setup_cli.cli.{_module}")
import_module("setup_cli.service.leave")
import_module("setup_cli.doctor.report")
import_module("setup_cli.install.editors.yaml_editor")
_CONFIGS = [host.config for host in HOSTS]

# For each audit event, whether the call is going to change anything.
_CHANGES = {
    "open": lambda path, mode, flags: flags & (os.O_WRONLY | os.O_RDWR),
    "os.mkdir": lambda path, *_: not os.path.lexists(path),
    "os.remove": lambda path, *_: os.path.lexists(path),
    "os.rmdir": lambda path, *_: os.path.isdir(path) and not os.listdir(path),
    **dict.fromkeys(("os.rename", "os.link", "os.truncate"), lambda *_: True),
}


@dataclass
class Outcome:
    exit_code: int
    screen: str = ""
    # Each is an audit event and its path.
    writes: list = field(default_factory=list)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk(room=0):
    """No file takes more than `room` bytes from now on, so a change cannot be rolled back either."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def kill_after(written):
    """Dies in the middle of the first write that goes past this many bytes."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    fill_disk(written)


def start(*arguments, fault=None, at=None):
    """Returns a function that waits for the outcome. `fault` is called just before write number `at`."""
    processes = multiprocessing.get_context("fork")
    reader, writer = processes.Pipe(duplex=False)
    child = processes.Process(target=_run_here, args=(arguments, fault, at, writer))
    child.start()
    writer.close()

    def wait():
        outcome = None
        with reader, suppress(EOFError):
            outcome = reader.recv()
        child.join()
        return outcome or Outcome(child.exitcode)

    return wait


def run(*arguments, **fault):
    return start(*arguments, **fault)()


def succeed(*arguments):
    outcome = run(*arguments)
    assert outcome.exit_code == 0, outcome.screen
    return outcome


def _run_here(arguments, fault, at, writer):
    outcome, home = Outcome(0), os.environ["HOME"]

    def watch(event, details):
        if event in _CHANGES and str(details[0]).startswith(home) and _CHANGES[event](*details):
            outcome.writes.append((event, os.path.relpath(details[0], home)))
            if len(outcome.writes) - 1 == at:
                fault()

    sys.argv = [str(MEMSTORE), *arguments]
    sys.stdout = sys.stderr = io.StringIO()
    sys.addaudithook(watch)
    try:
        main()
    except SystemExit as ended:
        outcome.exit_code = ended.code or 0
    outcome.screen = sys.stderr.getvalue()
    writer.send(outcome)
