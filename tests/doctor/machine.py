"""Setup and doctor in this process, on a scratch machine that has an /etc of its own."""

import json
from dataclasses import replace

from setup_cli.base import paths
from setup_cli.doctor import report
from setup_cli.hosts import named
from setup_cli.install import site as sites
from setup_cli.install.routes import changes, routes
from tests.cli.install.machine import merge, read, tree, write

CODEX_EVENTS = "session_start user_prompt_submit post_tool_use stop interrupt pre_compact session_end"


class Machine:
    def __init__(self, user, root):
        self.user = user
        self.root = root
        self.folders = paths.locate()

    @property
    def site(self):
        return replace(sites.current(self.folders), system_root=self.root)

    def path(self, name):
        """`name` starts with home/, repo/ or etc/."""
        return self.root / name

    def set_up(self, name, **options):
        """Install, and give the trust that a user would."""
        route = routes.choose(self.folders, self.site, named(name), **options)
        assert not changes.install(self.folders, self.site, route).refusals
        if name == "gemini":
            write(self.path("home/.gemini/trustedFolders.json"), {str(self.user.repo): "TRUST_FOLDER"})
        if name == "codex":
            source = "memstore@memstore-local:hooks/hooks.json" if options else self.path("home/.codex/hooks.json")
            for event in CODEX_EVENTS.split():
                self.append("home/.codex/config.toml", f'\n[hooks.state."{source}:{event}:0:0"]\ntrusted_hash = "0"\n')

    def append(self, name, text):
        path = self.path(name)
        write(path, (path.read_text() if path.exists() else "") + text)

    def change(self, name, how):
        """`how` is keys to merge, text to append, or a function that edits the parsed file."""
        if isinstance(how, dict):
            merge(self.path(name), **how)
        elif isinstance(how, str):
            self.append(name, how)
        else:
            values = read(self.path(name))
            how(values)
            write(self.path(name), values)

    def swap(self, name, old, new, count=-1):
        text = self.path(name).read_text()
        assert old in text
        self.path(name).write_text(text.replace(old, new, count))

    def files(self):
        """All but memstore's own data."""
        everything = {
            f"{top}/{name}": content
            for top in ("home", "repo", "etc")
            for name, content in tree(self.root / top).items()
        }
        return {name: content for name, content in everything.items() if "/memstore/installed-hosts" not in name}

    def check(self, **options):
        return Result(report.check_machine(self.folders, self.site, **options))

    def fix(self):
        return Result(report.repair_machine(self.folders, self.site))


class Result:
    def __init__(self, found):
        self.json = found.as_json()
        self.text = json.dumps(self.json)
        self.changes = self.json.get("changes")
        self.problems = [check for check in self.json["checks"] if check["status"] != "ok"]
        self.statuses = {check["id"]: check["status"] for check in self.problems}
        assert all(check["fix"] for check in self.problems)
        assert self.json["ok"] == ("fail" not in self.statuses.values())

    def said(self, check):
        return " ".join(f"{each['message']} {each['fix']}" for each in self.json["checks"] if each["id"] == check)
