"""The record of what was installed, and of what each file was like without us."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from setup_cli.base import files, homes
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.hosts.wanted_files import Json, Syntax, Toml, Yaml

VERSION = 2

_SYNTAXES: dict[str, type[Syntax]] = {"Json": Json, "Toml": Toml, "Yaml": Yaml}


@dataclass(frozen=True)
class Written:
    kind: Literal["member", "item", "required"]
    path: tuple[str, ...]
    value: Any
    placeholder: Any = None


@dataclass(frozen=True)
class Origin:
    """A shared file without our entries. By default nothing of it was there."""

    existed: bool = False
    # Where a link that led nowhere pointed.
    link_target: str | None = None
    # The whole text, if it held no values.
    blank: str | None = None
    # The containers and placeholders on our paths, with the spelling of those that were empty or null.
    found: dict[str, str | None] = field(default_factory=dict)
    # A hash of the values, if we added a required key.
    digest: str | None = None
    # The spelling and value of each single text that we made a list of.
    singles: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class SharedRecord:
    purpose: str
    syntax: Syntax
    host_lock: str | None
    written: list[Written]
    origin: Origin

    def including(self, other: "SharedRecord") -> "SharedRecord":
        written = self.written + [each for each in other.written if each not in self.written]
        return replace(self, written=written, origin=replace(self.origin, found=other.origin.found | self.origin.found))


@dataclass(frozen=True)
class OwnRecord:
    purpose: str
    digests: list[str]

    def including(self, other: "OwnRecord") -> "OwnRecord":
        return replace(self, digests=sorted({*self.digests, *other.digests}))


@dataclass(frozen=True)
class Installation:
    """One owner's files."""

    shared: dict[str, SharedRecord] = field(default_factory=dict)
    own: dict[str, OwnRecord] = field(default_factory=dict)
    # The paths that were installed together: one list for each value of the host's folder override.
    places: list[list[str]] = field(default_factory=list)

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for path in (*self.shared, *self.own)]

    def including(self, old: "Installation") -> "Installation":
        """Merge with `old`, into a record that is true whichever files have been written yet."""
        shared = {path: record.including(old.shared.get(path, record)) for path, record in self.shared.items()}
        own = {path: record.including(old.own.get(path, record)) for path, record in self.own.items()}
        return Installation(old.shared | shared, old.own | own, self.places or old.places)


@dataclass(frozen=True)
class Receipt:
    installations: dict[str, Installation] = field(default_factory=dict)
    # Not kept by owner: whoever is last to leave a folder removes it.
    created_folders: list[str] = field(default_factory=list)

    def with_installation(self, owner: str, installation: Installation) -> "Receipt":
        merged = self.installations | {owner: installation}
        return replace(self, installations={name: each for name, each in merged.items() if each.paths})


def owners(folders: Folders) -> list[str]:
    return sorted(load(folders).installations)


def of_owner(folders: Folders, owner: str) -> Installation:
    return load(folders).installations.get(owner, Installation())


def load(folders: Folders) -> Receipt:
    """Read the receipt. A damaged one counts as empty: our entries can be recognised without it."""
    stored = files.read_json(_path(folders))
    try:
        if stored["version"] > VERSION:
            raise MemstoreError(f"{_path(folders)} was written by a newer memstore. Upgrade, then try again.")
        installations = {owner: _installation(**each) for owner, each in stored["installations"].items()}
        receipt = Receipt(installations, list(stored["created_folders"]))
        return _moved(receipt, folders.move) if folders.move and stored.get("home") != homes.current() else receipt
    except (KeyError, TypeError, AttributeError):
        return Receipt()


def save(folders: Folders, receipt: Receipt) -> None:
    if receipt == load(folders):
        return
    stored = {"version": VERSION, "home": homes.current(), **asdict(receipt)}
    for owner, installation in receipt.installations.items():
        for path, record in installation.shared.items():
            stored["installations"][owner]["shared"][path]["format"] = type(record.syntax).__name__
    files.write_json(_path(folders), stored, durable=True)


def _moved(receipt: Receipt, move: homes.Move) -> Receipt:
    """The receipt of another home folder, as it applies to this one. A copy gives up the original's files."""
    is_a_copy = bool(move.originals())

    def ours(paths: Iterable[str]) -> dict[str, str]:
        """Map each path to where it is now."""
        return {path: move.path(path) for path in paths if not is_a_copy or move.is_at_home(move.path(path))}

    def moved_record(record: SharedRecord) -> SharedRecord:
        lock, target = (path and move.path(path) for path in (record.host_lock, record.origin.link_target))
        return replace(record, host_lock=lock, origin=replace(record.origin, link_target=target))

    moved = Receipt(created_folders=list(ours(receipt.created_folders).values()))
    for owner, old in receipt.installations.items():
        route, separator, root = owner.partition(":project:")
        installation = Installation(
            {now: moved_record(old.shared[path]) for path, now in ours(old.shared).items()},
            {now: old.own[path] for path, now in ours(old.own).items()},
            [list(kept.values()) for place in old.places if (kept := ours(place))],
        )
        moved = moved.with_installation(route + separator + move.path(root), installation)
    return moved


def _path(folders: Folders) -> str:
    return str(Path(folders.installer, "receipt.json"))


def _installation(shared: dict[str, Any], own: dict[str, Any], places: list[list[str]]) -> Installation:
    return Installation(
        {path: _shared_record(record) for path, record in shared.items()},
        {path: OwnRecord(**record) for path, record in own.items()},
        places,
    )


def _shared_record(stored: dict[str, Any]) -> SharedRecord:
    return SharedRecord(
        stored["purpose"],
        _SYNTAXES[stored["format"]](**stored["syntax"]),
        stored["host_lock"],
        [Written(**each | {"path": tuple(each["path"])}) for each in stored["written"]],
        Origin(**stored["origin"]),
    )
