"""Someone at a browser, with cookies of their own."""

import re

from starlette.testclient import TestClient

PASSWORD = "correct horse battery"


class Visitor:
    def __init__(self, server):
        self._client = TestClient(server.app, base_url=server.url)

    def open(self, url):
        return self._client.get(url)

    def submit(self, url, **fields):
        """With a genuine CSRF token, whether or not the page offers the form."""
        token = re.search(r'name="csrf_token" value="(\w+)"', self.open("/sign-in").text)[1]
        return self._client.post(url, data={"csrf_token": token, **fields})

    def sign_in(self, email, password=PASSWORD):
        assert "You are signed in" in self.submit("/sign-in", email=email, password=password).text
        return self
