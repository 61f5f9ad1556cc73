"""What is left of forgotten episodes: enough to keep capture from bringing them back, and none of their text."""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Collection
from typing import TYPE_CHECKING

from setup_cli import clock

if TYPE_CHECKING:
    from setup_cli.memory.database import Database
    from setup_cli.memory.model import Episode, Selection, Viewer

GAP = "[forgotten]"

# A passage is known by its number of words and a hash of them, whatever its case and punctuation.
Passage = tuple[int, str]

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
# Anything shorter turns up by chance.
_SHORTEST_PASSAGE = 10
_INITIAL = 2


def passage(text: str) -> Passage:
    words = [word.casefold() for word in _WORD.findall(text)]
    is_distinctive = len("".join(words).encode()) >= _SHORTEST_PASSAGE
    return (len(words), _digest(words)) if is_distinctive else (0, "")


def without_passages(text: str, passages: Collection[Passage]) -> str:
    lengths: dict[str, set[int]] = {}
    for length, digest in passages:
        if length:
            lengths.setdefault(digest[:_INITIAL], set()).add(length)
    found = list(_WORD.finditer(text)) if lengths else []
    words = [word[0].casefold() for word in found]
    kept, position, start = [], 0, 0
    while start < len(words):
        for length in sorted(lengths.get(_initial(words[start]), ()), reverse=True):
            if (length, _digest(words[start : start + length])) in passages:
                kept += [text[position : found[start].start()], GAP]
                start += length - 1
                position = found[start].end()
                break
        start += 1
    return "".join(kept) + text[position:]


class Tombstones:
    def __init__(self, database: Database, viewer: Viewer) -> None:
        self._execute = database.execute
        self._owner = [viewer.org, viewer.person]

    def bury(self, episode: Episode) -> None:
        self.lift(episode["id"])
        self._execute(
            "INSERT INTO tombstones (org, author, id, words, digest) VALUES (?, ?, ?, ?, ?)",
            [*self._owner, episode["id"], *passage(episode["text"])],
        )

    def bury_period(self, selection: Selection) -> None:
        """Covers what was said by now and is not captured yet, as well as what is."""
        until = min(clock.now(), selection.before or clock.now())
        for project in selection.projects or [""]:
            self._execute(
                "INSERT INTO forgotten_periods (org, author, project, session, until) VALUES (?, ?, ?, ?, ?)",
                [*self._owner, project, selection.session or "", until],
            )

    def lift(self, episode_id: str) -> None:
        self._execute("DELETE FROM tombstones WHERE org = ? AND author = ? AND id = ?", [*self._owner, episode_id])

    def cover(self, note: Episode) -> bool:
        sql = """
            SELECT 1 FROM tombstones WHERE org = ? AND author = ? AND id = ?
            UNION ALL
            SELECT 1 FROM forgotten_periods
            WHERE org = ? AND author = ? AND project IN ('', ?) AND session IN ('', ?) AND until > ?
        """
        period = [note["project"], note["session"], note["created_at"]]
        return bool(self._execute(sql, [*self._owner, note["id"], *self._owner, *period]))

    def passages(self) -> set[Passage]:
        sql = "SELECT words, digest FROM tombstones WHERE org = ? AND author = ? AND words > 0"
        return {(words, digest) for words, digest in self._execute(sql, self._owner)}


def _digest(words: list[str]) -> str:
    return _initial(words[0]) + hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:32]


def _initial(word: str) -> str:
    """One byte's worth of a passage's first word: too little to tell the word, and enough to rule out most places."""
    return f"{zlib.crc32(word.encode(errors='replace')) % 256:0{_INITIAL}x}"
