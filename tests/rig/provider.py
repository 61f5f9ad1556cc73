"""npm's oidc-provider on a loopback port: an OAuth server that is not ours, and a stand-in for Google.

Any password works. The login `ada` has the address ada@example.com, a login with an @ is its own address, and one
that starts with `unverified` has an unverified address.
"""

import contextlib
import json
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import httpx

from tests.rig.programs import FOLDER, PATH

PACKAGES = FOLDER / "oidc"


class Provider:
    def __init__(self, issuer):
        self.issuer = issuer

    def grants(self):
        """The grant type of each success at the token endpoint, or the error of each refusal, in order."""
        return httpx.get(f"{self.issuer}/rig/grants", trust_env=False).json()

    def approve(self, url, login, browser=None):
        """Follow `url` and submit each of the provider's forms, as a person would. Returns the last response."""
        with contextlib.ExitStack() as stack:
            browser = browser or stack.enter_context(httpx.Client(trust_env=False, timeout=60))
            page = browser.get(url, follow_redirects=True)
            for _ in range(10):
                form = _Form(page.text)
                if form.action is None or not str(page.url).startswith(f"{self.issuer}/"):
                    return page
                fields = form.fields | ({"login": login, "password": "any"} if "login" in form.fields else {})
                page = browser.post(page.url.join(form.action), data=fields, follow_redirects=True)
        raise AssertionError(f"The provider's forms never ended: {page.text}")


@contextlib.contextmanager
def running(*clients):
    """Each client is its registration, such as {"client_id":, "client_secret":, "redirect_uris": [...]}."""
    if not (PACKAGES / "node_modules" / "oidc-provider").exists():
        raise RuntimeError(f"oidc-provider is not in {PACKAGES}. Run tests/rig/install.")
    argv = ["node", Path(__file__).with_suffix(".mjs"), PACKAGES, json.dumps(clients)]
    with subprocess.Popen(argv, env={"PATH": PATH}, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield Provider(next(line.split()[1] for line in process.stdout if line.startswith("issuer ")))
        finally:
            process.kill()


class _Form(HTMLParser):
    """The one form on a page."""

    def __init__(self, page):
        super().__init__()
        self.action, self.fields = None, {}
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        values = dict(attrs)
        if tag == "form":
            self.action = values.get("action", "")
        elif tag == "input" and "name" in values:
            self.fields[values["name"]] = values.get("value", "")
