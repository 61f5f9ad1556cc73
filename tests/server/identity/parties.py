"""The two parties to a sign-in, as in-process stand-ins: a person's browser and an OAuth client."""

import html
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge

EMAIL = "dev@example.com"
PASSWORD = "correct horse battery"
VERIFIER = "v" * 43
REDIRECT = "http://127.0.0.1:4242/callback"
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


def query(url):
    return dict(parse_qsl(urlsplit(str(url)).query))


def is_accepted(server, tokens):
    return server.get("/api/me", headers={"Authorization": f"Bearer {tokens['access_token']}"}).status_code == 200


def refusal(response):
    assert response.status_code in (400, 401, 413), response.text
    return response.json()["error"]


class Browser:
    """Has its own cookies, and follows redirects until one leaves the server."""

    def __init__(self, server):
        self.server = server
        self.cookies = {}
        self.page = None

    def open(self, url, method="GET", headers=None, **options):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        self.page = self.server.request(method, url, headers={"Cookie": cookie, **(headers or {})}, **options)
        for header in self.page.headers.get_list("set-cookie"):
            name, _, value = header.partition(";")[0].partition("=")
            self.cookies[name] = value
        location = self.page.headers.get("location", "")
        return self.open(location) if location.startswith("/") else self.page

    def submit(self, form=0, headers=None, **fields):
        pattern = r'<form method="post" action="(.*?)">\s*<input type="hidden" name="csrf_token" value="(.*?)">'
        action, token = re.findall(pattern, self.page.text)[form]
        return self.open(html.unescape(action), "POST", headers, data={"csrf_token": token, **fields})

    def follow(self, label):
        return self.open(html.unescape(re.search(rf'href="([^"]*)">{re.escape(label)}', self.page.text)[1]))

    def sign_in(self, email=EMAIL, password=PASSWORD):
        self.open("/sign-in")
        return self.submit(email=email, password=password)

    def is_signed_in(self):
        return "You are signed in" in self.open("/").text


class App:
    def __init__(self, server, **metadata):
        self.server = server
        response = server.post(
            "/oauth/register",
            json={
                "client_name": "Test app",
                "redirect_uris": ["http://127.0.0.1/callback"],
                "grant_types": ["authorization_code", "refresh_token", DEVICE_GRANT],
                "token_endpoint_auth_method": "none",
                **metadata,
            },
        )
        assert response.status_code == 201, response.text
        self.registration = response.json()
        self.id = self.registration["client_id"]

    def link(self, **changes):
        fields = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": REDIRECT,
            "state": "a state&more",
            "code_challenge": create_s256_code_challenge(VERIFIER),
            "code_challenge_method": "S256",
            **changes,
        }
        return "/oauth/authorize?" + urlencode({name: value for name, value in fields.items() if value is not None})

    def code(self, browser, **changes):
        browser.open(self.link(**changes))
        return query(browser.submit(answer="allow").headers["location"])["code"]

    def post(self, endpoint, **fields):
        return self.server.post(f"/oauth/{endpoint}", data={"client_id": self.id, **fields})

    def exchange(self, code, **changes):
        fields = {"code": code, "redirect_uri": REDIRECT, "code_verifier": VERIFIER, **changes}
        return self.post("token", grant_type="authorization_code", **fields)

    def tokens(self, browser):
        return self.exchange(self.code(browser)).json()

    def refresh(self, tokens, **changes):
        return self.post("token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def poll(self, device):
        return self.post("token", grant_type=DEVICE_GRANT, device_code=device["device_code"])
