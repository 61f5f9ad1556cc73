"""The SQLite schema, as numbered steps. A released step never changes: add the next, and raise SCHEMA_VERSION."""

from setup_cli.memory import shared_schema

STEPS: list[shared_schema.Step] = [
    [
        *shared_schema.episode_table(key="INTEGER PRIMARY KEY AUTOINCREMENT", time="TEXT"),
        "CREATE VIRTUAL TABLE episode_index USING fts5 (terms, scopes, tokenize = 'porter ascii', detail = column)",
        # Rebuilding `episodes` in a later step would drop this trigger.
        """
        CREATE TRIGGER unindex AFTER DELETE ON episodes BEGIN
            DELETE FROM episode_index WHERE rowid = old.seq;
        END
        """,
        *shared_schema.tombstones_and_votes(long="INTEGER", time="TEXT"),
    ],
    shared_schema.learning_tables(key="INTEGER PRIMARY KEY", long="INTEGER", time="TEXT"),
    shared_schema.origin_columns(time="TEXT"),
]
