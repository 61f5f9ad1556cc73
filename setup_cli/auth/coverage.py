"""Which projects the user gives to a team."""

import os
import re
from dataclasses import dataclass, field

from setup_cli.base import projects
from setup_cli.base.contexts import EVERY_PROJECT, Contexts, Reme, Team
from setup_cli.base.errors import UsageError
from setup_cli.base.projects import Project

NO_PROJECT = "none"


@dataclass(frozen=True)
class Coverage:
    patterns: list[str] = field(default_factory=list)
    # Names of single projects. A folder as a pattern would also take every project below it.
    exactly: list[str] = field(default_factory=list)


def parse(given: list[str]) -> Coverage:
    """The values of --projects."""
    return Coverage(list(dict.fromkeys(_pattern(text.strip()) for text in given if text.strip().lower() != NO_PROJECT)))


def only(project: Project) -> Coverage:
    return Coverage([project.name]) if owner_of(project) else Coverage(exactly=[project.name])


def owner_of(project: Project) -> str | None:
    """Return the remote's owner, such as github.com/acme."""
    parts = project.name.split("/")
    return "/".join(parts[:-1]) if len(parts) > 2 and not os.path.isabs(project.name) else None


def is_repository(project: Project) -> bool:
    return project.root is not None and os.path.exists(os.path.join(project.root, ".git"))


def of(contexts: Contexts, team: Team | Reme) -> list[str]:
    """Everything that has been given to a team, or to ReMe."""
    return [*team.patterns, *(name for name, choice in contexts.chosen.items() if choice == team.name)]


def _pattern(given: str) -> str:
    if given.lower() in (EVERY_PROJECT, "*"):
        return EVERY_PROJECT
    text = os.path.expanduser(re.sub(r"/\*+$", "/", given))
    if not text or "*" in text:
        raise UsageError(f"--projects takes a folder, a remote's prefix, all or none, and {given!r} is none of them.")
    is_url = ":" in text and not os.path.isabs(text)
    starts_with_host = bool(re.match(r"[\w-]+(\.[\w-]+)+(/|$)", text))
    if not is_url and os.path.isdir(text):
        if starts_with_host:
            raise UsageError(f"{given} could be a folder or a remote; write ./{given} or https://{given}.")
        return os.path.realpath(text)
    if not (is_url or starts_with_host):
        raise UsageError(f"There is no folder {given}; for a remote, start with its host, as in github.com/acme.")
    return projects.normalise_remote(text)
