"""Forgetting wins on every machine, and takes the words out of the location."""

import time
from pathlib import Path
from unittest import mock

import pytest

from setup_cli.addons.sync import syncing
from setup_cli.addons.sync.sealing import Key
from setup_cli.base import clock
from setup_cli.memory import episodes
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import CONVERSATION, PERSON, TRACE, Selection
from tests.addons.sync.machines import Machine, plaintext, settle
from tests.addons.sync.test_merging import APP, YEAR, clock_off_by, shared
from tests.memory.learning.test_fixes import SURE, talk

CODE = "The vault code is zanzibar quokka"


def converse(machine, asked, answer="Done.", session="one", project=APP):
    time.sleep(0.002)
    key, at = episodes.stable_id(asked, answer, session), clock.now()
    turn = episodes.new(key, f"Asked: {asked}\nAnswered: {answer}", CONVERSATION, project, session=session, at=at)
    turn["speaker"] = PERSON
    report = {"session": session, "harness": "claude", "project": project, "at": at, "served": [], "has_ended": True}
    with machine.store() as engine:
        engine.capture([turn])
        engine.record(report, [{**turn, "kind": TRACE}])
    return key


def is_nowhere(words, *machines):
    return words not in plaintext(machines[0].folder) and not any(machine.holds(words) for machine in machines)


@pytest.mark.parametrize("offset", [-YEAR, 0, YEAR])
def test_it_reaches_what_a_machine_that_was_away_made_of_it(laptop, desktop, third, offset):
    key = shared(laptop, desktop, CODE)
    laptop.forget(key)
    laptop.sync()
    with clock_off_by(offset):
        converse(desktop, "What is the code?", f"{CODE}, as before.")
        desktop.revise(key, text="The vault code is now marmalade pangolin", pinned=True)
        converse(desktop, "And now?", "The vault code is now marmalade pangolin.")

    settle(desktop, laptop, third)

    assert third.texts() == [
        "Asked: And now?\nAnswered: [forgotten].",
        "Asked: What is the code?\nAnswered: [forgotten], as before.",
    ]
    assert is_nowhere("quokka", laptop, desktop, third)
    assert is_nowhere("pangolin", laptop, desktop, third)


def test_it_reaches_the_quotations_of_a_machine_that_never_syncs_again(laptop, desktop, third):
    key = shared(laptop, desktop, CODE)
    converse(desktop, "What is the code?", CODE)
    desktop.sync()
    third.sync()
    laptop.forget(key)
    settle(laptop, third)
    assert laptop.texts() == third.texts() == ["Asked: What is the code?\nAnswered: [forgotten]"]


def test_a_quotation_that_a_clock_dated_later_goes_too(laptop):
    key = laptop.remember(CODE, APP)
    with clock_off_by(600):
        converse(laptop, f"Note that {CODE}")
    laptop.forget(key)
    assert not laptop.holds("quokka")


@pytest.mark.parametrize("offset", [-YEAR, 0])
def test_what_is_said_again_after_the_forgetting_is_kept(laptop, desktop, offset):
    key = shared(laptop, desktop, CODE)
    desktop.revise(key, text="The vault code is now marmalade pangolin")
    laptop.forget(key)
    with clock_off_by(offset):
        assert laptop.remember(CODE, APP) == key
    settle(laptop, desktop)
    assert desktop.texts() == laptop.texts() == [CODE]
    assert is_nowhere("pangolin", laptop, desktop)


def test_a_later_conversation_that_types_the_words_again_keeps_them(laptop, desktop):
    laptop.forget(shared(laptop, desktop, CODE))
    converse(laptop, f"Note that {CODE}", session="later")
    settle(laptop, desktop)
    assert desktop.texts() == laptop.texts() == [f"Asked: Note that {CODE}\nAnswered: Done."]


