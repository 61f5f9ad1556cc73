"""A general memory is held in one store, and conversations in every store may quote it."""

from collections.abc import Sequence

from setup_cli.backends.team.writer import TeamWriter
from setup_cli.base.contexts import Team
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.forgetting import erasing
from setup_cli.memory.forgetting.tombstones import words_of
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.memory.types import Changes, Episode, Memory

_MOST_TEXTS = 200


def named_in_store(folders: Folders, selection: Selection) -> list[Episode]:
    with stores.local(folders, create=False) as local:
        return erasing.named_by(local, selection)


def named_in_team(team: Memory, selection: Selection) -> list[Episode]:
    return _with_earlier_texts(selection, [team.preview(selection, _MOST_TEXTS)])


def beyond(folders: Folders, teams: Sequence[Team], selection: Selection, previews: Sequence[Changes]) -> list[Episode]:
    """What would lose a general memory's words, besides what these previews list."""
    found = []
    with stores.local(folders, create=False) as local:
        if not (named := erasing.named_by(local, selection)):
            named = _with_earlier_texts(selection, previews)
            found = [turn for each in _general(named) for turn in erasing.quoting(local, words_of(each), each["text"])]
    found += [turn for team in teams for each in _general(named) for turn in TeamWriter(folders, team).quoting(each)]
    listed = {each["id"] for part in previews for each in (*part["erased"], *part["shortened"])}
    return [each for each in found if each["id"] not in listed]


def cut_from_store(folders: Folders, named: Sequence[Episode]) -> None:
    for each in _general(named):
        with stores.local(folders) as local:
            local.cut(words_of(each), each["text"])


def cut_from_teams(folders: Folders, teams: Sequence[Team], named: Sequence[Episode]) -> set[Team]:
    """Cut them from each team's copy and outbox. Returns the teams whose server has yet to do the same."""
    return {team for team in teams for each in _general(named) if TeamWriter(folders, team).cut(each)}


def _general(named: Sequence[Episode]) -> list[Episode]:
    return [each for each in named if each["project"] == GENERAL and words_of(each)["words"]]


def _with_earlier_texts(selection: Selection, previews: Sequence[Changes]) -> list[Episode]:
    erased = (each for part in previews for each in part["erased"]) if selection.id else ()
    return [each for each in erased if selection.id in (each["id"], each.get("version_of"))]
