"""`Sessions/SESSION_LOG.md`, newest first.

A conversation's entry for the day is known by a mark in a comment. The entry is also where its settled artifacts wait
for compaction, so there is no second copy of them.
"""

import re
from datetime import date
from itertools import pairwise

from setup_cli.addons.memento.vault import artifacts, markdown
from setup_cli.addons.memento.vault.artifacts import KINDS, Artifact
from setup_cli.addons.memento.vault.folder import MAX_BYTES, Folder
from setup_cli.base import dates
from setup_cli.base.lines import lines_of
from setup_cli.base.text import shorten

MAX_LINES = 200
_PRODUCED = "**Artifacts produced:**"
_ITEM = re.compile(r"- `\[[DIES]\]")


def name_in(folder: Folder) -> str:
    return f"{folder.subfolder('Sessions')}/SESSION_LOG.md"


def names_in(folder: Folder) -> tuple[str, str]:
    """The log and its archive."""
    return name_in(folder), name_in(folder).replace("SESSION_LOG", "SESSION_LOG_ARCHIVE")


def days(folder: Folder) -> list[date | None]:
    """One for each entry."""
    return [dates.clear_in(entry[0]) for entry in _all_entries(folder)]


def logged(folder: Folder, holding: str = "") -> list[Artifact]:
    """Oldest first, from the entries that hold this text."""
    entries = [entry for entry in _all_entries(folder) if holding in "".join(entry)]
    return [artifact for entry in reversed(entries) for artifact in _items(entry)]


def waiting(folder: Folder, conversation: str) -> list[Artifact]:
    """Return the conversation's artifacts since its last compaction, oldest first."""
    return logged(folder, _mark(conversation))


def mark_filed(folder: Folder, conversation: str) -> None:
    """Mark its entries filed, so that the next compaction restores no row that a person has changed."""
    for name in names_in(folder):
        if text := folder.read(name):
            folder.write(name, text.replace(_mark(conversation), _mark(f"{conversation}, filed")), was=text)


def add(folder: Folder, conversation: str, stated: list[Artifact], today: date) -> None:
    was = folder.read(name_in(folder))
    text, items = was or "", [f"- {artifact.line}" for artifact in stated]
    lines = lines_of(text)
    entries = _entries(lines)
    for entry in entries:
        own = lines[entry.start : entry.stop]
        counts = [index for index in entry if lines[index].startswith(_PRODUCED)]
        if counts and _mark(conversation) in "".join(own) and dates.clear_in(own[0]) == today:
            lines[counts[0]] = _counts([*_items(own), *stated]) + markdown.line_end(text)
            last = max((index for index in entry if _ITEM.match(lines[index])), default=counts[0])
            text = markdown.inserted("".join(lines), last + 1, items)
            break
    else:
        heading = f"### {today} — {title_of(stated[0])}"
        summary = [_counts(stated), "**Changed:** Recorded the artifacts below.", "**Next:** See NEXT.md."]
        new = [heading, "", *summary, "", *items, "", _mark(conversation), ""]
        at = entries[0].start if entries else len(lines)
        text = markdown.inserted(text, at, ["", *new] if lines and not entries else new)
    folder.write(name_in(folder), _after_overflow(folder, text), was=was)


def title_of(first: Artifact) -> str:
    """Return the title of the entry that this artifact begins."""
    return shorten(first.conclusion, 100).replace("<", "‹")


def _after_overflow(folder: Folder, text: str) -> str:
    lines = lines_of(text)
    leaving = {index for entry in _entries(lines)[1:] if entry.stop > MAX_LINES for index in entry}
    if not leaving:
        return text
    _, name = names_in(folder)
    was = folder.read(name)
    archive, moved = was or "", "".join(lines[index] for index in sorted(leaving))
    if len((archive + moved).encode()) > MAX_BYTES:
        return text  # A long log is better than an archive that can no longer be read.
    if moved not in archive:  # It is there if the last try stopped half way.
        archived = _entries(lines_of(archive))
        at = archived[0].start if archived else len(lines_of(archive))
        if was:
            moved = markdown.inserted(archive, at, [line.rstrip("\r\n") for line in lines_of(moved)])
        folder.write(name, moved, was=was)
    return "".join(line for index, line in enumerate(lines) if index not in leaving)


def _all_entries(folder: Folder) -> list[list[str]]:
    files = [lines_of(folder.read(name) or "") for name in names_in(folder)]
    return [lines[entry.start : entry.stop] for lines in files for entry in _entries(lines)]


def _entries(lines: list[str]) -> list[range]:
    """Each runs from a dated heading to the next one, or to a main heading: that is the user's own section."""
    headings = {index: line for index, line in markdown.prose(lines) if re.match("#{1,3} ", line)}
    starts = {index for index, line in headings.items() if line.startswith("##") and dates.occurs_in(line)}
    bounds = [index for index, line in headings.items() if index in starts or not line.startswith("###")]
    return [range(start, end) for start, end in pairwise([*bounds, len(lines)]) if start in starts]


def _items(entry: list[str]) -> list[Artifact]:
    return [artifact for line in entry if _ITEM.match(line) and (artifact := artifacts.parse(line))]


def _counts(stated: list[Artifact]) -> str:
    by_kind = ", ".join(f"[{kind}]: {sum(artifact.kind == kind for artifact in stated)}" for kind in KINDS)
    return f"{_PRODUCED} {len(stated)} ({by_kind})"


def _mark(conversation: str) -> str:
    return f"<!-- memstore conversation {conversation} -->"
