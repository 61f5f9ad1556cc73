"""Which rules come first where not all of them fit."""

from __future__ import annotations

from setup_cli.memory.model import AGENT, BY_A_MODEL, STANDING_KINDS, STATED_KINDS
from setup_cli.memory.statements import languages
from setup_cli.memory.statements.languages.language import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode


def weight(episode: Episode) -> int:
    """Rank a rule; 0 for any other memory. An agent cannot crowd out what the user forbade or asked to keep."""
    if episode.get("pinned") and episode["kind"] in STATED_KINDS:
        return 7
    if episode["kind"] not in STANDING_KINDS:
        return 0
    text = plain(episode["text"][:1_000])
    forbids = any(language.negation.is_in(text) for language in languages.possible(text))
    if episode.get("speaker") == AGENT:
        return 3 if forbids else 2
    if (episode.get("turn") or BY_A_MODEL in episode["source"]) and not episode.get("edited_at"):  # Only overheard.
        return 5 if forbids else 1
    return 6 if forbids else 4
