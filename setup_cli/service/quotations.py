"""A general memory is held in one store, and conversations in every store may quote it."""

from collections.abc import Sequence

from setup_cli.backends.team.writer import TeamWriter
from setup_cli.base.contexts import Team
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.forgetting import erasing
from setup_cli.memory.forgetting.tombstones import words_of
from setup_cli.memory.model import GENERAL
from setup_cli.memory.types import Episode, ForgottenWords


def in_store(folders: Folders, named: Sequence[Episode]) -> list[Episode]:
    with stores.local(folders, create=False) as local:
        return [turn for words in _general_words(named) for turn in erasing.quoting(local, words)]


def in_teams(folders: Folders, teams: Sequence[Team], named: Sequence[Episode]) -> list[Episode]:
    every = _general_words(named)
    return [turn for team in teams for words in every for turn in TeamWriter(folders, team).quoting(words)]


def cut_from_store(folders: Folders, named: Sequence[Episode]) -> None:
    for words in _general_words(named):
        with stores.local(folders) as local:
            local.cut(words)


def cut_from_teams(folders: Folders, teams: Sequence[Team], named: Sequence[Episode]) -> set[Team]:
    """Cut them from each team's copy and outbox. Returns the teams whose server has yet to do the same."""
    every = _general_words(named)
    return {team for team in teams for words in every if TeamWriter(folders, team).cut(words)}


def _general_words(named: Sequence[Episode]) -> list[ForgottenWords]:
    return [words for each in named if each["project"] == GENERAL and (words := words_of(each))["words"]]
