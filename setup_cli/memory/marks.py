"""What one person has said about a memory, kept apart from it since it may be a teammate's."""

from collections.abc import Sequence

from setup_cli.base import clock
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import ME, SUPERSEDED, TEAM, WRONG, Selection, own_kind
from setup_cli.memory.reading import Condition, Reader
from setup_cli.memory.types import Episode
from setup_cli.memory.writing import Writer

# It does not conflict with the other; and, of a proposed rule, it is to replace the other.
BESIDE, REPLACES = "beside", "replaces"
_OF_WRONG = f"marked <> '' AND marked = '{WRONG}' AND version_of <> ''"


def add(viewer: Reader, memory_id: str, mark: str, other: str) -> None:
    sql = "INSERT INTO marks (org, author, id, mark, other) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
    viewer.database.execute(sql, [*viewer.key, memory_id, mark, other])


def take(viewer: Reader, memory_id: str, mark: str) -> list[str]:
    """Remove a mark, and return the other memories that it named."""
    sql = "DELETE FROM marks WHERE org = ? AND author = ? AND id = ? AND mark = ? RETURNING other"
    return [other for (other,) in viewer.database.execute(sql, [*viewer.key, memory_id, mark])]


def set_wrong(viewer: Writer, teammates: Episode, *, is_wrong: bool) -> None:
    """The mark is a private copy of the memory, so that it reaches the viewer's hooks as their own marks do."""
    key = stable_id(WRONG, teammates["id"])
    viewer.delete(viewer.own(Selection(id=key)))
    if is_wrong:
        copy: Episode = {**teammates, "id": key, "audience": ME, "pinned": False, "changed_at": clock.now()}
        copy |= {"kind": SUPERSEDED, "former_kind": own_kind(teammates), "marked": WRONG}
        viewer.write({**copy, "version_of": teammates["id"], "replaced_by": teammates["id"]})


def wrong(viewer: Reader) -> list[str]:
    """The teammates' memories that the viewer has marked."""
    sql = f"SELECT version_of FROM episodes WHERE org = ? AND author = ? AND {_OF_WRONG}"
    return [key for (key,) in viewer.database.execute(sql, viewer.key)] if viewer.viewer.org else []


def clear_wrong(author: Writer, episodes: Condition) -> None:
    """Before published memories are corrected or forgotten, delete everyone's copies of their words."""
    published = f"SELECT id FROM episodes WHERE {episodes[0]} AND audience = '{TEAM}'"
    if author.viewer.org:
        author.delete((f"org = ? AND {_OF_WRONG} AND version_of IN ({published})", [author.viewer.org, *episodes[1]]))


def added_to(viewer: Reader, found: Sequence[Episode]) -> list[Episode]:
    by_id = {each["id"]: each.copy() for each in found}
    for key in by_id.keys() & set(wrong(viewer)):
        by_id[key]["marked"] = WRONG
    sql = "SELECT id, other FROM marks WHERE org = ? AND author = ? AND mark = ?"
    for key, other in viewer.database.execute(sql, [*viewer.key, BESIDE]):
        if key in by_id:
            by_id[key].setdefault("beside", []).append(other)
    return list(by_id.values())


def forget(viewer: Writer, episodes: Condition) -> None:
    """Before these go. Teammates may have marked a published one, and have a private one with the same id."""
    clear_wrong(viewer, episodes)
    for column in ("id", "other"):
        for whose, its, more in (("author = ?", "", [viewer.viewer.person]), ("1 = 1", f"AND audience = '{TEAM}'", [])):
            going = f"SELECT id FROM episodes WHERE {episodes[0]} {its}"
            sql = f"DELETE FROM marks WHERE org = ? AND {whose} AND {column} IN ({going})"
            viewer.database.execute(sql, [viewer.viewer.org, *more, *episodes[1]])
