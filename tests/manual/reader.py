"""Follows the examples of a page, and checks that each gives the output that the page shows.

In a `console` block, `$ memstore ...` is a command and `$ claude` opens a conversation. A name before the `$` is
another machine. In a conversation, `>` starts a prompt and `●` a line of the model's answer. The rest is output.
A `text` block is what the model was told with the last prompt. `…` stands for any text, and ids and dates may differ.
"""

import re
import shlex
from types import SimpleNamespace

import httpx

from tests.agent import HOSTS, Agent
from tests.manual import terminal
from tests.server.identity.parties import PASSWORD, Browser
from tests.support import User, git

SERVER = "memstore.example.com"
_ID = r"\b[0-9a-f]{8}(?:[0-9a-f]{8})?\b"
_DATE = r"\d{4}-\d\d-\d\d"


class Reader:
    def __init__(self, folder, server=None):
        """`server` is an HTTP client of the server that stands for the page's."""
        self.folder, self.server = folder, server
        self.machines, self.ids = {}, {}
        self.told = self.key = ""

    def follow(self, page):
        """Return how many commands were run."""
        count = 0
        for language, block in re.findall(r"^```(console|text)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
            if language == "text":
                self.compare(block, self.told)
                continue
            before, *steps = re.split(r"^(\w*)\$ (.*)\n", block, flags=re.MULTILINE)
            assert not before, "A block starts with a command"
            for machine, command, shown in zip(steps[::3], steps[1::3], steps[2::3], strict=True):
                happened = self.talk(machine, command, shown) if command in HOSTS else self.run(machine, command)
                self.compare(shown, happened)
                count += 1
        return count

    def machine(self, name):
        """Each has its own home and clone, and all see one Dropbox folder."""
        if name not in self.machines:
            home = self.folder / f"home-of-{name or 'laptop'}"
            user = self.machines[name] = User(home, home / "shop")
            git(user.repo, "remote", "add", "origin", "git@github.com:acme/shop.git")
            (self.folder / "Dropbox").mkdir(exist_ok=True)
            (home / "Dropbox").symlink_to(self.folder / "Dropbox")
            user.env |= {"BROWSER": "true", "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
        return self.machines[name]

    def run(self, machine, command):
        user = self.machine(machine)
        program, *words = shlex.split(command)
        assert program == "memstore", command
        answers = {
            r"\([Yy]/[Nn]\)": lambda _: "y",
            r"The key that .* printed:": lambda _: f"{self.key}\r",
            r"(http://\S+/oauth/authorize\S+)\n": lambda link: self.sign_in(machine, link[1]),
        }
        screen = terminal.run(user, [self.as_typed(user, word) for word in words], answers)
        if key := re.search(r"memstore-key-\S+", screen):
            self.key = key[0]
        return screen.replace(self.address, SERVER) if self.server else screen

    @property
    def address(self):
        return self.server.base_url.netloc.decode()

    def as_typed(self, user, word):
        if word == SERVER:
            return self.address
        if word.startswith("~/"):
            return str(user.home / word[2:])
        return next((real for shown, real in self.ids.items() if len(word) > 3 and shown.startswith(word)), word)

    def browser(self):
        def request(method, url, **options):
            self.server.cookies.clear()
            return self.server.request(method, url, **options)

        return Browser(SimpleNamespace(request=request))

    def sign_in(self, machine, link):
        browser = self.browser()
        browser.open(link)
        browser.submit(email="bob@example.com" if machine == "bob" else "ann@example.com", password=PASSWORD)
        httpx.get(browser.submit(answer="allow").headers["location"], trust_env=False)
        return ""

    def talk(self, machine, host, shown):
        """Play the conversation, and return it with memstore's notices in their places."""
        user = self.machine(machine)
        agent, screen = Agent(user, host), []

        def after_a_moment(*lines):
            # A person is slower than the background worker.
            user.run("flush")
            screen.extend([*lines, *agent.notices])
            agent.notices.clear()

        agent.start()
        if host != "codex":  # It runs its start hook only at the first prompt.
            after_a_moment()
        for turn in re.split(r"^> ", shown, flags=re.MULTILINE)[1:]:
            prompt, answer = turn.partition("\n")[0], re.findall(r"^● (.*)", turn, re.MULTILINE)
            self.told = agent.ask(prompt)
            after_a_moment(f"> {prompt}")
            agent.answer("\n".join(answer) or "Done.")
            after_a_moment(*(f"● {line}" for line in answer))
        agent.fire("end")
        after_a_moment()
        return "\n".join(screen)

    def compare(self, shown, happened):
        """An id in the page stands for the same real one wherever it occurs."""
        pattern, new_ids = "", []
        for part in re.split(rf"(…|{_DATE}|{_ID})", _squeezed(shown)):
            if part == "…":
                pattern += ".*?"
            elif re.fullmatch(_DATE, part):
                pattern += _DATE
            elif re.fullmatch(_ID, part) and (known := self.ids.get(part[:8])):
                pattern += f"{known}[0-9a-f]{{{len(part) - 8}}}"
            elif re.fullmatch(_ID, part):
                pattern += f"([0-9a-f]{{8}})[0-9a-f]{{{len(part) - 8}}}"
                new_ids.append(part[:8])
            else:
                pattern += re.escape(part)
        found = re.fullmatch(pattern, _squeezed(happened))
        assert found, f"The page shows:\n{shown}\nThis happened:\n{happened}"
        self.ids |= zip(new_ids, found.groups(), strict=True)


def _squeezed(text):
    return re.sub(r" ?… ?", "…", " ".join(text.split()))
