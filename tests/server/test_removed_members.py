"""What someone who was removed from an org can still do there."""

from setup_cli.memory import episodes
from setup_cli.server import memory_routes
from setup_cli.server.orgs import members
from tests.backends.team.calls import ask, say, use_tool
from tests.server.sessions import rated_session

BOB = "bob@example.com"


def exported(server, who):
    texts, after = [], 0
    while (page := ask(server, who, "export", selection={}, after=after).json()["result"])["episodes"]:
        texts, after = texts + [episode["text"] for episode in page["episodes"]], page["last"]
    return texts


def test_he_exports_and_forgets_his_private_notes_and_nothing_else(server):
    cat, bob = (server.person(email, org="acme", admin=True) for email in ("cat@example.com", BOB))
    published = [episodes.statement(f"Published {n}", "app", source="test", audience="team") for n in range(500)]
    ask(server, bob, "remember", episodes=published).raise_for_status()
    others = [published[0]["id"], say(server, cat, "Hers"), say(server, cat, "The team's", audience="team")]
    own = say(server, bob, "His own")
    server.remove(bob, "acme")

    assert exported(server, bob) == ["His own"]
    previews = [ask(server, bob, "preview", selection={"id": id}).json()["result"]["erased"] for id in (*others, own)]
    assert [[each["text"] for each in erased] for erased in previews] == [[], [], [], ["His own"]]
    for operation in ("count", "forget"):
        results = [ask(server, bob, operation, selection={"id": id}).json()["result"] for id in (*others, own)]
        assert results == [0, 0, 0, 1]
    assert server.db.execute("SELECT count(*) FROM episodes") == [(502,)]
    for operation in {route.path.rpartition("/")[2] for route in memory_routes.router.routes}:
        if operation not in ("export", "count", "preview", "forget", "cut"):
            assert ask(server, bob, operation, selection={}).json()["error"] == "not_a_member", operation
    assert "not a member" in use_tool(server, bob, "search_memory", query="published", org="acme").text
    assert ask(server, server.person("eve@example.com"), "export", selection={}).status_code == 403

    members.add(server.db, "acme", bob.id)
    assert len(exported(server, bob)) == 500 and "former_orgs" not in server.get("/api/me", bob).json()


def test_forgetting_does_not_bring_his_sessions_back_into_the_teams_advice(server):
    bob = server.person(BOB, org="acme")
    rated_session(server, bob, "nightly")
    note = say(server, bob, "fix the nightly build")
    server.remove(bob, "acme")
    assert ask(server, bob, "forget", selection={"id": note}).json()["result"] == 1
    assert server.db.execute("SELECT * FROM lesson_parts") == []


def test_the_upgrade_finds_who_was_removed_before_it(server):
    bob, cat = server.person(BOB, org="acme"), server.person("cat@example.com", org="acme")
    for who in (bob, cat, server.key("acme")):
        say(server, who, "A note")
    server.remove(bob, "acme")
    server.db.execute("DROP TABLE former_members")
    server.db.execute("UPDATE schema_versions SET version = 2 WHERE part = 'orgs'")
    server.state.storage.migrate()
    assert server.db.execute("SELECT org, person_id FROM former_members") == [("acme", bob.id)]
    assert exported(server, bob) == ["A note"]
