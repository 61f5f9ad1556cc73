"""What becomes of invitations and requests when the mail server fails."""

import queue
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from setup_cli.server.identity import expiry
from setup_cli.server.orgs import mail_queue
from tests.server.visitor import PASSWORD, Visitor

ACME = "/api/orgs/acme"
ANN, BOB, CAT = "ann@example.com", "bob@example.com", "cat@example.com"


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    now = expiry.now()
    monkeypatch.setattr(expiry, "now", lambda: now)


@pytest.fixture
def server(start_server, database_location, mailbox):
    return start_server(database=database_location, **mailbox.settings)


@pytest.fixture
def ann(server):
    return server.person(ANN, org="acme", admin=True)


def recipients(mailbox):
    return sorted(message["To"] for message in mailbox.messages)


def test_a_second_invitation_replaces_the_first_only_if_it_was_sent(server, ann, mailbox):
    def invite(role):
        return server.post(f"{ACME}/invitations", ann, json={"email": BOB, "role": role}).status_code

    invite("member")
    replaced = mailbox.link(BOB)
    invite("member")
    mailbox.refused.add(BOB)
    assert invite("admin") == 502
    assert [one["role"] for one in server.get(f"{ACME}/members", ann).json()["invited"]] == ["member"]
    assert Visitor(server).open(replaced).status_code == 404
    assert "You are in acme" in Visitor(server).submit(mailbox.link(BOB), password=PASSWORD).text


def test_each_admin_is_told_once_though_one_mail_failed(server, ann, mailbox):
    server.person(CAT, org="acme", admin=True)
    mailbox.refused.add(CAT)
    assert server.post(f"{ACME}/requests", server.person(BOB)).json() == {"emailed": True}
    mailbox.refused.clear()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(mail_queue.catch_up, [server.state] * 4))
    mail_queue.catch_up(server.state)
    assert recipients(mailbox) == [ANN, CAT]


def test_an_approval_is_mailed_late_and_what_is_out_of_date_never(server, ann, mailbox):
    gone = server.person(CAT, org="acme", admin=True)
    mailbox.refused |= {ANN, BOB, CAT}
    for email in (BOB, "waiting@example.com"):
        server.post(f"{ACME}/requests", server.person(email))
    assert server.post(f"{ACME}/requests/decide", ann, json={"who": BOB, "approve": True}).status_code == 200
    server.remove(gone, "acme")
    mailbox.refused.clear()
    mail_queue.catch_up(server.state)
    assert sorted((message["To"], message["Subject"]) for message in mailbox.messages) == [
        (ANN, "waiting@example.com asks to join acme on memstore"),
        (BOB, "You are in acme on memstore"),
    ]
    assert server.db.execute("SELECT * FROM unsent_mail") == []


def test_the_tries_grow_rarer_and_go_on(server, ann, mailbox, monkeypatch):
    def catch_up_at(seconds):
        monkeypatch.setattr(expiry, "now", lambda: start + seconds)
        mail_queue.catch_up(server.state)

    start = expiry.now()
    mailbox.refused.add(ANN)
    server.post(f"{ACME}/requests", server.person(BOB))
    catch_up_at(30 * expiry.DAY)
    mailbox.refused.clear()
    catch_up_at(30 * expiry.DAY + expiry.MINUTE)
    assert recipients(mailbox) == []
    catch_up_at(30 * expiry.DAY + expiry.HOUR)
    assert recipients(mailbox) == [ANN]


def test_the_server_mails_by_itself_a_request_from_before_it_had_mail(start_server, mailbox, monkeypatch):
    before = start_server()
    before.person(ANN, org="acme", admin=True)
    assert before.post(f"{ACME}/requests", before.person(BOB)).json() == {"emailed": False}
    arrivals = queue.Queue()
    mailbox.messages = SimpleNamespace(append=arrivals.put)
    monkeypatch.setattr(mail_queue, "REST_SECONDS", 0.05)
    start_server(**mailbox.settings)
    assert arrivals.get(timeout=60)["To"] == ANN
