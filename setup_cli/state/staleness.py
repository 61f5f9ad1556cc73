"""Which memories rest on a file that is gone or much changed, as the worker last found in each working tree."""

from __future__ import annotations

import os
from zlib import crc32

from setup_cli.base import files
from setup_cli.memory.model import said_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from setup_cli.base.paths import Folders
    from setup_cli.base.projects import Project
    from setup_cli.memory.types import Episode

SUFFIX = ".stale.json"
_SHARE_OF_SCORE = 0.5


def stem(folders: Folders, root: str) -> str:
    """How the names of a working tree's files start."""
    name = os.fsencode(os.path.normcase(root))
    return folders.in_data("code-files", f"{crc32(name):08x}{crc32(name[::-1]):08x}")


def found_in(folders: Folders, project: Project) -> dict[str, list[str]]:
    """By id: the date of the memory that was judged, and the sentence. Mostly there is no such file."""
    root = project.root or next(iter(project.folders), None)
    try:
        return files.read_json(stem(folders, root) + SUFFIX) if root else {}
    except OSError:
        return {}


def marked(folders: Folders, project: Project, episodes: Iterable[Episode]) -> list[Episode]:
    """Give those that are stale their sentence and a lower score. The order stays."""
    episodes = list(episodes)
    found = found_in(folders, project) if episodes else {}
    return [with_sentence(episode, found) for episode in episodes] if found else episodes


def with_sentence(episode: Episode, found: dict[str, list[str]]) -> Episode:
    match found.get(episode["id"]):
        # Saying it again gives it a new date.
        case [episode_date, str(sentence)] if episode_date == said_at(episode) and "stale" not in episode:
            stale: Episode = {**episode, "stale": sentence}
            return {**stale, "score": round(episode["score"] * _SHARE_OF_SCORE, 4)} if "score" in episode else stale
    return episode
