import itertools
import shutil
from pathlib import Path

import pytest
from hypothesis import strategies as st

from setup_cli.addons.keeper import copy, importing, tree
from setup_cli.base import clock, paths, projects
from setup_cli.base.settings import config_file
from setup_cli.memory import episodes, stores
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.service import changes
from setup_cli.service.router import routed
from setup_cli.service.tasks import Board

SAMPLE = Path(__file__).parents[2] / "samples" / "keeper"
ID, STORE = "0123456789abcdef", "89abcdef"
PIECES = [
    *("\n", "\n", "\r\n", "\r", "## ", "### ", "```", "---", " — ", "\\", "…", " ", "\ufeff", "\u2028", "word"),
    *("\0", "<private>", "\nStatus: done", "\n_(cwd: ", "\n_(repo: ", ")_\n", "\n- **Repos**: ", "_general", "active"),
    *("2026-03-02 09:15", "31/02/2026", "0000-00-00", "9999-12-31 23:59-99:99", "_(repo: x)_", "- **type**: y"),
    *("- **Status**: ", "done", "- **Captured**: ", "Repos: a", f"<!-- memstore {ID} {STORE} abcdef -->"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join)


class Desk:
    """One person's memory, used in this process."""

    def __init__(self, home):
        self.home, self.folders, self.root = home, paths.locate(), home / "notes" / "insights"
        paths.prepare(self.folders)

    def project(self, name):
        (self.home / name / ".git").mkdir(parents=True, exist_ok=True)
        return projects.at(self.folders, str(self.home / name))

    def memory(self, name="app"):
        return routed(self.folders, self.project(name), print)

    def board(self, name="app"):
        return Board(self.folders, self.memory(name), self.project(name), "terminal")

    def remember(self, text, name="app", kind=None, **fields):
        project = GENERAL if name is None else self.project(name).name
        statement = episodes.statement(text, project, source="terminal", kind=kind) | fields
        self.memory().remember(statement)
        return statement["id"]

    def forget(self, episode_id=None, **conditions):
        return self.memory().forget(Selection(id=episode_id, **conditions))

    def found(self, words, name="app"):
        return self.memory(name).search(words, [*self.project(name).names, GENERAL], 10)

    def stored(self, *kinds):
        with stores.local(self.folders) as local:
            return list(local.export(Selection(kinds=kinds or None)))

    def with_sample(self):
        shutil.copytree(SAMPLE / "insights", self.root)
        (self.home / ".claude").mkdir()
        shutil.copy(SAMPLE / "memory-keeper.local.md", self.home / ".claude")
        return self

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def files(self):
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes() for path in self.root.rglob("*") if path.is_file()
        }

    def import_all(self, **chosen):
        outcome = importing.run(self.folders, tree.read(self.root), chosen)
        changes.announce(self.folders)
        return outcome

    def keep_a_copy(self):
        config_file.write(self.folders.config_file, "insights_root", str(self.root))
        copy.refresh(self.folders, str(self.root), anew=True)
        return self


@pytest.fixture
def desk(home, monkeypatch):
    """Its clock begins on 1 April 2026, and moves a second whenever it is read."""
    seconds = itertools.count(1_775_001_600)
    monkeypatch.setattr(clock, "now", lambda: clock.stamp(next(seconds)))
    return Desk(home)
