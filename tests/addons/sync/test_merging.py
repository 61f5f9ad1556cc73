"""What two machines make of each other's changes."""

import time
from unittest import mock

import pytest

from setup_cli.base import clock
from setup_cli.memory.model import GENERAL, SUPERSEDED, Selection
from setup_cli.memory.tasks import record, summaries
from tests.addons.sync.machines import Machine, settle
from tests.memory.learning.test_fixes import SURE, UNSURE, fixes, talk

APP = "example.com/app"
YEAR = 365 * 24 * 3600


def clock_off_by(seconds):
    return mock.patch.object(time, "time", lambda real=time.time: real() + seconds)


def shared(laptop, desktop, text="The queue runs on port 7001", project=APP):
    key = laptop.remember(text, project)
    settle(laptop, desktop)
    return key


def history(machine, key):
    with machine.store() as engine:
        return sorted(each["text"] for each in engine.browse({"replaced_by": key}, 99)["results"])


def test_sessions_ratings_fixes_and_tasks_arrive_whole(laptop, desktop):
    with laptop.store() as engine:
        talk(engine, SURE, "That worked", reward=1.0)
        task = record.Task("0123456789abcdef", "Ship the exporter", "terminal", clock.now())
        task.projects = ["app"]
        task.start(clock.now())
        with engine.transaction():
            engine.write(task.episode())
    laptop.revise(laptop.remember("Always squash before merging"), pinned=True)
    before = laptop.dump()

    settle(laptop, desktop)

    assert desktop.dump() == laptop.dump() == before
    assert {each["kind"] for each in desktop.memories()} == {"conversation", "advice", "fix", "task", "preference"}
    with desktop.store() as engine:
        assert [session["reward"] for session in engine.sessions(Selection(), 9)] == [1.0]
        assert engine.search("exporter", None, 5)


def test_a_fix_is_learned_from_one_conversation_on_each_machine(laptop, desktop):
    for machine in (laptop, desktop):
        with machine.store() as engine:
            talk(engine, UNSURE)
            assert fixes(engine) == []
    settle(laptop, desktop)
    assert [[fix["source"] for fix in each.memories(kinds=["fix"])] for each in (laptop, desktop)] == [
        ["2 sessions"]
    ] * 2


def test_an_edited_fix_that_rests_on_two_conversations_keeps_its_edit(laptop, desktop, monkeypatch):
    monkeypatch.setattr("setup_cli.addons.sync.settling._AT_ONCE", 1)
    with laptop.store() as engine:
        talk(engine, UNSURE)
        talk(engine, UNSURE)
        [fix] = fixes(engine)
    laptop.revise(fix["id"], text=fix["text"] + " (needs the VPN)")
    settle(laptop, desktop)
    assert [each.texts(kinds=["fix"]) for each in (laptop, desktop)] == [[fix["text"] + " (needs the VPN)"]] * 2


@pytest.mark.parametrize("offset", [-YEAR, 0, YEAR])
def test_of_two_edits_one_wins_everywhere_and_the_other_is_in_its_history(laptop, desktop, offset):
    key = shared(laptop, desktop)
    laptop.revise(key, text="The queue runs on port 7002")
    with clock_off_by(offset):
        desktop.revise(key, text="The queue runs on port 7003")

    settle(laptop, desktop)

    assert laptop.dump() == desktop.dump()
    assert sorted([laptop.get(key)["text"], *history(laptop, key)]) == [f"The queue runs on port 700{n}" for n in "123"]


def test_edits_from_before_a_machine_joined_count(laptop, desktop, tmp_path, place):
    key = shared(laptop, desktop)
    laptop.revise(key, text="The queue runs on port 7002")
    settle(laptop, desktop)
    newcomer = Machine(tmp_path / "newcomer", place)
    with newcomer.store() as engine:
        engine.put(laptop.memories())
    newcomer.revise(key, text="The queue runs on port 7003")
    settle(newcomer.join(), laptop)
    assert laptop.get(key)["text"] == "The queue runs on port 7003"


