"""A made-up host's wanted state, and ways to compare a home with what it was."""

import json
import os
from functools import partial
from operator import eq

from setup_cli.base import paths
from setup_cli.hosts.wanted_files import Item, Json, Member, OwnFile, SharedFile, Toml
from setup_cli.install import apply, footprint

JSONC = Json(comments=True, trailing_commas=True)
SERVER = {"command": "/bin/memstore", "args": ["mcp"], "tools": {"search": {"approve": True}}}
HANDLER = {"type": "command", "command": "/bin/memstore hook"}
GROUP = {"hooks": [HANDLER]}
THEIRS = {"hooks": [{"type": "command", "command": "notify-send done"}]}
EMPTY_GROUP = {"hooks": []}


def runs_memstore(value):
    return isinstance(value, dict) and str(value.get("command")).split(" ")[0].endswith("/memstore")


def is_our_group(group):
    return isinstance(group, dict) and bool(group.get("hooks")) and all(map(runs_memstore, group["hooks"]))


def server(value=SERVER):
    return Member(("servers", "memstore"), value, runs_memstore)


def hook(event="Stop", value=GROUP, placeholder=None):
    return Item(("hooks", event), value, is_our_group, placeholder)


def rule(name="search"):
    return Item(("permissions", "allow"), name, partial(eq, name))


def shared(path, *entries, syntax=JSONC, host_lock=None):
    return SharedFile(path, "settings", Toml() if path.suffix == ".toml" else syntax, entries, host_lock)


def skill(folder, name="memstore-recall", content=b"Search first.\n"):
    return OwnFile(folder / "skills" / name / "SKILL.md", "skill", content)


def whole_host(folder):
    return [
        shared(folder / "settings.json", hook(), rule(), host_lock=folder / "settings.json.lock"),
        shared(folder / "config.toml", server()),
        skill(folder),
    ]


def install(*wanted, owner="agent"):
    plan = apply.install(paths.locate(), owner, wanted)
    assert not plan.refusals
    return plan


def uninstall(*wanted, owner="agent"):
    plan = apply.remove(paths.locate(), owner, wanted)
    assert not plan.refusals
    footprint.tidy(paths.locate())
    return plan


def edit_json(path, change):
    """Change the file as a host would: parsed, and written again with its own order and indent."""
    values = json.loads(path.read_text())
    change(values)
    path.write_text(json.dumps(values, indent=3, sort_keys=True))


def snapshot(home):
    """Every file, link and folder, with its content and mode."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        return oct(path.stat().st_mode), path.read_bytes() if path.is_file() else None

    return {str(path.relative_to(home)): describe(path) for path in home.rglob("*")}
