"""Works out the next content of a file that we share with the user, and what to record about it."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from setup_cli.hosts.wanted_files import Entry, Item, Member, SharedFile
from setup_cli.install import adding, ownership, removing
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import MISSING
from setup_cli.install.ownership import Claim, is_plain
from setup_cli.install.receipt import Origin, SharedRecord, Written


@dataclass(frozen=True)
class History:
    """What is known about one file, apart from its content."""

    record: SharedRecord | None
    # The records of other owners whose file is a link to this one.
    neighbours: Sequence[SharedRecord]
    # All that the owner wants, in any file: their `is_ours` also knows the entries that are no longer wanted.
    known: Sequence[Entry]
    # Files of ours are on disk that the receipt does not list.
    receipt_lost: bool

    @property
    def written(self) -> list[Written]:
        return self.record.written if self.record else []

    @property
    def origin(self) -> Origin:
        return self.record.origin if self.record else Origin()


def with_entries(file: SharedFile, content: bytes | None, history: History) -> tuple[bytes, SharedRecord]:
    document = Document(file.syntax, content or b"")
    claims = _claims(document, file, history)
    original = copy(document)
    records = [record for record in (history.record, *history.neighbours) if record]
    everyone = replace(history, record=reduce(SharedRecord.including, records)) if records else history
    existed = content is not None and _strip(original, file, everyone)

    placed = adding.add(document, file.entries, claims)
    removing.remove(document, claims, history.written, history.origin, keep=placed)

    link_target = os.path.realpath(file.path) if file.path.is_symlink() else None
    origin = removing.origin_of(original, file.entries) if existed else Origin(link_target=link_target)
    written = [_written(entry) for entry in file.entries if not _is_users(original, entry)]
    written += [each for each in history.written if each.kind == "required" and each not in written]
    host_lock = str(file.host_lock) if file.host_lock else None
    return document.checked_bytes(), SharedRecord(file.purpose, file.syntax, host_lock, written, origin)


def without_entries(file: SharedFile, content: bytes, history: History) -> bytes | None:
    document = Document(file.syntax, content)
    remains = _strip(document, file, history, [each for record in history.neighbours for each in record.written])
    checked = document.checked_bytes()
    return checked if remains else None


def snippet(file: SharedFile) -> str:
    """The entries alone, for the user to paste."""
    document = Document(file.syntax, b"")
    adding.add(document, file.entries, [])
    return document.text


def _claims(document: Document, file: SharedFile, history: History) -> list[Claim]:
    """What recognises our entries. An unrecorded plain value is the user's, unless the record has been lost."""
    wanted = [entry for entry in file.entries if isinstance(entry, Claim)]
    evident = [each for each in wanted if not is_plain(each.value) or (isinstance(each, Item) and each.names_us)]
    record_lost = not history.record and (history.receipt_lost or ownership.find(document, evident))
    return ownership.recorded_claims(history.written, history.known) + (wanted if record_lost else evident)


def _strip(document: Document, file: SharedFile, history: History, spared: Sequence[Written] = ()) -> bool:
    """Take out all that is ours. Returns whether the file is to remain."""
    origin, claims = history.origin, _claims(document, file, history)
    if not (history.record or ownership.find(document, claims)):
        return True
    keep = ownership.find(document, ownership.recorded_claims(spared, ()))
    removing.remove(document, claims, history.written, origin, keep)
    written = history.written if history.record else map(_written, file.entries)
    removing.remove_required(document, [each for each in written if each.kind == "required"], origin)

    if not removing.holds_only(document, origin.blank or ""):
        return True
    if origin.blank is not None:
        document.restore_blank(origin.blank)
    return origin.existed or _is_in_dotfiles(file.path, origin)


def _is_in_dotfiles(path: Path, origin: Origin) -> bool:
    """Whether the user has linked a file that we made. It is then theirs to keep."""
    if path.is_symlink() and origin.link_target != os.path.realpath(path):
        return True
    return path.exists() and path.stat().st_nlink > 1


def _is_users(original: Document, entry: Entry) -> bool:
    present = original.get(entry.path)
    if isinstance(entry, Item):
        return isinstance(present, list) and entry.value in present
    return present is not MISSING


def _written(entry: Entry) -> Written:
    if isinstance(entry, Item):
        return Written("item", entry.path, entry.value, entry.placeholder)
    return Written("member" if isinstance(entry, Member) else "required", entry.path, entry.value)
