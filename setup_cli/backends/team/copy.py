"""The bounded local copy of what one person may read, from which hooks recall without the network."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from setup_cli import addons
from setup_cli.backends import team as team_files
from setup_cli.backends.team.forgotten import Forgotten, without
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base import contexts, files
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.base.projects.names import hold
from setup_cli.memory import sqlite, stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import GENERAL, SUMMARY, TEAM, Selection, Viewer
from setup_cli.memory.tasks import summaries
from setup_cli.memory.writing import Writer

# Sends an operation and its body to the server, and returns the result.
Call = Callable[[str, dict[str, Any]], Any]

MAX_PROJECTS = 20
_FETCH_BATCH = 500


@contextmanager
def opened(folders: Folders, team: contexts.Team) -> Iterator[Engine]:
    """Open the copy. While nobody is signed in, open an empty store that keeps nothing."""
    path = team_files.copy_path(folders, team.key)
    store = sqlite.open_for_writing(path) if contexts.is_signed_in(folders, team) else sqlite.open_empty()
    with closing(store):
        # It is the server that decides who may forget what.
        yield Engine(store, Viewer(team.org, team.person, is_admin=True))


def remove(folders: Folders, team: contexts.Team) -> None:
    folder = os.path.dirname(team_files.copy_path(folders, team.key))
    if os.path.isdir(folder):
        files.when_free(shutil.rmtree, folder)


def drop(folders: Folders, team: contexts.Team, ids: list[str]) -> None:
    with opened(folders, team) as copy:
        if held := [episode_id for episode_id in ids if copy.get(episode_id)]:
            with copy.database.transaction():
                _delete(copy, *held)
            copy.database.erase_deleted()


def held_projects(folders: Folders, team: contexts.Team, here: Project | None = None) -> list[list[str]]:
    """The names of each copied project, last refreshed last, and of `here` if it uses the team."""
    record = files.read_json(team_files.project_record_path(folders, team.key))
    held = {name: each["names"] for name, each in record.items()}
    if here and (used := contexts.Contexts(folders).of(here)) and used.key == team.key:
        held[here.name] = list(here.names)
    return list(held.values())


def refresh(folders: Folders, team: contexts.Team, call: Call, names: list[str]) -> None:
    """Update a project in the copy. Hold the outbox's lock, so that nothing leaves it meanwhile."""
    projects = [*names, GENERAL]
    # An episode's `seq` on the server changes whenever it does.
    listed: dict[str, int] = dict(call("manifest", {"projects": projects}))
    versions_path = team_files.path(folders, team.key, "copy", "versions.json")
    record_path = team_files.project_record_path(folders, team.key)
    record = {name: held for name, held in files.read_json(record_path).items() if name not in names}
    record = dict([*record.items(), (names[0], {"names": names, "at": time.time()})][-MAX_PROJECTS:])
    of_others = [held["names"] for name, held in record.items() if name != names[0]]

    with opened(folders, team) as copy:
        rows = copy.database.execute("SELECT id, project, checkout, audience FROM episodes")
        stored = {id: (project, checkout, audience == TEAM) for id, project, checkout, audience in rows}
        kept_for_others = {place for place in set(stored.values()) if _is_only_in(of_others, projects, *place)}
        outbox = Outbox(folders, team.key)
        unsent = {episode["id"] for episode in outbox.episodes()}
        gone = {id for id, place in stored.items() if place not in kept_for_others} - listed.keys() - unsent
        with copy.database.transaction():
            _delete(copy, *gone)
            for episode_id in gone:
                copy.database.execute("DELETE FROM recalls WHERE org = ? AND id = ?", [team.org, episode_id])

        _cut_from_summaries(folders, call, gone)

        versions = {id: seq for id, seq in files.read_json(versions_path).items() if id in stored and id not in gone}
        wanted = [seq for id, seq in listed.items() if versions.get(id) != seq and id not in unsent]
        was_rewritten = _fetch(copy, call, sorted(wanted), outbox, Forgotten(folders))
        if gone or was_rewritten:
            copy.database.erase_deleted()
    files.write_json(versions_path, versions | {id: seq for id, seq in listed.items() if id not in unsent})
    files.write_json(record_path, record)


def _cut_from_summaries(folders: Folders, call: Call, gone: set[str]) -> None:
    """Cut from local task summaries what was forgotten on another machine."""
    if not (gone and os.path.exists(folders.has_tasks)):
        return
    with stores.local(folders, create=False) as local:
        quoted = {
            quote["id"] for filed in local.export(Selection(kinds=[SUMMARY])) for quote in filed.get("quotes", ())
        }
        for selection in (Selection(id=episode_id) for episode_id in gone & quoted):
            # It may only have lost its room in the copy.
            if not call("newest", {"selection": vars(selection), "limit": 1}):
                with local.transaction(), summaries.following(local, selection):
                    erasure_flags.owe(local.database)
                    erasure_flags.note(local.database)
        erasure_flags.finish(local.database)
    addons.after_change(folders)


def _is_only_in(others: list[list[str]], own: list[str], project: str, checkout: str, is_published: bool) -> bool:
    is_own, *in_others = (hold(names, project, checkout, is_published=is_published) for names in (own, *others))
    return any(in_others) and not is_own


def _delete(copy: Engine, *ids: str) -> None:
    for episode_id in ids:
        copy.database.execute("DELETE FROM episodes WHERE org = ? AND id = ?", [copy.viewer.org, episode_id])


def _fetch(copy: Engine, call: Call, seqs: list[int], outbox: Outbox, forgotten: Forgotten) -> bool:
    """Store these episodes. Returns whether a text changed, as when a forgotten passage was cut.

    The server is told of forgotten words that they still hold, as after a forget while nobody was signed in.
    """
    was_rewritten, told = False, []
    being_forgotten = [Selection(**selection) for selection in outbox.selections_to_forget()]
    for start in range(0, len(seqs), _FETCH_BATCH):
        episodes = call("fetch", {"seqs": seqs[start : start + _FETCH_BATCH]})
        with copy.database.transaction():
            for episode in episodes:
                if held := copy.get(episode["id"]):
                    was_rewritten |= held["text"] != episode["text"]
                    _delete(copy, held["id"])
                for words in (left := forgotten.left_in(episode)):
                    if words not in told:
                        outbox.add("cut", dict(words))
                        told.append(words)
                if not any(selection.covers(episode) for selection in being_forgotten):
                    Writer(copy.database, Viewer(copy.viewer.org, episode["author"])).write(without(episode, left))
    return was_rewritten
