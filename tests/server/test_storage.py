"""Migrations, transactions and pools, on both kinds of database."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer
from setup_cli.memory.sqlite import SQLiteDatabase
from setup_cli.server.orgs import members, schema
from setup_cli.server.storage import Storage


def migrate(location):
    with closing(Storage(location)) as storage:
        storage.migrate()
        return dict(storage.database().execute("SELECT part, version FROM schema_versions"))["orgs"]


def test_replicas_that_start_at_once_take_turns_to_migrate(database_location):
    together = threading.Barrier(4)

    def start(_):
        together.wait()
        return migrate(database_location)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [len(schema.STEPS)] * 4


def test_an_upgrade_is_all_or_nothing_and_an_older_release_keeps_out(database_location, monkeypatch):
    version = migrate(database_location)
    step = ["CREATE TABLE later (n INTEGER)"]
    monkeypatch.setattr(schema, "STEPS", [*schema.STEPS, [*step, "SELECT * FROM absent"]])
    with pytest.raises(Exception, match="absent"):
        migrate(database_location)
    schema.STEPS[-1] = step
    assert migrate(database_location) == version + 1
    schema.STEPS.pop()
    with pytest.raises(MemstoreError, match="newer memstore"):
        migrate(database_location)


def test_an_inner_transaction_fails_alone(server):
    db = server.db
    with db.transaction():
        members.create_org(db, "kept")
        with pytest.raises(MemstoreError, match=r"^mine$"), db.transaction():
            members.create_org(db, "dropped")
            raise MemstoreError("mine")
        assert members.org_names(server.db) == []
    with pytest.raises(MemstoreError) as raised, db.transaction():
        members.create_org(db, "dropped")
        raise MemstoreError("mine")
    assert type(raised.value) is MemstoreError
    assert members.org_names(server.db) == ["kept"]


@pytest.mark.slow
def test_more_clients_than_threads_share_two_connections(start_server, database_location):
    server = start_server(live=True, database=database_location, database_connections=2)
    ann = server.person("ann@example.com", org="acme", admin=True)

    def invite(n):
        return server.post("/api/orgs/acme/invitations", ann, json={"email": f"p{n}@example.com"}).status_code

    with ThreadPoolExecutor(90) as pool:
        assert set(pool.map(invite, range(180))) == {201}
    assert len(server.get("/api/orgs/acme/members", ann).json()["invited"]) == 180


def test_the_index_finds_the_newest_holders_however_far_back(engine_database):
    db = engine_database
    seqs = sorted({1, 2, 300, 200_000, *(2**bits + step for bits in (9, 12, 15, 16) for step in (-1, 0, 1))})[::-1]
    with db.transaction():
        for seq in seqs:
            columns = "seq, org, author, id, audience, project, kind, source, session, created_at, size, text"
            db.execute(
                f"INSERT INTO episodes ({columns}) VALUES (?, '', '', ?, '', '', '', '', '', '', 0, '')",
                [seq, str(seq)],
            )
            db.index(seq, ["the", "deploys", "1e5", "s1", "हिन्दी"], ["s0", f"s{seq % 2 + 1}"])
    for term in (None, "the", "deploying", "1e5", "हिन्दी"):
        assert db.newest_holding(term, ["s1", "s2"], 2**31 - 1) == seqs
        for most in (1, 4, 20, 600, 5_000, 7_000):  # PostgreSQL goes back in steps that depend on it.
            assert db.newest_holding(term, ["s2"], most) == [seq for seq in seqs if seq % 2][:most]
    for term in ("s0", "e5", "deplo"):
        assert db.newest_holding(term, ["s0"], 5) == []
    db.index(300, ["replaced"], ["s0"])
    db.execute("DELETE FROM episodes WHERE seq = 2")
    assert db.which_hold("deployed", [512, 300, 3, 2, 1]) == [512, 1]


def test_times_compare_bytewise_and_marks_in_text_are_text(engine_database):
    Engine(engine_database, Viewer()).put([episodes.statement("100% sure?", "p", source="t") | {"created_at": "Z"}])
    sql = "SELECT text FROM episodes WHERE text = '100% sure?' AND created_at < ?"
    assert engine_database.execute(sql, ["a"]) == [("100% sure?",)]


@pytest.mark.real
def test_both_schemas_have_the_same_tables(postgres_url):
    sql = """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.name NOT LIKE 'episode_index%'
        AND t.name <> 'vectors'"""  # A server does not search by meaning.
    with closing(Storage(postgres_url)) as storage:
        columns = storage.database().execute(
            "SELECT table_name, column_name FROM information_schema.columns "
            "WHERE table_schema = 'public' AND table_name NOT IN ('episode_index', 'engine_versions')"
        )
    assert sorted(columns) == sorted(sqlite.open_empty().execute(sql))


@pytest.mark.real
def test_a_restart_of_postgres_is_a_503_and_then_over(start_server, postgres_cluster, postgres_url):
    server = start_server(database=postgres_url)
    ann = server.person("ann@example.com")
    postgres_cluster.stop()
    try:
        reply = server.get("/api/me", ann)
    finally:
        postgres_cluster.start()
    assert (reply.status_code, reply.json()["error"], reply.headers["Retry-After"]) == (503, "unavailable", "5")
    assert server.get("/api/me", ann).status_code == 200


def test_both_databases_take_the_longest_names_and_refuse_a_longer_one(server):
    def put(**names):
        body = {"episodes": [episodes.statement("Deploy on Tuesdays", "app", source="test") | names]}
        return server.post("/api/orgs/acme/memory/put", ann, json=body)

    ann = server.person("ann@example.com", org="acme")
    # Four bytes each, in an order that does not compress.
    letters = "".join(map(chr, random.Random(0).sample(range(0x20000, 0x2A000), 750)))
    longest = {"project": letters[:250], "session": letters[250:500], "kind": letters[500:]}
    assert put(**longest).json() == {"result": {"new": 1, "forgotten": 0}}
    for field, name in longest.items():
        refused = put(**{field: name + "x"})
        assert (refused.status_code, "1,001 bytes, and the limit is 1,000" in refused.text) == (422, True)


def test_others_write_while_forgotten_text_is_wiped_from_sqlite(tmp_path, monkeypatch):
    def write_meanwhile(_):
        writer = threading.Thread(target=storage.remember_public_url, args=["https://memstore.test"])
        writer.start()
        writer.join(20)
        assert not writer.is_alive()

    monkeypatch.setattr(SQLiteDatabase, "erase_deleted", write_meanwhile)
    with closing(Storage(str(tmp_path / "team.db"))) as storage:
        storage.migrate()
        storage.database().erase_deleted()
        assert storage.last_public_url() == "https://memstore.test"
