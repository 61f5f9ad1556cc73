"""A general memory is held in one store, and conversations in every store may quote it."""

from collections.abc import Sequence

from setup_cli.backends.team.writer import TeamWriter
from setup_cli.base.contexts import Team
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.forgetting import erasing
from setup_cli.memory.forgetting.tombstones import words_of
from setup_cli.memory.model import GENERAL
from setup_cli.memory.types import Episode


def in_store(folders: Folders, named: Sequence[Episode]) -> list[Episode]:
    with stores.local(folders, create=False) as local:
        return [turn for each in _general(named) for turn in erasing.quoting(local, words_of(each), each["text"])]


def in_teams(folders: Folders, teams: Sequence[Team], named: Sequence[Episode]) -> list[Episode]:
    return [turn for team in teams for each in _general(named) for turn in TeamWriter(folders, team).quoting(each)]


def cut_from_store(folders: Folders, named: Sequence[Episode]) -> None:
    for each in _general(named):
        with stores.local(folders) as local:
            local.cut(words_of(each), each["text"])


def cut_from_teams(folders: Folders, teams: Sequence[Team], named: Sequence[Episode]) -> set[Team]:
    """Cut them from each team's copy and outbox. Returns the teams whose server has yet to do the same."""
    return {team for team in teams for each in _general(named) if TeamWriter(folders, team).cut(each)}


def _general(named: Sequence[Episode]) -> list[Episode]:
    return [each for each in named if each["project"] == GENERAL and words_of(each)["words"]]
