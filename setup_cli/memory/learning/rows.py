"""Finds one session's rows."""

from setup_cli.memory.reading import Reader

OF_A_SESSION = "org = ? AND author = ? AND session = ?"
# Advice is learned from the first turn, which sets the task, and the last of these.
MAX_TURNS_READ = 200


def turns(owner: Reader, session: str, until: str | None = None) -> list[str]:
    """The trace of each, oldest first."""
    sql = f"SELECT created_at, seq, text FROM traces WHERE {OF_A_SESSION} AND created_at <= ? ORDER BY"
    values = [owner.viewer.org, owner.viewer.person, session, until or "9999"]
    first = owner.database.execute(f"{sql} created_at, seq LIMIT 1", values)
    last = owner.database.execute(f"{sql} created_at DESC, seq DESC LIMIT ?", [*values, MAX_TURNS_READ])
    return [text for _, _, text in sorted({*first, *last})]
