"""Builds a conversation's turns from two witnesses, hook payloads and the transcript, counting each turn once."""

from __future__ import annotations

from dataclasses import astuple, dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from setup_cli import tool_names
from setup_cli.capture import calls, echoes
from setup_cli.capture.queueing import queueable
from setup_cli.hosts.transcript import Answer, HostPrompt, ToolCall
from setup_cli.memory import notes
from setup_cli.memory.episodes import stable_id, with_origin
from setup_cli.memory.frame import without_frames
from setup_cli.memory.learning import traces
from setup_cli.memory.model import CONVERSATION, ME, PERSON, TRACE
from setup_cli.redaction import drop_private, redact
from setup_cli.text import one_line, shorten, storable

if TYPE_CHECKING:
    from setup_cli.hosts.events import Call
    from setup_cli.memory.model import Episode

MAX_ASKED = 2_000
MAX_ANSWER = 1_500
MAX_WHOLE = 16_000
MAX_FILES = 30
MAX_CALLS = 45
WITHHELD = "[private]"
MAX_COUNTED_PROMPTS = 2_000
_MAX_UNCONFIRMED = 50
_MAX_SECRET_MARKS = 100


@dataclass
class Turn:
    """All of its text is redacted."""

    id: str
    at: str
    project: str
    asked: str
    answer: str = ""
    # What was answered before a background task's report made the agent speak again.
    earlier_answer: str = ""
    files: list[str] = field(default_factory=list)
    # Each as the fields of a `traces.Call`.
    calls: list[list[Any]] = field(default_factory=list)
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
    origin: dict[str, str] = field(default_factory=dict)
    # Its transcript gave no time, so `at` is only when it was read.
    is_undated: bool = False

    @property
    def known_origin(self) -> dict[str, str]:
        """With neither a hook nor a date to show for it, nobody is known to have typed it then."""
        may_be_a_copy = self.is_undated and not self.seen_by_hook and self.origin.get("speaker") == PERSON
        return {**self.origin, "speaker": ""} if may_be_a_copy else self.origin

    def take(self, step: Answer | ToolCall | HostPrompt, root: str | None) -> None:
        # A transcript can lag the hook that has already given the final answer.
        is_settled = self.has_ended and self.is_answered
        match step:
            case ToolCall(name) if name.endswith(tool_names.FORGET):
                self.drop()  # It is about the very thing that is to go.
            case ToolCall(name, files, call):
                self.add_call(name, files, call, root)
                self.is_answered = is_settled
            case Answer(text) if not is_settled:
                self.set_answer(text)
            case HostPrompt() if self.answer:
                self.earlier_answer = shorten(f"{self.earlier_answer} {self.answer}".strip(), MAX_ANSWER)
                self.answer, self.whole_answer, self.has_ended = "", "", False

    def set_answer(self, text: str) -> None:
        self.answer = "" if self.is_dropped else WITHHELD if self.is_partly_private else condensed(text, MAX_ANSWER)
        if self.whole_asked:
            self.whole_answer = "" if self.is_partly_private else whole(text)
        self.is_answered = True

    def add_call(self, tool: str, paths: list[str], call: Call | None, root: str | None) -> None:
        if self.is_dropped:
            return
        names = [condensed(_relative(path, root), 200) for path in paths[:MAX_FILES]]
        self.files = list(dict.fromkeys([*self.files, *names]))[:MAX_FILES]
        # Of that call only an id is kept, by which forgetting the conversation reaches what it stored.
        if call and (not self.is_partly_private or tool.endswith(tool_names.REMEMBER)):
            self.calls += [list(astuple(traced)) for traced in calls.traced(tool, names, call, root)]
            # The start shows how the task was taken on, and the end how it was solved.
            del self.calls[MAX_CALLS // 3 : -(MAX_CALLS * 2 // 3)]

    def drop(self) -> None:
        """Keep none of it. The empty turn stays, to absorb the rest of its steps."""
        self.is_dropped = True
        self.asked = self.answer = self.earlier_answer = self.whole_asked = self.whole_answer = ""
        self.files, self.calls = [], []

    def note(self, host: str, session: str) -> Episode:
        answer = f"{self.earlier_answer} {self.answer}".strip()
        note: Episode = {
            "id": self.id,
            "text": notes.write(self.asked, answer, is_finished=self.is_answered, files=self.files),
            "kind": CONVERSATION,
            "source": host,
            "session": session,
            "author": "",
            "audience": ME,
            "project": self.project,
            "created_at": self.at,
        }
        return with_origin(note, self.known_origin)

    def trace(self, host: str, session: str) -> Episode:
        text = traces.write(self.asked, (traces.Call(*call) for call in self.calls), shorten(self.answer, 600))
        return {**self.note(host, session), "kind": TRACE, "text": text}


@dataclass
class Turns:
    """The open turn, and enough about earlier ones to give a turn the same id whichever witness reports it."""

    session: str
    open: Turn | None = None
    # How often each prompt, by hash, has begun a turn.
    counts: dict[str, int] = field(default_factory=dict)
    # The hash, id and time of turns that a hook reported and the transcript has not shown yet.
    unconfirmed: list[list[str]] = field(default_factory=list)
    secret_marks: list[int] = field(default_factory=list)
    # Part of each id once counting has started afresh, so that no id is given twice.
    series: str = ""
    had_earlier_series: bool = False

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
            self.unconfirmed = [*self.unconfirmed, [stable_id(asked), turn.id, at]][-_MAX_UNCONFIRMED:]
            # The hook also fires for a prompt typed ahead, so the transcript has to say when this turn starts.
            self.open = running or turn
        turn.seen_by_hook = True
        turn.is_partly_private |= drop_private(text) != text
        return turn

    def is_awaited(self, prompt: str) -> bool:
        mark = stable_id(self._asked(prompt))
        return any(other == mark for other, _, _ in self.unconfirmed)

    def without_secrets(self, text: str) -> str:
        return echoes.without_echoes(text, self.secret_marks)

    def prompt_from_transcript(self, text: str, at: str, project: str) -> Turn:
        asked, turn = self._asked(text), self.open
        mark = stable_id(asked)
        waiting = [position for position, (other, _, _) in enumerate(self.unconfirmed) if other == mark]
        if waiting:
            _, turn_id, first_seen = self.unconfirmed[waiting[-1]]
            del self.unconfirmed[waiting[-1]]
            if not (turn and turn.id == turn_id):
                turn = self.open = Turn(turn_id, first_seen, project, asked, seen_by_hook=True, is_dropped=not asked)
        elif turn and not (turn.seen_in_transcript or turn.has_ended) and _expands_to(asked, turn.asked):
            turn.asked = "" if turn.is_dropped else asked
            self.unconfirmed = self.unconfirmed[:-1]
        else:
            turn = self._begin(asked, at, project)
        turn.seen_in_transcript = True
        turn.is_partly_private |= drop_private(text) != text
        return turn

    def _asked(self, prompt: str) -> str:
        marks = [*self.secret_marks, *echoes.marks_of_secrets(queueable(prompt))]
        self.secret_marks = list(dict.fromkeys(marks))[-_MAX_SECRET_MARKS:]
        return self.without_secrets(condensed(prompt, MAX_ASKED))

    def _begin(self, asked: str, at: str, project: str) -> Turn:
        mark = stable_id(asked)
        if len(self.counts) >= MAX_COUNTED_PROMPTS:
            self.begin_series(stable_id(self.series))
        self.counts[mark] = self.counts.get(mark, 0) + 1
        turn_id = stable_id(self.session, mark, self.counts[mark], *filter(None, [self.series]))
        # With nothing left of the prompt it was all private, and so is its answer.
        self.open = Turn(turn_id, at, project, asked, is_dropped=not asked)
        return self.open


def redacted(text: str) -> str:
    """A transcript's text is cut as a hook's is, so that both witnesses agree and a pasted log costs little."""
    return redact(without_frames(storable(queueable(text))))


def condensed(text: str, limit: int) -> str:
    return shorten(one_line(redacted(text)), limit)


def whole(text: str) -> str:
    return shorten(redacted(text).strip(), MAX_WHOLE)


def _expands_to(typed: str, sent: str) -> bool:
    """Some hosts give the hook a prompt with its command or its @files expanded."""
    return typed.startswith("/") or (bool(typed) and sent.startswith(typed[:100]))


def _relative(path: str, root: str | None) -> str:
    return PurePath(path).relative_to(root).as_posix() if root and PurePath(path).is_relative_to(root) else path
