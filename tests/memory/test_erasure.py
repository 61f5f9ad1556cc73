"""Forgotten text leaves a store's files, however SQLite has moved it about, and nothing else does."""

import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.sqlite import erasure, segments

SEEDS = range(2 * int(os.environ.get("FUZZ_TIMES", "1")))
# The index leaves out what a word shares with the one before it, so only the end of a word is looked for.
WORD_END = re.compile(rb"qx[bcdfghjkmnpvw]{14}")
AT = "2026-01-01T00:00:00.000Z"


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(erasure, "MOST_BYTES_TO_VACUUM", 0)


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "store" / "memory.db")


@pytest.fixture
def store(path):
    with closing(Store(path, 0)) as store:
        yield store


class Store:
    """Turns and their traces, each text of words that occur nowhere else."""

    def __init__(self, path, seed):
        self.chance = random.Random(seed)
        self.database = sqlite.open_for_writing(path)
        self.database.execute("PRAGMA synchronous = OFF")
        self.engine = Engine(self.database, Viewer())
        self.turns, self.said = {}, {}
        self.lengths = [*[1, 2, 3, 5, 8, 8, 12, 20] * 4, 50, 300]

    def close(self):
        self.database.close()

    def text(self):
        def letters(count):
            return "".join(self.chance.choices("bcdfghjkmnpvw", k=count))

        length = self.chance.choice(self.lengths)
        return " ".join(f"{letters(7)}qx{letters(14)}" for _ in range(length))

    def write(self, count, rewrites=0.5):
        with self.engine.transaction():
            for _ in range(count):
                is_rewrite = self.turns and self.chance.random() < rewrites
                key = self.chance.choice(list(self.turns)) if is_rewrite else self.chance.randbytes(8).hex()
                self.turns[key] = note, trace = self.text(), self.text()
                self.said.setdefault(key, set()).update(word_ends(f"{note} {trace}".encode()))
                self.engine.write(episodes.new(key, note, "conversation", "app", session=key[0], at=AT))
                self.database.execute(
                    "INSERT INTO traces (org, author, id, session, project, created_at, text) "
                    "VALUES (?, ?, ?, ?, 'app', ?, ?) ON CONFLICT (org, id, author) DO UPDATE SET text = excluded.text",
                    [*self.engine.key, key, key[0], AT, trace],
                )

    def delete(self, count):
        """Returns the words that must go, those of their earlier texts too."""
        keys = self.chance.sample(list(self.turns), count)
        with erasure_flags.putting_off(""):
            for key in keys:
                assert self.engine.forget(Selection(id=key)) == 1
                del self.turns[key]
        return set().union(*map(self.said.pop, keys))

    def wipe(self):
        """Returns whether that took a vacuum, which changes the schema's version."""
        before = self.database.execute("PRAGMA schema_version")
        erasure_flags.finish(self.database)
        return self.database.execute("PRAGMA schema_version") != before

    def check_the_rest(self):
        sql = (
            "SELECT id, episodes.text, traces.text FROM episodes JOIN traces USING (id) WHERE episodes.project = 'app'"
        )
        stored = {key: (note, trace) for key, note, trace in self.database.execute(sql)}
        assert {key: stored.get(key) for key in self.turns} == self.turns
        assert self.database.execute("PRAGMA integrity_check") == [("ok",)]
        self.database.execute("INSERT INTO episode_index (episode_index) VALUES ('integrity-check')")
        for key in list(self.turns)[:5]:
            assert [each["id"] for each in self.engine.search(self.turns[key][0].split()[0], ["app"], 5)][:1] == [key]


def word_ends(content):
    return set(WORD_END.findall(content))


def in_files(path):
    """Read by another process, since closing the file would drop this one's locks."""
    return word_ends(subprocess.run(["cat", *Path(path).parent.iterdir()], capture_output=True, check=True).stdout)


def of_the_first_release(path):
    Path(path).parent.mkdir()
    with tarfile.open(Path(__file__).parents[1] / "formats/0.1.0.tar.gz") as archive:
        for end in ("", "-wal"):
            with open(path + end, "wb") as file:
                shutil.copyfileobj(archive.extractfile(f"./.local/share/memstore/memory.db{end}"), file)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("how", ["wiped", "vacuumed", "begun by 0.1.0"])
def test_fuzz_no_forgotten_word_is_left_in_any_file(path, how, seed, monkeypatch):
    if how == "vacuumed":
        monkeypatch.setattr(erasure, "MOST_BYTES_TO_VACUUM", 10**9)
    if how == "begun by 0.1.0":
        of_the_first_release(path)
    with closing(Store(path, seed)) as store:
        for _ in range(6):
            for _ in range(store.chance.choice([1, 3, 20])):
                store.write(store.chance.choice([1, 5, 60]))
            gone = store.delete(min(store.chance.choice([1, 2, 30, 60]), len(store.turns)))
            assert gone & in_files(path)
            assert store.wipe() == (how == "vacuumed")
            assert not gone & in_files(path)
            store.check_the_rest()


