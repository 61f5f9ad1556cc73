"""What a place that machines share has to do, and how its files are named. A file never changes once it is written."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Protocol

LOG, HEAD = "log", "head"
# A program that copies a folder puts "conflicted copy" and the like between the name and its ending.
_NAME = re.compile(rf"([0-9a-f]{{12}}-\d{{8,}}-[0-9a-f]{{8}}).*\.({LOG}|{HEAD})\b")

# By name: the size of each copy.
Listing = dict[str, list[int]]


class Location(Protocol):
    def create(self) -> None: ...

    def look(self) -> Listing:
        """What is there now. Call it first. Raises if the place is out of reach."""

    def copies(self, name: str) -> Iterator[bytes]: ...

    def write(self, name: str, content: bytes) -> None: ...

    def remove(self, names: Iterable[str]) -> None: ...

    def publish(self) -> None:
        """Until this returns, what was written or removed may not have left this machine."""

    def tidy(self, *, has_erased: bool) -> None:
        """Clear what this machine keeps of files that are gone."""


def new_name(machine: str, number: int, ending: str) -> str:
    """The random part keeps a copy of a machine from ever writing over the original's file."""
    return f"{machine}-{number:08d}-{os.urandom(4).hex()}.{ending}"


def name_in(file_name: str) -> str | None:
    found = _NAME.search(file_name)
    return f"{found[1]}.{found[2]}" if found else None


def machine_of(name: str) -> str:
    return name.partition("-")[0]


def number_of(name: str) -> int:
    return int(name.split("-")[1])
