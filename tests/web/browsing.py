"""Reads the pages and presses their buttons, with no browser."""

import subprocess
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import urljoin


class Page(HTMLParser):
    """Its `text`, its `links` and `buttons` by label, and every tag that it has."""

    def __init__(self, client, response):
        super().__init__()
        self._client, self.url, self.status, self.html = client, str(response.url), response.status_code, response.text
        self.text, self.tags, self.links, self.buttons = "", [], [], []
        self._form = self._label = self._select = None
        self.feed(self.html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        self.tags.append((tag, attributes))
        name = attributes.get("name")
        if tag == "form":
            self._form = {"action": attributes["action"], "method": attributes["method"], "fields": {}}
        elif tag == "a":
            self.links.append(self._labelled(attributes["href"]))
        elif tag == "button":
            self.buttons.append(self._labelled((self._form, {name: attributes["value"]} if name else {})))
        elif tag == "textarea":
            self._form["textarea"] = (name, self._labelled(None))
        elif tag == "select":
            self._select = name
        elif tag == "option" and ("selected" in attributes or self._select not in self._form["fields"]):
            self._form["fields"][self._select] = attributes.get("value", "")
        elif tag == "input" and name and "form" not in attributes and attributes.get("type") != "checkbox":
            self._form["fields"][name] = attributes.get("value", "")

    def handle_endtag(self, tag):
        if tag in ("a", "button", "textarea"):
            self._label = None

    def handle_data(self, data):
        self.text += data + " " * (not self._label)
        if self._label:
            self._label[0] += data

    def _labelled(self, target):
        self._label = ["", target]
        return self._label

    def open(self, address):
        return Page(self._client, self._client.get(urljoin(self.url, address)))

    def follow(self, label):
        return self.open(next(address for text, address in self.links if label in text))

    def press(self, label, nth=0, **typed):
        form, own = [target for text, target in self.buttons if text.strip() == label][nth]
        written = {form["textarea"][0]: form["textarea"][1][0][1:]} if "textarea" in form else {}
        fields, address = form["fields"] | written | own | typed, urljoin(self.url, form["action"])
        sent = (
            self._client.post(address, data=fields)
            if form["method"] == "post"
            else self._client.get(address, params=fields)
        )
        return Page(self._client, sent)


@contextmanager
def running_ui(user, *arguments, env=None):
    """Yield `memstore ui` and its link."""
    command = [user.program, "ui", *arguments]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=user.env | (env or {}), cwd=user.repo, **streams) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()
