"""What setup writes for Aider. It has neither hooks nor MCP, so it reads a file that memstore keeps current."""

import os
from collections.abc import Iterable
from pathlib import Path

from setup_cli.base import paths
from setup_cli.hosts import program_paths
from setup_cli.hosts.config import Signs, Site, listed, repository_root
from setup_cli.hosts.finding import Finding, ok, warn
from setup_cli.hosts.wanted_files import OwnFile, SharedFile, WantedFile, Yaml, text_item

_CONFIG_FILE = ".aider.conf.yml"


def signs() -> Signs:
    return Signs(("aider",), (Path.home() / _CONFIG_FILE, Path.home() / ".aider"))


def wanted(site: Site) -> list[WantedFile]:
    digest = paths.locate().digest
    named = program_paths.listed_path(Path(digest), site.read(Path.home() / _CONFIG_FILE).get("read"))
    entry = text_item(("read",), named, names_us=True, or_single=True)
    return [
        SharedFile(Path.home() / _CONFIG_FILE, "file to read", Yaml(), (entry,)),
        OwnFile(Path(digest), "general memories", b"", is_live=True),
    ]


def check(site: Site) -> Iterable[Finding]:
    digest = paths.locate().digest
    # The nearest file with a `read:` replaces the others' lists.
    for path in (Path.cwd() / _CONFIG_FILE, repository_root() / _CONFIG_FILE):
        if "read" in (values := site.read(path)):
            if digest in (os.path.expanduser(str(path)) for path in listed(values, "read")):
                break
            message = f"The `read:` in {path} replaces the one that names memstore's file."
            return [warn("enabled", message, f"Add {digest} to it, or enter `/read-only` with that path in Aider.")]
    return [ok("enabled", "No file of this project replaces the `read:` list.")]
