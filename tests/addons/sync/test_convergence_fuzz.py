"""Three machines, each with its own copy of the folder, under random work, delays, kills and clock jumps."""

import os
import random
import re
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.addons.sync import folder, location, sending, status
from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes
from setup_cli.memory.learning import traces
from setup_cli.memory.model import CONVERSATION, GENERAL, PERSON, SUPERSEDED, TASK, TRACE, Selection
from setup_cli.memory.sqlite import SQLiteDatabase
from setup_cli.memory.tasks import record
from tests.addons.sync.machines import Machine, plaintext
from tests.fuzzing import fuzz
from tests.memory.learning.test_fixes import SURE, UNSURE

PROJECTS = ("example.com/app", "example.com/site")
# Any machine may say these at any time, so they meet under one id, contradict each other, and come back.
RULES = ("Always indent with tabs, not spaces", "Always indent with spaces, not tabs", "Never commit the lock file")
MARK = re.compile(r"zq\d+qz")
YEAR = 365 * 24 * 3600


class Killed(BaseException):
    pass


def sentence(mark):
    """It shares no word with another: forgetting a corrected memory also cuts what nearly repeats it."""
    return f"{mark} {' '.join(word + mark[2:-2] for word in ('service', 'listens', 'port'))}"


class World:
    """Every text that a step writes has a mark of its own, by which it is looked for afterwards."""

    def __init__(self, root):
        self.machines = [Machine(root / name, root / f"{name}-folder").join() for name in "abc"]
        self.now, self.offsets, self.current = 1_800_000_000.0, [0, 0, 0], 0
        # By mark: its memory's id, the places that it has been in, and the bulk forgettings that its writer knew of.
        self.written = {}
        self.places = {}
        self.forgotten_ids = set()
        self.bulk = []
        self.heard = [set(), set(), set()]
        # By machine: the marks that it has forgotten itself.
        self.gone = [set(), set(), set()]

    def time(self):
        self.now += 0.01
        return self.now + self.offsets[self.current]

    @property
    def machine(self):
        return self.machines[self.current]

    def new_mark(self):
        return f"zq{len(self.written)}qz"

    def note(self, mark, key, *places):
        self.written[mark] = key, set(self.heard[self.current])
        self.places.setdefault(key, set()).update(places)

    def chosen(self, pick, *kinds):
        found = [each for each in self.machine.memories() if each["kind"] in kinds and not each.get("version_of")]
        return found[pick % len(found)] if found else None

    def remember(self, pick):
        mark, project = self.new_mark(), (GENERAL, *PROJECTS)[pick % 3]
        self.note(mark, self.machine.remember(sentence(mark), project), project)

    def say_rule(self, pick):
        self.machine.remember(RULES[pick % 3], PROJECTS[0])

    def talk(self, pick):
        mark, earlier = self.new_mark(), self.chosen(pick, CONVERSATION) if pick % 2 else None
        session = earlier["session"] if earlier else f"s{len(self.written)}"
        project = earlier["project"] if earlier else PROJECTS[pick % 4 // 2]
        quoted = self.chosen(pick, "note")
        answer = quoted["text"] if quoted and quoted["project"] == GENERAL else "Done."
        key, at, calls = episodes.stable_id(mark), clock.now(), ([], SURE, UNSURE)[pick % 3]
        text = f"Asked: Mend {mark}\nAnswered: {answer}"
        turn = episodes.new(key, text, CONVERSATION, project, session=session, at=at)
        turn["speaker"] = PERSON
        with self.machine.store() as engine:
            engine.capture([turn])
            if engine.get(key):  # By a clock that was set back, it can be older than a forgetting.
                report = {"session": session, "harness": "claude", "project": project, "at": at, "served": []}
                trace = {**turn, "kind": TRACE, "text": traces.write("Mend it", calls, answer)}
                engine.record({**report, "has_ended": bool(pick % 5)}, [trace])
                self.note(mark, key, project, session)

    def rate(self, pick):
        if turn := self.chosen(pick, CONVERSATION):
            rating = {"session": turn["session"], "projects": [turn["project"]], "reason": "", "at": clock.now()}
            with self.machine.store() as engine:
                engine.rate({**rating, "reward": 1.0 if pick % 3 else -1.0})

    def edit(self, pick):
        if memory := self.chosen(pick, "note"):
            self.machine.revise(memory["id"], text=sentence(mark := self.new_mark()))
            self.note(mark, memory["id"])

    def undo_edit(self, pick):
        if versions := [each for each in self.machine.memories(kinds=[SUPERSEDED]) if each.get("version_of")]:
            with suppress(MemstoreError):  # Its memory may be on its way still.
                version = versions[pick % len(versions)]
                self.machine.revise(version["version_of"], text=version["text"])

    def pin(self, pick):
        if memory := self.chosen(pick, "note", "preference"):
            self.machine.revise(memory["id"], pinned=not memory.get("pinned"))

    def mark_wrong(self, pick):
        if memory := self.chosen(pick, "note", "fix"):
            self.machine.revise(memory["id"], is_wrong=True)

    def move(self, pick):
        if (memory := self.chosen(pick, "note")) and memory["project"] != GENERAL:
            self.machine.revise(memory["id"], project=PROJECTS[pick % 2])
            self.places[memory["id"]].add(PROJECTS[pick % 2])

    def work_on_task(self, pick):
        if stored := self.chosen(pick, TASK) if pick % 3 else None:
            task = record.read(stored)
            task.stop(clock.now(), record.DONE) if task.status == record.ACTIVE else task.start(clock.now())
        else:
            task = record.Task(episodes.stable_id(mark := self.new_mark()), f"Ship {mark}", "terminal", clock.now())
            self.note(mark, task.id)
        with self.machine.store() as engine, engine.transaction():
            engine.write(task.episode())

    def forget(self, pick):
        if memory := self.chosen(pick, "note", "preference", "fix", CONVERSATION, TASK, SUPERSEDED):
            self.forgetting(Selection(id=memory["id"]))

    def forget_many(self, pick):
        if turn := self.chosen(pick, CONVERSATION):
            self.forgetting(Selection(session=turn["session"]) if pick % 3 else Selection(projects=[turn["project"]]))
            with self.machine.store() as engine:
                sql = "SELECT session || project, until FROM forgotten_periods ORDER BY rowid DESC LIMIT 1"
                self.bulk += engine.database.execute(sql)
            self.heard[self.current].add(self.bulk[-1])

    def forgetting(self, selection):
        held = self.marks_in(self.machine)
        with self.machine.store() as engine:
            going = {each.get("version_of") or each["id"] for each in engine.where(engine.removable(selection))}
            engine.forget(selection)
        self.forgotten_ids |= going
        self.gone[self.current] |= {mark for mark in held if self.written[mark][0] in going}

    def jump_clock(self, pick):
        self.offsets[self.current] = (0, 90, -90, 7_200, -7_200, YEAR, -YEAR)[pick % 7]

    def sync(self, pick=0):
        outcome = self.machine.sync()
        assert status.refusals(outcome.status) == []
        return outcome

    def sync_and_share(self, pick):
        """As when all goes well: the others' files come, and its own go."""
        others = [at for at in range(3) if at != self.current]
        for at in others:
            self.copy(at, self.current)
        self.sync()
        for at in others:
            self.copy(self.current, at)

    def sync_until_killed(self, pick):
        left = [pick]

        def counting(function, cost):
            def counted(*arguments):
                left[0] -= cost
                if left[0] < 0:
                    raise Killed
                return function(*arguments)

            return counted

        with ExitStack() as patches, suppress(Killed):
            for owner, name, cost in (
                (SQLiteDatabase, "execute", 3),
                (folder.Folder, "write", 150),
                (os, "unlink", 150),
            ):
                patches.enter_context(mock.patch.object(owner, name, counting(getattr(owner, name), cost)))
            self.machine.sync()

    def copy_some(self, pick):
        self.copy((self.current + 1 + pick % 2) % 3, self.current, random.Random(pick))

    def copy(self, source, target, faults=None):
        """Bring one machine's own files to another's folder: all, or some, and those perhaps cut or renamed."""
        own, into = self.id_of(source), self.machines[target].folder / folder.INNER
        theirs = {path.name: path.read_bytes() for path in self.machines[source].files() if path.name.startswith(own)}
        for path in into.glob(f"{own}-*"):
            if not faults or (location.name_in(path.name) not in theirs and faults.random() < 0.5):
                path.unlink()
        for name, content in theirs.items():
            how = faults.choice(["whole", "whole", "late", "half", "conflict"]) if faults else "whole"
            if how != "late":
                name = name.replace(".", " (conflicted copy).") if how == "conflict" else name
                (into / name).write_bytes(content[: faults.randrange(len(content))] if how == "half" else content)

    def id_of(self, at):
        with self.machines[at].store() as engine:
            found = engine.database.execute("SELECT value FROM sync_facts WHERE name = 'machine'")
        return found[0][0].strip('"') if found else "none yet"

    def marks_in(self, machine):
        return set(MARK.findall(repr(machine.dump())))

    def after_step(self):
        assert self.marks_in(self.machine) & self.gone[self.current] == set(), "it came back"
        with self.machine.store() as engine:
            execute = engine.database.execute
            if not execute("SELECT 1 FROM sync_due WHERE task LIKE 'enforce%'"):
                known = repr(execute("SELECT details FROM sync_rows WHERE kind = 'period'"))
                self.heard[self.current] |= {(place, until) for place, until in self.bulk if until in known}

    def come_to_rest(self):
        for _ in range(10):
            before = [machine.files() for machine in self.machines]
            for self.current in range(3):
                self.sync_and_share(0)
                self.after_step()
            if before == [machine.files() for machine in self.machines]:
                return
        raise AssertionError("the machines keep writing")

    def check(self):
        first, *others = self.machines
        assert [machine.dump() for machine in others] == [first.dump()] * 2
        held = set(MARK.findall(repr(first.dump()["episodes"])))
        forgotten = {mark for mark, (key, _) in self.written.items() if key in self.forgotten_ids}
        for mark, (key, heard) in self.written.items():
            # What nobody had forgotten may still be in reach of a forgetting that its writer had yet to hear of.
            heard = heard.intersection(*(known for its_key, known in self.written.values() if its_key == key))
            in_reach = any(place in self.places[key] for place, _ in set(self.bulk) - heard)
            assert mark in held or mark in forgotten or in_reach, f"{mark} was lost"
        for mark in forgotten:
            assert mark not in plaintext(first.folder), f"{mark} is still at the location"
            assert not any(machine.holds(mark) for machine in self.machines), f"{mark} is still on a machine"
        standing = {each["text"] for each in first.memories(kinds=["preference"])}
        assert not set(RULES[:2]) <= standing


STEPS = [
    *[World.remember, World.talk, World.edit, World.say_rule, World.forget] * 3,
    *[World.sync_and_share] * 9,
    *[World.sync, World.sync_until_killed, World.copy_some] * 3,
    *(World.rate, World.undo_edit, World.pin, World.mark_wrong, World.move, World.work_on_task),
    *(World.forget_many, World.jump_clock, World.jump_clock),
]
steps = st.lists(st.tuples(st.integers(0, 2), st.sampled_from(STEPS), st.integers(0, 999)), min_size=20, max_size=70)


def play(story, *, has_small_files):
    chance, world = random.Random(0), None
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(mock.patch.object(os, "urandom", chance.randbytes))
        if has_small_files:  # So that a log has many, and a kill falls between two.
            stack.enter_context(mock.patch.multiple(sending, FILE_BYTES=900, SMALL_BYTES=350, MOST_SMALL_FILES=8))
        world = World(root)
        stack.enter_context(mock.patch.object(time, "time", world.time))
        for world.current, step, pick in story:
            step(world, pick)
            world.after_step()
        world.come_to_rest()
        world.check()


@pytest.mark.slow
@fuzz(60)
@given(steps, st.booleans())
def test_three_machines_converge_with_nothing_lost_and_nothing_forgotten_back(story, has_small_files):
    play(story, has_small_files=has_small_files)
