"""The record of each checkout that memstore has been used in: where it is, its project, and the names it has left."""

from __future__ import annotations

import os
from zlib import crc32

from setup_cli.base import clock, files, homes
from setup_cli.base.projects import excerpt, git, marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from setup_cli.base.paths import Folders

    class Earlier(TypedDict):
        name: str
        # No other project has a claim on that name, so what is under it and names no checkout goes along too.
        takes_rest: bool
        # The name that it went to was another checkout's already.
        has_joined: bool
        # Its `.git` was made anew, so what the user allowed the old repository does not hold for it.
        is_fresh_start: bool
        # Whether its memories have been moved. Until then they are read where they are.
        is_moved: bool

    class Checkout(TypedDict):
        path: str
        marks: marks.Marks
        name: str
        # The name that git's files gave. It differs from `name` once the user has merged or renamed the project.
        found_as: str
        # Another checkout has taken its place.
        is_gone: bool
        # The latest first.
        earlier: list[Earlier]


VERSION = 1
# The first format, which knew a checkout only by its folder.
_FIRST_FILE = "projects.json"
BY_FOLDER_NAME = "(folder) "


class Checkouts:
    def __init__(self, folders: Folders, *, about: list[str] | None = None) -> None:
        """With `about`, it may hold only what bears on the checkouts at those paths, and is then not to be saved."""
        self._file, self._first_file = folders.in_data("checkouts.json"), folders.in_data(_FIRST_FILE)
        self.home = os.path.realpath(homes.current())
        stored = {} if about is None or folders.move else excerpt.about(self._file, about)
        self.is_whole = not stored
        stored = stored or files.read_json(self._file)
        self.has_changed = self.has_news = False
        self.all: dict[str, Checkout] = stored.get("checkouts", {})
        # Names that begin with BY_FOLDER_NAME, under which something has been imported that no repository has yet.
        self.expected: list[str] = stored.get("expected", [])
        # The first format took every plain folder in the home folder for part of a repository there.
        self._home_name: str = stored.get("home_name", "")
        if not stored:
            self._read_first_format(files.read_json(self._first_file))
        is_restored = bool(stored) and marks.was_restored(self._file)
        for checkout in self.all.values() if folders.move or is_restored else ():
            path = folders.move.path(checkout["path"])
            if not checkout["is_gone"] and (path != checkout["path"] or (is_restored and "made" in checkout["marks"])):
                checkout["path"], checkout["marks"] = path, {}  # A copy's files have new dates.

    def save(self) -> None:
        assert self.is_whole, "the other checkouts would be lost"
        stored = {"version": VERSION, "checkouts": self.all, "expected": self.expected, "home_name": self._home_name}
        files.write_private(self._file, excerpt.sealed(stored), durable=self.has_news)
        files.remove(self._first_file)

    def update(self, place: git.Place, name: str) -> str:
        """Bring the record of this checkout up to date, and return its id."""
        here = [key for key, each in self.all.items() if each["path"] == place.path]
        here.sort(key=lambda key: not self.all[key]["is_gone"])
        now = marks.read(place, self.all[here[-1]]["marks"] if here else {})
        known = next((key for key in reversed(here) if self._is_at(self.all[key], now, name)), None)
        if here and (known != here[-1] or marks.is_another_repository(self.all[known]["marks"], now)):
            now, self.has_news = marks.read(place, {}), True
        key = known or self._moved_to(place, now, name) or self._add(place.path, now, name)
        for other in here:
            if other != key and not self.all[other]["is_gone"]:
                self._retire(other)
        checkout = self.all[key]
        self.has_changed |= (checkout["path"], checkout["marks"], checkout["is_gone"]) != (place.path, now, False)
        self._follow_rename(key, name, now)
        checkout["path"], checkout["marks"], checkout["is_gone"] = place.path, now, False
        if not known:
            self.look_again(name)
            if self._home_name and not place.git_folder and homes.is_within(place.path, self.home):
                checkout["earlier"].append(_earlier_name(self._home_name))
                self.has_news = True
        if self.expected and place.git_folder:
            self._claim_imports(checkout)
        return key

    def look_again(self, name: str) -> None:
        """Read the remotes of this project's checkouts again, and record any rename."""
        for key, checkout in self.named(name).items():
            if place := self._place_of(checkout):
                self._follow_rename(key, place.names()[0], marks.read(place, checkout["marks"]))

    def named(self, name: str) -> dict[str, Checkout]:
        return {key: checkout for key, checkout in self.all.items() if checkout["name"] == name}

    def that_left(self, name: str) -> dict[str, Earlier]:
        return {key: left for key, checkout in self.all.items() for left in checkout["earlier"] if left["name"] == name}

    def unmoved(self) -> list[tuple[str, str]]:
        """List each checkout id and earlier name whose memories are still to be moved."""
        return [
            (key, left["name"]) for key, each in self.all.items() for left in each["earlier"] if not left["is_moved"]
        ]

    def rename(self, key: str, name: str) -> None:
        checkout = self.all[key]
        if (old := checkout["name"]) == name:
            return
        has_joined = bool(self.named(name))
        checkout["name"] = name
        # What has been moved is under the name that it is leaving now.
        checkout["earlier"] = [left for left in checkout["earlier"] if left["name"] != name]
        # A path has one checkout at a time. A remote can have clones that go separate ways.
        takes_rest = old == checkout["path"] or self._has_one_heir(old, name)
        checkout["earlier"].insert(0, {**_earlier_name(old), "takes_rest": takes_rest, "has_joined": has_joined})
        self.has_changed = self.has_news = True

    def _claim_imports(self, checkout: Checkout) -> None:
        """Give the checkout what was imported under its folder's name, unless several projects are called so."""
        for short in short_names(checkout["name"], (checkout["path"],)):
            if (name := BY_FOLDER_NAME + short) in self.expected:
                live = [each for each in self.all.values() if not each["is_gone"]]
                called_so = {each["name"] for each in live if short in short_names(each["name"], (each["path"],))}
                if called_so == {checkout["name"]}:
                    self.expected.remove(name)
                    checkout["earlier"].append({**_earlier_name(name), "takes_rest": True})
                    self.has_news = True

    def _has_one_heir(self, old: str, heir: str) -> bool:
        return not self.named(old) and all(self.all[key]["name"] == heir for key in self.that_left(old))

    def _follow_rename(self, key: str, found_as: str, now: marks.Marks) -> None:
        checkout = self.all[key]
        if checkout["found_as"] != found_as:
            checkout["found_as"], self.has_changed = found_as, True
            self.rename(key, found_as)
            for left in checkout["earlier"] if marks.is_another_repository(checkout["marks"], now) else ():
                left["is_fresh_start"] = True

    def _is_at(self, checkout: Checkout, now: marks.Marks, name: str) -> bool:
        # A fresh clone of the same remote takes the old one's place. So did any folder in the first format, whose
        # one mark a restored backup changes.
        path, known = checkout["path"], checkout["marks"]
        is_by_name = checkout["found_as"] == name and (name != path or set(known) == {"born"})
        return (is_by_name and not checkout["is_gone"]) or marks.is_same_checkout(known, now, path)

    def _place_of(self, checkout: Checkout) -> git.Place | None:
        """None if it is no longer where it was last seen."""
        path, known = checkout["path"], checkout["marks"]
        place = git.Place(path, self.home) if os.path.isdir(path) and not checkout["is_gone"] else None
        is_there = place and place.path == path and self._is_at(checkout, marks.read(place, known), place.names()[0])
        return place if is_there else None

    def _moved_to(self, place: git.Place, now: marks.Marks, name: str) -> str | None:
        """Find the checkout with these marks that has left its old place. If it is still there, this is a copy."""
        for key, checkout in self.all.items():
            old = checkout["path"]
            # Two clones that were made in one second have the same first entry in their logs.
            is_sure = checkout["found_as"] in (name, old, "") or checkout["marks"].get("born") == now.get("born")
            is_alike = old != place.path and is_sure and marks.is_moved_checkout(checkout["marks"], now)
            if is_alike and not self._place_of(checkout):
                return key
        return None

    def _add(self, path: str, its_marks: marks.Marks, name: str) -> str:
        # Not random, so that two hooks at once, and a reader that cannot write, all give it the same id.
        seed = os.fsencode(f"{path} {its_marks.get('born') or its_marks.get('made')} {self.home}")
        while (key := f"{crc32(seed):08x}{crc32(seed[::-1]) & 0xFFFF:04x}") in self.all:
            seed += b"+"
        self.all[key] = {
            "path": path,
            "marks": its_marks,
            "name": name,
            "found_as": name,
            "is_gone": False,
            "earlier": [],
        }
        self.has_changed = True
        return key

    def _retire(self, key: str) -> None:
        checkout = self.all[key]
        checkout["is_gone"] = self.has_changed = True
        if checkout["name"] == checkout["path"]:  # The name is the newcomer's now.
            checkout["found_as"] = ""
            self.rename(key, f"{checkout['path']} (until {clock.now()[:10]}, {key[:4]})")

    def _read_first_format(self, history: dict[str, Any]) -> None:
        self.expected = history.pop(BY_FOLDER_NAME, {}).get("names", [])[1:]
        for path, known in history.items():
            name, *earlier = known["names"]
            key = self._add(path, {"born": known["born"]} if known.get("born") else {}, name)
            self.all[key]["earlier"] = [_earlier_name(old) for old in earlier]
            if path == self.home and os.path.exists(os.path.join(path, ".git")):
                self._home_name = name
        for checkout in self.all.values():
            for left in checkout["earlier"]:
                left["takes_rest"] = self._has_one_heir(left["name"], checkout["name"])
        self.has_news = bool(history)


def short_names(name: str, places: tuple[str, ...]) -> list[str]:
    """What a person calls the project: its folder, or its repository."""
    return [os.path.basename(path).lower() for path in (*places, name)]


def _earlier_name(name: str) -> Earlier:
    return {"name": name, "takes_rest": False, "has_joined": False, "is_fresh_start": False, "is_moved": False}
