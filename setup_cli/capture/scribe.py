"""Brings a conversation's notes up to date with one queued event."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from setup_cli import clock, hosts
from setup_cli.capture import pauses
from setup_cli.capture.conversation import Conversation
from setup_cli.capture.transcript_file import TranscriptFile
from setup_cli.capture.turns import whole
from setup_cli.hosts import events
from setup_cli.hosts.events import Call
from setup_cli.hosts.transcript import Answer, Compaction, Prompt, Use
from setup_cli.memory import stated
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.frame import without_frames
from setup_cli.memory.model import Selection
from setup_cli.redaction import redact
from setup_cli.text import storable

if TYPE_CHECKING:
    from setup_cli.capture.progress import Progress
    from setup_cli.capture.spool import Item
    from setup_cli.capture.turns import Turn
    from setup_cli.memory.model import Episode, Notebook, Report
    from setup_cli.paths import Folders

_LAG_SECONDS = 3
_BATCH = 200


class Words(NamedTuple):
    """A prompt or an answer: redacted, but with its lines and at its full length."""

    turn_id: str
    at: str
    is_the_users: bool
    text: str


# It can hear the same words again: from the second witness, or when an event is retried.
Listener = Callable[[list[Words]], None]


@runtime_checkable
class TurnTaker(Protocol):
    """A notebook that wants each completed turn whole, as well as its note."""

    takes_turns: bool

    def add_turn(self, note: Episode, key: str, asked: str, answer: str) -> None: ...


class Scribe:
    def __init__(
        self,
        folders: Folders,
        notebook: Notebook,
        progress: Progress,
        item: Item,
        local_until: str,
        listener: Listener | None = None,
    ) -> None:
        """Turns from before `local_until` were said before the project had its present context."""
        self._listener = listener
        self._heard: list[tuple[Turn, Words]] = []
        self._local_until = local_until
        self._folders = folders
        self._notebook = notebook
        self._turn_taker = notebook if isinstance(notebook, TurnTaker) and notebook.takes_turns else None
        self._progress = progress
        self._turns = progress.turns
        self._item = item
        self._format = hosts.named(item["host"]).transcript
        self._pauses = pauses.load(folders)
        turn = self._turns.open
        if turn and progress.context != item["context"]:
            turn.drop()  # It stays where it began, as far as it got.
        progress.context = item["context"]
        # The turn that is in the store already, as it stands there.
        self._stored = self._note(turn) if turn and not turn.is_dropped else None
        self._stated: list[tuple[Turn, Episode]] = []
        self._changed: dict[str, Turn] = {}

    def update(self) -> None:
        if self._item["kind"] == events.START:
            if not self._item["follows_gap"]:  # With capture off, it came only to have a team's copy refreshed.
                self._notebook.record(report_of(self._item), [])
            return
        self._skip_what_is_private()
        self._follow_transcript()
        self._take_payload()
        self._store()
        if self._item["kind"] == events.END:
            self._turns.open = None

    def look_for_the_rest(self) -> None:
        """Read on from the item, as far as the first prompt that no hook announced."""
        self._skip_what_is_private()
        if self._format.USE is not Use.LAST_RESORT or not self._progress.has_hook_prompts:
            self._read(math.inf)
            self._store()

    def _skip_what_is_private(self) -> None:
        progress, item = self._progress, self._item
        if item["transcript"] and os.path.isfile(item["transcript"]):
            was_rewritten = os.path.getsize(item["transcript"]) < progress.offset
            if was_rewritten or progress.transcript not in ("", item["transcript"]):
                progress.offset, self._turns.counts, self._turns.open = 0, {}, None
            progress.transcript = item["transcript"]
        if item["follows_gap"] or item["private_until"] > progress.offset:
            progress.offset = max(progress.offset, item["private_until"])
            self._turns.open = None

    def _follow_transcript(self) -> None:
        item, use = self._item, self._format.USE
        if use is Use.LAST_RESORT and (
            self._progress.has_hook_prompts or item["kind"] not in (events.TURN_END, events.END)
        ):
            return
        if item["kind"] == events.TOOL:
            return  # The call is in the file and its result is not, and the two have to be read together.
        self._read(item["transcript_size"])
        if use is Use.LAGGING and item["kind"] == events.TURN_END and not item["follows_gap"]:
            self._wait_for_answer()

    def _wait_for_answer(self) -> None:
        turn = self._turns.open
        if self._progress.has_hook_prompts and not self._turns.unconfirmed and (turn is None or turn.has_ended):
            return  # No turn is under way, so whatever follows in the file belongs to a later event.
        deadline = time.monotonic() + min(_LAG_SECONDS, self._item["at"] + _LAG_SECONDS - time.time())
        while not self._has_final_answer():
            self._read(math.inf)
            if self._has_final_answer() or time.monotonic() > deadline:
                return
            time.sleep(0.05)

    def _has_final_answer(self) -> bool:
        turn = self._turns.open
        return bool(turn and turn.seen_in_transcript and turn.is_answered and not turn.has_ended)

    def _read(self, until: float) -> None:
        item = self._item
        transcript = TranscriptFile(item["transcript"], self._progress.offset)
        for step in self._format.steps(transcript.rows(until)):
            turn = self._turns.open
            if isinstance(step, Prompt):
                if transcript.offset >= item["transcript_size"] and self._belongs_to_a_later_event(step):
                    break
                self._begin_turn(step)
            elif isinstance(step, Compaction):
                with closing(Conversation(self._folders, item["host"], item["session"])) as conversation:
                    conversation.open()
                    conversation.compacted()
            elif turn:
                if isinstance(step, Answer):
                    self._hear(step.text, turn, is_the_users=False)
                turn.take(
                    Answer(self._turns.without_secrets(step.text)) if isinstance(step, Answer) else step, item["root"]
                )
            self._mark_changed()
        self._progress.offset = transcript.offset

    def _belongs_to_a_later_event(self, prompt: Prompt) -> bool:
        turn = self._turns.open
        is_under_way = turn is not None and turn.seen_in_transcript and not turn.has_ended
        if turn and is_under_way and turn.is_answered:
            return True
        # No hook has announced it, perhaps because capture was off by then.
        return (is_under_way or self._progress.has_hook_prompts) and not self._turns.is_awaited(prompt.text)

    def _begin_turn(self, prompt: Prompt) -> None:
        if len(self._changed) >= _BATCH:
            self._store()
        try:
            at = clock.parse(prompt.at)
        except ValueError:
            at = clock.stamp(self._item["at"])
        self._turns.prompt_from_transcript(prompt.text, at, self._item["project"][0])
        turn = self._turns.open
        if turn and not turn.seen_by_hook and (at < self._local_until or self._pauses.cover(self._item["project"], at)):
            turn.drop()
        if turn and not turn.seen_by_hook:
            self._overhear(prompt.text, turn)
        if turn:
            self._keep_whole(prompt.text, turn)

    def _keep_whole(self, prompt: str, turn: Turn) -> None:
        if self._turn_taker and not (turn.is_dropped or turn.is_partly_private):
            turn.whole_asked = self._turns.without_secrets(whole(prompt))

    def _hear(self, text: str, turn: Turn, *, is_the_users: bool) -> None:
        if self._listener and not turn.is_partly_private:
            self._heard.append((turn, Words(turn.id, turn.at, is_the_users, self._redacted(text))))

    def _redacted(self, text: str) -> str:
        return self._turns.without_secrets(redact(without_frames(storable(text))))

    def _overhear(self, prompt: str, turn: Turn) -> None:
        if turn.is_partly_private:
            return  # What is left of a sentence can mean something else.
        self._hear(prompt, turn, is_the_users=True)
        said = self._redacted(prompt)
        found = stated.statements(
            said, turn.project, source=self._item["host"], session=self._item["session"], at=turn.at
        )
        self._stated += [(turn, statement) for statement in found]

    def _take_payload(self) -> None:
        item = self._item
        if item["kind"] == events.PROMPT:
            self._progress.has_hook_prompts = True
            asked = self._turns.prompt_from_hook(item["text"], clock.stamp(item["at"]), item["project"][0])
            self._changed[asked.id] = asked
            self._overhear(item["text"], asked)
            if not asked.whole_asked:  # The transcript has it as it was typed.
                self._keep_whole(item["text"], asked)
        elif turn := self._turns.open:
            call = Call(**item["call"]) if item["call"] else None
            turn.add_call(item["tool"], item["changed_files"], call, item["root"])
            if item["text"]:
                self._hear(item["text"], turn, is_the_users=False)
                turn.set_answer(self._turns.without_secrets(item["text"]))
            turn.has_ended |= item["kind"] == events.TURN_END
        self._mark_changed()

    def _mark_changed(self) -> None:
        if turn := self._turns.open:
            self._changed[turn.id] = turn

    def _store(self) -> None:
        item = self._item
        turns, self._changed = self._changed.values(), {}
        kept = [turn for turn in turns if not turn.is_dropped]
        notes = [note for turn in kept if (note := self._note(turn)) != self._stored]
        notes += [statement for turn, statement in self._stated if not turn.is_dropped]
        heard = [words for turn, words in self._heard if not turn.is_dropped]
        self._stated, self._heard = [], []
        if self._listener and heard:
            self._listener(heard)
        if notes:
            self._notebook.capture(notes)
        self._hand_over_completed(kept)
        if item["kind"] != events.TOOL:
            traces = [turn.trace(item["host"], item["session"]) for turn in kept]
            self._notebook.record(
                report_of(item), [{**t, "text": self._turns.without_secrets(t["text"])} for t in traces]
            )
        for turn in turns:
            if turn.is_dropped and self._stored and self._stored["id"] == turn.id:
                self._notebook.forget(Selection(id=turn.id))

    def _hand_over_completed(self, turns: list[Turn]) -> None:
        for turn in turns:
            # Where hooks follow a turn, one that they did not see end was cut short.
            is_over = turn.has_ended or (
                not turn.seen_by_hook and (turn is not self._turns.open or self._item["kind"] == events.END)
            )
            is_whole = turn.is_answered and turn.whole_asked and turn.whole_answer and not turn.is_partly_private
            if not (self._turn_taker and is_over and is_whole):
                continue
            if turn.earlier_answer:  # The agent has spoken again, after a background task.
                self._turn_taker.add_turn(
                    self._note(turn), stable_id(turn.id, turn.earlier_answer), "", turn.whole_answer
                )
            else:
                self._turn_taker.add_turn(self._note(turn), turn.id, turn.whole_asked, turn.whole_answer)

    def _note(self, turn: Turn) -> Episode:
        return turn.note(self._item["host"], self._item["session"])


class Copyist(Scribe):
    """For a transcript that no hook announces. It reads whole turns, up to the first one past the item's size."""

    def update(self) -> None:
        self._skip_what_is_private()
        self._read(math.inf)
        self._store()

    def _belongs_to_a_later_event(self, prompt: Prompt) -> bool:
        return True


def report_of(item: Item) -> Report:
    return {
        "session": item["session"],
        "harness": item["host"],
        "project": item["project"][0],
        "at": clock.stamp(item["at"]),
        "served": item["served"],
        "has_ended": item["kind"] == events.END,
    }
