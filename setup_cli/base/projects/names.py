"""A list of project names says which memories are meant. An entry can narrow its name to some checkouts.

`(only 1f2e 9c8b) NAME` is what those checkouts wrote under NAME, and `(except 1f2e) NAME` takes that away from NAME.
Neither narrows what is published to a team. Being plain text, such a list goes wherever names do.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

ONLY, EXCEPT = "(only ", "(except "
# Among checkouts, it stands for the memories that name none.
NO_CHECKOUT = "-"


def narrowed(how: str, checkouts: Iterable[str], name: str) -> str:
    return f"{how}{' '.join(checkouts)}) {name}"


def split(entry: str) -> tuple[str, list[str], str]:
    """ONLY, EXCEPT or "" for a whole name; the checkouts; and the name."""
    for how in (ONLY, EXCEPT):
        if entry.startswith(how):
            checkouts, _, name = entry.removeprefix(how).partition(") ")
            return how, ["" if each == NO_CHECKOUT else each for each in checkouts.split()], name
    return "", [], entry


def reach(entries: Iterable[str]) -> dict[str, tuple[str, list[str]]]:
    """Map each name that is meant to ONLY or EXCEPT and the checkouts. A whole name excepts none."""
    parts = [split(entry) for entry in entries]
    found = {}
    for name in dict.fromkeys(name for how, _, name in parts if how != EXCEPT):
        only, excepted = (
            [one for h, ids, n in parts if (h, n) == (how, name) for one in ids] for how in (ONLY, EXCEPT)
        )
        is_whole = ("", [], name) in parts
        found[name] = (EXCEPT, [one for one in excepted if one not in only]) if is_whole else (ONLY, only)
    return found


def one_at_a_time(entries: Sequence[str]) -> list[list[str]]:
    """The entries of each name, for a query that an index can then put in order."""
    return [[entry for entry in entries if split(entry)[2] == name] for name in reach(entries)]


def hold(entries: Iterable[str], project: str, checkout: str, *, is_published: bool = False) -> bool:
    """Whether the entries cover a memory of this project. `checkout` can be several, with spaces between."""
    how, checkouts = reach(entries).get(project, ("", []))
    if not how or is_published:
        return bool(how)
    return bool(set(checkout.split(" ")) & set(checkouts)) if how == ONLY else checkout not in checkouts
