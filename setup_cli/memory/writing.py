"""Writes episodes and their index entries. The caller holds the transaction."""

from __future__ import annotations

import json

from setup_cli.base import clock
from setup_cli.memory import advice
from setup_cli.memory.episodes import id_of_words, stable_id
from setup_cli.memory.forgetting.tombstones import Tombstones
from setup_cli.memory.model import (
    ADVICE,
    ADVICE_KINDS,
    AS_JSON,
    EXTRAS,
    FILE_SESSION,
    PROCEDURE,
    STATED_KINDS,
    SUGGESTION,
    SUMMARY,
    SUMMARY_HEADING,
    SUPERSEDED,
    WRONG,
    Selection,
)
from setup_cli.memory.reading import Condition, Reader
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.statements import rule_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode

_CONTENT = ("text", "kind", "source", "session", "audience", "project", *(n for n in EXTRAS if n != "changed_at"))
_WRITTEN = ("org", "author", "id", "size", "weight", "wording", "changed_at", "created_at", *_CONTENT)


class Writer(Reader):
    def lock(self) -> None:
        """Make other writers of this person's memory wait until the transaction ends."""
        self.database.lock(f"memory of {self.viewer.person} in {self.viewer.org}")

    def tombstones(self) -> Tombstones:
        return Tombstones(self.database, self.viewer)

    def write(self, episode: Episode, *, is_revision: bool = False) -> int:
        """Store an episode and return its `seq`, which changes whenever it does: local copies go by that.

        An episode with no date keeps the one that it has, or else gets today's. What the user has changed
        stays too, unless this `is_revision`.
        """
        where, values = self.own(Selection(id=episode["id"]))
        sql = f"SELECT seq, changed_at, created_at, {', '.join(_CONTENT)} FROM episodes WHERE {where}"
        stored = next(iter(self.database.execute(sql, values)), None)
        if stored and not is_revision:
            episode = _as_the_user_left_it(episode, dict(zip(_CONTENT, stored[3:], strict=True)))
        created_at = episode["created_at"] or (stored[2] if stored else clock.now())
        content = (created_at, *(_column(episode, name) for name in _CONTENT))
        # One that comes from another store says when it was changed there.
        changed_at = episode.get("changed_at") or created_at
        if stored:
            if tuple(stored[2:]) == content:
                return int(stored[0])
            changed_at = changed_at if changed_at > (stored[1] or stored[2]) else clock.now()
            self.delete(("seq = ?", [stored[0]]))
        terms = Terms(indexed_text(episode))
        derived = (terms.size(), rule_order.weight(episode), _wording(episode))
        [(seq,)] = self.database.execute(
            f"INSERT INTO episodes ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))}) RETURNING seq",
            [*self.key, episode["id"], *derived, changed_at, *content],
        )
        self.index(seq, episode, terms)
        return int(seq)

    def index(self, seq: int, episode: Episode, terms: Terms | None = None) -> None:
        """Index it under the viewer's scopes, in place of any others."""
        terms = terms or Terms(indexed_text(episode))
        labels = [episode["project"], None]
        if episode["kind"] in (ADVICE, PROCEDURE):
            labels.append(advice.shelf(episode["project"]))
        if episode["kind"] != SUPERSEDED:
            self.database.index(seq, terms.indexed(), self.scopes([episode["audience"]], labels))

    def find_duplicate(self, statement: Episode) -> Episode | None:
        """The viewer's statement with these words in this project, which may have been made under another name."""
        words, (own, values) = id_of_words(statement), self.own(Selection())
        for test in ("wording = '' AND id = ?", "wording <> '' AND wording = ?"):
            if found := self.where((f"{own} AND {test}", [*values, words]), 1):
                return found[0]
        return None

    def free_id(self, wanted: str) -> str:
        """Return an unused id. The one that some words give may belong to a memory since changed or moved."""
        while self.where(self.own(Selection(id=wanted)), 1):
            wanted = stable_id(wanted)
        return wanted

    def delete(self, condition: Condition) -> None:
        self.database.execute(f"DELETE FROM episodes WHERE {condition[0]}", condition[1])

    def drop_all_but(self, among: Selection, kept: set[str]) -> None:
        """Delete outdated episodes. Unlike forgetting, it leaves no tombstone."""
        where, values = self.own(among)
        for seq, episode_id in self.database.execute(f"SELECT seq, id FROM episodes WHERE {where}", values):
            if episode_id not in kept:
                self.delete(("seq = ?", [seq]))


def _as_the_user_left_it(episode: Episode, stored: dict[str, str]) -> Episode:
    """A turn is captured again, and a fix learned again, by code that knows nothing of the user's changes."""
    if stored["pinned"]:
        episode = {**episode, "pinned": True}
    if stored["edited_at"] and not episode.get("edited_at"):
        episode = {**episode, "text": stored["text"], "edited_at": stored["edited_at"]}
    is_said_again = episode["kind"] in (*STATED_KINDS, SUGGESTION) and not episode["session"].startswith(FILE_SESSION)
    if stored["marked"] == WRONG and not (episode.get("marked") or is_said_again):
        episode = {**episode, "kind": SUPERSEDED, "former_kind": stored["former_kind"], "marked": WRONG}
        episode["text"] = stored["text"]
    return episode


def _column(episode: Episode, name: str) -> object:
    value = episode.get(name) or ""
    return json.dumps(value) if value and name in AS_JSON else value


def _wording(episode: Episode) -> str:
    """Return the key that finds a statement by its words; empty if its id does that."""
    is_stated = episode["kind"] in (*STATED_KINDS, SUPERSEDED) and not episode["session"].startswith(FILE_SESSION)
    return words if is_stated and (words := id_of_words(episode)) != episode["id"] else ""


def indexed_text(episode: Episode) -> str:
    """Strip the labels of advice and summaries, which would match any prompt that says "task"."""
    if episode["kind"] == SUMMARY:
        return episode["text"].replace(SUMMARY_HEADING, "", 1)
    if episode["kind"] not in ADVICE_KINDS:
        return episode["text"]
    return "\n".join(line.partition(": ")[2] or line for line in episode["text"].split("\n"))
