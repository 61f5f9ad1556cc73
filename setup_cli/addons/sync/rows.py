"""The three kinds of row that travel, as plain values. The caller holds the transaction.

A row's fields are in groups. Each group is settled by itself, so that a pin on one machine and an edit on another both
hold. A checkout's id means nothing elsewhere, so it stays here.
"""

from typing import Any, cast

from setup_cli.memory import episodes, marks, project_moves
from setup_cli.memory.learning.conclusions import OF_A_SESSION, Conclusions
from setup_cli.memory.model import CONVERSATION, FILE_SESSION, Selection
from setup_cli.memory.reading import placeholders
from setup_cli.memory.types import Episode
from setup_cli.memory.writing import Writer

Row = dict[str, Any]

MEMORY, TRACE, SESSION = "memory", "trace", "session"
GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    MEMORY: {
        "words": ("edited_at", "text", "quotes"),
        "standing": ("marked", "replaced_by", "kind", "former_kind"),
        "place": ("project", "said_in", "applies_in"),
        "pin": ("pinned",),
        "progress": ("status", "periods"),
        "projects": ("worked_in",),
        "beside": ("beside",),
        "origin": (
            "created_at", "source", "session", "turn", "agent", "speaker", "worktree", "branch", "folder", "rated",
            "version_of",
        ),
    },
    TRACE: {"words": ("text",), "place": ("project",), "origin": ("created_at", "session")},
    SESSION: {
        "activity": ("active_at", "has_ended"),
        "rating": ("rated_at", "reward", "reason"),
        "advice": ("advice",),
        "place": ("project",),
        "origin": ("source", "created_at", "distilled", "judged"),
    },
}  # fmt: skip
_FIELDS = {kind: [name for group in groups.values() for name in group] for kind, groups in GROUPS.items()}
_TABLES = {TRACE: ("traces", "id"), SESSION: ("sessions", "session")}
_NULLABLE = ("reward", "rated_at")


def read(owner: Writer, kind: str, key: str) -> Row | None:
    """Empty fields are left out."""
    row = _read_memory(owner, key) if kind == MEMORY else _read_from_table(owner, kind, key)
    return row and {name: value for name, value in row.items() if value not in ("", None, [], {})}


def write(owner: Writer, kind: str, key: str, row: Row) -> None:
    if kind == MEMORY:
        _write_memory(owner, key, row)
        return
    (table, key_column), columns = _TABLES[kind], _columns(kind)
    owner.database.execute(
        f"INSERT INTO {table} (org, author, {key_column}, {', '.join(columns)}) VALUES (?, ?, ?, "
        f"{placeholders(columns)}) ON CONFLICT (org, author, {key_column}) DO UPDATE SET "
        + ", ".join(f"{name} = excluded.{name}" for name in columns),
        [*owner.key, key, *(row.get(name, None if name in _NULLABLE else "") for name in columns)],
    )
    if kind == SESSION:
        owner.database.execute(f"DELETE FROM advice_uses WHERE {OF_A_SESSION}", [*owner.key, key])
        for use in row.get("advice", {}).items():
            sql = "INSERT INTO advice_uses (org, author, session, advice, verdict) VALUES (?, ?, ?, ?, ?)"
            owner.database.execute(sql, [*owner.key, key, *use])


def delete(owner: Writer, kind: str, key: str) -> None:
    if kind == MEMORY:
        marks.take(owner, key, marks.BESIDE)
        owner.delete(owner.own(Selection(id=key)))
    elif kind == TRACE:
        owner.database.execute("DELETE FROM traces WHERE org = ? AND author = ? AND id = ?", [*owner.key, key])
    else:
        for table in ("sessions", "advice_uses"):
            owner.database.execute(f"DELETE FROM {table} WHERE {OF_A_SESSION}", [*owner.key, key])


def travels(row: Row) -> bool:
    """Each machine reads its own files."""
    return not row.get("session", "").startswith(FILE_SESSION)


def as_episode(kind: str, key: str, row: Row) -> Episode:
    """For code that selects or cuts episodes. A session is as old as its last activity, and its text is its reason."""
    if kind == SESSION:
        row = {"project": row["project"], "session": key, "created_at": row["active_at"], "text": row.get("reason", "")}
    return cast(Episode, {**episodes.new(key, "", TRACE, ""), **row})


def _columns(kind: str) -> list[str]:
    return [name for name in _FIELDS[kind] if name != "advice"]


def _read_memory(owner: Writer, key: str) -> Row | None:
    if not (episode := owner.get(key)):
        return None
    sql = "SELECT other FROM marks WHERE org = ? AND author = ? AND id = ? AND mark = ? ORDER BY other"
    episode["beside"] = [other for (other,) in owner.database.execute(sql, [*owner.key, key, marks.BESIDE])]
    return {name: episode.get(name) for name in (*_FIELDS[MEMORY], "changed_at")}


def _read_from_table(owner: Writer, kind: str, key: str) -> Row | None:
    (table, key_column), columns = _TABLES[kind], _columns(kind)
    sql = f"SELECT {', '.join(columns)} FROM {table} WHERE org = ? AND author = ? AND {key_column} = ?"
    for values in owner.database.execute(sql, [*owner.key, key]):
        advice = {"advice": Conclusions(owner).verdicts(key)} if kind == SESSION else {}
        return dict(zip(columns, values, strict=True)) | advice
    return None


def _write_memory(owner: Writer, key: str, row: Row) -> None:
    episode, held = as_episode(MEMORY, key, row), owner.get(key)
    if held and held["project"] == episode["project"]:
        episode["checkout"] = held.get("checkout", "")
    if held and held["text"] == episode["text"]:
        project_moves.rewrite(owner, episode, is_revision=True)
    else:
        seq = owner.write(episode, is_revision=True)
        if episode["kind"] == CONVERSATION:  # What a model finds in it comes from the machine that heard it.
            owner.database.execute("INSERT INTO extracted (seq) VALUES (?) ON CONFLICT DO NOTHING", [seq])
    if held:
        where, values = owner.own(Selection(id=key))
        owner.database.execute(f"UPDATE episodes SET changed_at = ? WHERE {where}", [row["changed_at"], *values])
        marks.take(owner, key, marks.BESIDE)
    for other in row.get("beside", ()):
        marks.add(owner, key, marks.BESIDE, other)
