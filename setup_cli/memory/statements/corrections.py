"""Where a correction applies: in every project, unless its words tie it to the one that it was made in."""

import re

from setup_cli.base.text import one_line
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import CORRECTION, GENERAL, ME
from setup_cli.memory.types import Episode

_SAYS_HERE = re.compile(r"\bhere\b|\bth(?:is|e) (?:repo|repository|project|codebase)\b", re.IGNORECASE)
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
    """Make a correction general if it can be. One that nobody asked to keep must be about the agent's conduct."""
    text = statement["text"]
    is_tied = _SAYS_HERE.search(text) or (not was_asked_for and _ABOUT_A_PROJECT.search(text))
    if (statement["kind"], statement["audience"]) != (CORRECTION, ME) or statement["project"] == GENERAL or is_tied:
        return statement
    moved_id = stable_id(GENERAL, ME, one_line(text))
    return {**statement, "id": moved_id, "project": GENERAL, "said_in": statement["project"]}