def test_forgetting_a_project_reaches_what_was_not_sent_yet_and_spares_what_comes_after(laptop, desktop):
    shared(laptop, desktop)
    converse(desktop, "Where is the okapi?")
    desktop.remember("The okapi is in the other project", "example.com/site")
    time.sleep(0.002)
    laptop.forget(projects=[APP])
    with clock_off_by(-YEAR):
        laptop.remember("A fresh start", APP)

    settle(desktop, laptop)

    assert desktop.texts() == ["A fresh start", "The okapi is in the other project"]
    assert desktop.dump() == laptop.dump()
    assert desktop.dump()["sessions"] == []
    assert is_nowhere("Where is the okapi", laptop, desktop)


def test_a_forgotten_turn_takes_its_trace_and_a_forgotten_fix_is_not_learned_again(laptop, desktop):
    turn = converse(laptop, "Where is the okapi?")
    with laptop.store() as engine:
        talk(engine, SURE)
    settle(laptop, desktop)
    desktop.forget(turn)
    desktop.forget(desktop.memories(kinds=["fix"])[0]["id"])
    settle(desktop, laptop)
    assert laptop.memories(kinds=["fix"]) == []
    assert is_nowhere("okapi", laptop, desktop)
    assert is_nowhere("sqlc-gen-kiwi", laptop, desktop)


def test_what_was_forgotten_before_joining_is_judged_by_its_date(laptop, tmp_path, place):
    laptop.remember(CODE)
    laptop.remember("An old note of the laptop's", APP)
    newcomer, rule = Machine(tmp_path / "newcomer", place), "Never deploy on a Friday afternoon"
    time.sleep(0.002)
    newcomer.forget(newcomer.remember(CODE))
    newcomer.forget(newcomer.remember(rule))
    newcomer.forget(projects=[APP])
    time.sleep(0.002)
    laptop.remember(rule)

    settle(laptop, newcomer.join())

    assert laptop.texts() == newcomer.texts() == ["An old note of the laptop's", rule]


@pytest.mark.parametrize("selection", [{"projects": [APP]}, {"before": "2999-01-01"}])
def test_a_machine_that_joins_later_loses_only_what_was_forgotten(laptop, desktop, tmp_path, place, selection):
    newcomer = Machine(tmp_path / "newcomer", place)
    converse(newcomer, "Where is the tapir?", session="its own")
    newcomer.remember(CODE, APP)
    shared(laptop, desktop, CODE)
    laptop.forget(**selection)
    settle(laptop, desktop)
    time.sleep(0.002)

    settle(newcomer.join(), laptop, desktop)

    assert newcomer.texts() == ["Asked: Where is the tapir?\nAnswered: Done."]
    assert [len(newcomer.dump()[table]) for table in ("traces", "sessions")] == [1, 1]
    assert newcomer.dump() == laptop.dump() == desktop.dump()


def test_a_forget_while_sync_is_off_takes_only_what_that_machine_had(laptop, desktop):
    shared(laptop, desktop, CODE)
    with desktop.at_home():
        assert list(syncing.leave(desktop.folders, lambda: None, may_prompt=False)) == []
    laptop.remember("The laptop's own", APP)
    desktop.forget(projects=[APP])
    settle(desktop.join(), laptop)
    assert laptop.texts() == desktop.texts() == ["The laptop's own"]


def test_forgets_in_two_syncs_stay_apart_when_a_machine_goes_from_one_to_the_other(laptop, tmp_path, place):
    laptop.remember("The laptop's own", APP)
    with mock.patch("tests.addons.sync.machines.KEY", Key.new()):
        newcomer = Machine(tmp_path / "newcomer", tmp_path / "trial").join()
    newcomer.remember("The newcomer's own", "site")
    newcomer.forget(projects=[APP])
    laptop.forget(projects=["site"])
    for machine in (laptop, newcomer):
        machine.sync()
    time.sleep(0.002)

    settle(Machine(newcomer.home, place).join(), laptop)

    assert laptop.texts() == ["The laptop's own", "The newcomer's own"]


def test_a_store_that_was_replaced_does_not_count_as_a_new_machine(laptop, desktop):
    settle(laptop, desktop)
    unsent = desktop.get(desktop.remember(CODE, APP))
    laptop.forget(projects=[APP])
    laptop.sync()
    for path in Path(desktop.folders.data).glob("memory.db*"):
        path.unlink()
    with desktop.store() as engine:
        engine.put([unsent])
    settle(desktop, laptop)
    assert laptop.texts() == desktop.texts() == []


