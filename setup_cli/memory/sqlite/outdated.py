"""Lets a store that no writer has brought up to date be read: by a hook, or where nothing can be written."""

from setup_cli.memory.model import EXTRAS, STANDING_KINDS

VERSION = 2

_ADDED = ", ".join([*(f"'' AS {name}" for name in (*EXTRAS, "wording")), f"kind IN {STANDING_KINDS!r} AS weight"])
# A temporary view hides the table of the same name, for one connection.
VIEWS = (
    "PRAGMA temp_store = MEMORY",
    f"CREATE TEMP VIEW episodes AS SELECT *, {_ADDED} FROM main.episodes",
    *(f"CREATE TEMP VIEW {name} AS SELECT *, '' AS checkout FROM main.{name}" for name in ("sessions", "traces")),
)
