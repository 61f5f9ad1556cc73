"""The checks of the current project's context, and of what this machine holds for any team or for ReMe."""

import os
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from setup_cli import __version__
from setup_cli.backends import team as team_files
from setup_cli.backends.team import status
from setup_cli.base import projects
from setup_cli.base.contexts import Contexts, Team
from setup_cli.base.paths import Folders
from setup_cli.doctor import finding_text, memory_checks, repairs
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.memory import sqlite
from setup_cli.net.errors import KeyringUnavailable, SignInNeeded

if TYPE_CHECKING:
    from setup_cli.auth.status import SignInStatus

_DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


def run(folders: Folders, *, deep: bool) -> list[Finding]:
    return finding_text.run_check("context", partial(_all, folders, deep))


def _all(folders: Folders, deep: bool) -> Iterator[Finding]:
    contexts = Contexts(folders)
    here = projects.here(folders)
    if current := contexts.of(here):
        yield from _connection(folders, current)
    elif reme := contexts.reme_of(here):
        yield ok("context", f"This project uses ReMe at {reme.server}.")
    else:
        yield ok("context", "This project's memory is local.")
    if contexts.reme:
        from setup_cli.doctor import reme_checks

        yield from reme_checks.run(folders, contexts.reme, is_used_here=bool(contexts.reme_of(here)))
    for team in contexts.teams:
        yield from _work(folders, team)
        yield from _copy(folders, team, deep)


def _connection(folders: Folders, team: Team) -> Iterator[Finding]:
    # The HTTP client is the slowest import of all, and a local project needs none.
    from setup_cli.auth import status as sign_in

    with ThreadPoolExecutor() as pool:
        probing = pool.submit(sign_in.keyring_error, folders, team.server)
        found = sign_in.of(folders, team.server)
    yield ok("context", f"This project uses {team.name}.")
    if isinstance(found.problem, SignInNeeded):
        yield finding_text.from_error("sign-in", found.problem)
        return
    until = time.strftime(", until %Y-%m-%d", time.localtime(found.until)) if found.until else ""
    yield ok("sign-in", f"Signed in as {found.email or team.email}{until}.")
    is_locked_out = isinstance(found.problem, KeyringUnavailable)
    if trouble := probing.result():
        yield replace(finding_text.from_error("token", trouble), status="fail" if is_locked_out else "warn")
    else:
        yield ok("token", f"The token is {sign_in.PLACES[found.kept_in or 'file']}.")
    if not (trouble and is_locked_out):
        yield from _server(found, team)


def _server(found: "SignInStatus", team: Team) -> Iterator[Finding]:
    if found.problem:
        yield finding_text.from_error("server", found.problem)
        return
    if team.org in found.roles:
        runs = f"runs memstore {found.version}" if found.version else "answers"
        on = f" on {_DATABASES.get(found.database, found.database)}" if found.database else ""
        yield ok("server", f"The server {runs}{on}. Your role: {found.roles[team.org]}.")
    else:
        fix = f"Run `memstore join {team.server} --org {team.org}`, or `memstore context use local`."
        yield fail("server", f"You are no longer a member of {team.org}. You can still export your own notes.", fix)
    if _release(found.version) > _release(__version__):
        message = f"The server runs memstore {found.version}, which is newer than this one ({__version__})."
        yield warn("version", message, "Run `memstore upgrade`.")


def _release(version: str) -> list[int]:
    """Major and minor: a patch on the server asks nothing of its clients."""
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def _work(folders: Folders, team: Team) -> Iterator[Finding]:
    found = status.of(folders, team)
    waiting = f"Writes waiting to be sent to {team.org}: {found.unsent:,}."
    if found.unsent:
        unsent = warn("unsent", f"{waiting} {found.problem or ''}".strip(), "Run `memstore flush`.")
        yield replace(unsent, repair=partial(repairs.send_unsent, folders, team))
    else:
        yield ok("unsent", waiting)
    if found.missed:
        message = f"The queue for {team.org} filled up. Writes from conversations that were not kept: {found.missed:,}."
        yield warn("queue-full", message, "Run `memstore flush`.")
    if found.refused:
        message = f"Writes refused by {team.org}: {len(found.refused):,}. The latest: {found.refused[-1]}"
        yield warn("refused", message, "Run `memstore flush --refused retry`, or `--refused discard`.")


def _copy(folders: Folders, team: Team, deep: bool) -> Iterator[Finding]:
    path = team_files.copy_path(folders, team.key)
    if not os.path.exists(path):
        return
    try:
        count = memory_checks.count_memories(path, deep=deep)
    except sqlite.Damaged:
        damaged = fail(
            "copy", f"The local copy of {team.name} is damaged, so hooks recall nothing from it.", finding_text.FIX
        )
        yield replace(damaged, repair=partial(repairs.rebuild_copy, folders, team))
    else:
        yield ok("copy", f"Memories in the local copy of {team.name}: {count:,}.")
