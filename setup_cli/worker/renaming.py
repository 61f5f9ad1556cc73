"""Moves a checkout's settings and memories to its new project name. Call these inside `spool.locked`.

Each step can be repeated, and a name is marked as moved only after the last.
"""

from setup_cli.addons import file_records
from setup_cli.backends.team import copy, names
from setup_cli.backends.team.writer import TeamWriter
from setup_cli.base import projects
from setup_cli.base.contexts import Contexts
from setup_cli.base.paths import Folders
from setup_cli.base.projects.checkouts import Checkouts
from setup_cli.base.projects.names import NO_CHECKOUT, ONLY, narrowed
from setup_cli.memory import lost_store, stores
from setup_cli.memory.model import Selection
from setup_cli.memory.reading import Reader
from setup_cli.memory.types import Move
from setup_cli.state import pauses
from setup_cli.worker import checkout_evidence

# As `Checkouts.unmoved` lists them: a checkout's id, and a name that it has left.
Due = list[tuple[str, str]]
# So many memories move in under a second, which is as long as a tool call should wait.
SLICE = 2_000


def carry_settings(folders: Folders, waiting: Due) -> None:
    """Call it before draining, since queued events have the new name already."""
    checkouts = Checkouts(folders)
    for key, old in waiting:
        project = projects.of(checkouts, checkouts.all[key]["name"])
        pauses.Pauses(folders).copy(old, project.name, is_abandoned=not checkouts.named(old))
        Contexts(folders).follow(project)


def carry_memories(folders: Folders, waiting: Due) -> None:
    """Call it after draining, since earlier events have the old name. A large project takes several calls."""
    checkouts = Checkouts(folders)
    for key, old in waiting:
        project = projects.of(checkouts, checkouts.all[key]["name"])
        if lost_store.has_store(folders):
            with stores.local(folders) as local:
                if local.move(_move(folders, checkouts, key, old, local), SLICE) == SLICE:
                    return
        # A server that the project no longer uses is not told its new name.
        if (team := Contexts(folders).of(project)) and old in names.used(folders, team):
            with copy.opened(folders, team) as held:
                move = _move(folders, checkouts, key, old, held)
            TeamWriter(folders, team).move(move)
        _note_lost_teams(folders, checkouts, key, old)
        latest = Checkouts(folders)  # Read again, since hooks write it too.
        for left in latest.all[key]["earlier"]:
            left["is_moved"] |= left["name"] == old
        latest.has_news = True
        latest.save()


def _note_lost_teams(folders: Folders, checkouts: Checkouts, key: str, old: str) -> None:
    """Record who lost a team by the rename: the checkout that left, or those that relied on its choice."""
    contexts = Contexts(folders)
    before = dict(contexts.lost)
    for team in (team for team in contexts.teams if old in names.used(folders, team)):
        with copy.opened(folders, team) as held:
            for each in (key, *checkouts.named(old)):
                project = projects.of(checkouts, checkouts.all[each]["name"])
                has_used_it = each == key or held.count(Selection(projects=[narrowed(ONLY, [each], old)]))
                if has_used_it and not contexts.of(project) and project.name not in contexts.chosen:
                    contexts.lost[each] = team.name
    if contexts.lost != before:
        contexts.save(is_a_change=False)


def _move(folders: Folders, checkouts: Checkouts, key: str, old: str, store: Reader) -> Move:
    into, taken = checkouts.all[key]["name"], [key]
    move: Move = {"projects": [], "into": into, "checkout": key, "sessions": [], "ids": []}
    if any(left["takes_rest"] for left in checkouts.all[key]["earlier"] if left["name"] == old):
        taken.append(NO_CHECKOUT)
    else:
        move["sessions"], move["ids"] = checkout_evidence.written_by(folders, checkouts, key, old, store)
        move["sessions"] += file_records.claim(folders, old, key, checkouts.all[key]["path"])
    return {**move, "projects": [narrowed(ONLY, taken, old)]}
