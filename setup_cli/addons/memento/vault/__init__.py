"""Memento OS's files: the table in `_context.md`, `Decisions/`, the session log and `NEXT.md`. Hooks import this."""

CONTEXT = "_context.md"
NEXT = "NEXT.md"
DEFAULT_FOLDER = "memento"
CONFIG = ".memento/config.yaml"
SKIP = ".memento-skip"
CAP = 24
