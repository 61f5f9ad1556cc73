"""Chooses the projects that use a team: never more than the user asked for."""

from pathlib import Path

from setup_cli.auth import coverage
from setup_cli.auth.coverage import Coverage
from setup_cli.base.contexts import EVERY_PROJECT, Contexts, Joined
from setup_cli.base.errors import MemstoreError
from setup_cli.base.projects import Project
from setup_cli.cli import terminal


def require_an_answer(project: Project, *, yes: bool, by_token: bool) -> None:
    """Fail now if `choose` would."""
    if not _asks(yes) and not ((yes or by_token) and coverage.is_repository(project)):
        example = coverage.owner_of(project) or "github.com/acme"
        raise MemstoreError(
            "Say which projects use the team: run it again with --projects and a folder, "
            f"a remote's prefix such as {example}, all or none."
        )


def choose(project: Project, org: str, *, yes: bool, by_token: bool) -> Coverage:
    require_an_answer(project, yes=yes, by_token=by_token)
    if not _asks(yes):
        terminal.say("  With no --projects, only this repository is given to the team.")
        return coverage.only(project)
    offers = {}
    if owner := coverage.owner_of(project):
        offers[f"Every repository under {owner}"] = Coverage([owner])
    if coverage.is_repository(project) or project.root != str(Path.home().resolve()):
        offers[f"This project only ({terminal.short_path(project.name)})"] = coverage.only(project)
    offers["None yet"] = Coverage()
    offers["All projects on this machine, private ones too"] = Coverage([EVERY_PROJECT])
    return offers[terminal.select(f"Which projects use {org}?", list(offers), flag="--projects")]


def describe(contexts: Contexts, team: Joined) -> str:
    given = coverage.of(contexts, team)
    return "all projects" if EVERY_PROJECT in given else ", ".join(map(terminal.short_path, given)) or "no project yet"


def _asks(yes: bool) -> bool:
    return not yes and terminal.can_ask()
