"""How far the worker has come with each conversation, kept between its runs."""

from __future__ import annotations

import os
from contextlib import suppress

from setup_cli import hosts
from setup_cli.base import files
from setup_cli.base.paths import Folders
from setup_cli.base.records import Record, fresh
from setup_cli.state import limits
from setup_cli.state.conversation import file_stem
from setup_cli.worker.transcript_file import own_part_at, size_of
from setup_cli.worker.turns import Turn, Turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from setup_cli.state.queued_event import Item

SUFFIX = ".worker.json"
_PAST_SUFFIX = f".past{SUFFIX}"
# Of a transcript that is longer than this when hooks first meet it, they read only the last RECENT_BYTES.
LONG_PAST_BYTES = 2_000_000
RECENT_BYTES = 250_000
TURNS_NOTED = 3
# After a longer step back, it is the earlier time that was wrong.
_LONGEST_CLOCK_STEP_SECONDS = 24 * 3600


class Progress(Record):
    host: str
    turns: Turns
    context: str = ""
    transcript: str = ""
    offset: int = 0
    has_hook_prompts: bool = False
    # So that an item is not applied twice if the worker dies before deleting it.
    last_item: str = ""
    last_event_at: float = 0
    # Only in the separate record of a skipped beginning: the offset at which hooks took over.
    past_until: int = 0
    # For doctor: of each of the last turns that ended, its offset in the transcript and whether it got an answer.
    ended: list[tuple[int, bool]] = fresh(list)
    next_turn_at: int = 0

    @classmethod
    def of(cls, folders: Folders, host: str, session: str) -> Self:
        return cls.read(file_stem(folders, host, session) + SUFFIX) or cls(host, Turns(session))

    @classmethod
    def to_import(cls, folders: Folders, host: str, session: str) -> list[Self]:
        """The progress of the conversation's skipped beginning, while any is unread, and then its own."""
        past, own = cls.read(file_stem(folders, host, session) + _PAST_SUFFIX), cls.of(folders, host, session)
        if not past or own.transcript not in ("", past.transcript):
            return [own]
        if not own.offset:
            own._take_over_from(past)
        return [past, own] if past.offset < past.past_until else [own]

    @classmethod
    def read(cls, path: str) -> Self | None:
        """None if it is missing or damaged. The transcript is then read again, and gives the same ids."""
        stored = files.read_json(path)
        try:
            turns = stored["turns"]
            return cls(**{**stored, "turns": Turns(**{**turns, "open": turns["open"] and Turn(**turns["open"])})})
        except (KeyError, TypeError):
            return None

    def save(self, folders: Folders) -> None:
        turns = {**vars(self.turns), "open": self.turns.open and vars(self.turns.open)}
        suffix = _PAST_SUFFIX if self.past_until else SUFFIX
        files.write_json(file_stem(folders, self.host, self.turns.session) + suffix, {**vars(self), "turns": turns})

    def in_order(self, at: float) -> float:
        """The time to give an event, so that it follows the last one even if the clock has been set back."""
        has_stepped_back = 0 < self.last_event_at - at < _LONGEST_CLOCK_STEP_SECONDS
        self.last_event_at = self.last_event_at + 0.002 if has_stepped_back else at
        return self.last_event_at

    def note_end(self, transcript_size: int) -> None:
        turn = self.turns.open
        if not (turn and turn.is_dropped):
            self.ended = [*self.ended, (self.next_turn_at, bool(turn and turn.answer))][-TURNS_NOTED:]
        self.next_turn_at = transcript_size

    def find_place(self, item: Item) -> None:
        """Start again in a transcript that is new or rewritten, and step over what was said with capture off."""
        form = hosts.named(self.host).transcript
        if item["transcript"] and form.changed_at(item["transcript"]) is not None:
            was_rewritten = False
            with suppress(OSError):
                was_rewritten = bool(self.offset) and size_of(form, item["transcript"]) < self.offset
            if was_rewritten or self.transcript not in ("", item["transcript"]):
                self.offset, self.turns.open = 0, None
                self.ended, self.next_turn_at = [], 0
                self.turns.begin_series(str(item["at"]) if form.DROPS_HISTORY else "")
            self.transcript = item["transcript"]
            self.offset = self.offset or own_part_at(form, self.transcript)
        if item["follows_gap"] or item["private_until"] > self.offset:
            self.offset = max(self.offset, item["private_until"])
            self.turns.open = None

    def pass_over_long_past(self, folders: Folders, size: int) -> None:
        """Skip all but the end of a long transcript, to bound a turn's cost. `import sessions` reads the rest."""
        if self.offset or size <= LONG_PAST_BYTES or not self.transcript:
            return
        stem = file_stem(folders, self.host, self.turns.session)
        past = self.read(stem + _PAST_SUFFIX)
        if past is None:
            # What has been stored already would get other ids from a later start.
            is_record_damaged = os.path.exists(stem + SUFFIX) and not self.last_item
            if is_record_damaged or self.turns.has_begun_a_turn:
                return
            until = size - RECENT_BYTES
            past = type(self)(self.host, Turns(self.turns.session), transcript=self.transcript, past_until=until)
            past.save(folders)
            limits.reached(folders, limits.LONG_PAST)
        if past.transcript == self.transcript and past.past_until <= size:
            self._take_over_from(past)

    def _take_over_from(self, past: Self) -> None:
        self.transcript, self.offset = past.transcript, past.past_until
        self.turns.begin_series(str(past.past_until))


def all_progress(folders: Folders) -> list[Progress]:
    paths = files.list_files(folders.in_data("conversations"), SUFFIX)
    return [progress for path in paths if (progress := Progress.read(path))]
