"""Hands all that one person has in an org to another, when their two accounts become one."""

from typing import Any

from setup_cli.memory.database import Database
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.learning import sharing
from setup_cli.memory.model import Viewer
from setup_cli.memory.statements import agreement
from setup_cli.memory.writing import Writer

# Every table with an `author` column; a test compares this with the schema. Where an author has one row of a thing,
# it gives the columns that name the thing, and the value that is greater in the row to keep when both have one.
TABLES: dict[str, tuple[str, str] | None] = {
    "episodes": ("id", "seq"),  # The later write, as within one account.
    "tombstones": ("id", "words"),
    "forgotten_periods": None,
    "votes": None,
    "sessions": ("session", "coalesce(rated_at, '')"),
    "traces": ("id", "seq"),
    "advice_uses": ("session, advice", "verdict"),
    "lesson_parts": ("session", "length(session)"),  # Always a tie: the heir's parts stay.
    "derivations": None,
    "briefs": ("name", "written_at"),
    "recalls": ("session, created_at, id", "size"),
    "marks": ("id, mark, other", "mark"),
}


def orgs_of(database: Database, person: str) -> set[str]:
    sql = " UNION ".join(f"SELECT org FROM {table} WHERE author = ?" for table in TABLES)
    return {org for (org,) in database.execute(sql, [person] * len(TABLES))}


def count_episodes(database: Database, person: str) -> int:
    return int(database.execute("SELECT count(*) FROM episodes WHERE author = ?", [person])[0][0])


def hand_over(database: Database, org: str, former: str, heir: str) -> None:
    """The caller holds the transaction."""
    for person in sorted((former, heir)):
        Writer(database, Viewer(org, person)).lock()
    claims = database.execute("SELECT claim FROM votes WHERE org = ? AND author IN (?, ?)", [org, former, heir])
    moved = database.execute("SELECT seq FROM episodes WHERE org = ? AND author = ?", [org, former])
    _keep_votes(database, org, former, heir)
    for table, rule in TABLES.items():
        if rule:
            _drop_duplicates(database, table, *rule, org, former, heir)
        database.execute(f"UPDATE {table} SET author = ? WHERE org = ? AND author = ?", [heir, org, former])

    owner = Writer(database, Viewer(org, heir))
    for (seq,) in moved:  # The index files an episode under its author.
        for episode in owner.at([seq]):
            owner.index(seq, episode)
    # One person is no longer two of those who agree.
    agreement.recount(database, org, [claim for (claim,) in claims])
    sharing.rebuild_all(database, org)
    derivations.sweep(owner)


def _keep_votes(database: Database, org: str, former: str, heir: str) -> None:
    """Where both have a statement, the later one takes the vote of the earlier, which is about to go."""
    for later, earlier in database.execute(
        "SELECT later.seq, earlier.seq FROM votes JOIN episodes earlier ON earlier.seq = votes.seq "
        "JOIN episodes later ON later.org = earlier.org AND later.id = earlier.id AND later.text = earlier.text "
        "WHERE votes.org = ? AND earlier.author IN (?, ?) AND later.author IN (?, ?) AND later.seq > earlier.seq "
        "AND NOT EXISTS (SELECT 1 FROM votes own WHERE own.seq = later.seq)",
        [org, former, heir, former, heir],
    ):
        database.execute("UPDATE votes SET seq = ? WHERE seq = ?", [later, earlier])


def _drop_duplicates(database: Database, table: str, key: str, rank: str, org: str, former: str, heir: str) -> None:
    def ranks(person: str) -> dict[tuple[object, ...], Any]:
        rows = database.execute(f"SELECT {key}, {rank} FROM {table} WHERE org = ? AND author = ?", [org, person])
        return {tuple(row[:-1]): row[-1] for row in rows}

    formers, heirs = ranks(former), ranks(heir)
    for name in formers.keys() & heirs.keys():
        loser = heir if formers[name] > heirs[name] else former
        marks = ", ".join("?" * len(name))
        database.execute(
            f"DELETE FROM {table} WHERE org = ? AND author = ? AND ({key}) = ({marks})", [org, loser, *name]
        )
