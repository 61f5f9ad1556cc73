"""What the Markdown copy shows of each memory, and in which files."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from setup_cli.addons import FROM_KEEPER, IMPORT_SOURCES
from setup_cli.addons.keeper import identity, layout, records, tree
from setup_cli.base import projects
from setup_cli.base.paths import Folders
from setup_cli.base.text import condensed, one_line
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import (
    FILE_SESSION,
    GENERAL,
    INSIGHT,
    STANDING_KINDS,
    STATED_KINDS,
    SUMMARY,
    TASK,
    Selection,
)
from setup_cli.memory.reading import Reader
from setup_cli.memory.tasks import naming, record
from setup_cli.memory.tasks.learned import belongs_to
from setup_cli.memory.types import Episode

KINDS = (*STATED_KINDS, INSIGHT, SUMMARY, TASK)
_OVERVIEW = stable_id("overview")
_IN_A_SUMMARY = 15


class Pages:
    def __init__(self, folders: Folders, reader: Reader, root: Path, named: dict[str, dict[str, str]]) -> None:
        """`named` has the folders given so far to "projects" and "tasks", and gets the new ones."""
        self._folders, self._reader, self._root = folders, reader, root
        self._projects, self._tasks = named["projects"], named["tasks"]
        # The lines of each entry, by file and id.
        self.wanted: dict[str, dict[str, list[str]]] = defaultdict(dict)
        # The notes of forgotten tasks.
        self.emptied: set[str] = set()
        self._touched: set[str] = set()

    def add(self, episode: Episode) -> None:
        if not self._is_shown(episode):
            return
        if episode["kind"] == TASK:
            task = record.read(episode)
            repos = [self._short_name(project) for project in task.projects]
            shown = records.Task(task.title, task.description, task.status, repos, task.created_at)
            self.wanted[layout.PENDING][task.id] = records.task_lines(shown)
            return
        project, tags = episode["project"], {"type": episode["kind"]}
        if project == GENERAL and episode["kind"] in STANDING_KINDS:
            file = layout.BEHAVIOR
        else:
            file = f"{self._folder(project)}/{layout.INSIGHTS}"
            self._touched.add(self._folder(project))
        task_of = next((task for task in self._all_tasks if belongs_to(episode, task, IMPORT_SOURCES)), None)
        entry = records.Entry(episode["text"], episode["created_at"], tags)
        if task_of and episode["kind"] == SUMMARY:
            tags["from task"] = self._task_folder(task_of)
        self.wanted[file][episode["id"]] = records.entry_lines(entry)
        if task_of and episode["kind"] != SUMMARY:
            if project != GENERAL:
                tags["repo"] = self._folder(project)
            self.wanted[_notes(self._task_folder(task_of))][episode["id"]] = records.entry_lines(entry)

    def add_overviews(self, *, of_all: bool) -> None:
        """Each project's summary, and the index. Without `of_all`, only of the projects that were added to."""
        for folder in set(self._projects.values()) if of_all else self._touched:
            names = [name for name, its_folder in self._projects.items() if its_folder == folder]
            newest = [
                episode
                for name in names
                for kind in (*STATED_KINDS, INSIGHT, SUMMARY)
                for episode in self._reader.newest(Selection(projects=[name], kinds=[kind]), _IN_A_SUMMARY)
                if not episode["source"].startswith(FROM_KEEPER) and self._is_shown(episode)
            ]
            newest.sort(key=lambda episode: episode["created_at"], reverse=True)
            lines = [f"- {episode['kind']}: {_gist(episode)}" for episode in newest[:_IN_A_SUMMARY]]
            self.wanted[f"{folder}/{layout.SUMMARY}"][_OVERVIEW] = lines and ["## Latest in memstore", *lines]
            for name in names:
                if not self._reader.newest(Selection(projects=[name], kinds=KINDS), 1):
                    del self._projects[name]
        if of_all:
            gone = set(self._tasks) - {task.id for task in self._all_tasks}
            self.emptied = {_notes(self._tasks.pop(task_id)) for task_id in gone}
        listed = sorted({folder: name for name, folder in self._projects.items()}.items())
        lines = [f"- [{folder}](<{folder}/{layout.INSIGHTS}>): {one_line(name)}" for folder, name in listed]
        self.wanted[layout.INDEX][_OVERVIEW] = ["## Projects in memstore", *lines]

    def _is_shown(self, episode: Episode) -> bool:
        if episode["kind"] not in KINDS or episode["session"].startswith(FILE_SESSION):
            return False
        if not episode["source"].startswith(FROM_KEEPER):
            return True
        return episode["source"] != self._own_source and episode["id"] not in self._persons_own

    @cached_property
    def _own_source(self) -> str:
        return identity.source(self._root)

    @cached_property
    def _persons_own(self) -> set[str]:
        """The ids of the person's own records, for a folder that has moved since its import."""
        return set(identity.persons_own(tree.read(self._root)))

    @cached_property
    def _all_tasks(self) -> list[record.Task]:
        return record.stored_in(self._reader)

    def _short_name(self, project: str) -> str:
        if project in self._projects:
            return self._projects[project]
        # memory-keeper looks for the name of the checkout's folder.
        checkout = next(iter(projects.named(self._folders, project).folders), project)
        return layout.folder_name(os.path.basename(checkout.removeprefix(projects.BY_FOLDER_NAME)))

    def _folder(self, project: str) -> str:
        if project not in self._projects:
            current = projects.current_name(self._folders, project)
            earlier = projects.named(self._folders, current).earlier
            names = [current, *(left["name"] for _, left in earlier if left["takes_rest"])]
            same = next((self._projects[name] for name in names if name in self._projects), None)
            wanted = layout.GENERAL if project == GENERAL else self._short_name(current)
            self._projects[project] = same or _free_name(self._root, wanted, self._projects, current)
        return self._projects[project]

    def _task_folder(self, task: record.Task) -> str:
        if task.id not in self._tasks:
            theirs = layout.keepers_slug(task.title)
            is_there = theirs and os.path.isdir(self._root / layout.TASKS / theirs)
            wanted = theirs if is_there else layout.folder_name(naming.slug(task))
            self._tasks[task.id] = _free_name(self._root / layout.TASKS, wanted, self._tasks, task.id)
        return self._tasks[task.id]


def _free_name(parent: Path, wanted: str, given: dict[str, str], owner: str) -> str:
    """A name that is nobody else's even where case does not count, spelled as the folder that is there already."""
    if wanted.casefold() in {name.casefold() for name in given.values()} or os.path.isfile(parent / wanted):
        wanted = f"{wanted}-{stable_id(owner)[:6]}"
    return next((path.name for path in parent.glob("*") if path.name.casefold() == wanted.casefold()), wanted)


def _notes(folder: str) -> str:
    return f"{layout.TASKS}/{folder}/{layout.NOTES}"


def _gist(episode: Episode) -> str:
    return condensed(episode["text"], 200)
