"""What is left of forgotten episodes: enough to keep capture from bringing them back, and none of their text."""

from __future__ import annotations

import hashlib
import re
import time
import zlib
from collections.abc import Callable, Collection, Mapping
from functools import cached_property

from setup_cli.base import clock
from setup_cli.base.projects import names
from setup_cli.memory.model import CONVERSATION, GENERAL, TRACE, Selection, Viewer
from setup_cli.memory.reading import Condition
from setup_cli.memory.search.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.memory.database import Database
    from setup_cli.memory.types import Episode, ForgottenWords

GAP = "[forgotten]"

# A passage is known by its number of words and a hash of them, whatever its case and punctuation.
Passage = tuple[int, str]

# Left to `re` to compile when it is used: that is slow, and most turns meet no tombstone.
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"
_NOT_IN_WORDS = {code: chr(code) if chr(code).isalnum() or chr(code) == "_" else " " for code in range(128)}
# Anything shorter turns up by chance.
_SHORTEST_PASSAGE = 10
_INITIAL = 2
_INITIALS = [f"{code:0{_INITIAL}x}" for code in range(256)]
# Fewer everyday words than this are said again and again, by people who have never seen them together.
_UNCOMMON_LENGTH = 7
_DAY = 24 * 3600
_CLOCK_SLACK_SECONDS = 60
_TURNS = (CONVERSATION, TRACE)


def passage(text: str) -> Passage:
    words = _folded_words(text)
    is_distinctive = len("".join(words).encode()) >= _SHORTEST_PASSAGE
    return (len(words), _digest(words)) if is_distinctive else (0, "")


def without_passages(text: str, passages: Collection[Passage]) -> str:
    lengths: dict[str, set[int]] = {}
    for length, digest in passages:
        if length:
            lengths.setdefault(digest[:_INITIAL], set()).add(length)
    found = list(re.finditer(_WORD, text)) if lengths and _holds_any(text, lengths, passages) else []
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


def rough_test(texts: Mapping[Passage, str]) -> Callable[[str], bool]:
    """A quick test that whatever quotes one of these passages passes. One whose text is '' lets everything pass."""
    sought = [sorted(set(_folded_words(text)), key=len, reverse=True) for (length, _), text in texts.items() if length]

    def may_hold(text: str) -> bool:
        folded = text.casefold()
        for words in sought:
            for word in words:
                if word not in folded:
                    break
            else:
                return True
        return False

    return may_hold


def is_commonplace(text: str) -> bool:
    """Such as "Run the tests". Those words elsewhere are no quotation."""
    return passage(text)[0] < _UNCOMMON_LENGTH and 1 not in Terms(text).words.values()


def words_of(episode: Episode, *, only_in_its_session: bool = False) -> ForgottenWords:
    only_in = episode["session"] if (is_common := only_in_its_session or is_commonplace(episode["text"])) else ""
    words, digest = (0, "") if is_common and not only_in else passage(episode["text"])
    return {
        "words": words,
        "digest": digest,
        "session": only_in,
        "said_at": episode["created_at"],
        "until": clock.now(),
    }


def passage_of(forgotten: ForgottenWords) -> Passage:
    return forgotten["words"], forgotten["digest"]


def quotes(note: Episode, forgotten: ForgottenWords) -> bool:
    is_in_reach = forgotten["session"] in ("", note["session"])
    return is_in_reach and without_passages(note["text"], [passage_of(forgotten)]) != note["text"]


def is_in_prompt(turn: Episode, forgotten: Passage) -> bool:
    asked = turn["text"].partition("\n")[0]
    return without_passages(asked, [forgotten]) != asked


