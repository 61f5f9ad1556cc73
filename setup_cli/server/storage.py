"""The server's database, SQLite or PostgreSQL, and its migrations."""

from setup_cli.base.errors import MemstoreError
from setup_cli.server.config import ServerConfig, is_postgres
from setup_cli.server.pools import Pool, PooledDatabase, SQLitePool

_STEPS = [
    [
        "CREATE TABLE throttles (key TEXT PRIMARY KEY, used INTEGER NOT NULL, until BIGINT NOT NULL)",
        "CREATE INDEX throttles_by_end ON throttles (until)",
        "CREATE TABLE server_facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ],
    [
        "CREATE TABLE page_answers (hash TEXT PRIMARY KEY, answer TEXT, expires_at BIGINT NOT NULL)",
        "CREATE INDEX page_answers_by_expiry ON page_answers (expires_at)",
        "ALTER TABLE throttles ADD COLUMN about TEXT NOT NULL DEFAULT ''",
    ],
]


class Storage:
    def __init__(self, location: str, *, connections: int = ServerConfig.database_connections) -> None:
        """Connects, and brings the engine's tables up to date."""
        self._pool: Pool
        if is_postgres(location):
            from setup_cli.memory.postgres import PostgresPool

            self.kind, self._pool = "postgresql", PostgresPool(location, connections)
        else:
            self.kind, self._pool = "sqlite", SQLitePool(location)

    def database(self) -> PooledDatabase:
        """For one request. It holds a connection only during a statement or a transaction."""
        return PooledDatabase(self._pool)

    def migrate(self) -> None:
        """Adds the tables of a team server. Replicas that start together take turns."""
        from setup_cli.server.identity import schema as identity
        from setup_cli.server.orgs import schema as orgs

        db = self.database()
        with db.transaction():
            db.lock("migrations")
            db.execute("CREATE TABLE IF NOT EXISTS schema_versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)")
            versions = dict(db.execute("SELECT part, version FROM schema_versions"))
            for part, steps in (("server", _STEPS), ("identity", identity.STEPS), ("orgs", orgs.STEPS)):
                if versions.get(part, 0) > len(steps):
                    raise MemstoreError("The database was written by a newer memstore. Upgrade memstore to open it.")
                for step in steps[versions.get(part, 0) :]:
                    for statement in step:
                        db.execute(statement)
                db.execute(
                    "INSERT INTO schema_versions VALUES (?, ?) ON CONFLICT (part) DO UPDATE SET version = ?",
                    [part, len(steps), len(steps)],
                )

    def remember_public_url(self, url: str) -> None:
        """Store the URL, so that commands which work on the database can print links."""
        sql = "INSERT INTO server_facts VALUES ('public_url', ?) ON CONFLICT (name) DO UPDATE SET value = ?"
        self.database().execute(sql, [url, url])

    def last_public_url(self) -> str | None:
        rows = self.database().execute("SELECT value FROM server_facts WHERE name = 'public_url'")
        return rows[0][0] if rows else None

    def close(self) -> None:
        self._pool.close()
