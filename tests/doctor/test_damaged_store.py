"""Wherever the store is damaged, doctor finds it, and the recovery that it prints works."""

import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from setup_cli.base import paths
from setup_cli.doctor import memory_checks
from setup_cli.memory import episodes, jsonl, stores
from setup_cli.memory.model import Selection

PAGE = 4096
FORGOTTEN = "The landlord is called Quixotica"


@pytest.fixture
def store():
    texts = [FORGOTTEN, *(f"Note {number} is about the okapi enclosure." for number in range(200))]
    with stores.local(paths.locate()) as memory:
        memory.put(notes := [episodes.statement(text, "zoo", source="test") for text in texts])
        memory.forget(Selection(id=notes[0]["id"]))
    return Path(paths.locate().database)


def recovered():
    """The texts in the new store, once the damaged one is set aside and what was saved is imported."""
    folders = paths.locate()
    damaged = Path(folders.database).read_bytes()
    [finding] = memory_checks.store(folders, deep=True)
    assert finding.status == "fail"
    [change] = finding.repair()
    saved = os.path.expanduser(change.rpartition("memstore import jsonl ")[2])
    assert Path(saved.removesuffix(".jsonl")).read_bytes() == damaged
    with stores.local(folders) as memory, open(saved, encoding="utf-8") as file:
        memory.put(list(jsonl.read(file, str)))
        found = [episode["text"] for episode in memory.export(Selection())]
    assert [each.status for each in memory_checks.store(folders, deep=True)] == ["ok"]
    assert FORGOTTEN not in found
    return found


def overwrite(path, at, content):
    with open(path, "r+b") as file:
        file.seek(at)
        file.write(content)


@pytest.mark.parametrize(
    ("at", "content"),
    [(0, bytes(100)), (0, random.Random(1).randbytes(2 * PAGE)), (PAGE, bytes(PAGE)), (60, bytes(4)), (60, b"junk")],
    ids=["header", "first pages", "root of the table", "version zeroed", "version garbled"],
)
def test_damage_to_what_leads_to_the_memories_loses_none(store, at, content):
    overwrite(store, at, content)
    assert len(recovered()) == 200


def test_a_damaged_search_index_loses_none(store):
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("UPDATE episode_index_data SET block = zeroblob(length(block)) WHERE id > 10")
    assert len(recovered()) == 200


def test_text_that_is_no_longer_text_loses_only_itself(store):
    overwrite(store, store.read_bytes().index(b"Note 150 is"), b"\xff\xfe")
    assert len(recovered()) == 199


def test_what_was_forgotten_stays_forgotten_in_the_new_store(store):
    overwrite(store, PAGE, bytes(PAGE))
    recovered()
    note = episodes.statement(f"Asked: {FORGOTTEN}, is he not?", "zoo", source="test", kind="conversation")
    with stores.local(paths.locate()) as memory:
        memory.capture([note])
        assert memory.get(note["id"])["text"] == "Asked: [forgotten], is he not?"
