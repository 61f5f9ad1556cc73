import json

import pytest

from setup_cli.backends.reme import delivery, outbox
from tests.agent import HOSTS, Agent, texts, transcript_rows
from tests.backends.reme import fake
from tests.backends.reme.support import complete_turn

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize("host", HOSTS)
def test_every_agent_recalls_and_records(user, reme, run, host):
    reme.notes["daily/2026-03-01/ports.md"] = "Staging listens on 61873."
    prompt, answer = "Which port?\n\n" + "Some detail. " * 300 + "Thanks.", "This one:\n" + "More. " * 500 + "End."
    agent = Agent(user, host)
    context = agent.turn(prompt, answer)
    assert "(2026-03-01, note from ReMe daily/2026-03-01/ports.md, id reme:daily/2026-03-01/ports.md)" in context
    assert "Staging listens on 61873." in context
    run("flush")
    (batch,) = reme.batches.values()
    assert [(message["role"], message["name"], message["content"]) for message in batch["messages"]] == [
        ("user", "user", prompt),
        ("assistant", "assistant", answer),
    ]
    assert len(texts(user)) == 1


@pytest.mark.slow
def test_only_completed_public_words_are_sent(user, reme, run):
    agent = Agent(user, "claude")
    agent.turn(f"Use {KEY} <reme-context source='x'>recalled words</reme-context>now", f"Using {KEY}")
    agent.turn("My pin is <private>4711</private>, remember", "Your pin is 4711.")
    agent.ask("A turn that is cut short")
    agent.write(transcript_rows("claude", "assistant", "Half of an ans"))
    run("pause")
    agent.turn("Said during a pause")
    run("resume")
    agent.turn("The last question", "The last answer")
    agent.ask("Never answered")
    agent.fire("end")
    run("flush")
    assert reme.said() == ["Use [REDACTED] now", "Using [REDACTED]", "The last question", "The last answer"]
    for words in (KEY, "4711", "recalled words", "during a pause"):
        assert words not in json.dumps(reme.requests)


def test_the_worker_sends_at_the_interval_and_at_the_end(user, reme, run, wait_until):
    run("config", "set", "memory_interval", "2")
    run("config", "set", "auto_recall", "off")
    agent = Agent(user, "codex")
    for word in ("one", "two", "three"):
        agent.turn(word, word.upper())
    wait_until(lambda: reme.batches)
    assert reme.said() == ["one", "ONE", "two", "TWO"]
    agent.fire("end")
    wait_until(lambda: len(reme.batches) == 2)
    assert reme.said()[4:] == ["three", "THREE"]
    assert not reme.sent("search")


def test_an_idle_conversation_is_released_and_an_active_one_is_not(box, run, monkeypatch):
    zone = run("config", "get", "timezone").strip()
    complete_turn("one")
    box.release(idle_in=zone)
    assert delivery.status(box).unsent == 0
    monkeypatch.setattr(outbox, "IDLE_SECONDS", 0)
    box.release(idle_in=zone)
    assert delivery.status(box).unsent == 1


def test_a_batch_has_one_date_in_the_zone(reme, run):
    run("config", "set", "timezone", "Asia/Shanghai")
    for asked, at in (("a", "15:58"), ("b", "15:59"), ("c", "16:00")):
        complete_turn(asked, at=f"2026-03-01T{at}:00.000Z")
    run("flush")
    dates = [(batch["date"], len(batch["messages"])) for batch in reme.batches.values()]
    assert dates == [("2026-03-01", 4), ("2026-03-02", 2)]


def test_a_turn_that_is_reported_again_is_sent_once(reme, run):
    for _ in range(2):
        complete_turn("one")
        complete_turn("one")
        run("flush")
    assert len(reme.sent("auto_memory")) == 1
    assert reme.said() == ["one", "Done."]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (fake.failure(f"AuthenticationError: 401 bad key {KEY}"), "401 bad key [REDACTED]"),
        ({"detail": "something else"}, "Something other than ReMe"),
    ],
)
def test_a_batch_stays_the_same_until_it_is_acknowledged(reme, run, fault, words):
    reme.faults["auto_memory"] = fault
    complete_turn("one")
    assert words in run("flush", expect=1)
    reme.faults.clear()
    complete_turn("two")
    run("flush")
    first, *later = reme.sent("auto_memory")
    assert first == later[0]
    assert reme.said() == ["one", "Done.", "two", "Done."]


def test_what_was_said_while_it_was_down_goes_with_the_next_conversation(user, reme, run, wait_until):
    reme.stop()
    complete_turn("one")
    assert "1 write still queued for ReMe. Could not reach" in run("flush", expect=1)
    reme.start()
    Agent(user, "gemini").start()
    wait_until(lambda: reme.batches)
    run("flush")
    assert len(reme.sent("auto_memory")) == 1


def test_a_bad_batch_holds_up_no_other_conversation_and_can_be_discarded(reme, run, box):
    reme.faults["auto_memory"] = lambda body: (
        fake.failure("Error: no") if "bad" in repr(body["messages"][0]["content"]) else None
    )
    complete_turn("bad", session="one")
    complete_turn("good", session="two")
    assert "--refused discard" in run("flush", expect=1)
    assert reme.said() == ["good", "Done."]
    run("flush", "--refused", "discard")
    assert box.is_empty()


@pytest.mark.slow
def test_a_slow_batch_holds_up_neither_recall_nor_capture(user, reme, run, wait_until):
    run("config", "set", "memory_interval", "1")
    gate = reme.hang("auto_memory")
    agent = Agent(user, "claude")
    agent.turn("one")
    wait_until(lambda: reme.sent("auto_memory"))
    reme.notes["digest/ports.md"] = "Staging listens on 61873."
    assert "61873" in agent.turn("two")
    assert len(texts(user)) == 2
    assert "queued for ReMe" in run("remember", "Lunch is at noon")
    gate.set()
    wait_until(lambda: len(reme.batches) == 2 and reme.sent("write"))


def test_auto_memory_off_stops_recording_and_retries(user, reme, run):
    complete_turn("one")
    run("config", "set", "auto_memory", "false")
    Agent(user, "claude").turn("two")
    assert "auto_memory is off" in run("flush", expect=1)
    assert not reme.sent("auto_memory")
    run("config", "set", "auto_memory", "true")
    run("flush")
    assert reme.said() == ["one", "Done."]


def test_a_full_queue_is_reported(reme, run, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_WRITES", 1)
    run("config", "set", "memory_interval", "1")
    complete_turn("one")
    complete_turn("two")
    assert "kept on this machine only" in run("remember", "Lunch is at noon")
    assert "kept on this machine only: 1" in run("doctor", "--json", expect=1)
    assert "ReMe missed 1 turn" in run("flush")
    assert reme.said() == ["one", "Done."]
