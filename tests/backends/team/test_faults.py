"""A team's server behind a failing network, a clock that jumps, and an outbox that fills up."""

import json
import time
from dataclasses import replace
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from setup_cli.backends.team import outbox, sending, status
from setup_cli.backends.writers import Writers
from setup_cli.base import clock, files
from tests.auth.conftest import run
from tests.backends.team.support import FAULTS, PROJECT, on_server, seeded_faults
from tests.fuzzing import TIMES

__all__ = ["run"]

SEEDS = range(2 * TIMES)


@pytest.fixture(autouse=True)
def in_the_project(member, monkeypatch):
    monkeypatch.chdir(member.repo)


@pytest.fixture
def jump(monkeypatch):
    """Sets the client's clock off by some seconds. The server, which is in this process too, keeps the true one."""

    def jump(seconds):
        off = {"time": lambda: time.time() + seconds, "time_ns": lambda: time.time_ns() + seconds * 10**9}
        for module in (sending, files):
            monkeypatch.setattr(module, "time", SimpleNamespace(**vars(time) | off))

    return jump


def converse(member, number, *, ahead=0):
    """As the worker stores a conversation of one turn. Returns its note's text."""
    at, session = clock.stamp(time.time() + ahead), f"session-{number}"
    note = {"id": f"{number:016x}", "text": f"Asked: question {number}", "kind": "conversation", "source": "claude"}
    note |= {"session": session, "author": "", "audience": "me", "project": PROJECT, "created_at": at}
    report = {"session": session, "harness": "claude", "project": PROJECT, "at": at, "served": [], "has_ended": True}
    with Writers(member.folders) as writers:
        writers.of(member.team.key).capture([note])
        writers.of(member.team.key).record(report, [{**note, "kind": "trace"}])
    return note["text"]


def problems(run):
    checks = json.loads(run("doctor", "--json", expect=1))["checks"]
    return {check["id"]: f"{check['message']} {check['fix']}" for check in checks if check["status"] != "ok"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_fails_each_write_is_stored_once(member, live_server, gateway, run, seed):
    gateway.fault = seeded_faults(seed)
    wanted = []
    for number in range(6):
        wanted += [converse(member, number), f"Statement {number} of the day"]
        run("remember", wanted[-1])
        run("outcome", "good")
    doomed = run("remember", "This one is to be forgotten").split()[-1]
    run("forget", doomed, "--yes")
    gateway.fault = None
    run("flush")
    assert on_server(live_server, member) == wanted
    sessions = json.loads(run("sessions", "--json"))["sessions"]
    assert [session["reward"] for session in sessions] == [1] * 6


@pytest.mark.slow_cases
@pytest.mark.parametrize(("fault", "words"), FAULTS.items(), ids=str)
def test_commands_and_doctor_name_the_cause(member, live_server, gateway, run, monkeypatch, fault, words):
    for name in ("TERMINAL", "FLUSH"):
        monkeypatch.setattr(sending, name, replace(getattr(sending, name), lock_timeout=0))
    gateway.fault = fault
    assert words in run("remember", "Lunch is at noon")
    assert words in run("flush", expect=1)
    found = problems(run)
    assert words in found["server"]
    assert words in found["unsent"]
    gateway.fault = None
    run("flush")
    assert on_server(live_server, member) == ["Lunch is at noon"]


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_command_waits_for_a_slow_server_once(member, live_server, gateway, run, monkeypatch, fault):
    doomed = run("remember", "Lunch is at noon").split()[-1]
    monkeypatch.setattr(sending, "TERMINAL", replace(sending.TERMINAL, timeout=0.2))
    gateway.fault, asked = fault, len(gateway.bodies)
    assert "did not answer in time" in run("forget", doomed, "--yes")
    assert len(gateway.bodies) <= asked + 1
    gateway.fault = None
    run("flush")
    assert on_server(live_server, member) == []


@pytest.mark.parametrize("seconds", [-86_400, 86_400])
def test_a_jump_of_the_clock_ends_a_wait_and_keeps_the_order(member, live_server, gateway, run, jump, seconds):
    gateway.fault = ("busy", 3000)
    run("remember", "First")
    jump(seconds)
    run("remember", "Second")
    assert len(gateway.bodies) == 2
    jump(0 if seconds > 0 else 2 * seconds)
    gateway.fault = None
    run("flush")
    assert on_server(live_server, member) == ["First", "Second"]


def test_a_date_to_wait_for_is_read_by_the_servers_clock(member, gateway, run, monkeypatch):
    far_off = time.time() - 86_400
    monkeypatch.setattr(gateway.RequestHandlerClass, "date_time_string", lambda _: formatdate(far_off, usegmt=True))
    gateway.fault = ("busy", formatdate(far_off + 600, usegmt=True))
    assert "left alone for 600 s" in run("remember", "Lunch is at noon")


def test_forgetting_reaches_what_was_said_while_the_clock_was_ahead(member, live_server, run):
    converse(member, 1, ahead=3600)
    run("flush")
    assert "Forgot 1 memory" in run("forget", "--project", ".", "--yes")
    assert on_server(live_server, member) == []
    assert live_server.db.execute("SELECT count(*) FROM traces") == [(0,)]


def test_a_full_outbox_is_reported_and_empties_again(member, live_server, gateway, run, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_WRITES", 2)
    gateway.fault = "error"
    kept = [converse(member, number) for number in range(3)][:2]
    assert "is full (2 writes), so this was not kept" in run("remember", "Lunch is at noon", expect=1)
    assert "2 writes still queued" in run("flush", expect=1)
    assert "were not kept: 2" in problems(run)["queue-full"]

    gateway.fault = None
    assert "missed 2 writes" in run("flush")
    assert on_server(live_server, member) == kept
    assert len(json.loads(run("sessions", "--json"))["sessions"]) == 2
    assert status.of(member.folders, member.team) == status.Status(0, [], None, 0)


@pytest.mark.parametrize("folder", ["outbox", "held"])
def test_a_write_of_a_later_format_is_kept_and_not_sent(member, gateway, folder):
    path = member.data / "teams" / member.team.key / folder / "1-a.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 99, "operation": "forget", "body": {"selection": {"projects": ["later"]}}}')
    done = member.run("flush", expect=1)
    assert "queued by a newer memstore" in done.stderr
    assert path.exists()
    assert not any(b"later" in body or b"selection" in body for body in gateway.bodies)


def test_a_damaged_write_is_set_aside_and_keeps_nothing_from_being_forgotten(member, run):
    run("remember", "Lunch is at noon")
    (member.data / "teams" / member.team.key / "outbox" / "1-a.json").write_text("{")
    assert "A queued file was damaged" in run("flush", expect=1)
    assert "Forgot 1 memory" in run("forget", "--project", ".", "--yes")
