"""A larger store costs a hook nothing more, and an export only its share. SQLite's steps are counted, not timed."""

import sqlite3
from pathlib import Path

import pytest

from setup_cli.base import paths, projects
from setup_cli.memory import episodes, stores
from setup_cli.memory.model import Selection
from setup_cli.memory.ride_alongs.packing import Packing
from tests.quick_agent import QuickAgent

pytestmark = pytest.mark.slow
SMALL, LARGE = 1_000, 6_000


@pytest.fixture
def steps_of(monkeypatch):
    connect, taken = sqlite3.connect, []

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: taken.append(1), 10)
        return connection

    def count(action):
        taken.clear()
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", counting)
            action()
        return len(taken)

    return count


@pytest.mark.usefixtures("workers_started")
def test_nothing_scans_the_store(user, steps_of, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import years

    def work_at(turns):
        monkeypatch.setenv("MEMSTORE_HOME", str(user.home / str(turns)))
        folders = paths.locate()
        with stores.local(folders) as store:
            here = projects.at(folders, str(user.repo))
            years.fill(store, turns, [(here.name, here.origin()), ("example.com/other", {})])
        agent, said = QuickAgent(user, "claude"), []

        def export():
            with stores.local(folders) as store:
                assert sum(1 for _ in Packing(store, Selection()).lines(store.export(Selection()))) > turns

        work = {"start": steps_of(lambda: said.append(agent.start()))}
        work["first prompt"] = steps_of(lambda: said.append(agent.ask(years.QUESTION)))
        with stores.local(folders) as store:
            store.remember(episodes.statement("Never deploy on Fridays.", here.name, source="test"))
        work["later prompt"] = steps_of(lambda: said.append(agent.ask("Tidy the sidebar.")))
        work["export, for each turn"] = steps_of(export) / turns
        assert "Recent conversations" in said[0] and years.MARKER in said[1] and "Fridays" in said[2]
        return work

    small, large = work_at(SMALL), work_at(LARGE)
    assert {name: round(large[name] / small[name], 2) for name in small if large[name] > 1.2 * small[name]} == {}
