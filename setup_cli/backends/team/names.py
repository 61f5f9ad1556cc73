"""Which project names may be sent to a team's server. An earlier name can be a private folder or remote."""

from collections.abc import Iterable

from setup_cli.backends import team as team_files
from setup_cli.base import files
from setup_cli.base.contexts import Team
from setup_cli.base.paths import Folders
from setup_cli.base.projects.names import split
from setup_cli.memory.model import GENERAL


def used(folders: Folders, team: Team) -> list[str]:
    """The names that projects have had while they used the team."""
    return list(files.read_json(_path(folders, team)).get("names", []))


def note_use(folders: Folders, team: Team, name: str) -> None:
    if name not in (names := used(folders, team)):
        files.write_json(_path(folders, team), {"version": 1, "names": [*names, name]})


def disclosable(folders: Folders, team: Team, names: Iterable[str]) -> list[str]:
    allowed = {GENERAL, *used(folders, team)}
    # Teammates may have memories under an earlier remote of the org's.
    return [entry for entry in names if (name := split(entry)[2]) in allowed or team.covers_remote(name)]


def _path(folders: Folders, team: Team) -> str:
    return team_files.path(folders, team.key, "names.json")
