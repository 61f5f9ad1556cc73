"""Builds a conversation's turns from hook payloads and the transcript, counting each turn once."""

from __future__ import annotations

import os
import re

from setup_cli.base import tool_names
from setup_cli.base.homes import is_within
from setup_cli.base.records import Record, fresh
from setup_cli.base.redaction import drop_private
from setup_cli.base.text import condensed, shorten
from setup_cli.hosts.events import Call
from setup_cli.hosts.transcript import Answer, HostPrompt, ToolCall
from setup_cli.memory import episodes, notes
from setup_cli.memory.episodes import stable_id, with_origin
from setup_cli.memory.learning import traces
from setup_cli.memory.model import CONVERSATION, PERSON, TRACE
from setup_cli.state.cleaning import Cleaner
from setup_cli.worker import plans, tool_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.memory.types import Episode

MAX_ASKED = 2_000
MAX_ANSWER = 1_500
MAX_FILES = 30
MAX_CALLS = 45
WITHHELD = "[private]"
MAX_COUNTED_PROMPTS = 2_000
_COMMAND = re.compile(r"/[\w:.-]+( |$)")


class Turn(Record):
    """All of its text is redacted."""

    id: str
    at: str
    project: str
    asked: str
    answer: str = ""
    # What was answered before a background task's report made the agent speak again.
    earlier_answer: str = ""
    files: list[str] = fresh(list)
    # Each as the fields of a `traces.Call`.
    calls: list[list[Any]] = fresh(list)
    # The agent called no tool after `answer`.
    is_answered: bool = False
    has_ended: bool = False
    seen_by_hook: bool = False
    seen_in_transcript: bool = False
    is_dropped: bool = False
    # The prompt had a private part, which the answer may well repeat.
    is_partly_private: bool = False
    # With their lines and at greater length. Kept only for a back end that takes whole turns.
    whole_asked: str = ""
    whole_answer: str = ""
    # Where in the transcript the calls begin whose results have not been read yet.
    unfinished_calls_at: int | None = None
    # As it was when the turn began.
    origin: dict[str, str] = fresh(dict)
    # Whose words the prompt holds. Empty while no source has said.
    speaker: str = ""
    # Its transcript gave no time, so `at` is only when it was read.
    is_undated: bool = False
    # With its lines, if the turn made or brought one.
    plan: str = ""
    # The private part was in the turn before, whose work this prompt joined or interrupted.
    follows_private: bool = False

    @property
    def known_origin(self) -> dict[str, str]:
        """Its origin, with no speaker if neither a hook nor a date shows that a person typed it."""
        speaker = self.speaker or PERSON
        may_be_a_copy = self.is_undated and not self.seen_by_hook and speaker == PERSON
        return {**self.origin, "speaker": "" if may_be_a_copy else speaker}

    def take(self, step: Answer | ToolCall | HostPrompt, root: str | None, cleaner: Cleaner) -> None:
        # A transcript can lag the hook that has already given the final answer.
        is_settled = self.has_ended and self.is_answered
        match step:
            case ToolCall(name, files, call):
                self.add_call(name, files, call, root, cleaner)
                self.is_answered = is_settled
            case Answer(text) if not is_settled:
                self.set_answer(cleaner.clean(text))
            case HostPrompt() if self.answer:
                self.earlier_answer = shorten(f"{self.earlier_answer} {self.answer}".strip(), MAX_ANSWER)
                self.answer, self.whole_answer, self.has_ended = "", "", False

    def set_answer(self, text: str) -> None:
        """`text` has been cleaned."""
        self.answer = "" if self.is_dropped else WITHHELD if self.is_partly_private else condensed(text, MAX_ANSWER)
        # A shorter one only sums up the plan that there is.
        if len(text) * 2 > len(self.plan) and plans.in_answer(self.asked, text, self.files):
            self.set_plan(text)
        if self.whole_asked:
            self.whole_answer = "" if self.is_partly_private else whole(text)
        self.is_answered = True

    def set_plan(self, text: str) -> None:
        """`text` has been cleaned."""
        if text and not (self.is_dropped or self.is_partly_private):
            self.plan = plans.kept(text)

    def add_call(self, tool: str, paths: list[str], call: Call | None, root: str | None, cleaner: Cleaner) -> None:
        if tool.endswith(tool_names.FORGET):
            self.drop()  # It is about the very thing that is to go.
        if self.is_dropped:
            return
        names = [condensed(cleaner.clean(_relative(path, root)), 200) for path in paths[:MAX_FILES]]
        self.files = list(dict.fromkeys([*self.files, *names]))[:MAX_FILES]
        if plan := plans.in_call(tool, call):
            self.set_plan(cleaner.clean(plan))
        # Of that call only an id is kept, by which forgetting the conversation reaches what it stored.
        if call and (not self.is_partly_private or tool.endswith(tool_names.REMEMBER)):
            traced = tool_calls.traced(tool, names, call, root, cleaner)
            self.calls += [[each.tool, each.arguments, each.result, each.failed] for each in traced]
            # The start shows how the task was taken on, and the end how it was solved.
            del self.calls[MAX_CALLS // 3 : -(MAX_CALLS * 2 // 3)]

    def hide_repeated_secrets(self, cleaner: Cleaner) -> None:
        """Redact again: a secret can be recognised after it was first said."""
        hide = cleaner.without_repeats
        self.asked, self.answer, self.earlier_answer = hide(self.asked), hide(self.answer), hide(self.earlier_answer)
        self.whole_asked, self.whole_answer, self.plan = (
            hide(self.whole_asked),
            hide(self.whole_answer),
            hide(self.plan),
        )
        self.calls = [
            [name, *(hide(part) if isinstance(part, str) else part for part in rest)] for name, *rest in self.calls
        ]

    def drop(self) -> None:
        """Keep none of it. The empty turn stays, to absorb the rest of its steps."""
        self.is_dropped = True
        self.asked = self.answer = self.earlier_answer = self.whole_asked = self.whole_answer = self.plan = ""
        self.files, self.calls = [], []

    def note(self, host: str, session: str) -> Episode:
        answer = f"{self.earlier_answer} {self.answer}".strip()
        text = notes.write(self.asked, answer, is_finished=self.is_answered, files=self.files, plan=self.plan)
        note = episodes.new(self.id, text, CONVERSATION, self.project, source=host, session=session, at=self.at)
        return with_origin(note, self.known_origin)

    def trace(self, host: str, session: str, max_answer: int = 600) -> Episode:
        text = traces.write(self.asked, (traces.Call(*call) for call in self.calls), shorten(self.answer, max_answer))
        return {**self.note(host, session), "kind": TRACE, "text": text}


class Turns(Record):
    """The open turn, and enough about earlier ones to give a turn the same id whichever source reports it."""

    session: str
    open: Turn | None = None
    # How often each prompt, by hash, has begun a turn.
    counts: dict[str, int] = fresh(dict)
    # The hash, id and time of turns that a hook reported and the transcript has not shown yet.
    unconfirmed: list[list[str]] = fresh(list)
    secret_marks: list[int] = fresh(list)
    # Part of each id once counting has started afresh, so that no id is given twice.
    series: str = ""
    had_earlier_series: bool = False
    # Whether a person or a script gives the prompts at present. Empty while no source has said.
    driver: str = ""
    # Hooks may be given a command's template, so rules are heard only in the transcript.
    has_expanded_prompts: bool = False

    @property
    def cleaner(self) -> Cleaner:
        return Cleaner(self.secret_marks)

    @property
    def has_begun_a_turn(self) -> bool:
        return bool(self.counts) or self.had_earlier_series

    def begin_series(self, name: str) -> None:
        self.had_earlier_series = self.has_begun_a_turn
        self.series, self.counts = name, {}

    def prompt_from_hook(self, text: str, at: str, project: str) -> Turn:
        asked, turn = self._asked(text), self.open
        if not (turn and turn.asked == asked and not (turn.has_ended or turn.answer)):
            running = turn if turn and turn.seen_in_transcript and not turn.has_ended else None
            turn = self._begin(asked, at, project)
            self.unconfirmed = [*self.unconfirmed, [stable_id(asked), turn.id, at]][-50:]
            # The hook also fires for a prompt typed ahead, so the transcript has to say when this turn starts.
            self.open = running or turn
        turn.seen_by_hook = True
        return self._heard(turn, text)

    def is_awaited(self, prompt: str) -> bool:
        return bool(self._waiting(prompt, self._asked(prompt)))

    def prompt_from_transcript(self, text: str, at: str, project: str) -> Turn:
        asked, turn = self._asked(text), self.open
        waiting = self._waiting(text, asked)
        if waiting:
            _, turn_id, first_seen = self.unconfirmed[waiting[-1]]
            del self.unconfirmed[waiting[-1]]
            if not (turn and turn.id == turn_id):
                turn = self._open(Turn(turn_id, first_seen, project, asked, seen_by_hook=True, is_dropped=not asked))
        elif turn and not (turn.seen_in_transcript or turn.has_ended) and _expands_to(asked, turn.asked):
            self.unconfirmed = self.unconfirmed[:-1]
        elif turn and not (turn.seen_in_transcript or turn.has_ended) and _COMMAND.match(turn.asked):
            self.unconfirmed, asked = self.unconfirmed[:-1], turn.asked  # The transcript has what it expands to.
        else:
            turn = self._begin(asked, at, project)
        turn.asked = "" if turn.is_dropped else asked
        turn.seen_in_transcript = True
        return self._heard(turn, text)

    def _heard(self, turn: Turn, prompt: str) -> Turn:
        if drop_private(prompt) != prompt:
            turn.is_partly_private, turn.follows_private = True, False
        if not turn.plan and plans.in_prompt(prompt):
            turn.set_plan(plans.in_prompt(self.cleaner.clean(prompt)))
        return turn

    def _asked(self, prompt: str) -> str:
        return condensed(self.cleaner.clean(prompt), MAX_ASKED)

    def _waiting(self, prompt: str, asked: str) -> list[int]:
        """The prompt's places in `unconfirmed`. The hook may have had it before a secret in it was recognised."""
        marks = {stable_id(asked)}
        if self.unconfirmed and self.secret_marks:
            marks.add(stable_id(condensed(Cleaner([]).clean(prompt), MAX_ASKED)))
        places = [position for position, (other, _, _) in enumerate(self.unconfirmed) if other in marks]
        is_command = self.has_expanded_prompts and self.unconfirmed and prompt.startswith("/")
        return places or ([len(self.unconfirmed) - 1] if is_command else [])

    def _begin(self, asked: str, at: str, project: str) -> Turn:
        mark = stable_id(asked)
        if len(self.counts) >= MAX_COUNTED_PROMPTS:
            self.begin_series(stable_id(self.series))
        self.counts[mark] = self.counts.get(mark, 0) + 1
        turn_id = stable_id(self.session, mark, self.counts[mark], *filter(None, [self.series]))
        # With nothing left of the prompt it was all private, and so is its answer.
        return self._open(Turn(turn_id, at, project, asked, is_dropped=not asked))

    def _open(self, turn: Turn) -> Turn:
        last, self.open = self.open, turn
        if last and last.is_partly_private and not (last.has_ended or last.is_answered):
            turn.is_partly_private = turn.follows_private = True
        return turn


def whole(text: str) -> str:
    return shorten(text.strip(), 16_000)


def _expands_to(typed: str, sent: str) -> bool:
    """Whether the hook got this prompt with its command or @files expanded. A command may show as a label."""
    words = typed.partition(": ")[2] or typed
    return typed.startswith("/") or (bool(typed) and (sent.startswith(typed[:100]) or sent.endswith(f": {words}")))


def _relative(path: str, root: str | None) -> str:
    if not (root and is_within(path, root)):
        return path
    parts = path[len(root.rstrip(os.sep)) :].replace(os.sep, "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".")) or "."
