"""Decides whether a memory is about a given file."""

from __future__ import annotations

import os

from setup_cli.memory.code_files import mentions
from setup_cli.memory.code_files.listing import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.projects import Project
    from setup_cli.memory.types import Episode

BY_FOLDER = 1
BY_NAME = 2


class File:
    def __init__(self, path: str, project: Project) -> None:
        """`path` has forward slashes, and starts at the top of the working tree unless it is outside."""
        self.path = path
        self._project = project
        self._root = project.root or ""
        self._listing: Listing | None = None

    def named_by(self, episode: Episode) -> tuple[int, str]:
        """How closely the memory names it, and in which words. 0 if it does not."""
        found = [(self._closeness(mention, episode), mention) for mention in mentions.named_in(episode["text"])]
        if (folder := episode.get("applies_in")) and self.path.startswith(f"{folder.rstrip('/')}/"):
            found.append((BY_FOLDER, folder))
        return max(found, default=(0, ""))

    def _closeness(self, mention: str, episode: Episode) -> int:
        path, ending = self.path.lower(), mention.rstrip("/").lower()
        may_be_folder = "/" in mention or mention[0] == "."
        for reading in mentions.readings(mention, episode, self._project):
            if path == reading.lower():
                return BY_NAME
            if may_be_folder and path.startswith(f"{reading.lower()}/"):
                return 0 if os.path.isabs(reading) else BY_FOLDER * self._files().is_small_part(reading)
            if os.path.isabs(reading) or os.path.lexists(os.path.join(self._root, reading)):
                return 0  # It means that one.
        if os.path.isabs(path):
            return 0
        if path.endswith(f"/{ending}"):
            return BY_NAME * self._files().is_only_one(self.path, self.path[-len(ending) :])
        if may_be_folder and (start := path.rfind(f"/{ending}/") + 1):
            folder, files = self.path[: start + len(ending)], self._files()
            return BY_FOLDER * (files.is_only_one(f"{folder}/", f"{folder[start:]}/") and files.is_small_part(folder))
        return 0

    def _files(self) -> Listing:
        self._listing = self._listing or Listing(self._root)
        return self._listing
