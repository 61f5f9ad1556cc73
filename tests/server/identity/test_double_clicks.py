"""Every form, sent twice. The browser shows the second answer, and may or may not have seen the first."""

import copy
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from setup_cli.auth.listener import Listener
from setup_cli.server.identity import people
from setup_cli.server.orgs import members
from setup_cli.server.orgs.admin import OPERATOR, OrgAdmin
from setup_cli.server.pages import double_clicks
from tests.server.identity.parties import EMAIL, PASSWORD, Browser, is_accepted, query, refusal

NEWCOMER = "new@example.com"


@pytest.fixture
def server(start_server, database_location, mailbox):
    return start_server(database=database_location, **mailbox.settings)


def twin(browser):
    other = copy.copy(browser)
    other.cookies = dict(browser.cookies)
    return other


@pytest.fixture(params=["first answer dropped", "first cookie kept", "at once"])
def twice(request):
    def click(browser, **fields):
        if request.param == "at once":
            with ThreadPoolExecutor(4) as pool:
                pages = list(pool.map(lambda one: one.submit(**fields), [*(twin(browser) for _ in range(3)), browser]))
        else:
            first = twin(browser)
            pages = [first.submit(**fields)]
            if request.param == "first cookie kept":
                browser.cookies = first.cookies
            pages.append(browser.submit(**fields))
        assert all(page.status_code < 400 for page in pages), [page.text[-500:] for page in pages]
        return browser.page

    return click


def test_signing_up_changing_the_password_and_signing_out_and_in(server, mailbox, twice):
    browser = Browser(server)
    for mails, path in enumerate(("/sign-up", "/reset"), 1):
        browser.open(path)
        assert "Check your email" in twice(browser, email=EMAIL).text
        assert len(mailbox.messages) == mails
        browser.open(mailbox.link(EMAIL))
        assert "You are signed in" in twice(browser, password=f"{PASSWORD} {mails}").text
    for _ in range(2):
        assert "You are signed in" not in twice(browser).text
        browser.open("/sign-in")
        assert "You are signed in" in twice(browser, email=EMAIL, password=f"{PASSWORD} 2").text
    assert len(server.db.execute("SELECT 1 FROM browser_sessions")) == 1


def test_accepting_invitations(server, mailbox, twice):
    browser = Browser(server)
    for org, fields in (("acme", {"password": PASSWORD}), ("globex", {})):
        server.org(org)
        OrgAdmin(server.state, org, OPERATOR).invite(EMAIL, "member")
        browser.open(mailbox.link(EMAIL))
        assert f"You are in {org}" in twice(browser, **fields).text
    assert len(people.with_address(server.db, EMAIL)) == 1


@pytest.mark.slow_cases
@pytest.mark.parametrize(("answer", "heading", "mails"), [("approve", "Approved", 1), ("deny", "Denied", 0)])
def test_answering_a_request(server, browser, mailbox, twice, answer, heading, mails):
    server.person(EMAIL, org="acme", admin=True)
    newcomer = server.person(NEWCOMER)
    server.post("/api/orgs/acme/requests", newcomer)
    browser.open(mailbox.link(EMAIL))
    assert f"<h1>{heading}" in twice(browser, answer=answer).text
    assert len(mailbox.to(NEWCOMER)) == len(members.roles_of(server.db, newcomer.id)) == mails


def test_answering_a_device(server, app, browser, twice):
    allowed, denied = app.post("device").json(), app.post("device").json()
    browser.open(allowed["verification_uri_complete"])
    assert "is signed in" in twice(browser, answer="allow").text
    browser.open(denied["verification_uri_complete"])
    assert "Access denied" in twice(browser, answer="deny").text
    assert is_accepted(server, app.poll(allowed).json()) and refusal(app.poll(denied)) == "access_denied"


def test_an_app_is_never_sent_one_code_twice(server, app, browser):
    browser.open(app.link())
    codes = [query(twin(browser).submit(answer="allow").headers["location"])["code"] for _ in range(2)]
    issued = [app.exchange(code).json() for code in codes]
    assert all(is_accepted(server, each) for each in issued)
    assert "<h1>Approved" in browser.submit(answer="allow").text


def test_a_used_link_serves_no_other_browser_or_password_and_not_for_long(server, mailbox, wait):
    browser, other = Browser(server), Browser(server)
    browser.open("/sign-up")
    browser.submit(email=EMAIL)
    for each in (browser, other):
        each.open(mailbox.link(EMAIL))
    first = twin(browser)
    first.submit(password=PASSWORD)
    stored = str(server.db.execute("SELECT * FROM page_answers"))
    assert not any(secret in stored for secret in (*first.cookies.values(), PASSWORD))

    assert twin(other).submit(password=PASSWORD).status_code == 400
    other.page = browser.page
    assert other.submit(password=PASSWORD).status_code == 403
    assert twin(browser).submit(password="another long password").status_code == 400
    wait(double_clicks.SECONDS)
    assert browser.submit(password=PASSWORD).status_code == 400
    assert not browser.is_signed_in() and not other.is_signed_in()


def test_a_form_that_failed_is_really_tried_again(server, mailbox):
    browser = Browser(server)
    browser.open("/reset")
    mailbox.refused.add(EMAIL)
    assert twin(browser).submit(email=EMAIL).status_code == 502
    mailbox.refused.clear()
    assert "Check your email" in browser.submit(email=EMAIL).text and mailbox.to(EMAIL)


def test_the_terminals_port_stays_open_for_the_second_click():
    with Listener() as listener:
        url = f"{listener.redirect_uri}?state={listener.state}"
        httpx.get(f"{url}&code=first", trust_env=False)
        assert listener.replies.get()["code"] == "first"
    assert "<h1>Approved" in httpx.get(f"{url}&error=access_denied", trust_env=False).text
    assert httpx.get(listener.redirect_uri.replace("callback", "shown"), trust_env=False).status_code == 204
