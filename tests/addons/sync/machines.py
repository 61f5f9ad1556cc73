"""Machines that sync in the test's own process, each with a home of its own."""

import json
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

from setup_cli.addons.sync import location, membership, syncing
from setup_cli.addons.sync.sealing import Key
from setup_cli.base import paths, projects
from setup_cli.memory import episodes, stores
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import GENERAL, PERSON, Selection
from tests.support import contents

KEY = Key(bytes(range(32)))
_TABLES = ("episodes", "sessions", "traces", "advice_uses", "marks")
_OWN_COLUMNS = ("seq", "checkout", "changed_at")


class Machine:
    def __init__(self, home, folder):
        self.home, self.folder = Path(home), Path(folder)
        self.home.mkdir(exist_ok=True)
        self.folders = paths.Folders(str(self.home / "config"), str(self.home / "data"), chosen_by_variable=True)

    @contextmanager
    def at_home(self):
        with mock.patch.dict(os.environ, HOME=str(self.home)):
            yield

    @contextmanager
    def store(self):
        with self.at_home(), stores.local(self.folders) as engine:
            yield engine

    def join(self, kept_out=()):
        joined = membership.Membership(str(self.folder), is_git=False, kept_out=list(kept_out))
        with self.at_home(), mock.patch("setup_cli.auth.keychain.write", side_effect=membership.KeyringUnavailable):
            syncing.begin(self.folders, joined, KEY, may_prompt=False)
        return self

    def sync(self, **options):
        with self.at_home():
            return syncing.run(self.folders, self._wipe, **options)

    def _wipe(self):
        with self.store() as engine:
            erasure_flags.finish(engine.database)

    def project_at(self, folder):
        with self.at_home():
            paths.prepare(self.folders)
            return projects.at(self.folders, str(folder)).name

    def remember(self, text, project=GENERAL, **origin):
        statement = episodes.statement(text, project, source="terminal", origin={"speaker": PERSON, **origin})
        with self.store() as engine:
            return engine.remember(statement)["statement"]["id"]

    def revise(self, key, **changes):
        with self.store() as engine:
            engine.revise({"id": key, **changes})

    def forget(self, key=None, **conditions):
        with self.store() as engine:
            return engine.forget(Selection(id=key, **conditions))

    def get(self, key):
        with self.store() as engine:
            return engine.get(key)

    def memories(self, **conditions):
        with self.store() as engine:
            return sorted(engine.export(Selection(**conditions)), key=lambda each: each["id"])

    def texts(self, **conditions):
        return sorted(each["text"] for each in self.memories(**conditions))

    def dump(self):
        """Every row that travels, less what is each machine's own."""
        with closing(sqlite3.connect(self.folders.database)) as database:
            database.row_factory = sqlite3.Row
            rows = {table: map(dict, database.execute(f"SELECT * FROM {table}").fetchall()) for table in _TABLES}
        return {
            table: sorted(repr({name: row[name] for name in row if name not in _OWN_COLUMNS}) for row in its_rows)
            for table, its_rows in rows.items()
        }

    def holds(self, words):
        """Whether any of its files does, free pages included."""
        return any(words.encode() in content for content in contents(self.home).values())

    def files(self):
        return sorted((self.folder / "memstore-sync").iterdir())

    def copied_to(self, home):
        shutil.copytree(self.home, home, dirs_exist_ok=True)
        return Machine(home, self.folder)


def plaintext(folder, key=KEY):
    """All that someone with the key could read at the location."""
    opened = (key.open(location.name_in(path.name), path.read_bytes()) for path in (folder / "memstore-sync").iterdir())
    return json.dumps(list(opened), ensure_ascii=False)


def settle(*machines):
    """Sync until a whole round has nothing to say."""
    for _ in range(8):
        before = [machine.files() for machine in machines]
        outcomes = [machine.sync() for machine in machines]
        if before == [machine.files() for machine in machines] and not any(each.received for each in outcomes):
            return
    raise AssertionError("the machines keep writing")