def test_a_task_that_is_finished_on_both_keeps_the_closing_words_of_each(laptop, desktop):
    task = record.Task("0123456789abcdef", "Ship the exporter", "terminal", clock.now())
    for machine, closing in ((laptop, "Shipped on Monday"), (desktop, "The flag is still off")):
        time.sleep(0.002)
        learned = [machine.get(machine.remember(f"A note of the {machine.home.name}", APP))]
        with machine.store() as engine, engine.transaction():
            engine.write(filed := summaries.summary(task, APP, closing, learned, clock.now()))

    settle(laptop, desktop)

    assert laptop.dump() == desktop.dump()
    closings = [summaries.closing_of(laptop.get(filed["id"])), *history(laptop, filed["id"])]
    assert sorted(closings) == ["Shipped on Monday", "The flag is still off"]


def test_an_edit_made_after_seeing_another_wins_although_its_clock_is_behind(laptop, desktop):
    key = shared(laptop, desktop)
    with clock_off_by(YEAR):
        laptop.revise(key, text="The queue runs on port 7002")
    settle(laptop, desktop)
    desktop.revise(key, text="The queue runs on port 7003")
    settle(laptop, desktop)
    assert laptop.get(key)["text"] == "The queue runs on port 7003"


def test_a_pin_a_move_and_an_edit_on_three_machines_all_hold(laptop, desktop, third):
    key = shared(laptop, desktop)
    third.sync()
    laptop.revise(key, pinned=True)
    desktop.revise(key, text="The queue runs on port 7002")
    third.revise(key, project=GENERAL)
    settle(laptop, desktop, third)
    for memory in (each.get(key) for each in (laptop, desktop, third)):
        assert (memory["text"], memory["pinned"], memory["project"]) == ("The queue runs on port 7002", True, GENERAL)


def test_an_undone_edit_leaves_no_version_of_the_text_that_holds(laptop, desktop):
    key = shared(laptop, desktop)
    for port in (7002, 7003, 7002):
        laptop.revise(key, text=f"The queue runs on port {port}")
        laptop.sync()
    settle(desktop, laptop)
    assert history(desktop, key) == history(laptop, key) == [f"The queue runs on port {port}" for port in (7001, 7003)]


def test_an_earlier_text_outlasts_a_machine_that_dropped_it_for_want_of_its_memory(laptop, desktop):
    key = laptop.remember("The queue runs on port 7001")
    laptop.revise(key, text="The queue runs on port 7002")
    settle(laptop, desktop)
    with desktop.store() as engine, engine.transaction():  # As an edit does, when a sync was cut off between the two.
        engine.drop_all_but(Selection(kinds=[SUPERSEDED]), set())
    settle(desktop, laptop)
    assert history(desktop, key) == history(laptop, key) == ["The queue runs on port 7001"]


def test_of_two_rules_that_cannot_both_hold_the_later_replaces_the_other(laptop, desktop):
    tabs = laptop.remember("Always indent with tabs, not spaces", APP)
    time.sleep(0.002)
    spaces = desktop.remember("Always indent with spaces, not tabs", APP)
    settle(laptop, desktop)
    for machine in (laptop, desktop):
        assert (machine.get(tabs)["replaced_by"], machine.get(spaces)["kind"]) == (spaces, "preference")


def test_two_machines_that_each_replace_one_rule_with_the_other_are_left_with_one(laptop, desktop):
    rules = ["Always indent with tabs, not spaces", "Always indent with spaces, not tabs"]
    for machine, order in ((laptop, rules), (desktop, rules[::-1])):
        for rule in order:
            machine.remember(rule, APP)
    settle(laptop, desktop)
    assert laptop.dump() == desktop.dump()
    assert sorted(each["kind"] for each in laptop.memories()) == ["preference", SUPERSEDED]


def test_a_suggestion_that_is_dropped_here_and_accepted_there_stays(laptop, desktop):
    key = shared(laptop, desktop)
    with laptop.store() as engine, engine.transaction():
        engine.drop_all_but(Selection(id=key), set())
    desktop.revise(key, kind="preference")
    settle(laptop, desktop)
    assert laptop.get(key)["kind"] == desktop.get(key)["kind"] == "preference"


def test_what_is_read_from_a_file_stays_on_its_machine(laptop, desktop):
    with laptop.store() as engine:
        note = {
            **laptop.get(laptop.remember("Use the staging bucket", APP)),
            "id": "f" * 16,
            "session": "file:AGENTS.md",
        }
        engine.capture([note], replacing=note["session"])
    settle(laptop, desktop)
    assert (len(laptop.memories()), len(desktop.memories())) == (2, 1)
