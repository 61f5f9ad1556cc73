"""What is unsent to a team's server, and why."""

from collections.abc import Iterator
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
    problem = files.read_json(team_files.failure_path(folders, team.key)).get("problem")
    return Status(len(outbox.waiting.paths()), reasons, problem, outbox.overflow.count())


def work_kept(folders: Folders, team: Team, until: str) -> Iterator[str]:
    """Describe the writes that stay on this machine after their author has left."""
    found = of(folders, team)
    if found.unsent:
        yield f"Not sent to {team.org}: {counted(found.unsent, 'write')}, kept {until}."
    if found.refused:
        yield f"Refused by {team.org}: {counted(len(found.refused), 'write')}, kept on this machine."
