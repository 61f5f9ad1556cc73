"""The store, the disk and the queue."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from setup_cli.doctor import memory_checks
from setup_cli.state import spool, status
from tests.cli.install.machine import write


@pytest.fixture
def machine(machine):
    machine.set_up("cursor")
    return machine


def fill(user, count):
    lines = "".join(
        json.dumps({"text": f"Note {number} is about the okapi enclosure."}) + "\n" for number in range(count)
    )
    user.run("import", "jsonl", "-", stdin=lines)


def spoil_a_page(path):
    """One that holds memories, so that the header and the indexes stay sound."""
    content = bytearray(Path(path).read_bytes())
    start = content.index(b"Note 150 is") // 4096 * 4096
    content[start : start + 4096] = b"\xff" * 4096
    Path(path).write_bytes(content)


def queue_a_turn(machine):
    """With the worker locked out."""
    common = {"conversation_id": "one", "cursor_version": "3", "workspace_roots": [str(machine.user.repo)]}
    events = [{"hook_event_name": "beforeSubmitPrompt", "prompt": "Which port does staging use?"}]
    events += [
        {"hook_event_name": "afterAgentResponse", "text": "Staging uses port 61873."},
        {"hook_event_name": "stop"},
    ]
    for event in events:
        machine.user.run("hook", "--harness", "cursor", stdin=json.dumps(common | event))
    return spool.waiting(machine.folders)


def test_a_damaged_store_is_set_aside_only_by_fix(machine):
    write(Path(machine.folders.database), "not a database" * 500)
    assert machine.check().statuses == {"store": "fail"}
    assert os.path.exists(machine.folders.database)
    status.record_hook(machine.folders, "cursor", "stop", f"The store {machine.folders.database} is damaged.")
    assert not machine.fix().problems
    (aside,) = machine.user.data.glob("memory.db*")
    assert (".damaged-" in aside.name, aside.read_text()) == (True, "not a database" * 500)


def cut_inside_a_memory(path):
    os.truncate(path, Path(path).read_bytes().index(b"Note 280 is") + len("Note 28"))


def spoil_a_date_and_a_page(path):
    content = Path(path).read_bytes()
    zone = content.rindex(b"Z", 0, content.index(b"Note 280 is") - 1)
    Path(path).write_bytes(content[:zone] + b"?" + content[zone + 1 :])
    spoil_a_page(path)


def cut_three_pages(path):
    os.truncate(path, os.path.getsize(path) - 4096 * 3)


@pytest.mark.slow
@pytest.mark.parametrize("damage", [spoil_a_date_and_a_page, cut_three_pages, cut_inside_a_memory])
def test_the_recovery_that_fix_prints_works(machine, damage):
    fill(machine.user, 300)
    sound = machine.user.run("export").stdout.splitlines()
    damage(machine.folders.database)
    (change,) = machine.fix().changes
    env = machine.user.env | {"PATH": f"{machine.user.program.parent}:/usr/bin:/bin"}
    subprocess.run(change.splitlines()[1], shell=True, check=True, env=env)
    recovered = machine.user.run("export").stdout.splitlines()
    assert len(recovered) > 200
    assert set(recovered) <= set(sound)


@pytest.mark.slow
def test_a_large_store_is_read_whole_only_on_request(machine, monkeypatch):
    fill(machine.user, 300)
    assert "300 memories in ~/" in machine.check().said("store")
    spoil_a_page(machine.folders.database)
    assert machine.check().statuses == {"store": "fail"}
    monkeypatch.setattr(memory_checks, "READ_WHOLE_UP_TO", 0)
    assert not machine.check().problems
    assert machine.check(deep=True).statuses == {"store": "fail"}


def test_a_newer_store_is_not_taken_for_a_damaged_one(machine):
    fill(machine.user, 1)
    with open(machine.folders.database, "r+b") as store:
        store.seek(60)  # user_version
        store.write((999).to_bytes(4))
    found = machine.fix()
    assert ("newer memstore" in found.said("store"), found.changes) == (True, [])


@pytest.mark.slow
def test_a_stuck_queue_is_drained(machine):
    with spool.locked(machine.folders):
        waiting = queue_a_turn(machine)
    assert not machine.check().problems
    os.utime(waiting[0], (0, 0))
    assert "The queue is stuck" in machine.check().said("queue")
    assert not machine.fix().problems
    assert "61873" in machine.user.run("export").stdout


@pytest.mark.slow
def test_a_queue_behind_a_damaged_store_loses_nothing(machine):
    write(Path(machine.folders.database), "not a database" * 500)
    queue_a_turn(machine)
    machine.user.run("flush", expect=1)
    assert machine.check().statuses.items() >= {"store": "fail", "queue": "fail"}.items()
    assert not {"store", "queue"} & machine.fix().statuses.keys()
    assert "61873" in machine.user.run("export").stdout


def test_a_repair_that_fails_says_why(machine):
    write(machine.user.data / "queue" / "1.json", {"version": 999})
    status.record_worker(machine.folders, "It is too new.")
    found = machine.fix()
    assert "queued by a newer memstore" in found.said("repair")
    assert spool.waiting(machine.folders)


@pytest.mark.real
def test_a_full_disk(user, tmp_path):
    script = """
        set -e
        mount -t tmpfs -o size=4m none "$MEMSTORE_HOME"
        "$0" hooks install --harness cursor >&2
        "$0" remember "Deploys happen on Tuesdays" >&2
        cat /dev/zero >"$MEMSTORE_HOME/filler" || true
        "$0" doctor --fix --json || true
        rm "$MEMSTORE_HOME/filler"
        "$0" search deploys | grep -q Tuesdays
    """
    (tmp_path / "small").mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, user.program]
    env = user.env | {"MEMSTORE_HOME": str(tmp_path / "small")}
    done = subprocess.run(command, env=env, cwd=user.repo, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert "is full" in next(check["message"] for check in report["checks"] if check["id"] == "disk")
    assert (report["ok"], report["changes"]) == (False, [])


def test_settings_and_pauses(machine, monkeypatch):
    monkeypatch.setenv("MEMSTORE_RECALL", "plum")
    found = machine.check()
    assert (found.statuses, "plum" in found.text) == ({"settings": "fail"}, False)
    monkeypatch.setenv("MEMSTORE_RECALL", "off")
    machine.user.run("pause")
    assert machine.fix().statuses == {"settings": "warn", "paused": "warn"}
