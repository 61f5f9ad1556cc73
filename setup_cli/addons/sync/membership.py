"""This machine's place in a sync: where it is, its key, and which projects stay here."""

import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields

from setup_cli.addons.sync import folder
from setup_cli.addons.sync.git_program import GitProgram
from setup_cli.addons.sync.git_remote import GitRemote
from setup_cli.addons.sync.location import Location
from setup_cli.addons.sync.sealing import Key
from setup_cli.auth import keychain
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.paths import Folders
from setup_cli.net.errors import KeyringUnavailable

VERSION = 1
# A scheme, or ssh's `host:path`. One letter before the colon is a Windows drive.
_GIT_URL = re.compile(r"[\w.@+\[\]-]{2,}:.+")


@dataclass
class Membership:
    location: str
    is_git: bool
    kept_out: list[str] = field(default_factory=list)
    # Empty while the keyring holds it.
    key_text: str = field(default="", repr=False)
    keyring_entry: str = ""
    # The data folder that made the entry. A copy of it must not delete that.
    keyring_owner: str = ""
    git_variables: dict[str, str] = field(default_factory=dict)

    @property
    def shown(self) -> str:
        """Without a password or token."""
        return re.sub(r"(?<=://)[^/]*:.*@|(?<=https://).*@", "", self.location) if self.is_git else self.location

    def open(self, folders: Folders, seconds: float) -> Location:
        if not self.is_git:
            return folder.Folder(self.location)
        copy = git_copy(folders)
        return GitRemote(self.location, self.shown, copy, GitProgram(copy, self.git_variables, seconds))

    def key(self, *, may_prompt: bool) -> Key:
        try:
            return Key.parse(self.key_text or keychain.read(self.keyring_entry, may_prompt=may_prompt))
        except KeyringUnavailable as error:
            raise KeyringUnavailable(
                "The keyring that holds the sync key is locked, out of reach or without it. Unlock it, or give the key "
                "again with `memstore sync join`."
            ) from error

    def keep_key(self, folders: Folders, key: Key, *, may_prompt: bool) -> None:
        """In the keyring or, where there is none to use, in this file, which only its owner can read."""
        self.key_text, self.keyring_entry, self.keyring_owner = key.text, "", folders.data
        with suppress(KeyringUnavailable):
            keychain.write(entry := f"sync {os.urandom(6).hex()}", key.text, may_prompt=may_prompt)
            self.key_text, self.keyring_entry = "", entry
        self.save(folders)

    def drop_key(self, folders: Folders) -> bool:
        """False if it is still in the keyring."""
        try:
            if self.keyring_entry and (self.keyring_owner == folders.data or not os.path.isdir(self.keyring_owner)):
                keychain.delete(self.keyring_entry)
        except KeyringUnavailable:
            return False
        return True

    def save(self, folders: Folders) -> None:
        files.write_json(folders.other_machines, {"version": VERSION, **asdict(self)}, durable=True)


def at(given: str) -> Membership:
    """For a location as the user typed it."""
    if not (given := given.strip()) or given.startswith("-") or not given.isprintable():
        raise UsageError("Give a folder or a git URL as the location.")
    if _GIT_URL.fullmatch(given) and not os.path.isdir(given):
        return Membership(given, is_git=True)
    path = os.path.abspath(os.path.expanduser(given))
    if all(os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects", "refs")):  # A bare repository.
        return Membership(path, is_git=True)
    is_inner = os.path.basename(path) == folder.INNER and not os.path.isdir(os.path.join(path, folder.INNER))
    return Membership(os.path.dirname(path) if is_inner else path, is_git=False)


def load(folders: Folders) -> Membership | None:
    if not os.path.exists(folders.other_machines):
        return None
    stored = files.read_json(folders.other_machines)
    if stored.get("version", 0) > VERSION:
        raise MemstoreError("Sync was set up by a newer memstore. Run `memstore upgrade`.")
    if "location" not in stored:
        raise MemstoreError(f"{folders.other_machines} is damaged. Delete it, then run `memstore sync join` again.")
    found = Membership(**{each.name: stored[each.name] for each in fields(Membership) if each.name in stored})
    if folders.move and not os.path.exists(found.location):
        found.location = folders.move.path(found.location)
    found.kept_out = _with_moved(folders, found.kept_out)
    return found


def end(folders: Folders, joined: Membership) -> None:
    """What was kept out still is, if this machine syncs again."""
    files.write_json(_kept_out_path(folders), {"kept_out": joined.kept_out}, durable=True)
    files.remove(folders.other_machines)


def kept_out_before(folders: Folders) -> list[str]:
    if os.path.exists(folders.other_machines):
        return []
    return _with_moved(folders, files.read_json(_kept_out_path(folders)).get("kept_out", []))


def required(folders: Folders) -> Membership:
    if not (found := load(folders)):
        raise MemstoreError(
            "Sync is off. Run `memstore sync init LOCATION` on your first machine, and `memstore sync join LOCATION` "
            "on the others."
        )
    return found


def git_copy(folders: Folders) -> str:
    return folders.in_data("sync", "remote.git")


def _kept_out_path(folders: Folders) -> str:
    return folders.in_data("sync", "kept-out.json")


def _with_moved(folders: Folders, names: list[str]) -> list[str]:
    return list(dict.fromkeys([*names, *map(folders.move.path, names)])) if folders.move else names
