"""All that is known of one memory."""

from typing import TypedDict

from setup_cli.memory import recalls
from setup_cli.memory.episodes import ID_PATTERN
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Episode, Memory

_MOST = 10_000
_MOST_SESSIONS = 5


class Recalled(TypedDict):
    # The record goes back so many days.
    days: int
    times: int
    last_at: str | None
    # The latest conversations that were told it.
    sessions: list[str]


class Details(TypedDict):
    memory: Episode
    # Its earlier texts, newest first. Each one's `changed_at` is when it was edited.
    history: list[Episode]
    replaces: list[Episode]
    successor: Episode | None
    # The turn in which it was said.
    said_in_turn: Episode | None
    recalled: Recalled


def of(memory: Memory, shown: Episode) -> Details:
    key = shown["id"]
    is_ours = bool(ID_PATTERN.fullmatch(key))  # Another back end's note has no history here.
    older = memory.browse({"replaced_by": key}, 200)["results"] if is_ours else []
    older.sort(key=lambda each: each.get("changed_at", ""), reverse=True)
    told = memory.recalls(Selection(id=key), _MOST) if is_ours else []
    # Only browsing says that the viewer has marked a teammate's memory.
    marked = memory.browse({"ids": [key]}, 1)["results"] if is_ours and shown["author"] else []
    return {
        "memory": next(iter(marked), shown),
        "history": [each for each in older if each.get("version_of") and not each.get("marked")],
        "replaces": [each for each in older if not each.get("version_of")],
        "successor": memory.get(shown["replaced_by"]) if shown.get("replaced_by") else None,
        "said_in_turn": memory.get(shown["turn"]) if shown.get("turn") else None,
        "recalled": {
            "days": recalls.DAYS,
            "times": len(told),
            "last_at": told[0]["created_at"] if told else None,
            "sessions": list(dict.fromkeys(each["session"] for each in told))[:_MOST_SESSIONS],
        },
    }
