"""Puts our entries into a document, updating those that are there already."""

from collections.abc import Sequence
from typing import Any

from setup_cli.hosts.wanted_files import Entry, Item, Member, Required
from setup_cli.install import ownership
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import MISSING, CannotEdit, Location, describe
from setup_cli.install.ownership import Claim


def add(document: Document, entries: Sequence[Entry], claims: Sequence[Claim]) -> set[Location]:
    """Add or update the entries, and return their locations."""
    for entry in entries:
        if isinstance(entry, Item) and entry.or_single and isinstance(single := document.get(entry.path), str):
            document.put(entry.path, [single])
        _check_path(document, entry)
    placed: set[Location] = set()
    for entry in entries:
        here = [claim for claim in claims if claim.path == entry.path]
        if isinstance(entry, Required):
            if document.get(entry.path) is MISSING:
                document.put(entry.path, entry.value)
        elif isinstance(entry, Member):
            _add_member(document, entry, here)
            placed.add(entry.path)
        else:
            others = [other.value for other in entries if other.path == entry.path and other.value != entry.value]
            free = [at for at in ownership.find(document, here) if at not in placed and document.get(at) not in others]
            placed.add(_add_item(document, entry, free, [claim.value for claim in here]))
    return placed


def _check_path(document: Document, entry: Entry) -> None:
    document.line(entry.path)
    kinds: list[type] = [dict] * (len(entry.path) - 1) + [list] * isinstance(entry, Item)
    for length, kind in enumerate(kinds, 1):
        if document.get(entry.path[:length]) not in (MISSING, None):
            document.require(entry.path[:length], kind)


def _add_member(document: Document, member: Member, claims: Sequence[Claim]) -> None:
    present = document.get(member.path)
    if present is MISSING or ownership.find(document, claims):
        _update(document, member.path, member.value, [claim.value for claim in claims])
    elif present != member.value and not member.is_ours(present):
        reason = f"{describe(member.path)} is already there, and is not memstore's"
        raise CannotEdit(reason, document.line(member.path))


def _add_item(document: Document, item: Item, ours: list[Location], earlier: list[Any]) -> Location:
    items = present if isinstance(present := document.get(item.path), list) else []
    if ownership.is_plain(item.value):
        if item.value in items:
            return (*item.path, items.index(item.value))
    elif ours:
        location = min(ours, key=lambda at: document.get(at) != item.value)
        if len(location) == len(item.path) + 1:
            _update(document, location, item.value, earlier)
        else:
            key = location[-2]
            _update(document, location, item.value[key][0], _children(_children(earlier, key), 0))
        return location
    elif item.named_by:
        _check_name_is_free(document, item, item.named_by, items)
    reuses_slot = item.placeholder is not None and item.placeholder in items[:-1]
    location = (*item.path, items.index(item.placeholder) if reuses_slot else len(items))
    document.put(location, item.value)
    return location


def _check_name_is_free(document: Document, item: Item, key: str, items: list[Any]) -> None:
    for index, other in enumerate(items):
        if isinstance(other, dict) and other.get(key) == item.value[key]:
            reason = f"{describe(item.path)} already lists a {item.value[key]}, which is not memstore's"
            raise CannotEdit(reason, document.line((*item.path, index)))


def _update(document: Document, location: Location, value: Any, earlier: list[Any]) -> None:
    """Make our keys current, drop those that only an earlier install wanted, and keep the user's."""
    present = document.get(location)
    if present == value:
        return
    if isinstance(present, dict) and isinstance(value, dict):
        for key, child in value.items():
            _update(document, (*location, key), child, _children(earlier, key))
        for key in [key for key in present if key not in value]:
            _drop_earlier(document, (*location, key), _children(earlier, key))
    elif _is_one_table(present) and _is_one_table(value):
        _update(document, (*location, 0), value[0], _children(earlier, 0))
    else:
        document.put(location, value)


def _drop_earlier(document: Document, location: Location, earlier: list[Any]) -> None:
    present = document.get(location)
    if present in earlier:
        document.delete(location)
    elif earlier and isinstance(present, dict):
        for key in present:
            _drop_earlier(document, (*location, key), _children(earlier, key))


def _is_one_table(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict)


def _children(values: list[Any], key: str | int) -> list[Any]:
    if isinstance(key, int):
        return [value[key] for value in values if isinstance(value, list) and key < len(value)]
    return [value[key] for value in values if isinstance(value, dict) and key in value]
