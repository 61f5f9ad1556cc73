"""Members, requests to join and service keys."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from setup_cli import __version__
from setup_cli.server.orgs import members
from tests.server.visitor import PASSWORD, Visitor

ACME = "/api/orgs/acme"


@pytest.fixture
def ann(server):
    return server.person("ann@example.com", org="acme", admin=True)


def orgs(server, who):
    return {org["name"]: org["role"] for org in server.get("/api/me", who).json()["orgs"]}


def refusal(response):
    return response.status_code, response.json()["error"]


def test_asking_to_join_and_being_approved(server, ann):
    bob = server.person("bob@example.com")
    for _ in range(2):
        asked = server.post(f"{ACME}/requests", bob)
        assert (asked.status_code, asked.json()) == (202, {"emailed": False})
    assert server.get("/api/me", bob).json() == {
        "id": bob.id,
        "email": "bob@example.com",
        "kind": "person",
        "orgs": [],
        "pending": ["acme"],
        "until": pytest.approx(time.time() + 90 * 86_400, abs=3600),
        "server": {"version": __version__, "database": server.state.storage.kind},
    }
    assert [request["email"] for request in server.get(f"{ACME}/requests", ann).json()["requests"]] == [bob.email]
    server.post(f"{ACME}/requests/decide", ann, json={"who": "Bob@Example.com", "approve": True})
    assert orgs(server, bob) == {"acme": "member"}
    assert server.get("/api/me", bob).json()["pending"] == []
    assert refusal(server.post(f"{ACME}/requests", bob)) == (409, "already_a_member")
    assert refusal(server.post("/api/orgs/acne/requests", bob)) == (404, "no_such_org")


def test_a_denial_holds_for_a_week(server, ann):
    bob = server.person("bob@example.com")
    server.post(f"{ACME}/requests", bob)
    server.post(f"{ACME}/requests/decide", ann, json={"who": bob.email, "approve": False})
    assert "declined" in server.post(f"{ACME}/requests", bob).json()["message"]
    assert server.post(f"{ACME}/requests/decide", ann, json={"who": bob.email, "approve": True}).status_code == 404
    assert orgs(server, bob) == {}
    server.db.execute("UPDATE join_requests SET created_at = '2020-01-01'")
    assert server.post(f"{ACME}/requests", bob).status_code == 202


def test_an_emailed_link_changes_nothing_until_a_signed_in_admin_confirms(start_server, mailbox):
    server = start_server(**mailbox.settings)
    server.person("ann@example.com", org="acme", admin=True, password=PASSWORD)
    server.person("cat@example.com", org="acme", password=PASSWORD)
    server.person("eve@example.com", org="rival", admin=True, password=PASSWORD)
    bob = server.person("bob@example.com", password=PASSWORD)
    assert [server.post(f"{ACME}/requests", bob).json() for _ in range(2)] == [{"emailed": True}] * 2
    assert [message["To"] for message in mailbox.messages] == ["ann@example.com"]
    link = mailbox.link("ann@example.com")

    assert Visitor(server).open(link).url.path == "/sign-in"
    assert Visitor(server).submit(link, answer="approve").url.path == "/sign-in"
    for name in ("bob", "cat", "eve"):
        other = Visitor(server).sign_in(f"{name}@example.com")
        assert (other.open(link).status_code, other.submit(link, answer="approve").status_code) == (403, 403)
    assert other.submit(link.replace("/acme/", "/rival/"), answer="approve").status_code == 404
    admin = Visitor(server).sign_in("ann@example.com")
    assert "bob@example.com" in admin.open(f"{link}?answer=approve").text
    assert admin.submit(link, answer="approve", csrf_token="forged").status_code == 403
    assert orgs(server, bob) == {}

    assert "is now a member" in admin.submit(link, answer="approve").text
    assert orgs(server, bob) == {"acme": "member"}
    assert f"memstore login {server.url} --org acme" in mailbox.to(bob.email)[0].get_content()
    assert admin.submit(link, answer="deny").status_code == 404


def test_removal_takes_effect_at_once_and_in_one_org(server, ann):
    server.person("bob@example.com", org="rival")
    bob = server.person("bob@example.com", org="acme", admin=True)
    for who, name in ((bob, "bobs"), (ann, "anns")):
        server.post(f"{ACME}/keys", who, json={"name": name, "access": "read"})
    spare = server.post(f"{ACME}/invitations", bob, json={"email": "bob2@example.com"}).json()["link"]
    removed = server.post(f"{ACME}/members/remove", ann, json={"who": bob.email})
    assert removed.json() == {"removed": [bob.id], "their_keys": ["bobs"]}
    assert [key["name"] for key in server.get(f"{ACME}/keys", ann).json()["keys"]] == ["anns"]
    assert orgs(server, bob) == {"rival": "member"}
    assert Visitor(server).open(spare).status_code == 404
    assert refusal(server.post(f"{ACME}/members/remove", ann, json={"who": bob.email})) == (404, "no_such_member")


def test_the_last_admin_stays_even_when_all_leave_at_once(server):
    admins = [server.person(f"admin{n}@example.com", org="acme", admin=True) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda one: server.post(f"{ACME}/members/remove", one, json={"who": one.id}), admins)
    assert sorted(reply.status_code for reply in replies) == [200] * 7 + [409]
    assert len(members.of(server.db, "acme")) == 1


def test_a_key_is_shown_once_stored_hashed_and_revoked_at_once(server, ann):
    made = server.post(f"{ACME}/keys", ann, json={"name": "ci", "access": "read"}).json()
    as_key = {"Authorization": f"Bearer {made['secret']}"}
    me = server.get("/api/me", headers=as_key).json()
    assert (me["kind"], me["orgs"]) == ("service", [{"name": "acme", "role": "read"}])
    assert made["secret"] not in server.get(f"{ACME}/keys", ann).text + str(
        server.db.execute("SELECT * FROM service_keys")
    )
    assert refusal(server.post(f"{ACME}/keys", ann, json={"name": "ci", "access": "write"})) == (409, "name_taken")

    eve = server.person("eve@example.com", org="rival", admin=True)
    assert server.get("/api/orgs/rival/keys", eve).json() == {"keys": []}
    assert server.post("/api/orgs/rival/keys/revoke", eve, json={"name": made["id"]}).status_code == 404
    assert server.post(f"{ACME}/keys/revoke", ann, json={"name": "ci"}).status_code == 200
    assert refusal(server.get("/api/me", headers=as_key)) == (401, "sign_in")


def test_bad_input_is_refused_and_not_echoed(server, ann):
    for path, body in [
        ("keys", b'{"name": "hush hush", "access": "read"}'),
        ("keys", b'{"name": "ci", "access": "hush"}'),
        ("keys", b'{"hush": '),
        ("keys", b'["hush"]'),
        ("keys/revoke", b'{"name": "hush\\u0000"}'),
        ("keys/revoke", b'{"name": "hush\\ud800"}'),
        ("invitations", b'{"email": "hush@example.com\\r\\nBcc: eve@example.com"}'),
    ]:
        reply = server.post(f"{ACME}/{path}", ann, content=body, headers={"Content-Type": "application/json"})
        assert refusal(reply) == (422, "invalid"), body
        assert "hush" not in reply.text
