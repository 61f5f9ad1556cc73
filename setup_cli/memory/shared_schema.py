"""The parts of the schema that SQLite and PostgreSQL share. A released step never changes.

Each database gives its own types: `key` for a numbered primary key, `long` for a 64-bit integer, `time` for a time.
"""

from collections.abc import Callable

from setup_cli.memory.database import Database

Step = list[str | Callable[[Database], None]]

_EPISODE_COLUMNS = (
    "changed_at", "checkout", "branch", "folder", "agent", "speaker", "turn", "said_in", "replaced_by", "former_kind",
    "status", "worked_in", "periods", "quotes", "wording", "worktree", "applies_in", "rated", "edited_at", "version_of",
    "marked", "pinned",
)  # fmt: skip


def episode_table(*, key: str, time: str) -> Step:
    return [
        f"""
        CREATE TABLE episodes (
            seq {key},
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            id TEXT NOT NULL,
            audience TEXT NOT NULL,
            project TEXT NOT NULL,
            kind TEXT NOT NULL,
            source TEXT NOT NULL,
            session TEXT NOT NULL,
            created_at {time} NOT NULL,
            size INTEGER NOT NULL,
            text TEXT NOT NULL,
            UNIQUE (org, id, author)
        )
        """,
        "CREATE INDEX episodes_by_project ON episodes (org, project, kind, created_at)",
        "CREATE INDEX episodes_by_session ON episodes (org, session, created_at)",
    ]


def tombstones_and_votes(*, long: str, time: str) -> Step:
    return [
        """
        CREATE TABLE tombstones (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            id TEXT NOT NULL,
            words INTEGER NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (org, author, id)
        )
        """,
        "CREATE INDEX tombstones_of_passages ON tombstones (org, author, words)",
        f"""
        CREATE TABLE forgotten_periods (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            project TEXT NOT NULL,
            session TEXT NOT NULL,
            until {time} NOT NULL
        )
        """,
        f"""
        CREATE TABLE votes (
            seq {long} PRIMARY KEY REFERENCES episodes ON DELETE CASCADE,
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            claim TEXT NOT NULL
        )
        """,
        "CREATE INDEX votes_by_claim ON votes (org, claim)",
    ]


def learning_tables(*, key: str, long: str, time: str) -> Step:
    return [
        f"""
        CREATE TABLE sessions (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            session TEXT NOT NULL,
            project TEXT NOT NULL,
            source TEXT NOT NULL,
            created_at {time} NOT NULL,
            active_at {time} NOT NULL,
            has_ended INTEGER NOT NULL DEFAULT 0,
            reward DOUBLE PRECISION,
            rated_at {time},
            reason TEXT NOT NULL DEFAULT '',
            distilled TEXT NOT NULL DEFAULT '',
            judged TEXT NOT NULL DEFAULT '',
            PRIMARY KEY (org, author, session)
        )
        """,
        "CREATE INDEX sessions_by_activity ON sessions (org, author, has_ended, active_at)",
        f"""
        CREATE TABLE traces (
            seq {key},
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            id TEXT NOT NULL,
            session TEXT NOT NULL,
            project TEXT NOT NULL,
            created_at {time} NOT NULL,
            text TEXT NOT NULL,
            UNIQUE (org, id, author)
        )
        """,
        "CREATE INDEX traces_by_session ON traces (org, author, session, created_at)",
        "CREATE INDEX traces_by_project ON traces (org, author, project, created_at)",
        """
        CREATE TABLE advice_uses (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            session TEXT NOT NULL,
            advice TEXT NOT NULL,
            verdict TEXT NOT NULL,
            PRIMARY KEY (org, author, session, advice)
        )
        """,
        "CREATE INDEX advice_uses_by_advice ON advice_uses (org, advice)",
        """
        CREATE TABLE lesson_parts (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            session TEXT NOT NULL,
            project TEXT NOT NULL,
            role TEXT NOT NULL,
            text TEXT NOT NULL,
            topic TEXT NOT NULL,
            position INTEGER NOT NULL
        )
        """,
        "CREATE INDEX lesson_parts_by_session ON lesson_parts (org, author, session)",
        "CREATE INDEX lesson_parts_by_project ON lesson_parts (org, project, role, text)",
        f"""
        CREATE TABLE derivations (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            product TEXT NOT NULL,
            name TEXT NOT NULL,
            source {long} REFERENCES episodes ON DELETE SET NULL
        )
        """,
        "CREATE INDEX derivations_by_source ON derivations (source, org)",
        "CREATE INDEX derivations_by_product ON derivations (org, author, product, name)",
        f"CREATE TABLE extracted (seq {long} PRIMARY KEY REFERENCES episodes ON DELETE CASCADE)",
        """
        CREATE TABLE briefs (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            name TEXT NOT NULL,
            names TEXT NOT NULL,
            summary TEXT NOT NULL DEFAULT '[]',
            written_at TEXT NOT NULL DEFAULT '',
            is_wanted INTEGER NOT NULL DEFAULT 1,
            PRIMARY KEY (org, author, name)
        )
        """,
        f"""
        CREATE TABLE model_attempts (
            job TEXT PRIMARY KEY,
            due_at {time} NOT NULL,
            is_running INTEGER NOT NULL DEFAULT 1,
            attempts INTEGER NOT NULL DEFAULT 0,
            problem TEXT NOT NULL DEFAULT ''
        )
        """,
        f"CREATE TABLE model_days (day TEXT PRIMARY KEY, tokens {long} NOT NULL)",
        "CREATE TABLE policies (org TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (org, name))",
    ]


