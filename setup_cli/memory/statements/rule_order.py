"""Which rules come first where not all of them fit."""

import re

from setup_cli.memory.model import AGENT, BY_A_MODEL, STANDING_KINDS
from setup_cli.memory.types import Episode

_FORBIDS = re.compile(
    r"\b(?:never|avoid|forbidden|prohibited|off.limits|not allowed|no longer|under no|nobody|no one"
    r"|(?:do|does|must|should|may|shall|can) ?(?:not|n['’]?t))\b|^(?:no|stop) \w",
    re.IGNORECASE,
)


def weight(episode: Episode) -> int:
    """Rank a rule; 0 for any other memory. An agent cannot crowd out what the user forbade or asked to keep."""
    if episode["kind"] not in STANDING_KINDS:
        return 0
    forbids = bool(_FORBIDS.search(episode["text"]))
    if episode.get("speaker") == AGENT:
        return 3 if forbids else 2
    if episode.get("turn") or BY_A_MODEL in episode["source"]:  # Only overheard.
        return 5 if forbids else 1
    return 6 if forbids else 4
