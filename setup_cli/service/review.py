"""What waits for a person's judgement."""

from collections.abc import Sequence
from typing import TypedDict

from setup_cli.memory.model import BINDING_KINDS, CONVERSATION, PROPOSED, SUGGESTION, WRONG
from setup_cli.memory.statements import rivals
from setup_cli.memory.types import Episode, Found, Memory

_MOST_SHOWN = 50
_MOST_RULES = 600
_MOST_STALE = 500


class Review(TypedDict):
    suggestions: Found
    conflicts: list[tuple[Episode, Episode]]
    stale: list[Episode]
    wrong: Found


def of(memory: Memory, projects: Sequence[str] | None, stale_ids: Sequence[str]) -> Review:
    rules = memory.browse({"projects": projects, "kinds": BINDING_KINDS}, _MOST_RULES)["results"]
    stale = (
        memory.browse({"projects": projects, "ids": stale_ids[:_MOST_STALE]}, _MOST_STALE)["results"]
        if stale_ids
        else []
    )
    return {
        "suggestions": memory.browse({"projects": projects, "kinds": [SUGGESTION]}, _MOST_SHOWN),
        "conflicts": rivals.among([rule for rule in rules if rule.get("marked") not in (WRONG, PROPOSED)])[
            :_MOST_SHOWN
        ],
        "stale": sorted(
            (each for each in stale if each.get("stale") and not each.get("marked")),
            key=lambda each: each["kind"] == CONVERSATION,
        ),
        "wrong": memory.browse({"projects": projects, "marked": WRONG}, _MOST_SHOWN),
    }
