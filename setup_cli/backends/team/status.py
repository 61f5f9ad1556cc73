"""How the exchange with a team's server stands."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from setup_cli.backends import team as team_files
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base import files
from setup_cli.base.contexts import Team
from setup_cli.base.paths import Folders
from setup_cli.base.text import counted


@dataclass(frozen=True)
class Status:
    unsent: int
    refused: list[str]
    problem: str | None
    # Writes that found the outbox full.
    missed: int = 0


def of(folders: Folders, team: Team) -> Status:
    outbox = Outbox(folders, team.key)
    reasons = [str(files.read_json(path).get("reason")) for path in outbox.refused.paths()]
    problem = files.read_json(_path(folders, team)).get("problem")
    return Status(len(outbox.waiting.paths()), reasons, problem, outbox.overflow.count())


def work_kept(folders: Folders, team: Team, until: str) -> Iterator[str]:
    """Sentences on the writes that stay on this machine when their author goes."""
    found = of(folders, team)
    if found.unsent:
        yield f"Not sent to {team.org}: {counted(found.unsent, 'write')}, kept {until}."
    if found.refused:
        yield f"Refused by {team.org}: {counted(len(found.refused), 'write')}, kept on this machine."


def record_failure(folders: Folders, team: Team, problem: str, *, wait: float = 0, server_asked: bool = False) -> None:
    record = {"problem": problem, "at": time.time(), "wait": wait, "server_asked": server_asked}
    with suppress(OSError):  # Reading needs no write access.
        files.write_json(_path(folders, team), record)


def record_success(folders: Folders, team: Team) -> None:
    with suppress(OSError):
        files.remove(_path(folders, team))


def seconds_to_wait(folders: Folders, team: Team, *, only_if_server_asked: bool) -> float:
    record = files.read_json(_path(folders, team))
    elapsed = time.time() - record.get("at", 0)
    # A clock that has stepped back must not prolong the wait.
    if elapsed < 0 or (only_if_server_asked and not record.get("server_asked")):
        return 0
    return float(max(record.get("wait", 0) - elapsed, 0))


def _path(folders: Folders, team: Team) -> str:
    return team_files.path(folders, team.key, "problem.json")
