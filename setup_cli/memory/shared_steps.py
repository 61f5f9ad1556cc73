"""The steps of the schema that SQLite and PostgreSQL have in common. A released step never changes."""

from collections.abc import Callable

from setup_cli.memory.database import Database

Step = list[str | Callable[[Database], None]]

_EPISODE_COLUMNS = (
    "changed_at", "checkout", "branch", "folder", "agent", "speaker", "turn", "said_in", "replaced_by", "former_kind",
    "status", "worked_in", "periods", "quotes", "wording",
)  # fmt: skip


def origins(time_type: str) -> Step:
    columns = {
        "episodes": _EPISODE_COLUMNS,
        "sessions": ("checkout",),
        "traces": ("checkout",),
        "tombstones": ("project", "checkout", "session", "said_at", "until"),
    }
    return [
        *(
            f"ALTER TABLE {table} ADD COLUMN {name} {time_type if name.endswith(('_at', 'until')) else 'TEXT'} "
            "NOT NULL DEFAULT ''"
            for table, names in columns.items()
            for name in names
        ),
        "ALTER TABLE episodes ADD COLUMN weight INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX rules_in_order ON episodes (org, project, weight, created_at) WHERE weight > 0",
        "CREATE INDEX episodes_by_turn ON episodes (turn) WHERE turn <> ''",
        "CREATE INDEX episodes_by_wording ON episodes (wording) WHERE wording <> ''",
        "CREATE INDEX replaced_episodes ON episodes (org, author) WHERE kind = 'superseded'",
        "CREATE INDEX tombstones_by_end ON tombstones (org, author, until)",
        _fill,
    ]


def run(database: Database, step: Step) -> None:
    for statement in step:
        if isinstance(statement, str):
            database.execute(statement)
        else:
            statement(database)


def _fill(database: Database) -> None:
    if any(database.execute(f"SELECT 1 FROM {table} LIMIT 1") for table in ("episodes", "tombstones")):
        from setup_cli.memory import first_format

        first_format.upgrade(database)
