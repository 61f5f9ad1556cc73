"""What an install or a removal would change. Planning writes nothing."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from setup_cli.base.paths import Folders
from setup_cli.hosts.wanted_files import OwnFile, SharedFile, WantedFile
from setup_cli.install import disk, receipt, shared_file
from setup_cli.install.editors import parsing
from setup_cli.install.editors.editor import CannotEdit
from setup_cli.install.receipt import Installation, OwnRecord, SharedRecord


@dataclass(frozen=True)
class Change:
    """None stands for no file."""

    path: Path
    purpose: str
    before: bytes | None
    after: bytes | None
    # Whether the user has lines of their own in it.
    is_shared: bool = False


@dataclass(frozen=True)
class Refusal:
    path: Path
    line: int | None
    reason: str
    # Our entries, for the user to paste in or take out by hand.
    snippet: str

    def describe(self) -> str:
        line = f", line {self.line}" if self.line else ""
        return f"{self.path}{line}: {self.reason}."


@dataclass
class Plan:
    owner: str
    changes: list[Change] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    # Files of ours that the user has edited, and that are left alone.
    kept: list[Path] = field(default_factory=list)
    # How many old backups had to go, to stay within the bounds.
    dropped_backups: int = 0
    # The owner's part of the receipt once the changes are made.
    installation: Installation = field(default_factory=Installation, repr=False)


def plan_install(folders: Folders, owner: str, wanted: Sequence[WantedFile]) -> Plan:
    planner = _Planner(folders, owner, wanted)
    old, new = planner.old, planner.plan.installation
    new.places.extend(place for place in old.places if _is_elsewhere(place, old, wanted))
    elsewhere = {path for place in new.places for path in place}
    new.places.append([str(file.path) for file in wanted])
    new.places.sort()
    for file in wanted:
        planner.add(file)
    for file in planner.recorded_only():
        path = str(file.path)
        if path not in elsewhere:
            planner.remove(file)
        elif isinstance(file, SharedFile):
            new.shared[path] = old.shared[path]
        else:
            new.own[path] = old.own[path]
    return planner.plan


def plan_removal(folders: Folders, owner: str, wanted: Sequence[WantedFile], gone: Collection[str] = ()) -> Plan:
    """`gone` are owners that will have been removed by then, so nothing is kept for them."""
    planner = _Planner(folders, owner, wanted, gone)
    for file in (*wanted, *planner.recorded_only()):
        planner.remove(file)
    return planner.plan


def refusal(path: Path, error: CannotEdit | OSError, file: WantedFile | None) -> Refusal:
    snippet = shared_file.snippet(file) if isinstance(file, SharedFile) else ""
    if isinstance(error, CannotEdit):
        return Refusal(path, error.line, error.reason, snippet)
    return Refusal(path, None, (error.strerror or str(error)).lower(), snippet)


def _is_elsewhere(place: list[str], old: Installation, wanted: Sequence[WantedFile]) -> bool:
    """Whether these paths were installed under another folder override, which may well still be in use."""
    now = {disk.real(file.path) for file in wanted}
    names = {file.path.name for file in wanted if isinstance(file, SharedFile)}
    gone = [path for path in place if disk.real(path) not in now]
    return gone == place or any(path in old.shared and Path(path).name in names for path in gone)


class _Planner:
    def __init__(self, folders: Folders, owner: str, wanted: Sequence[WantedFile], gone: Collection[str] = ()) -> None:
        installations = {name: each for name, each in receipt.load(folders).installations.items() if name not in gone}
        self.plan = Plan(owner)
        self.old = installations.pop(owner, Installation())
        self._others = list(installations.values())
        self._wanted = wanted
        self._move = folders.move
        self._real, self._identity = cache(disk.real), cache(disk.identity)
        self._known = [entry for file in wanted if isinstance(file, SharedFile) for entry in file.entries]
        self._receipt_lost = any(self._is_unrecorded(file) for file in wanted if isinstance(file, OwnFile))

    def recorded_only(self) -> list[WantedFile]:
        """The files in the receipt that are not wanted now."""
        recorded: list[WantedFile] = [
            *(SharedFile(Path(path), each.purpose, each.syntax, ()) for path, each in self.old.shared.items()),
            *(OwnFile(Path(path), each.purpose, b"") for path, each in self.old.own.items()),
        ]
        wanted = {self._real(file.path) for file in self._wanted}
        return list({target: file for file in recorded if (target := self._real(file.path)) not in wanted}.values())

    def add(self, file: WantedFile) -> None:
        installation = self.plan.installation
        with self._refusing(file):
            before = _read(file)
            if isinstance(file, SharedFile):
                after, installation.shared[str(file.path)] = shared_file.with_entries(file, before, self._history(file))
                self._change(file, before, after)
            elif before is None or self._is_untouched(file, before):
                installation.own[str(file.path)] = OwnRecord(file.purpose, [_digest(file.content)])
                self._change(file, before, before if file.is_live and before is not None else file.content)
            else:
                self.plan.kept.append(file.path)
                for record in self._own_records(file.path, [self.old]):
                    installation.own[str(file.path)] = record

    def remove(self, file: WantedFile) -> None:
        with self._refusing(file):
            if isinstance(file, SharedFile):
                self._remove_entries(file)
            elif (before := _read(file)) is None or self._own_records(file.path, self._others):
                return
            elif self._is_untouched(file, before):
                self._change(file, before, None)
            else:
                self.plan.kept.append(file.path)

    def _remove_entries(self, file: SharedFile) -> None:
        history, before = self._history(file), None
        try:
            before = _read(file)
            after = None if before is None else shared_file.without_entries(file, before, history)
        except (CannotEdit, OSError):
            # A broken file that we never wrote to is no reason to stay installed.
            if history.record or b"memstore" in (before or b""):
                raise
        else:
            self._change(file, before, after)

    def _change(self, file: WantedFile, before: bytes | None, after: bytes | None) -> None:
        if before == after or self._is_planned_by_another_name(file, after):
            return
        if original := self._move.original_with(str(file.path)):
            raise CannotEdit(f"a link leads from it into {original}, the home folder that this one was copied from")
        disk.check_writable(file.path)
        self.plan.changes.append(Change(file.path, file.purpose, before, after, isinstance(file, SharedFile)))

    def _is_planned_by_another_name(self, file: WantedFile, after: bytes | None) -> bool:
        """Whether the plan has this change already, under a link: a host can read two names of one file."""
        same = self._identity if isinstance(file, SharedFile) else self._real
        return any(each.after == after and same(each.path) == same(file.path) for each in self.plan.changes)

    @contextmanager
    def _refusing(self, file: WantedFile) -> Iterator[None]:
        try:
            yield
        except (CannotEdit, OSError) as error:
            self.plan.refusals.append(refusal(file.path, error, file))

    def _history(self, file: SharedFile) -> shared_file.History:
        record = next(iter(self._shared_records(file.path, [self.old])), None)
        neighbours = self._shared_records(file.path, self._others)
        return shared_file.History(record, neighbours, self._known, self._receipt_lost)

    def _shared_records(self, path: Path, installations: list[Installation]) -> list[SharedRecord]:
        records = (item for each in installations for item in each.shared.items())
        return [record for name, record in records if self._identity(name) == self._identity(path)]

    def _own_records(self, path: Path, installations: list[Installation]) -> list[OwnRecord]:
        records = (item for each in installations for item in each.own.items())
        return [record for name, record in records if self._real(name) == self._real(path)]

    def _is_untouched(self, file: OwnFile, content: bytes) -> bool:
        if file.is_live or content == file.content:
            return True
        return any(_digest(content) in each.digests for each in self._own_records(file.path, [self.old, *self._others]))

    def _is_unrecorded(self, file: OwnFile) -> bool:
        with suppress(CannotEdit, OSError):
            return _read(file) == file.content and not self._own_records(file.path, [self.old, *self._others])
        return False


def _read(file: WantedFile) -> bytes | None:
    return parsing.read(file.path, file.syntax) if isinstance(file, SharedFile) else disk.read(file.path)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
