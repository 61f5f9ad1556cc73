"""`memstore join` and the pages, in headless Chromium with JavaScript off.

Each page is saved under the test's tmp_path, in screenshots/: light on a desktop, and dark on a phone.
"""

import asyncio
import re
import shutil
import threading
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE, STDOUT, Popen

import pytest
from playwright.sync_api import sync_playwright

from setup_cli.server.pages import double_clicks
from tests.postgres import free_port
from tests.rig import provider as rig_provider
from tests.server.harness import listening
from tests.server.identity.parties import EMAIL, PASSWORD
from tests.server.mailbox import secured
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

    def clicks_twice(self, button, held, **fields):
        """The second click comes when the server has acted on the first, and before the browser has its answer."""
        for label, value in fields.items():
            self.page.get_by_label(label).fill(value)
        box = self.page.get_by_role("button", name=button).bounding_box()
        point = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        held.arm()
        self.page.mouse.click(*point)
        assert held.has_acted.wait(60)
        self.page.mouse.click(*point)
        assert held.has_repeated.wait(60)

    def follows(self, link):
        self.page.get_by_role("link", name=link).click()


@pytest.fixture
def new_visitor(tmp_path):
    program = shutil.which("chromium")
    assert program, "Install Debian's chromium."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        yield lambda: Visitor(chromium, tmp_path / "screenshots")


class HeldAnswer:
    """Once armed, it keeps a form's answer from the browser until the form comes again."""

    def __init__(self, once):
        self._once = once
        self.has_acted = self.has_repeated = None

    def arm(self):
        self.has_acted, self.has_repeated = threading.Event(), threading.Event()

    async def once(self, *arguments):
        has_acted, has_repeated = self.has_acted, self.has_repeated
        response = await self._once(*arguments)
        if has_acted and not has_acted.is_set():
            has_acted.set()
            await asyncio.to_thread(has_repeated.wait, 60)
        elif has_repeated:
            has_repeated.set()
        return response


@pytest.fixture
def held(monkeypatch):
    held = HeldAnswer(double_clicks.once)
    monkeypatch.setattr(double_clicks, "once", held.once)
    return held


@pytest.fixture
def mailbox(authority):
    """It takes mail only over STARTTLS, and after a login."""
    with secured("starttls", authority) as mailbox:
        mailbox.settings |= {"smtp_security": "starttls", "smtp_user": "me", "smtp_password": "sesame"}
        yield mailbox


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
        server.invited(EMAIL, "acme", PASSWORD)
        server.invited(EMAIL, "rival", "what a stranger chose")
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
            visitor.sees("the account is yours")
            visitor.page.get_by_label("I never joined rival").check()
            visitor.submits("Continue")
            visitor.submits("Allow")
    assert EMAIL in said[-1] and "You are in acme" in said[-1]


def test_every_button_clicked_twice(start_server, mailbox, new_visitor, held, user):
    server = start_server(live=True, **mailbox.settings)
    server.person("admin@example.com", org="acme", admin=True)
    newcomer, admin = new_visitor(), new_visitor()
    with joining(user, server, "--org", "acme", expect=1) as said:
        newcomer.page.goto(link_in(said))
        newcomer.follows("Create an account")
        newcomer.sees("Create an account")
        newcomer.clicks_twice("Email me a link", held, email=EMAIL)
        newcomer.sees("Check your email")
        newcomer.page.goto(mailbox.link(EMAIL))
        newcomer.clicks_twice("Create account", held, password=PASSWORD)
        newcomer.sees("to use your memory?")
        newcomer.clicks_twice("Allow", held)
        newcomer.sees("Approved")
    assert "asked to join acme" in said[-1] and len(mailbox.to(EMAIL)) == 1

    admin.page.goto(mailbox.link("admin@example.com"))
    admin.follows("Forgot your password?")
    admin.submits("Email me a link", email="admin@example.com")
    admin.sees("Check your email")
    admin.page.goto(mailbox.link("admin@example.com"))
    admin.clicks_twice("Change password", held, password=PASSWORD)
    admin.sees("acme")
    admin.clicks_twice("Approve", held)
    admin.sees("Approved")

    user.run("logout")
    with joining(user, server, "--device") as said:
        newcomer.page.goto(link_in(said))
        newcomer.clicks_twice("Allow", held)
        newcomer.sees("Your device is signed in")
    assert "You are in acme" in said[-1]
    newcomer.page.goto(server.url)
    newcomer.clicks_twice("Sign out", held)
    newcomer.follows("Sign in")
    newcomer.sees("Sign in")
    newcomer.clicks_twice("Sign in", held, email=EMAIL, password=PASSWORD)
    newcomer.sees("You are signed in")


def test_someone_from_a_printed_link_forgets_his_password_once_there_is_mail(
    start_server, mailbox, new_visitor, held, user, tmp_path
):
    earlier, later = new_visitor(), new_visitor()
    with listening(tmp_path / "server.db") as server:
        ann = server.person("ann@example.com", org="acme", admin=True)
        earlier.page.goto(server.post("/api/orgs/acme/invitations", ann, json={"email": EMAIL}).json()["link"])
        earlier.clicks_twice("Create account and join", held, password=PASSWORD)
        earlier.sees("You are in acme")
        with joining(user, server) as said:
            earlier.page.goto(link_in(said))
            earlier.submits("Allow")
        user.run("remember", "The lighthouse key is under the mat")

    server = start_server(live=True, port=server.port, **mailbox.settings)
    later.page.goto(f"{server.url}/log-in")
    later.sees("That did not work")
    later.follows("Go to the start page")
    later.follows("Sign in")
    for _ in range(11):
        later.submits("Sign in", email=EMAIL, password="what it might have been")
    later.sees("Too many attempts")
    later.page.goto(f"{server.url}/reset")
    later.submits("Email me a link", email=EMAIL)
    later.sees("Check your email")
    later.page.goto(mailbox.link(EMAIL))
    later.sees("Choose a new password", saved_as="taking over")
    later.submits("Change password", password="another long password")
    later.sees("the account is yours")
    later.submits("Continue")
    assert "memstore login" in user.run("whoami", expect=1).stdout

    with joining(user, server) as said:
        earlier.page.goto(link_in(said))
        earlier.submits("Sign in", email=EMAIL, password=PASSWORD)
        earlier.page.get_by_role("alert").wait_for()
        earlier.submits("Sign in", password="another long password")
        earlier.submits("Allow")
    assert "under the mat" in user.run("search", "lighthouse").stdout

    server.post("/api/orgs/acme/invitations", ann, json={"email": EMAIL, "role": "admin"})
    later.page.goto(mailbox.link(EMAIL))
    later.clicks_twice("Accept invitation", held)
    later.sees("You are in acme")
    assert "acme (admin)" in user.run("whoami").stdout