def test_what_a_machine_brought_is_reached_by_a_later_forget_that_has_not_seen_it(laptop, tmp_path, place):
    newcomer = Machine(tmp_path / "newcomer", place)
    newcomer.remember(CODE, APP)
    newcomer.join().sync()
    laptop.forget(projects=[APP])
    settle(laptop, newcomer)
    assert is_nowhere("quokka", laptop, newcomer)


def test_a_session_that_was_forgotten_before_sync_began_goes_from_a_copy_too(tmp_path, place):
    first = Machine(tmp_path / "first", place)
    converse(first, "Where is the okapi?")
    second = first.copied_to(tmp_path / "second")
    first.forget(session="one")
    settle(first.join(), second.join())
    assert not any([*first.dump().values(), *second.dump().values()])


@pytest.mark.parametrize("is_sent_first", [False, True])
def test_a_forgotten_fix_is_not_made_again_from_a_turn_that_was_on_its_way(laptop, desktop, is_sent_first):
    with laptop.store() as engine:
        talk(engine, SURE)
    settle(laptop, desktop)
    with desktop.store() as engine:
        talk(engine, SURE)
    if is_sent_first:
        desktop.sync()
    laptop.forget(laptop.memories(kinds=["fix"])[0]["id"])

    laptop.sync()
    assert laptop.memories(kinds=["fix"]) == []
    settle(desktop, laptop)
    assert is_nowhere("sqlc-gen-kiwi", laptop, desktop)

    with desktop.store() as engine:
        talk(engine, SURE)
    settle(desktop, laptop)
    assert len(laptop.memories(kinds=["fix"])) == 1


@pytest.mark.parametrize("is_sent_first", [False, True])
def test_a_session_that_goes_on_elsewhere_loses_its_rating_with_what_was_rated(laptop, desktop, is_sent_first):
    converse(desktop, "Where is the tapir?")
    with desktop.store() as engine:
        engine.rate({"session": "one", "projects": [APP], "reward": 1, "reason": "A glad okapi", "at": clock.now()})
    settle(desktop, laptop)
    laptop.forget(session="one")
    converse(desktop, "And the lemur?")

    settle(*((desktop, laptop) if is_sent_first else (laptop, desktop)))

    assert laptop.texts() == ["Asked: And the lemur?\nAnswered: Done."]
    assert laptop.dump() == desktop.dump()
    assert is_nowhere("okapi", laptop, desktop)


def test_an_imported_forgetting_erases_nothing_on_another_machine(laptop, desktop):
    shared(laptop, desktop)
    with laptop.store() as engine, engine.transaction(), erasure_flags.restoring(engine.database):
        engine.tombstones().bury_all(Selection(projects=[APP]), ("false", []))
    settle(laptop, desktop)
    assert len(desktop.memories()) == len(laptop.memories()) == 1


def test_a_restored_backup_does_not_bring_it_back(laptop, desktop, tmp_path):
    key = shared(laptop, desktop, CODE)
    backup = laptop.copied_to(tmp_path / "backup")
    laptop.forget(key)
    settle(laptop, desktop)
    restored = backup.copied_to(laptop.home)
    assert restored.get(key)

    settle(restored, desktop)

    assert restored.memories() == desktop.memories() == []
    assert "quokka" not in plaintext(laptop.folder)


def test_a_machine_that_is_gone_keeps_it_at_the_location_until_it_is_dismissed(laptop, desktop):
    kept, key = desktop.remember("The desktop's other note"), shared(desktop, laptop, CODE)
    laptop.forget(key)
    [_, gone] = laptop.sync().status["machines"]
    assert "quokka" in plaintext(laptop.folder)

    laptop.sync(dismissed=gone["id"])

    assert "quokka" not in plaintext(laptop.folder)
    assert kept in plaintext(laptop.folder)
