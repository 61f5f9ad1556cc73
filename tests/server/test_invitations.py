"""Invitations, and what an admin who holds a printed link cannot do with it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from setup_cli.server.identity import people, tokens
from setup_cli.server.orgs import invitations, members
from setup_cli.server.orgs.admin import OPERATOR, OrgAdmin
from tests.server.harness import Someone
from tests.server.visitor import PASSWORD, Visitor

BOB = "bob@example.com"
EVES_PASSWORD = "what eve would choose"


def invite(server, org="acme", email=BOB, **more):
    admin = server.person(f"admin@{org}.example.com", org=org, admin=True)
    reply = server.post(f"/api/orgs/{org}/invitations", admin, json={"email": email, **more})
    assert reply.status_code == 201
    return reply.json()["link"]


def bobs(server, org="acme"):
    return [(member.role, member.verified) for member in members.of(server.db, org) if member.email == BOB]


def test_a_printed_link_lets_one_person_in_once(server):
    link, bob = invite(server, email=" Bob@Example.com"), Visitor(server)
    assert "Create account and join" in bob.open(link).text
    assert bob.submit(link, password="short").status_code == 400
    assert bob.submit(link, password=PASSWORD, csrf_token="forged").status_code == 403
    assert bobs(server) == []
    assert link.rpartition("/")[2] not in str(server.db.execute("SELECT * FROM invitations"))
    assert (
        "memstore setup https://memstore.test --org acme" in bob.submit(link, password=PASSWORD, email="x@y.com").text
    )
    assert Visitor(server).submit(link, password=EVES_PASSWORD).status_code == 404
    assert bobs(server) == [("member", False)]


def test_a_link_used_by_many_at_once_makes_one_account(server):
    link = invite(server)
    with ThreadPoolExecutor(5) as pool:
        replies = pool.map(lambda n: Visitor(server).submit(link, password=f"{PASSWORD}{n}"), range(5))
    assert sorted(reply.status_code for reply in replies) == [200, 404, 404, 404, 404]
    assert len(people.with_address(server.db, BOB)) == 1


def test_a_link_that_is_used_during_a_request_says_so(server, monkeypatch):
    link, late, takes_a_password = invite(server), Visitor(server), invitations.takes_a_password

    def after_someone_else(*arguments):
        monkeypatch.setattr(invitations, "takes_a_password", takes_a_password)
        assert Visitor(server).submit(link, password=PASSWORD).status_code == 200
        return takes_a_password(*arguments)

    monkeypatch.setattr(invitations, "takes_a_password", after_someone_else)
    assert late.submit(link, password=EVES_PASSWORD).status_code == 404


@pytest.mark.parametrize("how", ["expired", "replaced", "withdrawn"])
def test_a_link_ends(start_server, how):
    server = start_server()
    link = invite(server)
    if how == "expired":
        server.db.execute("UPDATE invitations SET expires_at = '2020-01-01'")
    elif how == "replaced":
        invite(server)
    else:
        OrgAdmin(server.state, "acme", OPERATOR).remove_member(BOB)
    assert Visitor(server).submit(link, password=PASSWORD).status_code == 404


def test_a_link_does_not_open_an_existing_account_or_serve_another_address(server):
    server.person(BOB, org="rival", password=PASSWORD)
    server.person("eve@example.com", password=PASSWORD)
    link = invite(server)
    assert Visitor(server).submit(link, password=EVES_PASSWORD).url.path == "/sign-in"
    assert Visitor(server).sign_in("eve@example.com").submit(link, password=EVES_PASSWORD).status_code == 403
    assert Visitor(server).submit("/sign-in", email=BOB, password=EVES_PASSWORD).status_code == 400
    bob = Visitor(server).sign_in(BOB)
    assert "Accept invitation" in bob.open(link).text
    assert bobs(server) == []
    bob.submit(link)
    assert bobs(server) == [("member", True)]


def test_an_admin_who_uses_a_printed_link_cannot_pose_as_its_address(server):
    Visitor(server).submit(invite(server, "rival"), password=EVES_PASSWORD)
    [fake] = people.with_address(server.db, BOB)
    eve = Someone(fake.id, BOB, tokens.issue(server.db, server.config, fake.id).access_token)

    link = invite(server, "acme")
    assert server.post("/api/orgs/acme/requests", eve).status_code == 403
    assert Visitor(server).submit(link, password=PASSWORD).url.path == "/sign-in"
    assert people.with_address(server.db, BOB) == [fake]
    assert members.roles_of(server.db, fake.id) == {"rival": "member"}


@pytest.mark.parametrize(("org", "role"), [("acme", "admin"), ("globex", "member")])
def test_a_second_printed_link_is_for_the_same_account(server, org, role):
    Visitor(server).submit(invite(server), password=PASSWORD)
    link, bob = invite(server, org, role=role), Visitor(server)
    assert "Sign in to accept" in bob.open(link).text
    assert bob.submit(link, password="another long password").url.path == "/sign-in"
    assert f"You are in {org}" in bob.sign_in(BOB).submit(link).text
    [account] = people.with_address(server.db, BOB)
    assert members.roles_of(server.db, account.id) == {"acme": "member", org: role}


def test_a_mailed_link_verifies_the_address_and_the_admin_never_sees_it(start_server, mailbox):
    server = start_server(**mailbox.settings)
    assert invite(server) is None
    Visitor(server).submit(mailbox.link(BOB), password=PASSWORD)
    assert bobs(server) == [("member", True)]


def test_an_invitation_promotes_and_never_demotes(server):
    server.person(BOB, org="acme", password=PASSWORD)
    bob = Visitor(server).sign_in(BOB)
    for role in ("admin", "member"):
        assert bob.submit(invite(server, role=role)).url.path == "/orgs/acme"
        assert bobs(server) == [("admin", True)]
