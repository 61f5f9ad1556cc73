"""Passwords, emailed links, and what guards every page."""

import re
from urllib.parse import quote

import pytest
from starlette.testclient import TestClient

from setup_cli.server.identity import links, people, tokens
from tests.server.identity.parties import EMAIL, PASSWORD, App, Browser, is_accepted, refusal

NEW_PASSWORD = "another long password"


@pytest.fixture
def server(start_server, database_location, mailbox):
    return start_server(database=database_location, **mailbox.settings)


@pytest.fixture
def mailed_link(server, mailbox):
    def ask(page="/reset"):
        browser = Browser(server)
        browser.open(page)
        browser.submit(email=EMAIL)
        return mailbox.link(EMAIL)

    return ask


def choose(server, link, password):
    browser = Browser(server)
    browser.open(link)
    browser.submit(password=password)
    return browser


def who(server, browser):
    return tokens.person_for_token(server.db, server.config, App(server).tokens(browser)["access_token"])


def test_signing_up_leads_back_to_the_consent_page_even_in_another_browser(server, app, mailbox):
    browser = Browser(server)
    browser.open(app.link())
    browser.follow("Create an account")
    assert "Check your email" in browser.submit(email="Dev@example.com").text

    other = Browser(server)
    for _ in range(2):
        assert "Choose a password" in other.open(mailbox.link(EMAIL)).text
    assert "at least 10" in other.submit(password="short").text
    assert "at most 256" in other.submit(password="x" * 257).text
    assert people.with_address(server.db, EMAIL) == []

    assert "Test app" in other.submit(password=PASSWORD).text
    assert who(server, other) == people.owner_of(server.db, EMAIL)
    assert not browser.is_signed_in()
    assert "no longer works" in browser.open(mailbox.link(EMAIL)).text


def test_a_reset_ends_everything_that_was_open(server, app, browser, mailed_link):
    issued, code, device = app.tokens(browser), app.code(browser), app.post("device").json()
    browser.open(device["verification_uri_complete"])
    browser.submit(answer="allow")
    bystander = server.person("other@example.com")
    earlier, link = mailed_link(), mailed_link()
    assert "Choose a new password" in Browser(server).open(link).text
    assert browser.is_signed_in() and is_accepted(server, issued)

    assert choose(server, link, NEW_PASSWORD).is_signed_in()
    assert not browser.is_signed_in() and not is_accepted(server, issued)
    assert refusal(app.refresh(issued)) == refusal(app.exchange(code)) == "invalid_grant"
    assert refusal(app.poll(device)) == "access_denied"
    assert browser.open(earlier).status_code == 400
    assert browser.sign_in().status_code == 400
    assert browser.sign_in(password=NEW_PASSWORD).status_code == 200
    assert is_accepted(server, {"access_token": bystander.token})


def test_a_link_expires(server, mailed_link, wait):
    browser = Browser(server)
    browser.open(mailed_link())
    wait(links.MAILED_SECONDS)
    assert "no longer works" in browser.submit(password=PASSWORD).text


def test_no_page_tells_whether_an_address_has_an_account(server, mailbox):
    browser = Browser(server)

    def pages():
        seen = []
        for path in ("/sign-in", "/sign-up", "/reset"):
            browser.open(path)
            page = browser.submit(email=EMAIL, password="a wrong password")
            seen.append((page.status_code, re.sub(r'csrf_token" value="\w+', "", page.text)))
        return seen

    before = pages()
    server.person(EMAIL, password=PASSWORD)
    assert pages() == before
    assert [mail["Subject"].split()[0] for mail in mailbox.to(EMAIL)] == ["Confirm", "Confirm", "Reset", "Reset"]


def test_an_account_without_a_password_cannot_be_entered_with_none(server):
    server.person(EMAIL)
    assert Browser(server).sign_in(password="").status_code == 400


def test_an_invited_person_keeps_their_account_by_proving_the_address(server, mailed_link):
    invited = people.create_unverified(server.db, EMAIL, PASSWORD)
    assert who(server, choose(server, mailed_link(), PASSWORD)) == people.Person(invited.id, EMAIL, verified=True)


def test_a_password_works_however_its_accents_are_encoded(server):
    server.person(EMAIL, password="caf\u00e9 au lait")
    assert Browser(server).sign_in(password="cafe\u0301 au lait").status_code == 200


def test_what_is_not_an_address_gets_a_message_and_no_mail(server, mailbox):
    browser = Browser(server)
    for path in ("/sign-in", "/sign-up"):
        for email in (
            "",
            "dev",
            "a@example.com, b@example.com",
            "a@example.com\r\nBcc: b@example.com",
            "\0@example.com",
        ):
            browser.open(path)
            assert "not an email address" in browser.submit(email=email, password=PASSWORD).text
    assert mailbox.messages == []


@pytest.mark.slow
def test_guessing_is_limited_without_one_stranger_locking_the_owner_out(server):
    server.person(EMAIL, password=PASSWORD)

    def attempts(address, count, email=EMAIL, password="a wrong password"):
        server.client = TestClient(server.app, server.url, follow_redirects=False, client=(address, 1))
        browser = Browser(server)
        return [browser.sign_in(email.format(n), password).status_code for n in range(count)], browser.page

    statuses, page = attempts("2001:db8::1", 12)
    assert statuses == [400] * 10 + [429] * 2
    assert "Too many attempts" in page.text and int(page.headers["retry-after"]) > 0
    assert attempts("2001:db8::2", 1, password=PASSWORD)[0] == [429]
    assert attempts("192.0.2.1", 1, password=PASSWORD)[0] == [200]
    assert [attempts(f"192.0.2.{n}", 10)[0][-1] for n in (2, 3, 4)] == [400, 400, 429]
    assert attempts("192.0.2.5", 101, "dev{}@example.com", "x" * 300)[0][-2:] == [400, 429]


