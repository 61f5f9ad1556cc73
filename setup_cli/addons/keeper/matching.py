"""Which project is meant by one of memory-keeper's folder names."""

import os
import re
from collections.abc import Mapping, Sequence

from setup_cli.addons.keeper import layout
from setup_cli.addons.keeper.records import Entry
from setup_cli.base import projects
from setup_cli.base.paths import Folders
from setup_cli.memory.model import GENERAL


class Matcher:
    def __init__(self, folders: Folders, chosen: Mapping[str, str]) -> None:
        """`chosen` has the person's own answers, by folder name."""
        self._folders = folders
        self._chosen = {layout.GENERAL: GENERAL, **{name.lower(): project for name, project in chosen.items()}}
        self.unused_choices = {name.lower() for name in chosen}
        self._known = projects.known(folders)
        self._at_cwd: dict[str, projects.Project | None] = {}

    def of_name(self, name: str, cwd: str = "") -> str:
        name = name.lower()
        if name in self._chosen:
            self.unused_choices.discard(name)
            return self._chosen[name]
        if (there := self._checkout(cwd)) and name in projects.short_names(there.name, there.folders):
            return there.name
        found = {known.name for known in self._known if name in projects.short_names(known.name, known.folders)}
        return found.pop() if len(found) == 1 else projects.BY_FOLDER_NAME + name

    def placed(self, project: str) -> str:
        """Find the project, if an earlier import knew it only by its folder's name."""
        name = project.removeprefix(projects.BY_FOLDER_NAME)
        return project if name == project else self.of_name(name)

    def of_entries(self, folder: str, entries: Sequence[Entry]) -> tuple[str, list[str]]:
        """The folder's project, and each entry's. One that does not say goes with the others, if they agree."""
        hinted = [self._hinted(folder.lower(), entry) for entry in entries]
        agreed, project = set(filter(None, hinted)), self.of_name(folder)
        if len(agreed) > 1:
            agreed.discard(projects.BY_FOLDER_NAME + folder.lower())
        if project.startswith(projects.BY_FOLDER_NAME) and len(agreed) == 1:
            project = agreed.pop()
        return project, [project if one in ("", projects.BY_FOLDER_NAME + folder.lower()) else one for one in hinted]

    def of_note(self, entry: Entry) -> str:
        """For an entry in no project's folder. Empty if it does not say."""
        cwd = entry.tags.get("cwd", "")
        if repo := entry.tags.get("repo"):
            return self.of_name(repo, cwd)
        return self.of_cwd(cwd)

    def of_cwd(self, cwd: str) -> str:
        if there := self._checkout(cwd):
            return there.name
        return self.of_name(parts[-1]) if (parts := _parts(cwd)) else ""

    def _hinted(self, folder: str, entry: Entry) -> str:
        """Find the project that the entry's tags name. memory-keeper also files `billing-api` under `api`."""
        cwd = entry.tags.get("cwd", "")
        names = [entry.tags.get("repo", "").lower(), *reversed(_parts(cwd))]
        full = next((name for name in names if name == folder or name.endswith(f"-{folder}")), "")
        return self.of_name(full, cwd) if full and folder not in self._chosen else ""

    def _checkout(self, cwd: str) -> projects.Project | None:
        if cwd not in self._at_cwd:
            is_here = os.path.isabs(cwd) and os.path.isdir(cwd)
            self._at_cwd[cwd] = projects.at(self._folders, cwd, remember=False) if is_here else None
        return self._at_cwd[cwd]


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path.lower()) if part]