def test_copies_that_secure_delete_leaves_in_unused_space_go_too(store, path):
    store.write(1_500, rewrites=0.7)
    gone = store.delete(len(store.turns) // 2)
    segments.merge_all(store.database, leaves_no_deleted_word=True)
    store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert gone & in_files(path), "SQLite has left no copy, so this shows nothing"
    assert not store.wipe()
    assert not gone & in_files(path)
    store.check_the_rest()


def test_words_go_when_their_deletion_has_drawn_the_whole_index_to_its_lowest_level(store, path):
    store.lengths = [2]  # SQLite does that when a new segment is as large as the others.
    for _ in range(3):
        store.write(100, rewrites=0)
        segments.merge_all(store.database)
    store.delete(len(store.turns) - 2)
    store.wipe()
    gone = store.delete(1)
    store.wipe()
    assert not gone & in_files(path)
    store.check_the_rest()


@pytest.mark.parametrize("count", [1, 100])
def test_what_another_program_deleted_without_blanking_goes_too(store, path, count):
    store.write(300, rewrites=0)
    keys = list(store.turns)[::3][:count]
    with closing(sqlite3.connect(path)) as other, other:
        other.execute("PRAGMA secure_delete = OFF")
        for table in ("episodes", "traces"):
            other.executemany(f"DELETE FROM {table} WHERE id = ?", [[key] for key in keys])
    gone = {word for key in keys if store.turns.pop(key) for word in store.said[key]} | store.delete(1)
    store.wipe()
    assert not gone & in_files(path)
    store.check_the_rest()


@pytest.mark.parametrize("seed", SEEDS)
def test_fuzz_others_write_meanwhile_and_lose_nothing(store, path, seed):
    store.write(1_000, rewrites=0.7)
    stop, failures = threading.Event(), []

    def keep_writing():
        try:
            while not stop.wait(0.01):
                other.write(3, rewrites=0.8)
        except Exception as error:
            failures.append(error)

    with closing(Store(path, 100 + seed)) as other:
        other.turns = {key: store.turns.pop(key) for key in list(store.turns)[::2]}  # They share pages.
        thread = threading.Thread(target=keep_writing)
        thread.start()
        try:
            for _ in range(4):
                gone = store.delete(len(store.turns) // 3)
                assert not store.wipe()
                assert not gone & in_files(path)
        finally:
            stop.set()
            thread.join()
        assert not failures
        other.check_the_rest()
    store.check_the_rest()


def test_a_connection_does_not_write_back_the_leftovers_in_its_cache(store, path):
    store.write(1_500, rewrites=0.7)
    gone = store.delete(len(store.turns) // 2)
    segments.merge_all(store.database, leaves_no_deleted_word=True)
    store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    store.database.execute("PRAGMA cache_size = 100000")
    store.check_the_rest()
    store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    store.database.execute("PRAGMA quick_check")
    subprocess.run([sys.executable, "-m", "setup_cli.memory.sqlite.wiping", path], check=True)
    for table in ("episodes", "traces"):
        store.database.execute(f"UPDATE {table} SET project = 'abc'")
    store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert not gone & in_files(path)


def test_a_long_read_is_reported_and_the_wipe_stays_owed(store, path, monkeypatch):
    monkeypatch.setattr(erasure, "LONGEST_WAIT", 0.2)
    store.write(50)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM episodes").fetchall()
        gone = store.delete(1)
        with pytest.raises(MemstoreError, match="another program is reading"):
            store.wipe()
    assert erasure_flags.is_owed(store.database)
    store.wipe()
    assert not gone & in_files(path)


def test_what_is_forgotten_during_a_wipe_is_still_owed(store, monkeypatch):
    store.write(5, rewrites=0)
    store.delete(1)
    monkeypatch.setattr(store.database, "erase_deleted", lambda: store.delete(1))
    store.wipe()
    assert erasure_flags.is_owed(store.database)


def test_a_page_with_a_damaged_header_is_left_as_it_is(path):
    with closing(Store(path, 0)) as store:
        store.write(200, rewrites=0)
    content = bytearray(Path(path).read_bytes())
    at = next(at for at in range(4096, len(content), 4096) if content[at] == 13 and b"qx" in content[at : at + 4096])
    content[at + 5 : at + 7] = (4090).to_bytes(2)  # Where its cells start.
    Path(path).write_bytes(content)
    assert subprocess.run([sys.executable, "-m", "setup_cli.memory.sqlite.wiping", path]).returncode == 3
    assert Path(path).read_bytes()[at : at + 4096] == content[at : at + 4096]
