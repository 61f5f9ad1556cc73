"""ReMe behind a failing network, and a clock that jumps."""

import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

from setup_cli.backends.reme import delivery
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.base import paths
from setup_cli.base.contexts import Contexts
from setup_cli.net.errors import Unreachable
from tests.backends.reme import fake
from tests.backends.reme.support import checks, complete_turn
from tests.backends.team.support import FAULTS, Gateway, seeded_faults
from tests.fuzzing import TIMES

SEEDS = range(2 * TIMES)


@pytest.fixture
def gateway(server):
    gateway = Gateway(server.url)
    yield gateway
    gateway.stop()


@pytest.fixture
def box(gateway, run):
    run("join", gateway.url)
    run("config", "set", "memory_interval", "1")
    folders = paths.locate()
    return Outbox(folders, Contexts(folders).reme)


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_fails_each_turn_arrives_once_and_in_order(server, gateway, box, run, seed):
    gateway.fault = seeded_faults(seed)
    for number in range(12):
        complete_turn(f"{number % 2} {number:02}", session=str(number % 2), at="2026-03-01T10:00:00.000Z")
        with suppress(Unreachable):
            delivery.send(box, lock_timeout=0)
    kept, doomed = (run("remember", text).split()[-1] for text in ("Lunch is at noon", "The door code is 4711"))
    run("forget", doomed, "--yes")
    gateway.fault = None
    run("flush")
    for session in (0, 1):
        asked = [text for text in server.said() if text.startswith(f"{session} ")]
        assert asked == [f"{session} {number:02}" for number in range(session, 12, 2)]
    assert [path for path in server.notes if path.startswith("digest/")] == [f"digest/memstore/{kept}.md"]


def test_commands_and_doctor_name_the_cause_and_discard_nothing(server, gateway, box, run):
    complete_turn("one")
    for gateway.fault, words in FAULTS.items():
        assert words in run("search", "lunch")
        assert words in run("flush", "--refused", "discard", expect=1)
        found = checks(run)
        assert words in f"{found['reme']['message']} {found['reme']['fix']}"
        assert words in found["reme-queue"]["message"]
    gateway.fault = None
    run("flush")
    assert server.said() == ["one", "Done."]


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_batch_may_take_no_longer_than_request_timeout(gateway, box, run, fault):
    run("config", "set", "request_timeout", "0.2")
    gateway.fault = fault
    complete_turn("one")
    assert "did not answer in 0.2 s" in run("flush", expect=1)


def test_setup_names_a_failing_reme_and_asks_for_no_sign_in(gateway, run):
    for gateway.fault in ("reset", "error"):
        assert FAULTS[gateway.fault] in run("join", gateway.url, expect=1)


def test_doctor_finds_a_healthy_reme_that_cannot_search(reme, run):
    assert checks(run)["reme-recall"]["status"] == "ok"
    reme.faults["search"] = fake.failure("ValueError: the index is gone")
    assert "the index is gone" in checks(run)["reme-recall"]["message"]


def test_a_failed_batch_rests_ever_longer_unless_the_clock_steps_back(server, box, monkeypatch):
    def tries_at(seconds):
        monkeypatch.setattr(delivery, "time", SimpleNamespace(time=lambda: start + seconds))
        before = len(server.sent("auto_memory"))
        delivery.send(box, lock_timeout=0, backs_off=True)
        return len(server.sent("auto_memory")) - before

    start = int(time.time())
    server.faults["auto_memory"] = fake.failure("Error: 401")
    complete_turn("one")
    assert [tries_at(seconds) for seconds in (0, 29, 30, 89, 90, -86_400, -86_399)] == [1, 0, 1, 0, 1, 1, 0]
