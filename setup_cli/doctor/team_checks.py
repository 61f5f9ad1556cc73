"""The checks of the current project's context, and of work that waits for any team."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from setup_cli import projects
from setup_cli.auth import addresses, standing
from setup_cli.auth.errors import KeyringUnavailable, SignInNeeded
from setup_cli.auth.standing import Standing
from setup_cli.contexts import Contexts, Team
from setup_cli.errors import MemstoreError
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.memory.team import status
from setup_cli.paths import Folders


def run(folders: Folders) -> list[Finding]:
    contexts = Contexts(folders)
    current = contexts.of(projects.at(folders, os.getcwd(), remember=False))
    findings = list(_connection(folders, current)) if current else [ok("context", "This project's memory is local.")]
    return findings + [finding for team in contexts.teams for finding in _work(folders, team)]


def _connection(folders: Folders, team: Team) -> Iterator[Finding]:
    with ThreadPoolExecutor() as pool:
        probing = pool.submit(standing.keyring_trouble, folders, team.server)
        found = standing.of(folders, team.server)
    yield ok("context", f"This project uses {team.name}.")
    if isinstance(found.problem, SignInNeeded):
        yield fail("sign-in", *_cause_and_step(found.problem))
        return
    yield ok("sign-in", f"Signed in as {found.email or team.email}.")
    if trouble := probing.result():
        yield (fail if isinstance(found.problem, KeyringUnavailable) else warn)("token", *_cause_and_step(trouble))
    else:
        yield ok("token", f"The token is {standing.PLACES[found.kept_in or 'file']}.")
    if not (trouble and isinstance(found.problem, KeyringUnavailable)):
        yield _server(found, team)


def _server(found: Standing, team: Team) -> Finding:
    if found.problem:
        return fail("server", *_cause_and_step(found.problem))
    if team.org not in found.roles:
        fix = f"Run `memstore join {team.server} --org {team.org}`, or `memstore context use local`."
        return fail("server", f"You are no longer a member of {team.org}.", fix)
    return ok(
        "server", f"{addresses.shown(team.server)} answers, and your role in {team.org} is {found.roles[team.org]}."
    )


def _work(folders: Folders, team: Team) -> Iterator[Finding]:
    found = status.of(folders, team)
    waiting = f"Writes waiting to be sent to {team.org}: {found.unsent:,}."
    if found.unsent:
        yield warn("unsent", f"{waiting} {found.problem or ''}".strip(), "Run `memstore flush`.")
    else:
        yield ok("unsent", waiting)
    if found.refused:
        message = f"Writes refused by {team.org}: {len(found.refused):,}. The latest: {found.refused[-1]}"
        yield warn("refused", message, "Run `memstore flush --refused retry`, or `--refused discard`.")


def _cause_and_step(error: MemstoreError) -> tuple[str, str]:
    cause, *rest = re.split(r"\. |; (?![^(]*\))", str(error), maxsplit=1)
    step = rest[0] if rest else "check again later."
    return f"{cause.rstrip('.')}.", step[:1].upper() + step[1:]
