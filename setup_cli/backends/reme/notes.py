"""ReMe's notes, as episodes. A note is known by its path."""

import os
import re
import time
from collections.abc import Collection

from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import api
from setup_cli.base import files
from setup_cli.base.contexts import Reme
from setup_cli.base.paths import Folders
from setup_cli.base.redaction import redact
from setup_cli.base.settings import Settings
from setup_cli.base.text import shorten, storable
from setup_cli.memory import episodes
from setup_cli.memory.episodes import MAX_TEXT, stable_id
from setup_cli.memory.model import GENERAL
from setup_cli.memory.types import Episode
from setup_cli.state.cleaning import without_frames

# ReMe goes on finding a note for some seconds after it is deleted.
INDEX_LAG_SECONDS = 60

_STATEMENT = re.compile(r"digest/memstore/([0-9a-f]{16})\.md")
_DATED = re.compile(r"daily/([0-9]{4}-[0-9]{2}-[0-9]{2})(/|\.md\Z)")


def path_of(episode_id: str) -> str | None:
    """The note's path, or None if it cannot be one: ReMe would read or delete anything in its workspace."""
    if _STATEMENT.fullmatch(statement := f"digest/memstore/{episode_id}.md"):
        return statement
    path = episode_id.removeprefix(reme_files.ID_PREFIX)
    is_note = path.startswith(("daily/", "digest/")) and path.endswith(".md") and ".." not in re.split(r"[/\\]", path)
    return path if is_note and path != episode_id else None


def session_id(host: str, session: str) -> str:
    """What ReMe calls a conversation. It makes a file's name of it."""
    return f"memstore-{host}-{stable_id(session)}"


def made_from(folders: Folders, reme: Reme, host: str, session: str) -> set[str]:
    """The paths of ReMe's notes on one conversation."""
    sent, prefix = files.list_files(reme_files.path(folders, reme, "sent"), ".json"), session_id(host, session)
    return {files.read_json(path).get("path") or "" for path in sent if os.path.basename(path).startswith(prefix)}


def day_of(path: str) -> str:
    return dated[1] if (dated := _DATED.match(path)) else ""


def is_day_page(path: str) -> bool:
    """Whether it is ReMe's list of one day's notes."""
    return path == f"daily/{day_of(path)}.md"


def erased(folders: Folders, reme: Reme) -> dict[str, float | None]:
    """When each forgotten note was deleted: None while that has yet to happen."""
    times = files.read_json(reme_files.path(folders, reme, "erased.json"))
    return {path: at for path, at in times.items() if at is None or abs(time.time() - at) < INDEX_LAG_SECONDS}


def search(
    folders: Folders, reme: Reme, query: str, chosen: Settings, limit: int, timeout: float, but: Collection[str] = ()
) -> list[Episode]:
    """Return one episode for each matching note, best first, except for the paths in `but`."""
    if not (query := shorten(_clean(query), 2_000)):
        return []
    # Some of the hits are left out below.
    body = {"query": query, "limit": min(limit * 2, 200), "min_score": chosen.recall_min_score}
    hits = api.call(reme.server, "search", body, timeout).listed("results")
    gone = {*erased(folders, reme), *but}
    found: dict[str, Episode] = {}
    for hit in hits:
        path, text, scores = hit.get("path"), hit.get("text"), hit.get("scores")
        if not (isinstance(path, str) and isinstance(text, str)) or path in gone or not (text := _clean(text)):
            continue
        if path in found:
            found[path]["text"] += f"\n{text}"
        else:
            score = scores.get("score") if isinstance(scores, dict) else None
            found[path] = {**_episode(path, text), "score": score if isinstance(score, int | float) else 0}
    # A day's page repeats the description of each of its notes.
    covered = {day_of(path) for path in (*found, *gone) if not is_day_page(path)}
    return [note for path, note in found.items() if not (is_day_page(path) and day_of(path) in covered)][:limit]


def read(folders: Folders, reme: Reme, path: str, timeout: float) -> Episode | None:
    if path in erased(folders, reme):
        return None
    try:
        text = api.call(reme.server, "read", {"path": path}, timeout).answer
    except api.Missing:
        return None
    body = text.partition("\n---\n")[2] if text.startswith("---\n") else ""
    return _episode(path, _clean(body or text))


def _episode(path: str, text: str) -> Episode:
    statement, day = _STATEMENT.fullmatch(path), day_of(path)
    key = statement[1] if statement else reme_files.ID_PREFIX + storable(path)
    source, at = f"ReMe {storable(path)}", day and f"{day}T00:00:00.000Z"
    return episodes.new(key, shorten(text, MAX_TEXT), "note", GENERAL, source=source, at=at)


def _clean(text: str) -> str:
    return redact(without_frames(storable(text))).strip()
