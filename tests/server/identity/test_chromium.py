"""`memstore join` and the pages, in headless Chromium with JavaScript off.

Each page is saved under the test's tmp_path, in screenshots/: light on a desktop, and dark on a phone.
"""

import re
import shutil
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE, STDOUT, Popen

import pytest
from playwright.sync_api import sync_playwright

from tests.postgres import free_port
from tests.rig import provider as rig_provider
from tests.server.identity.parties import EMAIL, PASSWORD
from tests.support import User

pytestmark = pytest.mark.real


class Visitor:
    def __init__(self, chromium, folder):
        self.folder = folder
        self.page = chromium.new_context(java_script_enabled=False).new_page()
        self.page.set_default_timeout(60_000)
        self.blocked = []
        self.page.on("console", lambda said: "Content Security Policy" in said.text and self.blocked.append(said.text))

    def sees(self, heading, saved_as=None):
        self.page.get_by_role("heading", name=heading).wait_for()
        name = re.sub(r"\W+", "-", (saved_as or heading).lower()) + (
            "-error" if self.page.get_by_role("alert").count() else ""
        )
        for scheme, width in (("dark", 360), ("light", 720)):
            self.page.emulate_media(color_scheme=scheme)
            self.page.set_viewport_size({"width": width, "height": 680})
            picture = self.page.screenshot(path=self.folder / f"{name}-{scheme}.png", full_page=True)
            assert int.from_bytes(picture[16:20]) == width, "the page scrolls sideways"
        assert self.blocked == []

    def submits(self, button, **fields):
        for label, value in fields.items():
            self.page.get_by_label(label).fill(value)
        self.page.get_by_role("button", name=button).click()

    def follows(self, link):
        self.page.get_by_role("link", name=link).click()


@pytest.fixture
def new_visitor(tmp_path):
    program = shutil.which("chromium")
    assert program, "Install Debian's chromium."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        yield lambda: Visitor(chromium, tmp_path / "screenshots")


@contextmanager
def joining(user, server, *options, expect=0):
    """Yields what `memstore join` has printed by the time that it waits. The rest is appended afterwards."""
    argv = [user.program, "join", server.url, "--yes", *options]
    env = {**user.env, "BROWSER": "true"}
    with Popen(argv, cwd=user.repo, env=env, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, encoding="utf-8") as process:
        try:
            said = []
            while not said or "Waiting" not in said[-1]:
                said.append(process.stdout.readline())
                assert said[-1], "".join(said)
            yield said
            assert process.wait(60) == expect, process.stdout.read()
            said.append(process.stdout.read())
        finally:
            process.kill()


def link_in(said):
    return re.search(r"http://\S+", "".join(said))[0]


def test_a_newcomer_signs_up_asks_to_join_and_is_approved(start_server, mailbox, new_visitor, user):
    server = start_server(live=True, **mailbox.settings)
    server.person("admin@example.com", org="acme", admin=True, password=PASSWORD)
    newcomer, admin = new_visitor(), new_visitor()
    with joining(user, server, "--org", "acme", expect=1) as said:
        newcomer.page.goto(link_in(said))
        newcomer.submits("Sign in", email=EMAIL, password=PASSWORD)
        newcomer.sees("Sign in")
        newcomer.follows("Create an account")
        newcomer.sees("Create an account")
        newcomer.submits("Email me a link", email=EMAIL)
        newcomer.sees("Check your email")
        newcomer.page.goto(mailbox.link(EMAIL))
        newcomer.sees("Choose a password")
        newcomer.submits("Create account", password=PASSWORD)
        newcomer.sees("to use your memory?")
        newcomer.submits("Allow")
        newcomer.sees("Approved")
    assert "asked to join acme" in said[-1]

    admin.page.goto(mailbox.link("admin@example.com"))
    admin.follows("Forgot your password?")
    admin.sees("Reset your password")
    admin.submits("Email me a link", email="admin@example.com")
    admin.sees("Check your email")
    admin.page.goto(mailbox.link("admin@example.com"))
    admin.sees("Choose a new password")
    admin.submits("Change password", password="another long password")
    admin.sees("acme")
    admin.submits("Approve")
    admin.sees("Approved", saved_as="request approved")
    assert "You are in acme" in user.run("login").stderr


def test_with_no_mail_an_invited_person_joins_by_device_code(live_server, new_visitor, user, tmp_path):
    live_server.org("acme")
    operator = User(tmp_path, tmp_path / "operator")
    invited = operator.run("invite", "--org", "acme", "--email", EMAIL, "--database", live_server.config.database)
    visitor = new_visitor()
    visitor.page.goto(f"{live_server.url}/sign-up")
    visitor.sees("account")
    visitor.page.goto(invited.stdout.strip())
    visitor.sees("Join acme")
    visitor.submits("join", password=PASSWORD)
    visitor.sees("in acme")

    with joining(user, live_server, expect=1) as said:
        visitor.page.goto(link_in(said))
        visitor.submits("Deny")
    assert "denied" in said[-1]

    with joining(user, live_server, "--device") as said:
        visitor.page.goto(f"{live_server.url}/device")
        visitor.submits("Continue", code="wrong")
        visitor.sees("Connect a device")
        visitor.submits("Continue", code=re.search(r"[A-Z]{4}-[A-Z]{4}", "".join(said))[0].lower())
        visitor.sees("your memory")
        visitor.submits("Allow")
        visitor.sees("Your device is signed in")
    assert "You are in acme" in said[-1]
    visitor.page.goto(live_server.url)
    visitor.sees("You are signed in")


def test_joining_through_an_openid_provider(start_server, new_visitor, user):
    port = free_port()
    client = {"client_id": "team", "client_secret": "test", "redirect_uris": [f"http://127.0.0.1:{port}/oidc/callback"]}
    with rig_provider.running(client) as provider:
        settings = {"oidc_client_id": "team", "oidc_client_secret": "test", "oidc_name": "Google"}
        server = start_server(live=True, port=port, oidc_issuer=provider.issuer, **settings)
        server.person(EMAIL, org="acme")
        visitor = new_visitor()
        # The provider's own pages ask for a web font.
        visitor.page.route(re.compile("^https:"), lambda route: route.abort())
        with joining(user, server) as said:
            visitor.page.goto(link_in(said))
            visitor.sees("Sign in")
            visitor.follows("Continue with Google")
            visitor.page.fill("[name=login]", "dev")
            visitor.page.fill("[name=password]", "any")
            visitor.submits("Sign-in")
            visitor.submits("Continue")
            visitor.submits("Allow")
    assert EMAIL in said[-1] and "You are in acme" in said[-1]
