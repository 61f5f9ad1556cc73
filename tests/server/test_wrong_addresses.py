"""A refusal is a page in a browser, and JSON for a program."""

import pytest

from tests.server.identity.parties import EMAIL, PASSWORD, Browser

BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
WRONG = [
    ("GET", "/signin", 404),
    ("GET", "/device/", 404),
    ("GET", "/invitations/", 404),
    ("GET", "/<b>bold</b>?q=<b>", 404),
    ("GET", "/oauth/token", 404),
    ("POST", "/", 404),
    ("PUT", "/sign-in", 404),
    ("GET", "/install/old/memstore.whl", 404),
    ("GET", "/mcp", 401),
    ("GET", "/api/me", 401),
]


def is_a_page(reply):
    return "<h1>" in reply.text and "frame-ancestors" in reply.headers["content-security-policy"]


@pytest.mark.parametrize(("method", "path", "status"), WRONG)
def test_a_wrong_address_or_method(start_server, method, path, status):
    server = start_server()
    page = server.request(method, path, headers=BROWSER)
    assert page.status_code == status and is_a_page(page)
    assert 'href="/">Go to the start page' in page.text and "<b>" not in page.text
    for accept in ("*/*", "application/json, text/event-stream", "application/json, text/html"):
        reply = server.request(method, path, headers={"Accept": accept})
        assert (reply.status_code, set(reply.json())) == (status, {"error", "message"})


def test_the_limits_at_the_front_door(start_server):
    server = start_server(requests_per_minute=1, max_body_bytes=100)
    large, late = server.post("/sign-in", content="x" * 101, headers=BROWSER), server.get("/", headers=BROWSER)
    assert (large.status_code, late.status_code) == (413, 429)
    assert is_a_page(large) and is_a_page(late) and int(late.headers["retry-after"]) > 0


def test_a_fault_of_the_server(start_server):
    server = start_server()
    server.db.execute("DROP TABLE browser_sessions")
    page = server.get("/", headers=BROWSER)
    assert page.status_code >= 500 and is_a_page(page) and "browser_sessions" not in page.text


def test_an_expired_sign_out_form_leads_back_to_a_page(start_server):
    server = start_server()
    server.person(EMAIL, password=PASSWORD)
    browser = Browser(server)
    browser.sign_in()
    assert "has expired" in browser.submit(csrf_token="stale").text
    assert "You are signed in" in browser.follow("Load it again").text
