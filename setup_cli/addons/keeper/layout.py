"""What the files are called."""

import re
import unicodedata

from setup_cli.memory.tasks.naming import MAX_SLUG

INDEX = "INDEX.md"
SUMMARY = "_summary.md"
INSIGHTS = "insights.md"
TASKS = "_tasks"
PENDING = f"{TASKS}/pending.md"
NOTES = "notes.md"
CONFIG = "claude-config"
BEHAVIOR = f"{CONFIG}/behavior.md"
# memory-keeper has no place for an insight that belongs to no project.
GENERAL = "_general"

_TAKEN = re.compile(rf"{CONFIG}|index\.md|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)


def keepers_slug(title: str) -> str:
    """As memory-keeper makes it, to find its folders: it can begin with a dash, or be empty."""
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).rstrip("-")


def folder_name(name: str) -> str:
    """One folder on any system, which is not hidden and not one of the layout's own."""
    safe = re.sub(r"[^\w. -]+", "-", unicodedata.normalize("NFC", name)).lstrip("._- ")[:MAX_SLUG].rstrip(".- ")
    return f"x-{safe}".rstrip("-") if not safe or _TAKEN.fullmatch(safe) else safe
