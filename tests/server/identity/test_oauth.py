"""The OAuth server's protocol and its refusals."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest
from authlib.oauth2.rfc8414 import AuthorizationServerMetadata

from setup_cli.server.identity import clients, devices, expiry, redirects, tokens
from tests.server.harness import in_process
from tests.server.identity.parties import (
    EMAIL,
    PASSWORD,
    REDIRECT,
    VERIFIER,
    App,
    Browser,
    is_accepted,
    query,
    refusal,
)


def test_discovery_names_the_public_url_whatever_the_host_header(server):
    def document(name):
        return server.get(f"/.well-known/{name}", headers={"Host": "other.test"}).json()

    resource = document("oauth-protected-resource/mcp")
    assert resource == document("oauth-protected-resource")
    assert (resource["resource"], resource["authorization_servers"]) == (f"{server.url}/mcp", [server.url])
    metadata = AuthorizationServerMetadata(document("oauth-authorization-server"))
    metadata.validate()
    assert (metadata["issuer"], metadata["code_challenge_methods_supported"]) == (server.url, ["S256"])


def test_code_flow_from_a_browser_that_is_not_signed_in(server, app):
    person = server.person(EMAIL, password=PASSWORD)
    browser = Browser(server)
    browser.open(app.link(resource=server.config.resource, scope="memory offline_access openid"))
    consent = browser.submit(email=" Dev@Example.com", password=PASSWORD).text
    assert "Test app" in consent and "127.0.0.1:4242" in consent and EMAIL in consent

    location = browser.submit(answer="allow").headers["location"]
    answer = query(location)
    assert location.startswith(f"{REDIRECT}?")
    assert (answer["state"], answer["iss"]) == ("a state&more", server.url)

    reply = app.exchange(answer["code"], resource=server.config.resource)
    assert reply.headers["cache-control"] == "no-store"
    assert tokens.person_for_token(server.db, server.config, reply.json()["access_token"]).id == person.id
    assert not is_accepted(server, {"access_token": reply.json()["refresh_token"]})


def test_only_a_posted_allow_gives_a_code(server, app, browser):
    assert browser.open(app.link(answer="allow")).status_code == 200
    answer = query(browser.submit(answer="deny").headers["location"])
    assert (answer["error"], answer["state"], answer["iss"]) == ("access_denied", "a state&more", server.url)
    assert "code" not in answer


def test_a_faulty_request_goes_back_to_a_loopback_client(server, app):
    for changes, error in [
        ({"code_challenge": None, "code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.test/mcp"}, "invalid_target"),
    ]:
        answer = query(server.get(app.link(**changes)).headers["location"])
        assert (answer["error"], answer["iss"]) == (error, server.url), changes


def test_nothing_is_redirected_to_a_site_without_a_click(server, app, browser):
    site = App(server, redirect_uris=["https://site.test/back"])
    for link in [
        site.link(redirect_uri="https://site.test/back", code_challenge_method="plain"),
        site.link(redirect_uri="https://site.test/back", response_type='"é'),
        site.link(redirect_uri="https://site.test/other"),
        app.link(redirect_uri="http://[broken"),
        app.link(client_id="unknown"),
        app.link(client_id="\0"),
        app.link(state="x" * 5000),
        app.link() + "&redirect_uri=https://site.test/back",
        "/oauth/authorize",
    ]:
        page = browser.open(link)
        assert page.status_code == 400 and "does not work" in page.text, link


@pytest.mark.parametrize(
    ("registered", "asked", "expected"),
    [
        ("http://127.0.0.1/callback/x", "http://127.0.0.1:50123/callback/x", True),
        ("http://localhost:8787/callback", "http://localhost:1/callback", True),
        ("http://[::1]/cb", "http://[::1]:9/cb", True),
        ("cursor://anysphere.cursor-mcp/oauth/callback", "cursor://anysphere.cursor-mcp/oauth/callback", True),
        ("http://127.0.0.1/cb", "http://127.0.0.1:9/cb/more", False),
        ("http://127.0.0.1/cb", "http://127.0.0.1:9/cb?more", False),
        ("http://127.0.0.1/cb", "http://127.0.0.1:9/cb#more", False),
        ("http://127.0.0.1/cb", "http://site.test\\@127.0.0.1/cb", False),
        ("http://127.0.0.1/cb", "http://127.0.0.1:9@site.test/cb", False),
        ("http://127.0.0.1/cb", "http://127.0.0.1:port/cb", False),
        ("https://site.test/cb", "https://site.test:8443/cb", False),
    ],
)
def test_redirect_matching(registered, asked, expected):
    assert redirects.is_allowed(registered)
    assert redirects.matches(registered, asked) is expected


def test_registration_refusals(server):
    def refused(**body):
        return refusal(server.post("/oauth/register", json={"redirect_uris": [REDIRECT], **body}))

    for uri in [
        "http://site.test/",
        "JavaScript:alert(1)",
        "data:,x",
        "/path",
        "https://a@b.test/",
        "https://b.test/#x",
    ]:
        assert refused(redirect_uris=[uri]) == "invalid_redirect_uri", uri
    assert refused(redirect_uris=[]) == "invalid_redirect_uri"
    assert refused(redirect_uris=[REDIRECT] * 11) == "invalid_client_metadata"
    assert refused(grant_types=["client_credentials"]) == "invalid_client_metadata"
    assert refused(token_endpoint_auth_method="private_key_jwt") == "invalid_client_metadata"
    assert refused(logo_uri="x" * 20_000) == "invalid_request"
    assert refusal(server.post("/oauth/register", content=b"\xff[")) == "invalid_client_metadata"


def test_registration_is_bounded_and_keeps_approved_clients(server, app, browser, wait, monkeypatch):
    monkeypatch.setattr(clients, "MOST_UNUSED", 2)
    app.tokens(browser)
    newcomers = []
    for _ in range(3):
        wait(1)
        newcomers.append(App(server).id)
    assert {row[0] for row in server.db.execute("SELECT id FROM oauth_clients")} == {app.id, *newcomers[1:]}
    replies = [server.post("/oauth/register", json={}) for _ in range(117)]
    assert [reply.status_code for reply in replies[-2:]] == [400, 429]


def test_a_client_with_a_secret_needs_it_and_pkce(server, browser):
    back = "https://chatgpt.com/connector_platform_oauth_redirect"
    app = App(server, redirect_uris=[back], token_endpoint_auth_method="client_secret_post")
    secret = app.registration["client_secret"]
    assert browser.open(app.link(redirect_uri=back, code_challenge=None, code_challenge_method=None)).status_code == 400
    code = app.code(browser, redirect_uri=back)
    assert refusal(app.exchange(code, redirect_uri=back)) == "invalid_client"
    assert refusal(app.exchange(code, redirect_uri=back, client_secret="wrong")) == "invalid_client"
    first = app.exchange(code, redirect_uri=back, client_secret=secret).json()
    form = {"grant_type": "refresh_token", "refresh_token": first["refresh_token"]}
    assert is_accepted(server, server.post("/oauth/token", data=form, auth=(app.id, secret)).json())


def test_a_code_needs_its_client_verifier_redirect_and_resource(server, app, browser):
    code = app.code(browser)
    assert refusal(App(server).exchange(code)) == "invalid_grant"
    assert refusal(app.exchange(code, code_verifier="w" * 43)) == "invalid_grant"
    assert refusal(app.exchange(code, code_verifier="")) == "invalid_request"
    assert refusal(app.exchange(code, code_verifier=["w" * 43, VERIFIER])) == "invalid_request"
    assert refusal(app.exchange(code, redirect_uri="http://127.0.0.1:1/callback")) == "invalid_grant"
    assert refusal(app.exchange(code, resource="https://other.test/mcp")) == "invalid_target"
    assert refusal(app.post("token", grant_type='pass"wörd')) == "unsupported_grant_type"
    assert refusal(server.post("/oauth/token", content=b"\xff\0")) == "unsupported_grant_type"
    assert is_accepted(server, app.exchange(code, resource=f"{server.url}/").json())


def test_a_code_used_twice_ends_its_tokens(server, app, browser):
    code = app.code(browser)
    issued = app.exchange(code).json()
    assert refusal(app.exchange(code, code_verifier="w" * 43)) == "invalid_grant"
    assert is_accepted(server, issued)
    assert refusal(app.exchange(code)) == "invalid_grant"
    assert not is_accepted(server, issued)


def test_everything_expires_and_is_cleared(server, app, browser, wait):
    code, issued = app.code(browser), app.tokens(browser)
    app.post("device")
    wait(tokens.ACCESS_SECONDS)
    assert refusal(app.exchange(code)) == "invalid_grant"
    assert not is_accepted(server, issued)
    renewed = app.refresh(issued).json()
    assert is_accepted(server, renewed)
    wait(tokens.REFRESH_SECONDS)
    assert refusal(app.refresh(renewed)) == "invalid_grant"
    assert not browser.is_signed_in()
    wait(clients.USED_SECONDS)
    App(server)
    for table, left in {"clients": 1, "tokens": 0, "grants": 0, "devices": 0}.items():
        assert server.db.execute(f"SELECT count(*) FROM oauth_{table}") == [(left,)]
    assert server.db.execute("SELECT hash FROM browser_sessions") == []


@pytest.mark.parametrize("delay", [tokens.GRACE_SECONDS + 1, 30 * expiry.DAY])
def test_a_lost_refresh_reply_can_be_asked_for_again(server, app, browser, wait, delay):
    first = app.tokens(browser)
    lost = app.refresh(first).json()
    assert is_accepted(server, first)
    wait(delay)
    again = app.refresh(first, scope="memory offline_access").json()
    assert len({first["refresh_token"], lost["refresh_token"], again["refresh_token"]}) == 3
    wait(expiry.DAY)
    assert is_accepted(server, app.refresh(again).json())


def test_a_refresh_that_was_raced_has_a_moment_s_grace(server, app, browser, wait):
    first = app.tokens(browser)
    assert is_accepted(server, app.refresh(first).json())
    wait(tokens.GRACE_SECONDS)
    assert is_accepted(server, app.refresh(first).json())


@pytest.mark.parametrize("reuse", ["late", "two behind", "the other branch"])
def test_reuse_of_a_refresh_token_ends_its_family_only(server, app, browser, wait, reuse):
    other_family, first = app.tokens(browser), app.tokens(browser)
    newest = app.refresh(first).json()
    reused = app.refresh(first).json() if reuse == "the other branch" else first
    if reuse != "late":
        newest = app.refresh(newest).json()
    if reuse != "two behind":
        wait(tokens.GRACE_SECONDS + 1)
    assert is_accepted(server, newest)
    assert refusal(app.refresh(reused)) == "invalid_grant"
    assert not is_accepted(server, newest)
    assert refusal(app.refresh(newest)) == "invalid_grant"
    assert is_accepted(server, other_family)


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revocation(server, app, browser, kind):
    issued = app.tokens(browser)
    stranger = App(server)
    assert refusal(stranger.post("revoke", token=issued[kind])) == refusal(stranger.refresh(issued)) == "invalid_grant"
    assert is_accepted(server, issued)
    for _ in range(2):
        assert app.post("revoke", token=issued[kind], token_type_hint="refresh_token").status_code == 200
    assert not is_accepted(server, issued)
    assert refusal(app.refresh(issued)) == "invalid_grant"


def test_tokens_are_bound_to_the_resource(server, app, browser):
    issued = app.tokens(browser)
    with in_process(server.config.database, public_url="https://other.test") as app.server:
        assert not is_accepted(app.server, issued)
        assert refusal(app.refresh(issued)) == "invalid_grant"


def test_device_flow(server, app, browser, wait):
    device = app.post("device", resource=server.config.resource).json()
    assert refusal(app.poll(device)) == "authorization_pending"
    assert refusal(app.poll(device)) == "slow_down"
    browser.open(device["verification_uri_complete"])
    wait(device["interval"])
    assert refusal(app.poll(device)) == "authorization_pending"

    typed = device["user_code"].lower().replace("-", " ")
    assert device["user_code"] in browser.open(device["verification_uri"], params={"user_code": typed}).text
    assert "is signed in" in browser.submit(answer="allow").text
    assert "wrong, used or expired" in browser.open(device["verification_uri_complete"]).text
    assert refusal(App(server).poll(device)) == "invalid_grant"
    issued = app.poll(device).json()
    assert is_accepted(server, issued) and is_accepted(server, app.refresh(issued).json())
    assert refusal(app.poll(device)) == "invalid_grant"


def test_device_refusals(server, app, browser, wait):
    assert refusal(App(server, grant_types=["authorization_code"]).post("device")) == "unauthorized_client"
    assert refusal(app.post("device", resource="https://other.test")) == "invalid_target"
    denied, late = app.post("device").json(), app.post("device").json()
    browser.open(denied["verification_uri_complete"])
    browser.submit(answer="deny")
    assert refusal(app.poll(denied)) == "access_denied"
    browser.open(late["verification_uri_complete"])
    wait(devices.SECONDS)
    assert browser.submit(answer="allow").status_code == 400
    assert refusal(app.poll(late)) == "expired_token"
    guesses = [browser.open("/device?user_code=BBBB-BBBB") for _ in range(17)]
    assert [page.status_code for page in guesses[-2:]] == [400, 429]


def test_two_replicas_share_a_flow_and_redeem_each_code_once(server, app, browser):
    with in_process(server.config.database) as replica, ThreadPoolExecutor(8) as pool:
        twin = copy(app)
        twin.server = replica

        def at_once(ask):
            return sorted(pool.map(lambda client: ask(client).status_code, [app, twin] * 4))

        browser.open(app.link())
        browser.server = replica
        code = query(browser.submit(answer="allow").headers["location"])["code"]
        assert at_once(lambda client: client.exchange(code)) == [200] + [400] * 7

        device = app.post("device").json()
        browser.open(device["verification_uri_complete"])
        browser.submit(answer="allow")
        assert at_once(lambda client: client.poll(device)) == [200] + [400] * 7

        issued = app.tokens(browser)
        assert at_once(lambda client: client.refresh(issued)) == [200] * 8


def test_no_secret_is_stored_or_logged(start_server, tmp_path, caplog):
    caplog.set_level("DEBUG")
    server = start_server()
    server.person(EMAIL, password=PASSWORD)
    browser, app = Browser(server), App(server)
    browser.sign_in()
    code, device = app.code(browser), app.post("device").json()
    issued = app.exchange(code).json()
    secrets = [PASSWORD, code, issued["access_token"], issued["refresh_token"], *browser.cookies.values()]
    secrets += [device["device_code"], App(server, token_endpoint_auth_method=None).registration["client_secret"]]
    kept = b"".join(file.read_bytes() for file in tmp_path.glob("server.db*")).decode("latin-1") + caplog.text
    assert EMAIL in kept and "$argon2id$" in kept
    assert [secret for secret in secrets if secret in kept] == []
