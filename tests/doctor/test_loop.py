"""The probe that goes through the hook, the worker, a store and recall."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from setup_cli.doctor import memory_checks
from setup_cli.memory.sqlite import library
from setup_cli.state import spool
from tests.agent import Agent, texts
from tests.cli.install.machine import tree, write

LAUNCHER = """#!{python}
import os, runpy, sys
if sys.argv[1] == "hook":
    os.environ["PYTHONPATH"] = "{fault}"
    runpy.run_path("{fault}/sitecustomize.py")
from setup_cli.main import main
main()
"""
IN_THE_WORKER = "import sys\nif 'setup_cli.service.run_worker' in sys.orig_argv:\n    "
STALL = """import os, sys, time
from setup_cli.base import paths
if 'hook' in sys.argv and {when}:
    paths.locate = lambda **_: time.sleep(60)
"""
FAULTS = {
    "could not hand it to a worker": "import subprocess; subprocess.Popen = None",
    "the worker cannot start (ModuleNotFoundError": IN_THE_WORKER + "sys.modules['sqlite3'] = None",
    "the worker did not store it": IN_THE_WORKER + "from setup_cli.memory import engine; engine.Engine.capture = None",
    "did not recall it": "from setup_cli.memory import reading; reading.Reader.relevant = lambda *_, **__: []",
}


@pytest.fixture
def machine(machine):
    machine.set_up("claude")
    return machine


def give_hooks(machine, fault):
    write(machine.path("fault/sitecustomize.py"), fault)
    machine.user.program.unlink()
    write(machine.user.program, LAUNCHER.format(python=sys.executable, fault=machine.path("fault")))
    machine.user.program.chmod(0o755)


@pytest.mark.slow
def test_a_machine_that_is_slow_to_start_a_process_passes(machine):
    slow = "import subprocess as s, time; start = s.Popen; s.Popen = lambda *a, **k: time.sleep(2.6) or start(*a, **k)"
    give_hooks(machine, f"import sys\nif 'hook' in sys.argv:\n    {slow}")
    assert machine.check().statuses == {}


@pytest.mark.slow
def test_a_hook_that_runs_out_of_time_once_passes(machine):
    mark = machine.path("has stalled")
    give_hooks(
        machine, STALL.format(when=f"not os.path.exists({str(mark)!r})") + f"    open({str(mark)!r}, 'w').close()"
    )

    assert machine.check().statuses == {}
    assert mark.exists()


@pytest.mark.slow
def test_a_hook_that_always_runs_out_of_time_is_called_slow_and_not_missing(machine):
    give_hooks(machine, STALL.format(when="True"))

    found = machine.check()

    assert found.statuses == {"hook": "fail"}
    assert "ran out of its 2.5 seconds" in found.said("hook")


@pytest.mark.slow
@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_on_the_way_fails_doctor_and_setup(machine, words):
    give_hooks(machine, FAULTS[words])
    before = tree(machine.user.home)

    found = machine.check()

    assert found.statuses == {"loop": "fail"}
    assert words in found.said("loop")
    assert tree(machine.user.home) == before
    screen = machine.user.run("setup", "--yes", expect=1).stderr
    assert "✗ Claude Code" in screen
    assert "✓ Claude Code" not in screen


def test_it_passes_while_paused_and_leaves_every_byte(machine):
    machine.user.run("remember", "Deploys go through staging")
    machine.user.run("pause")
    before = tree(machine.user.home)

    found = machine.check()

    assert found.statuses == {"paused": "warn"}
    assert "was recalled" in found.said("loop")
    assert "No hook has fired yet" in found.said("last-hook")
    assert tree(machine.user.home) == before


def test_a_store_that_reads_and_refuses_writes(machine):
    machine.user.run("remember", "Deploys go through staging")
    with closing(sqlite3.connect(machine.folders.database)) as store:
        store.execute("DROP TABLE sessions")
    assert machine.check().statuses == {"store": "fail"}


def test_a_queue_that_takes_nothing(machine):
    write(Path(machine.folders.in_data("queue")), "")
    assert "queue cannot be written to" in machine.check().said("disk")


def test_a_worker_that_hangs(machine, monkeypatch):
    monkeypatch.setattr(memory_checks, "_BUSY_SECONDS", 0.1)
    with spool.locked(machine.folders):
        assert machine.check().statuses == {"queue": "fail"}
    assert not machine.check().problems


def delete_the_rows(folders):
    with closing(sqlite3.connect(folders.database, isolation_level=None)) as store:
        store.execute("DELETE FROM episodes")


@pytest.mark.slow
@pytest.mark.parametrize(
    "lose",
    [
        lambda folders: os.truncate(folders.database, 0),
        lambda folders: os.remove(folders.database),
        lambda folders: shutil.rmtree(folders.data),
        delete_the_rows,
    ],
)
def test_a_lost_store_is_a_finding_until_it_is_accepted(machine, lose):
    machine.user.run("remember", "Deploys go through staging")
    lose(machine.folders)
    machine.user.run("search", "deploys")

    assert "emptied or deleted" in machine.check().said("store")
    assert not machine.fix().problems


def test_the_next_conversation_does_not_hide_a_loss(machine):
    machine.user.run("remember", "Deploys go through staging")
    os.remove(machine.folders.database)
    Agent(machine.user, "claude").turn("Where do refunds go?")

    assert texts(machine.user)
    assert "A new one was started" in machine.check().said("store")


def test_forgetting_everything_is_no_loss(machine):
    machine.user.run("forget", machine.user.json("remember", "Deploys go through staging")["id"], "--yes")
    assert not machine.check().problems


class WithoutFts5(sqlite3.Connection):
    def execute(self, sql, *parameters):
        return super().execute(sql.replace("fts5", "missing"), *parameters)


def test_a_sqlite_without_fts5_is_named(machine, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=WithoutFts5))
    library.require.cache_clear()

    found = machine.check()

    assert found.statuses == {"sqlite": "fail"}
    assert "lacks FTS5" in found.said("sqlite")
    assert "Install a Python" in found.said("sqlite")


def test_an_old_sqlite_is_named(machine, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    library.require.cache_clear()

    found = machine.check()

    assert found.statuses == {"sqlite": "fail"}
    assert "has SQLite 3.31.1, and memstore needs 3.35" in found.said("sqlite")


@pytest.mark.slow
def test_a_store_whose_index_was_emptied_is_damaged_and_can_be_recovered(machine):
    machine.user.run("remember", "Deploys go through staging")
    with closing(sqlite3.connect(machine.user.data / "memory.db")) as store, store:
        store.execute("DELETE FROM episode_index")

    assert machine.check().statuses == {"store": "fail"}
    machine.fix()
    [saved] = machine.user.data.glob("*.jsonl")
    assert "staging" in saved.read_text()


def test_capture_that_is_off_in_the_hook_s_own_line_is_named(machine):
    machine.set_up("cursor")
    machine.swap("home/.cursor/hooks.json", "~/.local/bin/memstore", "MEMSTORE_CAPTURE=off ~/.local/bin/memstore")
    assert "MEMSTORE_CAPTURE is off" in machine.check().said("loop")
