"""The pages on a team's server: each against everyone who must not get at someone else's memory, and the admins'."""

import re

import pytest
from starlette.testclient import TestClient

from setup_cli.memory import episodes
from setup_cli.server.orgs import admin_pages
from setup_cli.web import agents, routes
from tests.backends.team.calls import ask
from tests.server.visitor import PASSWORD
from tests.web.browsing import Page

PRIVATE = episodes.statement("Always keep the topic whispered", "app", source="test")
RIVAL = episodes.statement("Never keep the topic whispered here", "(general)", source="test")
HIDDEN = episodes.statement("A whispered note", "whispered-project", source="test", origin={"agent": "whispered-agent"})
TURN = {**PRIVATE, "id": "1" * 16, "text": "Asked: whispered\nAnswered: yes", "kind": "conversation", "session": "s1"}
SUGGESTED = {**TURN, "id": "2" * 16, "text": "Perhaps whispered", "kind": "suggestion"}
SHARED = episodes.statement("The topic announced to all", "app", source="test", audience="team")
IDS = [each["id"] for each in (PRIVATE, TURN, SUGGESTED, SHARED)]
CALLS = {
    ("GET", "memories"): [{}, {"q": "topic"}, {"q": "whisp"}, {"kind": "rules"}, {"project": "app"}],
    ("GET", "add"): [{}],
    ("GET", "memory"): [{"id": key} for key in IDS],
    ("GET", "forget"): [{"id": key} for key in IDS],
    ("GET", "conversations"): [{}],
    ("GET", "conversation"): [{"session": "s1"}],
    ("GET", "review"): [{}],
    ("GET", "team"): [{}, {"q": "topic"}],
    ("GET", "admin"): [{}],
    ("POST", "add"): [{"text": "My own", "scope": "app"}],
    ("POST", "memory"): [{"id": key, "text": "Overwritten", "scope": "(general)"} for key in IDS],
    ("POST", "mark"): [
        {"id": key, "as": mark} for key in IDS for mark in ("pin", "wrong", "right", "accept", "confirm")
    ],
    ("POST", "rate"): [{"session": "s1", "verdict": "bad"}],
    ("POST", "forget"): [{"id": key} for key in IDS],
    ("POST", "admin"): [
        {"do": "key", "who": "mine"},
        {"do": "review", "answer": "yes"},
        {"do": "invite", "who": "x@example.com"},
    ],
}


class Browser:
    def __init__(self, server, email=None):
        self.client = TestClient(server.app, base_url=server.url)
        self.home = Page(self.client, self.client.get("/sign-in"))
        if email:
            self.home = self.home.press("Sign in", email=email, password=PASSWORD)

    def open(self, address):
        return self.home.open(f"/orgs/acme/{address}")

    def send(self, method, address, fields):
        token = re.search(r'name="csrf_token" value="(\w+)"', self.client.get("/sign-in").text)[1]
        options = {"params": fields} if method == "GET" else {"data": {"csrf_token": token, **fields}}
        return self.client.request(method, address, **options)


def signed_in(server, name, org="acme", admin=False):
    person = server.person(f"{name}@example.com", org, admin=admin, password=PASSWORD)
    browser = Browser(server, person.email)
    browser.person = person
    return browser


@pytest.fixture
def author(server):
    author = signed_in(server, "author")
    ask(server, author.person, "remember", episodes=[PRIVATE, RIVAL, HIDDEN, SHARED]).raise_for_status()
    ask(server, author.person, "put", episodes=[TURN, SUGGESTED]).raise_for_status()
    told = {"id": PRIVATE["id"], "created_at": TURN["created_at"], "event": "prompt", "reason": "rule", "size": 9}
    report = {"session": "s1", "harness": "claude", "project": "app", "at": TURN["created_at"], "recalls": [told]}
    ask(server, author.person, "record", report=report, episodes=[]).raise_for_status()
    return author


def test_the_table_covers_every_page():
    assert CALLS.keys() == routes.PAGES.keys() | admin_pages.PAGES.keys()


def test_the_author_sees_their_own_on_every_page(author):
    for address in ("memories", "conversations", "conversation?session=s1", "review", f"memory?id={PRIVATE['id']}"):
        assert "whispered" in author.open(address).text
    assert "Always keep" in author.open("conversation?session=s1").text.partition("Recalled 1 memory")[2]
    assert "from author@example.com" in author.open("team").text
    assert author.home.follow("Open the memory of acme").url.endswith("/orgs/acme/memories")
    assert {author.send(method, f"/orgs/acme/{name}", {}).status_code for method, name in agents.PAGES} == {404}


