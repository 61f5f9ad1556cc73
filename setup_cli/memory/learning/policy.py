"""What an org's admins have set. The embedded store is the org with no name."""

from __future__ import annotations

from setup_cli.memory.learning import schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.database import Database

# No advice is learned; each person's advice is their own; or it is also shared, past the evidence bar.
OFF, OWN, ON = "off", "own", "on"


class Policy:
    def __init__(self, database: Database, org: str) -> None:
        stored = dict(database.execute("SELECT name, value FROM policies WHERE org = ?", [org]))
        self.learning: str = stored.get("learning", OWN)
        # A rule that a member publishes waits for an admin.
        self.reviews_rules: bool = stored.get("review") == ON
        self.schema = schema.parse(stored.get("schema", ""))


def store(database: Database, org: str, name: str, value: str) -> None:
    sql = "INSERT INTO policies (org, name, value) VALUES (?, ?, ?) ON CONFLICT (org, name) DO UPDATE SET value = ?"
    database.execute(sql, [org, name, value, value])
