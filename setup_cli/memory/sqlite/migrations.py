"""The SQLite schema, as numbered steps. A released step never changes: add the next, and raise SCHEMA_VERSION."""

from setup_cli.memory.shared_steps import Step, origins

STEPS: list[Step] = [
    [
        """
        CREATE TABLE episodes (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            id TEXT NOT NULL,
            audience TEXT NOT NULL,
            project TEXT NOT NULL,
            kind TEXT NOT NULL,
            source TEXT NOT NULL,
            session TEXT NOT NULL,
            created_at TEXT NOT NULL,
            size INTEGER NOT NULL,
            text TEXT NOT NULL,
            UNIQUE (org, id, author)
        )
        """,
        "CREATE INDEX episodes_by_project ON episodes (org, project, kind, created_at)",
        "CREATE INDEX episodes_by_session ON episodes (org, session, created_at)",
        "CREATE VIRTUAL TABLE episode_index USING fts5 (terms, scopes, tokenize = 'porter ascii', detail = column)",
        # Rebuilding `episodes` in a later step would drop this trigger.
        """
        CREATE TRIGGER unindex AFTER DELETE ON episodes BEGIN
            DELETE FROM episode_index WHERE rowid = old.seq;
        END
        """,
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
        """
        CREATE TABLE forgotten_periods (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            project TEXT NOT NULL,
            session TEXT NOT NULL,
            until TEXT NOT NULL
        )
        """,
        """
        CREATE TABLE votes (
            seq INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE,
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            claim TEXT NOT NULL
        )
        """,
        "CREATE INDEX votes_by_claim ON votes (org, claim)",
    ],
    [
        """
        CREATE TABLE sessions (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            session TEXT NOT NULL,
            project TEXT NOT NULL,
            source TEXT NOT NULL,
            created_at TEXT NOT NULL,
            active_at TEXT NOT NULL,
            has_ended INTEGER NOT NULL DEFAULT 0,
            reward DOUBLE PRECISION,
            rated_at TEXT,
            reason TEXT NOT NULL DEFAULT '',
            distilled TEXT NOT NULL DEFAULT '',
            judged TEXT NOT NULL DEFAULT '',
            PRIMARY KEY (org, author, session)
        )
        """,
        "CREATE INDEX sessions_by_activity ON sessions (org, author, has_ended, active_at)",
        """
        CREATE TABLE traces (
            seq INTEGER PRIMARY KEY,
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            id TEXT NOT NULL,
            session TEXT NOT NULL,
            project TEXT NOT NULL,
            created_at TEXT NOT NULL,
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
        """
        CREATE TABLE derivations (
            org TEXT NOT NULL,
            author TEXT NOT NULL,
            product TEXT NOT NULL,
            name TEXT NOT NULL,
            source INTEGER REFERENCES episodes ON DELETE SET NULL
        )
        """,
        "CREATE INDEX derivations_by_source ON derivations (source, org)",
        "CREATE INDEX derivations_by_product ON derivations (org, author, product, name)",
        "CREATE TABLE extracted (seq INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE)",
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
        """
        CREATE TABLE model_attempts (
            job TEXT PRIMARY KEY,
            due_at TEXT NOT NULL,
            is_running INTEGER NOT NULL DEFAULT 1,
            attempts INTEGER NOT NULL DEFAULT 0,
            problem TEXT NOT NULL DEFAULT ''
        )
        """,
        "CREATE TABLE model_days (day TEXT PRIMARY KEY, tokens INTEGER NOT NULL)",
        "CREATE TABLE policies (org TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (org, name))",
    ],
    origins("TEXT"),
]