@pytest.mark.slow
def test_a_reset_ends_the_lockout_everywhere_and_for_that_address_only(server, mailed_link):
    server.person(EMAIL, password=PASSWORD)
    clients = [TestClient(server.app, server.url, follow_redirects=False, client=(f"192.0.2.{n}", 1)) for n in range(5)]
    for server.client, count in zip(clients, (11, 11, 11, 11, 120), strict=True):
        for email, tries in (("other@example.com", 11), (EMAIL, count)):
            assert [Browser(server).sign_in(email, "x" * 300).status_code for _ in range(tries)][-1] == 429
    choose(server, mailed_link(), PASSWORD)
    for server.client in reversed(clients):
        assert Browser(server).sign_in().status_code == 200
        assert Browser(server).sign_in("other@example.com").status_code == 429


def test_signing_in_often_locks_nobody_out(server):
    server.person(EMAIL, password=PASSWORD)
    assert {Browser(server).sign_in().status_code for _ in range(12)} == {200}


def test_mail_that_failed_does_not_use_up_the_limit(server, mailbox, mailed_link):
    mailbox.refused.add(EMAIL)
    browser = Browser(server)
    for _ in range(6):
        browser.open("/reset")
        assert browser.submit(email=EMAIL).status_code == 502
    mailbox.refused.clear()
    assert choose(server, mailed_link(), PASSWORD).is_signed_in()


def test_mail_to_one_address_is_limited(server, mailbox, mailed_link):
    for _ in range(7):
        mailed_link()
    assert len(mailbox.to(EMAIL)) == 5


def test_every_form_needs_this_browsers_token(server, app, browser, mailed_link):
    device = app.post("device").json()
    fields = {"email": EMAIL, "password": NEW_PASSWORD, "answer": "allow"}
    strangers_token = re.search(r'name="csrf_token" value="(\w+)"', Browser(server).open("/sign-in").text)[1]
    for path in ["/", "/sign-in", "/sign-up", "/reset", mailed_link(), app.link(), device["verification_uri_complete"]]:
        for forged in [
            {"csrf_token": ""},
            {"csrf_token": strangers_token},
            {"headers": {"Sec-Fetch-Site": "same-site"}},
        ]:
            browser.open(path)
            assert browser.submit(**fields, **forged).status_code == 403, path
    assert browser.is_signed_in()
    assert refusal(app.poll(device)) == "authorization_pending"


def test_consent_shown_to_one_person_is_not_given_for_another(server, app, browser):
    server.person("other@example.com", password=PASSWORD)
    consent = browser.open(app.link())
    browser.sign_in("other@example.com")
    browser.page = consent
    assert browser.submit(answer="allow").status_code == 403


def test_signing_out_ends_the_session_and_keeps_the_flow(server, app, browser):
    copied = Browser(server)
    copied.cookies = dict(browser.cookies)
    browser.open(app.link())
    assert "<h1>Sign in" in browser.submit(form=1).text
    assert not copied.is_signed_in()
    assert "Test app" in browser.submit(email=EMAIL, password=PASSWORD).text


def test_a_waiting_tab_carries_on_after_signing_in_in_another(server, app):
    server.person(EMAIL, password=PASSWORD)
    browser = Browser(server)
    waiting = browser.open(app.link())
    browser.sign_in()
    browser.open(str(waiting.url))
    assert "Test app" in browser.follow(f"Continue as {EMAIL}").text


def test_next_never_leaves_the_server(server, browser):
    for target in ("https://site.test", "//site.test", "/\\site.test", "/\t/site.test", "/\0"):
        browser.open(f"/sign-in?next={quote(target)}")
        assert 'href="/">Continue as' in browser.page.text
        assert browser.submit(email=EMAIL, password=PASSWORD).url == f"{server.url}/"


def test_headers_cookies_and_escaping(server, browser):
    page = Browser(server).open("/sign-in")
    assert re.fullmatch(r"__Host-\w+=[\w-]+; HttpOnly; Path=/; SameSite=lax; Secure", page.headers["set-cookie"])
    assert "form-action 'self'" in page.headers["content-security-policy"]

    page = browser.open(App(server, client_name="<b>Bold\u202e</b>").link())
    assert "&lt;b&gt;Bold &lt;/b&gt;" in page.text and "<b>" not in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert (page.headers["x-frame-options"], page.headers["referrer-policy"]) == ("DENY", "same-origin")


@pytest.mark.slow
def test_with_no_mail_the_operator_prints_a_reset_link(start_server, user):
    server = start_server()
    browser = Browser(server)
    assert "memstore invite" in browser.open("/sign-up").text
    assert "memstore reset-link" in browser.open("/reset").text

    def reset_link(account, expect=0):
        return user.run("reset-link", account, "--database", server.config.database, expect=expect)

    assert "no database" in user.run("reset-link", EMAIL, "--database", "mistyped.db", expect=1).stderr
    assert "No account" in reset_link(EMAIL, expect=1).stderr
    invited = people.create_unverified(server.db, EMAIL, PASSWORD)
    assert who(server, choose(server, reset_link(EMAIL).stdout.strip(), NEW_PASSWORD)) == invited

    owner = server.person(EMAIL, org="acme")
    choices = reset_link(EMAIL, expect=1).stderr
    assert invited.id in choices and owner.id in choices and "acme" in choices
    assert who(server, choose(server, reset_link(owner.id).stdout.strip(), PASSWORD)).id == owner.id
