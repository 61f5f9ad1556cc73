"""Tells our entries in a shared file from the user's."""

from collections.abc import Iterator, Sequence
from typing import Any

from setup_cli.hosts.wanted_files import Entry, Item, Member
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import MISSING, Location
from setup_cli.install.receipt import Written

# An entry whose `is_ours` recognises it in a file.
Claim = Member | Item


def is_plain(value: Any) -> bool:
    """Whether it cannot show who wrote it, like an allow rule. A hook or a server names our program."""
    return not isinstance(value, dict)


def recorded_claims(written: Sequence[Written], known: Sequence[Entry]) -> list[Claim]:
    """Claims for what an earlier install wrote, even if the user or the host has changed it since."""
    return [_recorded_claim(each, known) for each in written if each.kind != "required"]


def find(document: Document, claims: Sequence[Claim]) -> dict[Location, Claim]:
    """Where our entries stand. In a group that we share with the user, that is our handler alone."""
    found = {location: claim for claim in claims for location in _locations(document, claim)}
    return {location: claim for location, claim in found.items() if location[:-2] not in found}


def handlers_key(group: Any) -> str | None:
    """The key under which a group lists its handlers."""
    members = group.items() if isinstance(group, dict) else ()
    return next((key for key, value in members if isinstance(value, list) and value and not is_plain(value[0])), None)


def _recorded_claim(written: Written, known: Sequence[Entry]) -> Claim:
    kind = Member if written.kind == "member" else Item
    tables = [entry for entry in known if isinstance(entry, Claim) and not is_plain(entry.value)]
    siblings = [entry for entry in tables if isinstance(entry, kind) and entry.path[:-1] == written.path[:-1]]

    def is_ours(value: Any) -> bool:
        if is_plain(written.value) or is_plain(value):
            return bool(value == written.value)
        return value == written.value or any(entry.is_ours(value) for entry in siblings)

    if kind is Member:
        return Member(written.path, written.value, is_ours)
    return Item(written.path, written.value, is_ours, written.placeholder)


def _locations(document: Document, claim: Claim) -> Iterator[Location]:
    present = document.get(claim.path)
    if isinstance(claim, Member):
        if present is not MISSING and claim.is_ours(present):
            yield claim.path
    elif isinstance(present, list):
        for index, item in enumerate(present):
            if item != claim.placeholder:
                yield from ((*claim.path, index, *inside) for inside in _our_share(item, claim))


def _our_share(item: Any, claim: Item) -> list[Location]:
    key = handlers_key(claim.value)
    handlers = item.get(key) if key and isinstance(item, dict) else None
    if key and isinstance(handlers, list):
        ours: list[Location] = [(key, at) for at, each in enumerate(handlers) if claim.is_ours(item | {key: [each]})]
        if not handlers or 0 < len(ours) < len(handlers):
            return ours
        if ours:
            return [()]
    return [()] if claim.is_ours(item) else []
