"""Ties what a model made to the episodes that it was shown, so that it goes when any of them goes or changes.

Deleting an episode sets `source` to NULL in its derivations. The caller holds the transaction.
"""

from collections.abc import Iterable

from setup_cli.memory.model import BY_A_MODEL
from setup_cli.memory.reading import Reader

FACT, BRIEF = "fact", "brief"
INSERT = "INSERT INTO derivations (org, author, product, name, source) VALUES (?, ?, ?, ?, ?)"
_OF_A_PRODUCT = "org = ? AND author = ? AND product = ? AND name = ?"


def link(owner: Reader, product: str, name: str, sources: Iterable[int]) -> None:
    key = [*owner.key, product, name]
    owner.database.execute(f"DELETE FROM derivations WHERE {_OF_A_PRODUCT}", key)
    for seq in sources:
        owner.database.execute(INSERT, [*key, seq])


def citation(ids: Iterable[str]) -> str:
    return f"{', '.join(ids)}, read {BY_A_MODEL}"


def drop_citing(owner: Reader, episode_id: str) -> None:
    """Delete facts that cite the episode. Imported facts, and those in a team's copy, have no links."""
    sql = f"DELETE FROM episodes WHERE org = ? AND author = ? AND source LIKE '%{BY_A_MODEL}' AND source LIKE ?"
    owner.database.execute(sql, [*owner.key, citation([f"%{episode_id}%"])])


def sweep(reader: Reader) -> None:
    """Delete what has lost a source, in the whole org: a teammate's brief can rest on this person's memory."""
    execute = reader.database.execute
    orphans = "SELECT DISTINCT org, author, product, name FROM derivations WHERE source IS NULL AND org = ?"
    while found := execute(f"{orphans} ORDER BY author, product, name", [reader.viewer.org]):
        for key in found:
            org, author, product, name = key
            sources = execute(f"DELETE FROM derivations WHERE {_OF_A_PRODUCT} RETURNING source", key)
            if product == BRIEF:
                execute("DELETE FROM briefs WHERE org = ? AND author = ? AND name = ?", [org, author, name])
                continue
            execute("DELETE FROM episodes WHERE org = ? AND author = ? AND id = ?", [org, author, name])
            for (seq,) in sources:  # What the remaining notes hold is extracted again.
                execute("DELETE FROM extracted WHERE seq = ?", [seq])