class Tombstones:
    """One person's tombstones. It reads the passages once, so make a new one after `bury`."""

    def __init__(self, database: Database, viewer: Viewer) -> None:
        self._execute = database.execute
        self._owner = [viewer.org, viewer.person]

    def bury(self, episode: Episode, *, only_in_its_session: bool = False) -> None:
        """Record the episode as forgotten, and its text too: in its project or, if commonplace, in its session."""
        project = "" if episode["project"] == GENERAL else episode["project"]
        words = words_of(episode, only_in_its_session=only_in_its_session)
        self.bury_words(episode["id"], words, project, episode.get("checkout", ""))

    def bury_words(self, key: str, words: ForgottenWords, project: str = "", checkout: str = "") -> None:
        self.lift(key)
        row = {"id": key, "project": project, "checkout": checkout, **words}
        self._execute(
            f"INSERT INTO tombstones (org, author, {', '.join(row)}) VALUES (?, ?{', ?' * len(row)})",
            [*self._owner, *row.values()],
        )

    def bury_all(self, selection: Selection, episodes: Condition) -> None:
        """Record the `episodes` as forgotten, and all that the selection covers but is not captured yet."""
        where, values = episodes
        self._execute(
            "INSERT INTO tombstones (org, author, id, words, digest, said_at, until) "
            f"SELECT org, author, id, 0, '', created_at, ? FROM episodes WHERE {where} "
            "ON CONFLICT (org, author, id) DO UPDATE SET said_at = excluded.said_at, until = excluded.until",
            [now := clock.now(), *values],
        )
        for project in selection.projects or [""]:
            if names.split(project)[0] != names.EXCEPT:
                self._execute(
                    "INSERT INTO forgotten_periods (org, author, project, session, until) VALUES (?, ?, ?, ?, ?)",
                    [*self._owner, project, selection.session or "", min(now, selection.before or now)],
                )

    def lift(self, episode_id: str) -> None:
        self._execute("DELETE FROM tombstones WHERE org = ? AND author = ? AND id = ?", [*self._owner, episode_id])

    def correct_for_the_clock(self) -> None:
        """Move times of forgetting that lie in the future back to yesterday.

        A clock that was ahead would block all that is said until then. The true time is unknown, and what is being
        stored now can be hours old.
        """
        ahead, yesterday = (clock.stamp(time.time() + seconds) for seconds in (_CLOCK_SLACK_SECONDS, -_DAY))
        for table in ("tombstones", "forgotten_periods"):
            sql = f"UPDATE {table} SET until = ? WHERE org = ? AND author = ? AND until > ?"
            self._execute(sql, [yesterday, *self._owner, ahead])

    def cover(self, note: Episode) -> bool:
        """Whether the whole note has been forgotten."""
        sql = "SELECT id, said_at, until FROM tombstones WHERE org = ? AND author = ? AND id IN (?, ?)"
        for buried, said_at, until in self._execute(sql, [*self._owner, note["id"], note.get("turn", "")]):
            if buried != note["id"] or note["kind"] in _TURNS or not _is_said_anew(note, said_at, until):
                return True
        sql = "SELECT project FROM forgotten_periods WHERE org = ? AND author = ? AND session IN ('', ?) AND until > ?"
        periods = self._execute(sql, [*self._owner, note["session"], note["created_at"] or clock.now()])
        homes, checkout = {note["project"], note.get("said_in") or note["project"]}, note.get("checkout", "")
        return any(not period or names.hold([period], home, checkout) for (period,) in periods for home in homes)

    def general(self) -> list[ForgottenWords]:
        """The passages that go from every project."""
        return [
            {"words": words, "digest": digest, "session": session, "said_at": said_at, "until": until}
            for words, digest, project, session, said_at, until in self._passages
            if not project
        ]

    def reach_of(self, passages: Collection[Passage]) -> set[str]:
        """The projects from which these go. '' stands for all."""
        return {project for words, digest, project, *_ in self._passages if (words, digest) in passages}

    def cut(self, note: Episode, just_buried: Passage | None = None) -> str:
        """What is held already was said before `just_buried` was, even if a clock has dated it later."""
        return without_passages(note["text"], self.passages_for(note, just_buried))

    def passages_for(self, note: Episode, just_buried: Passage | None = None) -> set[Passage]:
        """Return the forgotten passages that must be cut from the note."""
        return {
            (words, digest)
            for words, digest, project, session, said_at, until in self._passages
            if project in ("", note["project"], note.get("said_in")) and session in ("", note["session"])
            if (words, digest) == just_buried
            or not _is_said_anew(note, said_at, until)
            or self._is_agents_echo(note, (words, digest), until)
        }

    def _is_agents_echo(self, note: Episode, forgotten: Passage, until: str) -> bool:
        """Whether the agent repeated it unasked, in a session that began before the forgetting."""
        if note["kind"] not in _TURNS or is_in_prompt(note, forgotten):
            return False
        sql = "SELECT 1 FROM {} WHERE org = ? AND author = ? AND session = ? AND created_at <= ? LIMIT 1"
        values = [*self._owner, note["session"], until]
        return any(self._execute(sql.format(table), values) for table in ("sessions", "episodes"))

    @cached_property
    def _passages(self) -> list[tuple[Any, ...]]:
        columns = "words, digest, project, session, said_at, until"
        return self._execute(
            f"SELECT {columns} FROM tombstones WHERE org = ? AND author = ? AND words > 0", self._owner
        )


def _folded_words(text: str) -> list[str]:
    if text.isascii():
        return text.lower().translate(_NOT_IN_WORDS).split()
    return [word.casefold() for word in re.findall(_WORD, text)]


def _holds_any(text: str, lengths: Mapping[str, set[int]], passages: Collection[Passage]) -> bool:
    """Most texts hold none, and this tells in a fraction of the time that cutting takes."""
    words = _folded_words(text)
    return any(
        (length, _digest(words[start : start + length])) in passages
        for start, code in enumerate(map(zlib.crc32, map(str.encode, words)))
        if _INITIALS[code % 256] in lengths
        for length in lengths[_INITIALS[code % 256]]
    )


def _is_said_anew(note: Episode, said_at: str, until: str) -> bool:
    """Whether someone said it after the forgetting. What has no speaker, such as a file, may only have been copied."""
    return bool(note.get("speaker")) and until < note["created_at"] != said_at


def _digest(words: list[str]) -> str:
    return _initial(words[0]) + hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:32]


def _initial(word: str) -> str:
    """One byte's worth of a passage's first word: too little to tell the word, and enough to rule out most places."""
    return _INITIALS[zlib.crc32(word.encode(errors="replace")) % 256]
