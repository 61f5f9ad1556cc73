"""`memstore org merge`."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from setup_cli.base.errors import MemstoreError
from setup_cli.cli.app import app
from setup_cli.memory import authorship, episodes
from setup_cli.server.accounts import plans
from setup_cli.server.identity import people, tokens
from setup_cli.server.orgs import members
from tests.backends.team.calls import ask, say
from tests.server.identity.parties import Browser
from tests.server.sessions import rated_session

BOB = "bob@example.com"
OLD, NEW = "the first password", "the second password"


@pytest.fixture
def merge(server):
    def merge(*arguments):
        arguments = ["org", "merge", *arguments, "--database", server.config.database]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return merge


def tables_with(server, column):
    if server.state.storage.kind == "sqlite":
        sql = "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = ?"
    else:
        sql = "SELECT table_name FROM information_schema.columns WHERE table_schema = 'public' AND column_name = ?"
    return {name for (name,) in server.db.execute(sql, [column])}


def authors(server, table):
    return {author for (author,) in server.db.execute(f"SELECT author FROM {table}")} - {""}


def found(server, who, query, org="acme", **more):
    return sorted(episode["text"] for episode in ask(server, who, "search", org, query=query, **more).json()["result"])


def test_every_table_with_an_author_is_handed_over(server):
    assert tables_with(server, "author") == set(authorship.TABLES), "Add the table to TABLES in memory/authorship.py."


def test_the_kept_account_gets_every_org_the_higher_role_and_every_row(server, merge):
    old, new = server.invited(BOB, "acme", OLD, admin=True), server.person(BOB, org="acme", password=NEW)
    cat = server.person("cat@example.com", org="acme")
    server.org("globex")
    members.add(server.db, "globex", old.id)
    server.post("/api/orgs/globex/requests", new)
    in_globex = episodes.statement("lighthouse elsewhere", "app", source="test")
    ask(server, old, "remember", "globex", episodes=[in_globex])
    say(server, old, "lighthouse published", audience="team")
    for who, name in ((old, "old"), (new, "new")):
        say(server, who, f"lighthouse {name}")
        say(server, who, "lighthouse in both")
        say(server, who, "lighthouse regretted")
        regretted = episodes.statement("lighthouse regretted", "app", source="test")
        ask(server, who, "forget", selection={"id": regretted["id"]}).raise_for_status()
        ask(server, who, "forget", selection={"projects": ["another"]}).raise_for_status()
        rated_session(server, who, name)
        rated_session(server, who, "shared", reward=who is old)
        [(seq,)] = server.db.execute("SELECT seq FROM episodes WHERE text = ?", [f"lighthouse {name}"])
        server.db.execute("INSERT INTO briefs (org, author, name, names) VALUES ('acme', ?, 'app', '[]')", [who.id])
        link = "INSERT INTO derivations (org, author, product, name, source) VALUES ('acme', ?, 'brief', 'app', ?)"
        server.db.execute(link, [who.id, seq])
        told = {"id": "", "created_at": in_globex["created_at"], "event": "start", "reason": "frame", "size": 1}
        report = {
            "session": "shared",
            "harness": "claude",
            "project": "app",
            "at": told["created_at"],
            "recalls": [told],
        }
        ask(server, who, "record", report=report, episodes=[]).raise_for_status()
        both = episodes.statement("lighthouse in both", "app", source="test")["id"]
        ask(server, who, "revise", id=both, beside=in_globex["id"]).raise_for_status()
    assert all(old.id in authors(server, table) for table in authorship.TABLES)

    merge(BOB, "--yes")
    assert {table: authors(server, table) for table in authorship.TABLES} == {
        table: {new.id} for table in authorship.TABLES
    }
    for table in tables_with(server, "person_id"):
        assert server.db.execute(f"SELECT 1 FROM {table} WHERE person_id = ?", [old.id]) == [], table
    me = server.get("/api/me", new).json()
    assert me["orgs"] == [{"name": "acme", "role": "admin"}, {"name": "globex", "role": "member"}]
    assert (me["pending"], me["former_ids"]) == ([], [old.id])
    expected = [f"lighthouse {name}" for name in ("in both", "new", "old", "published")]
    assert found(server, new, "lighthouse") == found(server, new, "lighthouse", projects=["app"]) == expected
    assert found(server, new, "lighthouse", "globex") == ["lighthouse elsewhere"]
    assert found(server, cat, "lighthouse") == ["lighthouse published"]
    sessions = ask(server, new, "sessions", selection={}).json()["result"]
    assert {session["session"]: session["reward"] for session in sessions} == {"old": 1, "new": 1, "shared": 1}
    assert "old build" in ask(server, new, "advice", query="fix the old build", projects=["app"]).text
    assert server.get("/api/me", old).status_code == 401
    assert [Browser(server).sign_in(BOB, password).status_code for password in (OLD, NEW)] == [400, 200]


def test_one_person_no_longer_counts_twice_and_keeps_one_vote(server, merge):
    old, new = server.invited(BOB, "acme", OLD), server.person(BOB, org="acme")
    cat, dan = (server.person(f"{name}@example.com", org="acme") for name in ("cat", "dan"))
    for who in (old, new, cat):
        say(server, who, "Releases go out on Fridays")
    say(server, old, "Tabs are banned")
    ask(server, new, "put", episodes=[episodes.statement("Tabs are banned", "app", source="import")])
    assert found(server, dan, "Fridays") == ["Releases go out on Fridays"]
    merge(BOB, "--yes")
    assert found(server, dan, "Fridays") == []
    for who in (cat, dan):
        say(server, who, "Tabs are banned")
    assert found(server, server.person("eve@example.com", org="acme"), "tabs") == ["Tabs are banned"]


def test_no_write_that_is_acknowledged_during_a_merge_is_lost(server):
    old, new = server.invited(BOB, "acme", OLD), server.person(BOB)
    is_writing = threading.Event()

    def write_until_refused(writer):
        n = 0
        while True:
            note = episodes.statement(f"Note {n} of {writer}", "app", source="test")
            if (status := ask(server, old, "remember", episodes=[note]).status_code) != 200:
                return n, status
            n += 1
            is_writing.set()

    with ThreadPoolExecutor(4) as pool:
        writers = pool.map(write_until_refused, range(4))
        assert is_writing.wait(60)
        try:
            plans.plan(server.db, BOB, None).carry_out(server.db)
        finally:
            tokens.revoke_all(server.db, old.id)  # Or a merge that fails would leave them writing for ever.
        acknowledged, statuses = zip(*writers, strict=True)
    assert set(statuses) == {401}
    assert server.db.execute("SELECT author, count(*) FROM episodes GROUP BY author") == [(new.id, sum(acknowledged))]


def test_it_lists_and_previews_and_merges_only_when_told(server, merge):
    assert "No address" in merge().stderr
    old, new = server.invited(BOB, "acme", OLD, admin=True), server.person(BOB)
    server.post("/api/orgs/acme/keys", old, json={"name": "ci", "access": "read"})
    say(server, old, "A note")
    assert {account["id"] for account in json.loads(merge("--json").stdout)["accounts"]} == {old.id, new.id}
    preview = merge(BOB, "--dry-run")
    assert f"Merge  {BOB}  {old.id}  not verified, in acme (admin), 1 memory" in preview.stderr
    assert "ci (acme)" in preview.stderr
    with pytest.raises(MemstoreError, match="--yes"):
        merge(BOB)
    assert len(people.with_address(server.db, BOB)) == 2

    done = json.loads(merge("Bob@Example.com", "--yes", "--json").stdout)
    assert (done["keeps"]["id"], done["merges"][0]["id"], done["merged"]) == (new.id, old.id, True)
    assert done["ends_keys"] == [{"org": "acme", "name": "ci"}]
    assert server.get("/api/orgs/acme/keys", new).json() == {"keys": []}
    for arguments, words in [
        ((BOB,), "nothing to merge"),
        (("p_absent",), "No account"),
        (("--into", BOB), "Name the"),
    ]:
        with pytest.raises(MemstoreError, match=words):
            merge(*arguments, "--yes")


def test_with_no_verified_account_or_two_addresses_it_is_told_which_to_keep(server, merge):
    first, second = server.invited(BOB, "acme", OLD), server.invited(BOB, "globex", NEW)
    with pytest.raises(MemstoreError, match=f"--into: .*{second.id}"):
        merge(BOB, "--yes")
    merge(BOB, "--into", second.id, "--yes")
    work = server.person("robert@example.com", org="initech", admin=True)
    with pytest.raises(MemstoreError, match="other way round"):
        merge(work.email, "--into", BOB, "--yes")
    merge(BOB, "--into", work.email, "--yes")

    key = server.post("/api/orgs/initech/keys", work, json={"name": "ci", "access": "read"}).json()
    last = server.person("rob@example.com")
    merge(work.email, "--into", last.email, "--yes")
    me = server.get("/api/me", last).json()
    assert [org["name"] for org in me["orgs"]] == ["acme", "globex", "initech"]
    assert me["former_ids"] == sorted([first.id, second.id, work.id])
    assert [one["id"] for one in server.get("/api/orgs/initech/keys", last).json()["keys"]] == [key["id"]]
