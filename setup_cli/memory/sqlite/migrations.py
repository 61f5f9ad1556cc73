"""The SQLite schema, as numbered steps. A released step never changes: add the next, and raise SCHEMA_VERSION."""

from setup_cli.memory import shared_schema
from setup_cli.memory.model import EXTRAS, STANDING_KINDS

# Rebuilding `episodes` in a later step would drop this trigger.
_UNINDEX = """
        CREATE TRIGGER unindex AFTER DELETE ON episodes BEGIN
            DELETE FROM episode_index WHERE rowid = old.seq;
        END
        """

STEPS: list[shared_schema.Step] = [
    [
        *shared_schema.episode_table(key="INTEGER PRIMARY KEY AUTOINCREMENT", time="TEXT"),
        "CREATE VIRTUAL TABLE episode_index USING fts5 (terms, scopes, tokenize = 'porter ascii', detail = column)",
        _UNINDEX,
        *shared_schema.tombstones_and_votes(long="INTEGER", time="TEXT"),
    ],
    shared_schema.learning_tables(key="INTEGER PRIMARY KEY", long="INTEGER", time="TEXT"),
    [
        # An index that does not say which column holds a word is half the size, and forgetting merges all of it.
        "DROP TRIGGER unindex",
        "ALTER TABLE episode_index RENAME TO first_index",
        "CREATE VIRTUAL TABLE episode_index USING fts5 (terms, scopes, tokenize = 'porter ascii', detail = none)",
        "INSERT INTO episode_index (rowid, terms, scopes) "
        "SELECT rowid, terms, 'º' || replace(scopes, ' ', ' º') FROM first_index",
        "DROP TABLE first_index",
        _UNINDEX,
        *shared_schema.origin_columns(time="TEXT"),
        "CREATE INDEX fixes ON episodes (org, author, project, kind, created_at, checkout, id, text) "
        "WHERE kind = 'fix'",
        "CREATE INDEX statements ON episodes (org, id, kind) "
        "WHERE kind IN ('preference', 'correction', 'decision', 'procedure', 'fact', 'note', 'insight')",
        "CREATE TABLE vectors (seq INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE, vector BLOB NOT NULL)",
    ],
]


# A store of this version can be read through these views until a writer has migrated it, as by a hook.
READABLE_VERSION = 2
_ADDED = ", ".join([*(f"'' AS {name}" for name in (*EXTRAS, "wording")), f"kind IN {STANDING_KINDS!r} AS weight"])
# A temporary view hides the table of the same name, for one connection.
VIEWS = (
    "PRAGMA temp_store = MEMORY",
    f"CREATE TEMP VIEW episodes AS SELECT *, {_ADDED} FROM main.episodes",
    *(f"CREATE TEMP VIEW {name} AS SELECT *, '' AS checkout FROM main.{name}" for name in ("sessions", "traces")),
    "CREATE TEMP VIEW marks AS SELECT '' AS org, '' AS author, '' AS id, '' AS mark, '' AS other WHERE 0",
    "CREATE TEMP VIEW recalls AS SELECT *, '' AS event, '' AS reason, 0 AS size, 0 AS position FROM traces WHERE 0",
    "CREATE TEMP VIEW vectors AS SELECT 0 AS seq, x'' AS vector WHERE 0",
)
