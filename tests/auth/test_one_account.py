"""The client after a takeover, a merge, a removal or a failed mail, against memstore's own server."""

import json

import httpx
import pytest

from setup_cli import backends
from setup_cli.backends.team import status
from setup_cli.base.contexts import Contexts
from setup_cli.server.accounts import takeover
from setup_cli.server.identity import people
from setup_cli.service import queue
from tests.agent import Agent
from tests.backends.team.calls import say
from tests.server.identity.parties import EMAIL, Browser

OLD, NEW = "the first password", "the second password"
PROJECT = "github.com/acme/web"


@pytest.fixture
def server(start_server, mailbox):
    return start_server(live=True, **mailbox.settings)


@pytest.fixture
def login(run, server, desktop):
    def login(password, *options, expect=0):
        def visit(url):
            browser = Browser(server)
            browser.open(url)
            browser.submit(email=EMAIL, password=password)
            httpx.get(browser.submit(answer="allow").headers["location"], trust_env=False)

        desktop.visit = visit
        return run("login", server.url, "--yes", *options, expect=expect)

    return login


def on_server(server):
    return set(server.db.execute("SELECT author, text FROM episodes"))


def exported(run):
    return sorted(json.loads(line)["text"] for line in run("export").splitlines() if line.startswith("{"))


def test_after_a_takeover_a_login_sends_what_was_queued(run, server, login):
    invited = server.invited(EMAIL, "acme", OLD)
    login(OLD)
    db = server.db
    with db.transaction():
        people.set_password(db, takeover.claim_address(db, EMAIL)[0], NEW)
    assert "memstore login" in run("remember", "Queued meanwhile")
    assert "You are in acme" in login(NEW)
    assert on_server(server) == {(invited.id, "Queued meanwhile")}


@pytest.mark.slow
def test_after_a_merge_the_machine_keeps_its_projects_and_its_queue(run, server, login, user, folders):
    server.invited(EMAIL, "acme", OLD)
    login(OLD, "--projects", "github.com/acme")
    run("remember", "Sent before the merge")
    kept = server.person(EMAIL, password=NEW)
    run("org", "merge", EMAIL, "--yes", "--database", server.config.database)
    run("remember", "Queued after the merge")
    Agent(user, "claude").turn("Which port does the lighthouse use?")

    said = login(NEW)
    assert "You are in acme" in said and "Removed" not in said
    assert "Already signed in" in login(NEW)
    run("remember", "Said after the login")
    run("flush")
    [team] = Contexts(folders).teams
    assert (team.person, team.patterns, status.of(folders, team).unsent) == (kept.id, ["github.com/acme"], 0)
    assert {author for author, _ in on_server(server)} == {kept.id}
    texts = "\n".join(exported(run))
    assert all(words in texts for words in ("Sent before", "Queued after", "Said after", "lighthouse"))
    assert "Sent before the merge" in Agent(user, "codex").opening("What was sent before the merge?")


@pytest.mark.slow
def test_a_worker_from_before_the_login_leaves_the_merged_accounts_copy(run, server, login, agent_of, folders):
    server.invited(EMAIL, "acme", OLD)
    login(OLD, "--projects", "github.com/acme")
    run("remember", "Sent before the merge")
    server.person(EMAIL, password=NEW)
    run("org", "merge", EMAIL, "--yes", "--database", server.config.database)
    [slow_worker] = backends.every(folders)

    login(NEW)
    run("flush")
    agent = agent_of("codex")
    agent.start()
    slow_worker.send(queue.catch_up(folders))
    assert "Sent before the merge" in agent.ask("What was sent before the merge?")
    assert not status.of(folders, Contexts(folders).teams[0]).problem


@pytest.mark.slow
def test_work_that_was_put_by_while_the_accounts_were_split_is_sent(run, server, login):
    invited = server.invited(EMAIL, "acme", OLD)
    login(OLD)
    run("logout")
    run("remember", "Queued under the first account")
    kept = server.person(EMAIL, password=NEW)
    assert "will never be sent as you" in login(NEW, expect=1)
    assert on_server(server) == set()
    run("org", "merge", invited.id, "--yes", "--database", server.config.database)
    assert "You are in acme" in login(NEW)
    assert on_server(server) == {(kept.id, "Queued under the first account")}


@pytest.fixture
def removed(run, server, login):
    """Signed in here, with two notes on the server, one that he published and one that never left."""
    bob, cat = server.person(EMAIL, org="acme", password=OLD), server.person("cat@example.com", org="acme")
    login(OLD)
    bob.first_note = say(server, bob, "His first note", project=PROJECT)
    run("remember", "His second note")
    run("remember", "What he published", "--for", "team")
    say(server, cat, "A teammate's note", project=PROJECT)
    say(server, cat, "What a teammate published", project=PROJECT, audience="team")
    run("logout")
    run("remember", "His unsent note")
    server.remove(bob, "acme")
    assert "no longer a member of acme" in login(OLD, expect=1)
    return bob


@pytest.mark.slow
def test_a_removed_member_is_told_and_exports_and_forgets_his_own_notes(run, server, removed):
    assert "acme (no longer a member" in run("whoami")
    assert json.loads(run("whoami", "--json"))["servers"][0]["removed_from"] == ["acme"]
    assert exported(run) == ["His first note", "His second note", "His unsent note"]
    assert "Forgot 1 memory" in run("forget", removed.first_note, "--yes")
    run("forget", "--project", ".", "--yes")
    assert exported(run) == []
    left = {text for _, text in on_server(server)}
    assert left == {"What he published", "A teammate's note", "What a teammate published"}


@pytest.mark.slow
@pytest.mark.parametrize("is_in_another_org", [False, True])
def test_he_can_export_on_a_new_machine(run, server, removed, login, is_in_another_org):
    run("context", "remove", "acme", "--discard-unsent")
    if is_in_another_org:
        server.person(EMAIL, org="globex")
        assert "You are in globex" in login(OLD)
    else:
        assert "no longer a member of acme" in login(OLD, expect=1)
    assert exported(run) == ["His first note", "His second note"]


def test_whoami_says_when_there_is_no_org(run, server, login):
    server.person(EMAIL, password=OLD)
    login(OLD, expect=1)
    assert "none yet" in run("whoami")


def test_a_login_mails_the_request_whose_mail_failed(run, server, login, mailbox):
    admin = server.person("admin@example.com", org="acme", admin=True)
    server.person(EMAIL, password=OLD)
    mailbox.refused.add(admin.email)
    assert "No email was sent" in login(OLD, "--org", "acme", expect=1)
    mailbox.refused.clear()
    assert ["have been emailed" in run("login", expect=1) for _ in range(2)] == [True, True]
    assert len(mailbox.to(admin.email)) == 1
