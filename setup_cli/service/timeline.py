"""A conversation, prompt by prompt: what it was told and why, and what was kept from it."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NotRequired, TypedDict

from setup_cli.base.projects import NONE
from setup_cli.hosts import events
from setup_cli.memory import phrases
from setup_cli.memory.episodes import ID_PATTERN
from setup_cli.memory.model import (
    ADVICE,
    AGENT,
    CONVERSATION,
    FIX,
    INSIGHT,
    SUGGESTION,
    WRONG,
    Selection,
    own_kind,
)
from setup_cli.memory.notes import Note
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.types import Episode, Memory, Recall, Session
from setup_cli.worker.turns import WITHHELD

_MOST = 10_000
_BATCH = 500
_MOST_WORDS = 6
# A prompt's turn begins when its hook runs. What is told much later is another prompt's, which was not kept.
_SAME_PROMPT_SECONDS = 60
_WHY_TOLD = {
    "rule": "A rule: every conversation here is told it.",
    "recent conversation": "Its conversation is among the latest here, so the opening sums it up.",
    "continued": "The prompt seemed to carry on that work.",
    "plan": "The prompt seemed to take up that plan.",
    "file": "It names a file that the agent opened.",
    "active task": "The active task.",
    "corrected": "It was corrected after the conversation was told.",
    WRONG: "The agent was warned that it is wrong.",
    "project file": "It is filed in the project's notes.",
    "outside search": "The memory server that you joined found it for the prompt.",
    FIX: "That error keeps coming back.",
}
_WHY_KEPT = {
    CONVERSATION: "The note of this turn.",
    SUGGESTION: "It may be a rule. It waits until you say it again, or accept it.",
    FIX: "An error was got past.",
    ADVICE: "Learned from the session's rating.",
    INSIGHT: "A model drew it from the conversation.",
}


class Entry(TypedDict):
    id: str
    reason: str
    # As it is now. It is missing if it is in no store: it came from a file or a search, or has been taken down.
    memory: NotRequired[Episode]


class Step(TypedDict):
    at: str
    # "start" or "prompt".
    event: str
    # Empty if it was not kept.
    prompt: str
    answer: str
    told: list[Entry]
    kept: list[Entry]
    # The bytes that were added to the agent's context.
    size: int


def of(memory: Memory, session: str) -> list[Step]:
    held = memory.browse({"session": session}, _MOST)["results"][::-1]
    turns = [each for each in held if own_kind(each) == CONVERSATION]
    steps = [_step_of(turn) for turn in turns]
    starts, by_turn = (
        [step["at"] for step in steps],
        {turn["id"]: step for turn, step in zip(turns, steps, strict=True)},
    )
    others: dict[str, Step] = {}
    recalls = memory.recalls(Selection(session=session), _MOST)[::-1]
    recalled = _read(memory, (each["id"] for each in recalls))
    for recall in recalls:
        at, last = recall["created_at"], bisect_right(starts, recall["created_at"])
        step = steps[last - 1] if last and _belongs(recall, steps[last - 1]) else None
        step = step or others.setdefault(
            at, new_step(at, events.START if recall["event"] == events.START else events.PROMPT)
        )
        step["size"] += recall["size"]
        if recall["id"]:
            step["told"].append(told(recall["id"], recall["reason"], recalled.get(recall["id"]), step["prompt"]))
    for each in held:
        nearest = steps[max(bisect_right(starts, each["created_at"]) - 1, 0)] if steps else None
        step = by_turn.get(each["id"]) or by_turn.get(each.get("turn", "")) or nearest
        step = step or others.setdefault("", new_step(each["created_at"], events.PROMPT))
        step["kept"].append({"id": each["id"], "reason": _why_kept(each), "memory": each})
    return sorted([*others.values(), *steps], key=lambda step: step["at"])


def session_of(turn: Episode) -> Session:
    """As much as its last turn says of a session."""
    return {
        "session": turn["session"],
        "project": turn["project"],
        "source": turn["source"],
        "subject": Note(turn["text"]).asked[:120],
        "branch": turn.get("branch", ""),
        "created_at": turn["created_at"],
        "active_at": turn["created_at"],
        "turns": 0,
        "has_ended": True,
        "reward": None,
        "reason": "",
        "advice": {},
        "trace": [],
    }


def new_step(at: str, event: str, prompt: str = "", answer: str = "") -> Step:
    return {"at": at, "event": event, "prompt": prompt, "answer": answer, "told": [], "kept": [], "size": 0}


def told(key: str, reason: str, memory: Episode | None, prompt: str) -> Entry:
    if not memory:
        return {"id": key, "reason": _WHY_TOLD.get(reason, "It matched the prompt.")}
    if reason == "rule" and memory.get("pinned"):
        sentence = "Pinned: every conversation here is told it."
    elif reason == ADVICE and own_kind(memory) == FIX:
        sentence = "The same error came up."
    elif reason not in _WHY_TOLD and (words := shared_words(prompt, memory)):
        sentence = f"It shares words with the prompt: {', '.join(words)}."
    else:
        sentence = _WHY_TOLD.get(reason, "It fitted the task." if reason == ADVICE else "It matched the prompt.")
    return {"id": key, "reason": sentence, "memory": memory}


def why_none_told(step: Step) -> str:
    if step["event"] == events.START and step["size"]:
        return "Only how to use memory's tools."
    turns = (each["memory"] for each in step["kept"] if own_kind(each["memory"]) == CONVERSATION)
    if any(turn.get("agent") and not turn.get("checkout") and turn["project"] != NONE.name for turn in turns):
        return "It came from another machine, which has the record of what it was told."
    return "What a private prompt is told is not recorded." if WITHHELD in step["answer"] else "Nothing was recalled."


def shared_words(prompt: str, memory: Episode) -> list[str]:
    """Worked out when asked for, so that the record need hold no words."""
    held, words = phrases.plain(memory["text"]), Terms(prompt[:4_000]).words
    found = [
        word
        for word in sorted(words, key=lambda word: -words[word])
        if words[word] and (f" {phrases.root(word)}" in held or (not word.isascii() and word in held))
    ]
    return found[:_MOST_WORDS]


def _step_of(turn: Episode) -> Step:
    note = Note(turn["text"])
    return new_step(turn["created_at"], events.PROMPT, note.asked, note.answer)


def _belongs(recall: Recall, step: Step) -> bool:
    if recall["event"] != events.PROMPT:
        return recall["event"] != events.START
    waited = datetime.fromisoformat(recall["created_at"]) - datetime.fromisoformat(step["at"])
    return waited.total_seconds() < _SAME_PROMPT_SECONDS


def _read(memory: Memory, ids: Iterable[str]) -> dict[str, Episode]:
    wanted: Sequence[str] = [key for key in dict.fromkeys(ids) if ID_PATTERN.fullmatch(key)]
    batches = (wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH))
    return {each["id"]: each for batch in batches for each in memory.browse({"ids": batch}, _BATCH)["results"]}


def _why_kept(memory: Episode) -> str:
    if reason := _WHY_KEPT.get(own_kind(memory)):
        return reason
    return "The agent stored it." if memory.get("speaker") == AGENT else f"Your prompt stated this {own_kind(memory)}."
