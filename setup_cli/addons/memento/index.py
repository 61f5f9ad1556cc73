"""Keeps the store's copy of a vault up to date with its files. Call it inside `spool.locked`.

Hooks, `vault add` and `import memento` all come here and share one record for a project, so none doubles another.
"""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, field
from datetime import date
from typing import NotRequired, TypedDict

from setup_cli.addons import file_records
from setup_cli.addons.file_records import Stored, renew, withdraw
from setup_cli.addons.memento import approval, notes
from setup_cli.addons.memento.approval import Vault
from setup_cli.addons.memento.vault import decisions, survey
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base import clock, files
from setup_cli.base.contexts import Contexts
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.base.redaction import redact
from setup_cli.base.text import shorten, storable
from setup_cli.memory import episodes
from setup_cli.memory.episodes import stable_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.addons.contract import Writers

# A part reaches a team's server in one request.
_NOTES_IN_A_PART = 30


class Indexed(TypedDict):
    folder: str
    root: str
    # Changes when any of its files does.
    stamp: str
    # What was imported stays when the files go.
    is_imported: bool
    parts: dict[str, Stored]
    checkout: NotRequired[str]


@dataclass
class Tally:
    notes: int = 0
    is_changed: bool = False
    problems: list[str] = field(default_factory=list)


class Index:
    def __init__(self, folders: Folders, writers: Writers, project: Project, context: str) -> None:
        self._folders, self._writers, self._project, self._context = folders, writers, project, context
        self._record = file_records.path(folders, "vaults", project.name)
        self._known = read_record(self._record)
        for label, old in file_records.taken_along(folders, "vaults", project.names, "vaults"):
            if self._known.setdefault(label, old) is not old:
                withdraw(self._writers, *old["parts"].values())
            # A row's id comes from the project's name, so each is stored again.
            old["stamp"], old["parts"] = "", {key: {**part, "digest": ""} for key, part in old["parts"].items()}
            self._save()

    def follow(self, vault: Vault | None) -> None:
        """Index `vault`, the project's present one, and withdraw those that are gone."""
        vault = vault if vault and vault.may_be_read else None
        for label, old in list(self._known.items()):
            # A vault that only another worktree has is not a deleted one.
            is_elsewhere = old["root"] != self._project.root and os.path.isdir(old["folder"])
            if not (old["is_imported"] or is_elsewhere or (vault and vault.label() == label)):
                withdraw(self._writers, *self._known.pop(label)["parts"].values())
                self._save()
        if vault and self._known.get(vault.label(), {"stamp": ""})["stamp"] != self._stamp(Folder(vault.folder)):
            self._read(vault, Folder(vault.folder), is_imported=False)

    def bring_in(self, vault: Vault, folder: Folder) -> Tally:
        """Import the vault, taking it from any project that imported it before."""
        for path in files.list_files(self._folders.in_data("vaults"), ".json"):
            others = read_record(path)
            for label, old in list(others.items()):
                is_this = path == self._record and label == vault.label()
                if old["is_imported"] and old["folder"] == vault.folder and not is_this:
                    withdraw(self._writers, *others.pop(label)["parts"].values())
                    files.write_json(path, {"version": 1, "vaults": others})
        self._known = read_record(self._record)
        return self._read(vault, folder, is_imported=True)

    def _read(self, vault: Vault, folder: Folder, *, is_imported: bool) -> Tally:
        stamp, old = self._stamp(folder), self._known.get(vault.label())
        context, archive = survey.read(folder, folder.path), decisions.Decisions(folder)
        tally = Tally(problems=[context.failure] if context.failure else [])
        if context.failure:
            return tally  # Perhaps half saved. What was read before stays.
        tally.problems += archive.unreadable
        in_table = {artifact.key for _, artifact in context.table.entries}
        by_file = {name: notes.of_decision(file, in_table) for name, file in archive.files.items()}
        by_file[folder.context] = notes.of_context(context.table)
        left, parts = dict(old["parts"]) if old else {}, {}
        for name, found in by_file.items():
            found = list({note.text: note for note in found if note.text}.values())
            tally.notes += len(found)
            for start in range(0, len(found), _NOTES_IN_A_PART):
                key, some = f"{stable_id(name)} {start}", found[start : start + _NOTES_IN_A_PART]
                digest = stable_id([(note.text, note.kind, str(note.day)) for note in some])
                place = (self._project.name, self._project.checkout, vault.label(name), start)
                if new := renew(self._writers, left.get(key), digest, self._context, *place):
                    self._store(vault, name, some, new)
                    tally.is_changed = True
                    left[key] = new
                parts[key] = left.pop(key)
        withdraw(self._writers, *left.values())
        is_imported = is_imported or bool(old and old["is_imported"])
        self._known[vault.label()] = Indexed(
            folder=vault.folder,
            root=vault.root,
            stamp=stamp,
            is_imported=is_imported,
            parts=parts,
            checkout=self._project.checkout,
        )
        self._save()
        return tally

    def _store(self, vault: Vault, name: str, found: list[notes.Note], part: Stored) -> None:
        project, source = self._project, shorten(redact(storable(vault.label(name))), 200)
        saved_at = clock.stamp(min(max(os.path.getmtime(os.path.join(vault.folder, name)), 0), time.time()))
        stored = [
            episodes.new(
                notes.id_of(project, note.text),
                note.text,
                note.kind,
                project.name,
                source=source,
                session=part["session"],
                checkout=project.checkout,
                at=clock.parse(str(note.day)) if note.day and note.day < date.today() else saved_at,
            )
            for note in found
        ]
        if writer := self._writers.of(self._context):
            writer.capture(stored, replacing=part["session"])

    def _save(self) -> None:
        files.write_json(self._record, {"version": 1, "vaults": self._known})

    def _stamp(self, folder: Folder) -> str:
        paths = [folder.path / name for name in (folder.context, *folder.notes_in(decisions.FOLDER))]
        found = [(str(path), path.stat()) for path in paths if path.exists()]
        return stable_id(self._context, [(path, stat.st_ino, stat.st_size, stat.st_mtime_ns) for path, stat in found])


def refresh(folders: Folders, writers: Writers, project: Project) -> None:
    """Index the vault that the project has now."""
    Index(folders, writers, project, Contexts(folders).team_key_of(project)).follow(approval.vault_of(folders, project))


def folders_indexed(folders: Folders) -> set[str]:
    return {old["folder"] for old in _all_indexed(folders)}


def roots_indexed(folders: Folders) -> set[str]:
    """The working trees whose own vault is indexed."""
    return {old["root"] for old in _all_indexed(folders) if not old["is_imported"] and os.path.isdir(old["root"])}


def _all_indexed(folders: Folders) -> list[Indexed]:
    return [old for path in files.list_files(folders.in_data("vaults"), ".json") for old in read_record(path).values()]


def read_record(path: str) -> dict[str, Indexed]:
    return dict(files.read_json(path).get("vaults", {}))
