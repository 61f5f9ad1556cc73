"""The text of a fix, and the stored fixes that are worth telling. Hooks import this."""

from __future__ import annotations

import time

from setup_cli.base import clock
from setup_cli.base.text import shorten
from setup_cli.memory.frame import Recalled, inert
from setup_cli.memory.model import FIX, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence

    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode

# A fix keeps being needed if it was in so many conversations, within so many days.
TIMES_NEEDED = 3
_DAYS = 30
_MOST_READ = 300
_READ_AT_EACH_END = 2_000
_FAILED_WITH = " failed with: "
_FIXED_BY = "\nFixed by: "


def write(command: str, error: str, steps: Sequence[str]) -> str:
    return f"Error: `{command}`{_FAILED_WITH}{error}{_FIXED_BY}{'; '.join(steps)}"


def error_of(text: str) -> str:
    return text.partition(_FIXED_BY)[0].partition(_FAILED_WITH)[2]


def stored(reader: Reader, projects: Sequence[str]) -> list[Episode]:
    return reader.where(reader.own(Selection(projects=projects, kinds=[FIX])), _MOST_READ)


def for_errors_in(text: str, reader: Reader, projects: Sequence[str]) -> list[Episode]:
    """Those whose error is in a command's output, or in a prompt. Each prompt asks, so only their texts are read."""
    where, values = reader.own(Selection(projects=projects))
    # With the kind spelled out, SQLite finds all that it needs in the index of fixes.
    sql = f"SELECT id, text FROM episodes WHERE {where} AND kind = '{FIX}' ORDER BY created_at DESC, seq DESC LIMIT ?"
    if not (fixes := reader.database.execute(sql, [*values, _MOST_READ])):
        return []
    from setup_cli.memory.learning import errors

    if len(text) > 2 * _READ_AT_EACH_END:
        text = "\n".join([text[:_READ_AT_EACH_END], errors.gist(text), text[-_READ_AT_EACH_END:]])
    words = errors.stable_words(text)
    present = set(words)
    # This first test is the quicker by far.
    likely = (each for each in fixes if not present.isdisjoint(error_of(each[1]).lower().replace(":", " ").split()))
    met = (key for key, fix in likely if errors.occurs(errors.signature(error_of(fix)), words))
    return list(filter(None, map(reader.get, met)))


def often_needed(fixes: Iterable[Episode]) -> list[Episode]:
    """The most recently needed first. One that has done its work, so that the error is not met, drops out in time."""
    since = clock.stamp(time.time() - _DAYS * 24 * 3600)
    recent = [fix for fix in fixes if sum(end > since for _, end in fix.get("periods", ())) >= TIMES_NEEDED]
    return sorted(recent, key=lambda fix: fix["periods"][0], reverse=True)


def untold(chosen: Iterable[Episode], fixes: Iterable[Episode], told: Collection[str]) -> Iterator[Episode]:
    """Leave out those whose steps have been told, perhaps for another error."""
    known = {steps_of(fix) for fix in fixes if fix["id"] in told}
    for fix in chosen:
        if steps_of(fix) not in known:
            known.add(steps_of(fix))
            yield fix


def recalled(fix: Episode, reason: str) -> Recalled:
    command = fix["text"].removeprefix("Error: ").partition(_FAILED_WITH)[0]
    day = (fix["periods"][-1][1] if fix.get("periods") else fix["created_at"])[:10]
    failure = f"{shorten(command, 60)}{_FAILED_WITH}{shorten(error_of(fix['text']), 90)}"
    line = f"- ({day}, {shorten(fix['source'], 60)}) {failure} Fixed by: {shorten(steps_of(fix), 400)}"
    return Recalled(fix, reason, inert(line))


def steps_of(fix: Episode) -> str:
    return fix["text"].partition(_FIXED_BY)[2]
