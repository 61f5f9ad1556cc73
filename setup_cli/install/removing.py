"""Takes our entries out of a document, and records what it was like without them."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from typing import Any

from setup_cli.hosts.wanted_files import Entry, Item, Required
from setup_cli.install import ownership
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import MISSING, Location
from setup_cli.install.editors.parsing import open_editor
from setup_cli.install.ownership import Claim
from setup_cli.install.receipt import Origin, Written

# Without its spaces. In YAML a spelling starts at the colon.
_BARE = re.compile(r":?(\{\}|\[\]|null|Null|NULL|~|)")


def origin_of(document: Document, entries: Sequence[Entry]) -> Origin:
    """Describe a document that holds nothing of ours."""
    found: dict[str, str | None] = {}
    for location in _containers(map(_inside, entries)):
        if (value := document.get(location)) is not MISSING:
            found[_name(location)] = None if value else _bare_spelling(document, location)
    singles = {}
    for entry in entries:
        items = document.get(entry.path)
        if isinstance(entry, Item) and isinstance(items, str) and (spelling := document.spelling(entry.path)):
            singles[_name(entry.path)] = [spelling, items]
        if isinstance(entry, Item) and entry.placeholder is not None and isinstance(items, list):
            slots: list[Location] = [(*entry.path, at) for at, item in enumerate(items) if item == entry.placeholder]
            found |= {_name(slot): document.spelling(slot) for slot in slots}
    adds_required = any(isinstance(entry, Required) and document.get(entry.path) is MISSING for entry in entries)
    return Origin(
        existed=True,
        blank=None if document.values else document.text,
        found=found,
        digest=_digest(document.values) if adds_required else None,
        singles=singles,
    )


def remove(
    document: Document,
    claims: Sequence[Claim],
    written: Sequence[Written],
    origin: Origin,
    keep: Collection[Location] = (),
) -> None:
    """Take out what `claims` recognise, and the containers that were made for it."""
    ours = {at: claim for at, claim in ownership.find(document, claims).items() if at not in keep}
    for location in sorted(ours, reverse=True):
        _take_out(document, location, ours[location], origin)
    for location in _containers([*ours, *map(_inside, written)]):
        single = origin.singles.get(_name(location))
        if document.get(location) in ({}, []):
            _restore_empty(document, location, origin)
        elif single and document.get(location) == single[1:] and _has_no_comment(document, location):
            document.respell(location, *single)


def remove_required(document: Document, required: Sequence[Written], origin: Origin) -> None:
    """Remove the required keys, unless the user has since added something that may depend on them."""
    draft = copy(document)
    present = [each.path for each in required if document.get(each.path) == each.value]
    for path in present:
        draft.delete(path)
    if present and (not draft.values or _digest(draft.values) == origin.digest):
        for path in present:
            document.delete(path)
        if not document.values:
            _restore_empty(document, (), origin)


def holds_only(document: Document, blank: str) -> bool:
    """Whether nothing has been added to `blank` but what any entry needs around it."""
    started = open_editor(document.syntax, blank).with_top_level()
    return not document.values and "".join(document.text.split()) == "".join(started.split())


def _take_out(document: Document, location: Location, claim: Claim, origin: Origin) -> None:
    is_followed = location[:-1] == claim.path and document.get((*claim.path, int(location[-1]) + 1)) is not MISSING
    if not (isinstance(claim, Item) and claim.placeholder is not None and is_followed):
        document.delete(location)
    elif spelling := origin.found.get(_name(location)):
        document.respell(location, spelling, claim.placeholder)
    else:
        document.put(location, claim.placeholder)


def _restore_empty(document: Document, location: Location, origin: Origin) -> None:
    present = document.spelling(location)
    if present is not None and _bare_spelling(document, location) is None:
        return
    if _name(location) not in origin.found:
        if location:
            document.delete(location)
    elif present and (spelling := origin.found[_name(location)]) and spelling != present:
        document.respell(location, spelling, [] if "[" in spelling else {} if "{" in spelling else None)


def _bare_spelling(document: Document, location: Location) -> str | None:
    """The text of an empty or null container, unless it holds a comment."""
    spelling = document.spelling(location)
    return spelling if spelling and _BARE.fullmatch("".join(spelling.split())) else None


def _has_no_comment(document: Document, location: Location) -> bool:
    """Whether a list of one text is still in brackets, with nothing of the user's beside that text."""
    spelling = document.spelling(location)
    return spelling is not None and spelling.partition("[")[2].count("#") == document.get(location)[0].count("#")


def _inside(entry: Entry | Written) -> Location:
    is_item = entry.kind == "item" if isinstance(entry, Written) else isinstance(entry, Item)
    return (*entry.path, 0) if is_item else entry.path


def _containers(locations: Iterable[Location]) -> list[Location]:
    """The containers around these locations, innermost first."""
    enclosing = dict.fromkeys(location[:length] for location in locations for length in range(len(location)))
    return sorted(enclosing, key=len, reverse=True)


def _name(location: Location) -> str:
    return json.dumps(location)


def _digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()
