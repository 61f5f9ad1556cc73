"""What every prompt or turn asks of SQLite is answered from an index alone, however many turns are stored."""

import pytest

from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.learning import known_fixes
from setup_cli.memory.sqlite import SQLiteDatabase
from setup_cli.worker.code_files import indexing


@pytest.mark.parametrize(
    ("index", "work"),
    [
        ("fixes", lambda _, store: known_fixes.for_errors_in("No module named yaml", store, ["app", "(general)"])),
        ("statements", lambda folders, _: indexing.refresh(folders)),
    ],
)
def test_an_index_covers_it(tmp_path, monkeypatch, index, work):
    folders, plans, execute = Folders(str(tmp_path), str(tmp_path)), [], SQLiteDatabase.execute

    def explaining(database, sql, values=()):
        if "FROM episodes WHERE" in sql:
            plans.append(execute(database, f"EXPLAIN QUERY PLAN {sql}", values)[0][-1])
        return execute(database, sql, values)

    with stores.local(folders) as store:
        monkeypatch.setattr(SQLiteDatabase, "execute", explaining)
        work(folders, store)

    [plan] = plans
    assert f"COVERING INDEX {index} " in plan
