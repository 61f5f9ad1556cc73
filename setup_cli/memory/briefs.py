"""Briefs: the memories on a subject that a reader may see, and a model's summary if there is one."""

import json
from collections.abc import Sequence

from setup_cli.base import clock, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import marks
from setup_cli.memory.episodes import ID_PATTERN
from setup_cli.memory.learning.schema import Schema
from setup_cli.memory.model import (
    ADVICE_KINDS,
    CONVERSATION,
    FILE_SESSION,
    GENERAL,
    INSIGHT,
    PROCEDURE,
    STANDING_KINDS,
    SUMMARY,
    SUPERSEDED,
    TASK,
    Selection,
)
from setup_cli.memory.reading import Reader
from setup_cli.memory.retractions import Retractions
from setup_cli.memory.types import Brief, Briefer, Episode, Topic

HERE = "."
# Each with its kinds, and how many it shows.
SECTIONS: dict[str, tuple[tuple[str, ...], int]] = {
    "Decisions": (("decision",), 10),
    "Preferences and corrections": (STANDING_KINDS, 10),
    "Tasks": ((TASK, SUMMARY), 5),
    "Facts and notes": ((INSIGHT, "fact", "note"), 8),
    "Advice": ((*ADVICE_KINDS, PROCEDURE), 5),
    "Recent conversations": ((CONVERSATION,), 6),
}
# In the place of "Advice", for a procedure that a file describes.
_FROM_FILES = "What files say"
OF_A_BRIEF = "org = ? AND author = ? AND name = ?"
_SEARCHED = 60
_MOST_FROM_FILES = 5


class Briefs:
    """In one database, for one reader."""

    def __init__(self, reader: Reader, schema: Schema, *, has_model: bool) -> None:
        self._reader = reader
        self._schema = schema
        self._has_model = has_model

    def topics(self) -> list[Topic]:
        where, values = self._reader.readable(Selection())
        sql = (
            f"SELECT project, max(created_at) FROM episodes WHERE {where} AND project NOT IN (?, ?) AND kind <> ? "
            "GROUP BY project ORDER BY 2 DESC"
        )
        active = dict(self._reader.database.execute(sql, [*values, GENERAL, projects.NONE.name, SUPERSEDED]))
        found: list[Topic] = [{"name": name, "about": "", "active_at": at} for name, at in active.items()]
        for subject in self._schema.subjects:
            if subject.name not in active:
                found.append({"name": subject.name, "about": subject.about, "active_at": ""})
        return found

    def brief(self, names: Sequence[str], *, refresh: bool) -> Brief:
        sections = self.sections(names)
        key = [*self._reader.key, names[0]]
        stored = self._reader.database.execute(
            f"SELECT summary, written_at, is_wanted FROM briefs WHERE {OF_A_BRIEF} AND NOT EXISTS "
            "(SELECT 1 FROM derivations WHERE org = ? AND author = ? AND product = 'brief' AND name = ? "
            "AND source IS NULL)",
            [*key, *key],
        )
        summary, written_at, was_wanted = stored[0] if stored else ("[]", "", False)
        newest = max((episode["created_at"] for shown in sections.values() for episode in shown), default="")
        # Unasked, a summary is written again at most once a day.
        is_outdated = newest > written_at and written_at[:10] < clock.now()[:10]
        is_wanted = self._has_model and bool(sections) and bool(refresh or is_outdated or was_wanted)
        if is_wanted and not was_wanted:
            self._reader.database.execute(
                "INSERT INTO briefs (org, author, name, names) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (org, author, name) DO UPDATE SET is_wanted = 1, names = excluded.names",
                [*key, json.dumps(list(names))],
            )
        return {
            "name": names[0],
            "summary": json.loads(summary),
            "summarised_at": written_at,
            "summary_is_queued": is_wanted,
            "sections": sections,
        }

    def sections(self, names: Sequence[str]) -> dict[str, list[Episode]]:
        subject = next((one for one in self._schema.subjects if one.name == names[0]), None)
        if subject and not self._reader.newest(Selection(projects=names), 1):
            found = self._reader.search(f"{subject.name} {subject.about}", None, _SEARCHED)
        else:
            selections = [(Selection(projects=names, kinds=kinds), most) for kinds, most in SECTIONS.values()]
            found = [episode for chosen, most in selections for episode in self._reader.newest(chosen, most)]
        return arranged(self._still_true(found))

    def _still_true(self, found: list[Episode]) -> list[Episode]:
        """Leave out each turn that made a statement since replaced, what a model drew from it, and what is wrong."""
        where, values = self._reader.own(Selection())
        where += f" AND kind = '{SUPERSEDED}' AND version_of || '' = ''"
        sql = f"SELECT turn FROM episodes WHERE {where} AND turn <> ''"
        turns = {turn for (turn,) in self._reader.database.execute(sql, values)}
        turns.update(marks.wrong(self._reader))
        found = [each for each in found if turns.isdisjoint([each["id"], *ID_PATTERN.findall(each["source"])])]
        retractions = Retractions([self._reader])
        return [retractions.taken_out_of(each) for each in found if not retractions.are_all_of(each)]


def arranged(episodes: Sequence[Episode]) -> dict[str, list[Episode]]:
    """Group into sections, each cut to its limit and sorted newest first."""
    distinct = list({episode["id"]: episode for episode in episodes}.values())
    read = [each for each in distinct if each["kind"] == PROCEDURE and each["session"].startswith(FILE_SESSION)]
    sections = {
        heading: [episode for episode in distinct if episode["kind"] in kinds and episode not in read][:most]
        for heading, (kinds, most) in SECTIONS.items()
    }
    return {
        heading: sorted(shown, key=lambda episode: episode["created_at"], reverse=True)
        for heading, shown in {**sections, _FROM_FILES: read[:_MOST_FROM_FILES]}.items()
        if shown
    }


def merged(name: str, parts: Sequence[Brief]) -> Brief:
    episodes = [episode for part in parts for shown in part["sections"].values() for episode in shown]
    return {
        "name": name,
        "summary": [point for part in parts for point in part["summary"]],
        "summarised_at": min((part["summarised_at"] for part in parts if part["summary"]), default=""),
        "summary_is_queued": any(part["summary_is_queued"] for part in parts),
        "sections": arranged(sorted(episodes, key=lambda episode: episode["created_at"], reverse=True)),
    }


def names_meant(memory: Briefer, given: str, here: projects.Project | None) -> Sequence[str]:
    """`given` is a subject's name, a project's remote or the last part of that."""
    given = given.strip()
    if here and given in (HERE, *here.names):
        return here.names
    if given == HERE:
        raise MemstoreError("Which project is meant is not known. Give its name.")
    known = [topic["name"] for topic in memory.topics()]
    spellings = {given.casefold(), projects.normalise_remote(given).casefold()}
    found = (
        [name for name in known if name == given]
        or [name for name in known if name.casefold() in spellings]
        or [name for name in known if name.casefold().endswith(f"/{given.casefold()}")]
    )
    if here and found and set(found) <= set(here.names):
        return here.names
    if len(found) > 1:
        raise MemstoreError(f"That could be any of {', '.join(found[:10])}. Give the whole name.")
    if not found:
        raise MemstoreError(f"There is no subject {given[:100]!r}. `memstore brief` and list_briefs list them.")
    return found