@pytest.mark.slow_cases
@pytest.mark.parametrize("role", ["other person", "admin", "other org", "removed member", "nobody"])
def test_who_gets_at_what(server, author, role):
    org = "globex" if role == "other org" else "acme"
    who = Browser(server) if role == "nobody" else signed_in(server, "other", org, admin=role in ("admin", "other org"))
    if role == "removed member":
        server.remove(who.person, "acme")

    def rows():
        tables = {"episodes": "id, text, kind, project, pinned, marked", "sessions": "reward", "recalls": "id"}
        return {
            row
            for table, columns in tables.items()
            for row in server.db.execute(f"SELECT {columns} FROM {table} WHERE author = ?", [author.person.id])
        }

    before = rows()
    answers = [
        who.send(method, f"/orgs/{each}/{name}", fields)
        for (method, name), calls in CALLS.items()
        for fields in calls
        for each in ("acme", "globex")
    ]
    seen = "\n".join(answer.text for answer in answers)
    assert all(answer.status_code < 500 for answer in answers)
    assert "whispered" not in seen
    assert ("announced" in seen) is (role in ("other person", "admin"))
    assert [row[0] for row in before ^ rows()] == ([SHARED["id"]] if role == "admin" else [])
    assert bool(server.db.execute("SELECT 1 FROM service_keys WHERE org = 'acme'")) is (role == "admin")
    wrote = server.db.execute("SELECT 1 FROM episodes WHERE org = 'acme' AND text = 'My own'")
    assert bool(wrote) is (role in ("other person", "admin"))


def test_a_form_from_another_site_changes_nothing(server, author):
    assert author.client.post("/orgs/acme/forget", data={"id": PRIVATE["id"]}).status_code == 403
    assert "Always keep" in author.open("memories").text


def test_an_admin_manages_members_requests_and_keys(server, author):
    admin, asker = signed_in(server, "admin", admin=True), server.person("asker@example.com")
    server.post("/api/orgs/acme/requests", asker).raise_for_status()
    page = admin.open("team").follow("Members and keys").press("Let in")
    assert ask(server, asker, "topics").status_code == 200
    assert page.press("Invite", who="nonsense").status == 400
    assert "/invitations/msi_" in page.press("Invite", who="new@example.com").text
    secrets = {re.search(r"msk_\S+", page.press("Create a key", who="ci").text)[0] for _ in range(2)}
    assert len(secrets) == 1
    page = admin.open("admin")
    assert "msk_" not in page.text
    page = page.press("Revoke").press("Withdraw").press("Remove", nth=2)
    assert not any(gone in page.text for gone in ("Revoke", "new@example.com", "author@example.com"))
    assert author.open("memories").status == 403
    assert "last admin" in page.press("Remove").text


def test_members_rules_wait_for_an_admin_if_the_org_wants_that(server, author):
    admin, other = signed_in(server, "admin", admin=True), signed_in(server, "other")
    admin.open("admin").press("Turn on")
    pages = [
        author.open("add").press("Remember", text=f"Never deploy on {day}", team="yes")
        for day in ("Fridays", "Mondays")
    ]
    assert "until an admin approves it" in pages[0].text
    assert (
        "deploy"
        not in other.open("memories").text + ask(server, other.person, "browse", filter={"marked": "proposed"}).text
    )
    seen_by_admin = admin.open("admin")
    pages[1].press("Save", text="Never deploy at all")
    assert "changed or withdrawn meanwhile" in seen_by_admin.press("Approve").text
    admin.open("admin").press("Decline").press("Approve")
    assert re.findall(r"Never deploy \w+ \w+", other.open("memories").text) == ["Never deploy on Fridays"]
    assert "Never deploy at all" in author.open("memories").text
    # Nor can a rule be slipped in by an edit.
    published = author.open("team").follow("Fridays")
    assert "An admin reviews" in published.press("Save", text="Always deploy on Fridays").text
    assert "An admin reviews" in author.open(f"memory?id={SHARED['id']}").press("Pin").text
    assert "An admin reviews" in author.open(f"memory?id={SHARED['id']}").press("Save", kind="preference").text


def test_the_command_line_says_that_a_rule_waits(member, live_server):
    live_server.db.execute("INSERT INTO policies VALUES (?, 'review', 'on')", [member.team.org])
    assert "has to approve it" in member.run("remember", "--for", "team", "Never deploy on Fridays").stderr


def test_a_keys_rule_can_be_approved_and_only_its_author_can_undo_a_mark(server, author):
    admin = signed_in(server, "admin", admin=True)
    admin.open("admin").press("Turn on")
    rule = episodes.statement("Never skip the nightly build", "app", source="ci", audience="team")
    ask(server, server.key("acme"), "remember", episodes=[rule]).raise_for_status()
    admin.open("admin").press("Approve")
    assert "nightly" in author.open("team").text
    assert "Nobody's agents" in author.open(f"memory?id={SHARED['id']}").press("Mark wrong").text
    assert "Recall it again" not in admin.open("review").text + admin.open(f"memory?id={SHARED['id']}").text
