from contextlib import closing

from setup_cli.memory import episodes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer
from setup_cli.memory.sqlite import segments


def remember(database, text):
    Engine(database, Viewer()).remember(episodes.statement(text, "app", source="test"))


def test_writers_leave_few_segments_and_everything_is_found(tmp_path):
    counts = []
    for number in range(80):
        with closing(sqlite.open_for_writing(str(tmp_path / "memory.db"))) as database:
            counts.append(segments.count(database))
            remember(database, f"Service svc{number} is deployed on Fridays")
    assert max(counts) == segments.MOST
    with closing(sqlite.open_for_writing(str(tmp_path / "memory.db"))) as database:
        assert len(Engine(database, Viewer()).search("Fridays", ["app"], 100)) == 80


def test_the_index_survives_thousands_of_merges():
    """Each `forget` is one."""
    database = sqlite.open_empty()
    for number in range(1, 2_200):
        database.index(number, ["deploy", f"word{number}"], ["scope"])
        segments.merge_all(database)
    assert len(database.newest_holding("deploy", ["scope"], 10_000)) == 2_199
