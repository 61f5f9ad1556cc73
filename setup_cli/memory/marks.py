"""What one person has said about a memory, kept apart from it since it may be a teammate's."""

from collections.abc import Sequence

from setup_cli.memory.model import WRONG
from setup_cli.memory.reading import Condition, Reader
from setup_cli.memory.types import Episode

# It does not conflict with the other; and, of a proposed rule, it is to replace the other.
BESIDE, REPLACES = "beside", "replaces"


def add(viewer: Reader, memory_id: str, mark: str, other: str = "") -> None:
    sql = "INSERT INTO marks (org, author, id, mark, other) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
    viewer.database.execute(sql, [*viewer.key, memory_id, mark, other])


def take(viewer: Reader, memory_id: str, mark: str) -> list[str]:
    """Remove a mark, and return the other memories that it named."""
    sql = "DELETE FROM marks WHERE org = ? AND author = ? AND id = ? AND mark = ? RETURNING other"
    return [other for (other,) in viewer.database.execute(sql, [*viewer.key, memory_id, mark])]


def wrong(viewer: Reader) -> list[str]:
    return [key for key, mark, _ in _all(viewer) if mark == WRONG]


def added_to(viewer: Reader, found: Sequence[Episode]) -> list[Episode]:
    by_id = {each["id"]: each.copy() for each in found}
    for key, mark, other in _all(viewer):
        if key in by_id and mark == WRONG:
            by_id[key]["marked"] = WRONG
        elif key in by_id and mark == BESIDE:
            by_id[key].setdefault("beside", []).append(other)
    return list(by_id.values())


def forget(viewer: Reader, episodes: Condition) -> None:
    """Before these go. Teammates may have marked a published one."""
    for column in ("id", "other"):
        sql = f"DELETE FROM marks WHERE org = ? AND {column} IN (SELECT id FROM episodes WHERE {episodes[0]})"
        viewer.database.execute(sql, [viewer.viewer.org, *episodes[1]])


def _all(viewer: Reader) -> list[tuple[str, str, str]]:
    return viewer.database.execute("SELECT id, mark, other FROM marks WHERE org = ? AND author = ?", viewer.key)
