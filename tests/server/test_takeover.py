"""Proving an address takes over the account that a printed link made, from its owner or from a stranger."""

import pytest

from setup_cli.memory import episodes
from setup_cli.server import access
from setup_cli.server.accounts import takeover
from setup_cli.server.identity import people
from setup_cli.server.orgs import keys, members
from setup_cli.server.orgs.admin import OPERATOR, OrgAdmin
from tests.backends.team.calls import ask, say
from tests.server.harness import Someone
from tests.server.identity.parties import App, Browser, is_accepted, refusal

BOB = "bob@example.com"
OLD, NEW = "the first password", "the second password"


@pytest.fixture
def server(start_server, database_location, mailbox):
    return start_server(database=database_location, **mailbox.settings)


@pytest.fixture(params=["/reset", "/sign-up", "invite --admin"])
def prove(request, server, mailbox):
    def prove(browser=None):
        browser = browser or Browser(server)
        if request.param.startswith("/"):
            browser.open(request.param)
            browser.submit(email=BOB)
        else:
            OrgAdmin(server.state, "acme", OPERATOR).invite(BOB, "admin")
        assert "has an account from an earlier invitation" in browser.open(mailbox.link(BOB)).text
        assert browser.submit(password=NEW).status_code == 200
        return browser

    prove.role = "member" if request.param.startswith("/") else "admin"
    return prove


def as_client(server, browser):
    return Someone("", BOB, App(server).tokens(browser)["access_token"])


def found(server, who, org="acme"):
    return [episode["text"] for episode in ask(server, who, "search", org, query="lighthouse").json()["result"]]


@pytest.mark.slow_cases
@pytest.mark.parametrize("is_signed_in", [False, True])
def test_the_owner_keeps_the_account_and_all_that_was_open_ends(server, prove, is_signed_in):
    bob, app, old_browser, browser = server.invited(BOB, "acme", OLD), App(server), Browser(server), Browser(server)
    say(server, bob, "The lighthouse key is under the mat")
    old_browser.sign_in(BOB, OLD)
    issued, code, device = app.tokens(old_browser), app.code(old_browser), app.post("device").json()
    old_browser.open(device["verification_uri_complete"])
    old_browser.submit(answer="allow")
    if is_signed_in:
        browser.sign_in(BOB, OLD)

    owner = as_client(server, prove(browser))
    assert people.with_address(server.db, BOB) == [people.Person(bob.id, BOB, verified=True)]
    assert members.roles_of(server.db, bob.id) == {"acme": prove.role}
    assert found(server, owner) == ["The lighthouse key is under the mat"]
    assert not old_browser.is_signed_in() and not is_accepted(server, issued)
    assert refusal(app.refresh(issued)) == refusal(app.exchange(code)) == "invalid_grant"
    assert refusal(app.poll(device)) == "access_denied"
    assert [old_browser.sign_in(BOB, password).status_code for password in (OLD, NEW)] == [400, 200]


def test_a_stranger_keeps_no_key_or_link_and_the_owner_can_leave_their_org(server, prove, mailbox):
    server.person("ann@example.com", org="rival", admin=True)
    stranger = server.invited(BOB, "rival", "what a stranger chose", admin=True)
    server.invited(BOB, "acme", OLD)
    ask(server, stranger, "put", "rival", episodes=[note("The lighthouse is a planted note")]).raise_for_status()
    key = server.post("/api/orgs/rival/keys", stranger, json={"name": "spare", "access": "read"}).json()["secret"]
    server.post("/api/orgs/rival/invitations", stranger, json={"email": "eve@example.com"})
    others_key = server.key("rival")

    browser = prove()
    assert "I never joined rival" in browser.page.text and "service keys" in browser.page.text
    assert not is_accepted(server, {"access_token": key}) and is_accepted(server, {"access_token": others_key.token})
    assert Browser(server).open(mailbox.link("eve@example.com")).status_code == 404
    assert Browser(server).sign_in(BOB, "what a stranger chose").status_code == 400

    assert browser.submit(leave=["rival", "absent"]).status_code == 200
    owner = as_client(server, browser)
    me = server.get("/api/me", owner).json()
    assert me["orgs"] == [{"name": "acme", "role": prove.role}] and "former_orgs" not in me
    assert ask(server, owner, "export", "rival", selection={}).status_code == 403
    assert found(server, owner) == [] and len(people.with_address(server.db, BOB)) == 1


def note(text):
    return episodes.statement(text, "app", source="test")


@pytest.mark.parametrize("how", ["reset", "invitation"])
def test_a_proof_joins_accounts_that_were_split(server, mailbox, how):
    invited, verified = server.invited(BOB, "acme", OLD), server.person(BOB, password=NEW)
    say(server, invited, "The lighthouse key is under the mat")
    browser = Browser(server)
    browser.sign_in(BOB, NEW)
    if how == "reset":
        browser.open("/reset")
        browser.submit(email=BOB)
    else:
        OrgAdmin(server.state, "acme", OPERATOR).invite(BOB, "member")
    browser.open(mailbox.link(BOB))
    browser.submit(password=NEW)
    assert [person.id for person in people.with_address(server.db, BOB)] == [verified.id]
    assert found(server, as_client(server, browser)) == ["The lighthouse key is under the mat"]
    assert server.get("/api/me", invited).status_code == 401


def test_asking_for_a_link_or_opening_it_changes_nothing(server, mailbox):
    bob, browser = server.invited(BOB, "acme", OLD), Browser(server)
    browser.open("/reset")
    browser.submit(email=BOB)
    assert "Choose a new password" in browser.open(mailbox.link(BOB)).text
    assert server.get("/api/me", bob).status_code == 200 and people.owner_of(server.db, BOB) is None


@pytest.mark.parametrize("write", ["a key", "a memory"])
def test_a_request_that_a_takeover_overtakes_writes_nothing(server, monkeypatch, write):
    stranger, admit = server.invited(BOB, "acme", OLD, admin=True), access.admit

    def admit_then_take_over(*arguments):
        member, db = admit(*arguments), server.db
        with db.transaction():
            takeover.claim_address(db, BOB)
        return member

    monkeypatch.setattr(access, "admit", admit_then_take_over)
    if write == "a key":
        reply = server.post("/api/orgs/acme/keys", stranger, json={"name": "late", "access": "read"})
    else:
        reply = ask(server, stranger, "remember", episodes=[note("Too late")])
    assert reply.status_code == 401
    assert keys.of(server.db, "acme") == server.db.execute("SELECT * FROM episodes") == []
