"""A scratch machine to set up: a linked launcher, agents' folders, and ways to read and edit their files."""

import json
import os

from setup_cli import __version__
from tests.support import MEMSTORE

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".copilot/hooks/memstore.json",
}
NAMES = tuple(HOOK_FILES)


def link_launcher(user, folder=None):
    user.program = (folder or user.home / ".local" / "bin") / "memstore"
    user.program.parent.mkdir(parents=True, exist_ok=True)
    user.program.symlink_to(MEMSTORE)
    return user


def add_agents(user, *names):
    for name in names or NAMES:
        (user.home / f".{name}").mkdir()


def add_program(user, name, script):
    folder = user.home.parent / "bin"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    user.env["PATH"] = f"{folder}:/usr/bin:/bin"


def install(user, *names, **options):
    return user.run("hooks", "install", *(f"--harness={name}" for name in names), **options)


def tree(folder):
    """Everything under `folder`: a file's bytes, or None for a folder or link."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() and not path.is_symlink() else None
        for path in sorted(folder.rglob("*"))
    }


def read(path):
    return json.loads(path.read_text())


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value, indent=2))


def merge(path, **values):
    write(path, (read(path) if os.path.exists(path) else {}) | values)


def portable(user, text):
    """The text as it would be on any machine, for a snapshot."""
    text = text.replace("Library/Application Support", ".local/share")
    return text.replace(str(user.home), "/home/dev").replace(f'"{__version__}"', '"VERSION"')


def screen(user, done):
    return portable(user, done.stdout + done.stderr)
