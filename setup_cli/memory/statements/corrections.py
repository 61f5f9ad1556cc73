"""Which statements apply in every project: those that say so, and corrections whose words do not tie them to one."""

from __future__ import annotations

import re

from setup_cli.memory.episodes import id_of_words
from setup_cli.memory.model import BINDING_KINDS, CORRECTION, GENERAL, ME
from setup_cli.memory.statements import scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode

_ENGLISH = re.compile(r"\b(?:you|the|always|never|not|don'?t|instead|stop|ask|before|without)\b", re.IGNORECASE)
_ABOUT_A_PROJECT = re.compile(
    "|".join(
        (
            r"\b(?:we|our)\b",
            # It says how things are, and not how to behave: "staging is the other database".
            r"\b(?:is|are|lives? in|runs? on|uses)\b",
            # One choice in one piece of code: "use a set instead of a list".
            r"\buse (?:an?|the)\b",
            # A number, a path, a file or a name from the code.
            r"[\d/\\_`(]|\w\.\w|(?-i:[a-z][A-Z])",
            # Each project chooses among these for itself.
            r"\b(?:npm|pnpm|yarn|bun|pip|uv|poetry|pipenv|tabs|spaces|jest|vitest|mocha|pytest|unittest|quotes)\b",
        )
    ),
    re.IGNORECASE,
)


def placed(statement: Episode, *, was_asked_for: bool) -> Episode:
    """Make a statement general if it can be. A correction that nobody asked to keep must be about conduct."""
    text, kind = statement["text"], statement["kind"]
    if statement["audience"] != ME or statement["project"] == GENERAL:
        return statement
    says_so = kind in BINDING_KINDS and scope.is_everywhere(text)
    if not (says_so or (kind == CORRECTION and not _is_tied(text, was_asked_for=was_asked_for))):
        return statement
    moved: Episode = {**statement, "project": GENERAL, "said_in": statement["project"]}
    return {**moved, "id": id_of_words(moved)}


def _is_tied(text: str, *, was_asked_for: bool) -> bool:
    if scope.is_this_project(text) or scope.is_this_folder(text):
        return True
    # Only in English can we tell what it is about.
    return not was_asked_for and bool(_ABOUT_A_PROJECT.search(text) or not _ENGLISH.search(text))