def origin_columns(*, time: str) -> Step:
    columns = {
        "episodes": _EPISODE_COLUMNS,
        "sessions": ("checkout",),
        "traces": ("checkout",),
        "tombstones": ("project", "checkout", "session", "said_at", "until"),
    }
    return [
        *(
            f"ALTER TABLE {table} ADD COLUMN {name} {time if name.endswith(('_at', 'until')) else 'TEXT'} "
            "NOT NULL DEFAULT ''"
            for table, names in columns.items()
            for name in names
        ),
        "ALTER TABLE episodes ADD COLUMN weight INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX rules_in_order ON episodes (org, project, weight, created_at) WHERE weight > 0",
        "CREATE INDEX episodes_by_turn ON episodes (turn) WHERE turn <> ''",
        "CREATE INDEX episodes_by_wording ON episodes (wording) WHERE wording <> ''",
        "CREATE INDEX replaced_episodes ON episodes (org, author) WHERE kind = 'superseded'",
        "CREATE INDEX summaries ON episodes (org, author) WHERE kind = 'summary'",
        "CREATE INDEX made_by_a_model ON episodes (org, author) WHERE source LIKE '%by a model'",
        "CREATE INDEX tombstones_by_end ON tombstones (org, author, until)",
        "CREATE INDEX episodes_by_version ON episodes (version_of) WHERE version_of <> ''",
        "CREATE INDEX marked_episodes ON episodes (org, marked) WHERE marked <> ''",
        # These hold all that a person can filter by. Their condition keeps other queries from choosing them.
        "CREATE INDEX episodes_by_facet ON episodes (org, project, kind, agent, author, audience, version_of) "
        "WHERE version_of = ''",
        "CREATE INDEX episodes_to_browse ON episodes "
        "(org, created_at, seq, author, audience, project, checkout, kind, agent, weight, version_of) "
        "WHERE version_of = ''",
        *_remedy_table(),
        *_recall_tables(time),
        _upgrade_rows,
    ]


def _remedy_table() -> Step:
    return [
        """
        CREATE TABLE remedies (
            trace BIGINT NOT NULL REFERENCES traces ON DELETE CASCADE,
            id TEXT NOT NULL,
            signature TEXT NOT NULL,
            command TEXT NOT NULL,
            error TEXT NOT NULL,
            steps TEXT NOT NULL,
            rated_steps TEXT NOT NULL,
            is_sure INTEGER NOT NULL,
            reaction INTEGER NOT NULL,
            PRIMARY KEY (trace, id)
        )
        """,
        "CREATE INDEX remedies_by_error ON remedies (signature)",
    ]


def _recall_tables(time: str) -> Step:
    return [
        f"""
        CREATE TABLE recalls (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            session TEXT NOT NULL,
            created_at {time} NOT NULL,
            id TEXT NOT NULL,
            project TEXT NOT NULL,
            checkout TEXT NOT NULL,
            event TEXT NOT NULL,
            reason TEXT NOT NULL,
            size INTEGER NOT NULL,
            position INTEGER NOT NULL,
            PRIMARY KEY (org, author, session, created_at, id)
        )
        """,
        "CREATE INDEX recalls_by_memory ON recalls (org, id)",
        "CREATE INDEX recalls_by_time ON recalls (org, author, created_at, size, id)",
        """
        CREATE TABLE marks (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            id TEXT NOT NULL,
            mark TEXT NOT NULL,
            other TEXT NOT NULL,
            PRIMARY KEY (org, author, id, mark, other)
        )
        """,
    ]


def run(database: Database, step: Step) -> None:
    for statement in step:
        if isinstance(statement, str):
            database.execute(statement)
        else:
            statement(database)


def _upgrade_rows(database: Database) -> None:
    if any(database.execute(f"SELECT 1 FROM {table} LIMIT 1") for table in ("episodes", "tombstones")):
        from setup_cli.memory import first_format

        first_format.upgrade(database)
