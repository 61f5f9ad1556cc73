"""Brings a conversation's turns up to date with one queued event: first from the transcript, then from the payload."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from functools import cached_property

from setup_cli import hosts
from setup_cli.addons.contract import Listener
from setup_cli.base import clock, log
from setup_cli.base.contexts import LOCAL, Contexts
from setup_cli.base.paths import Folders
from setup_cli.base.user_text import NotUtf8
from setup_cli.hosts import events
from setup_cli.hosts.events import Call
from setup_cli.hosts.transcript import Answer, Compaction, Driver, HostPrompt, Prompt, Shown, Step, ToolCall, Use
from setup_cli.state import pauses
from setup_cli.state.cleaning import Cleaner
from setup_cli.state.conversation import Conversation
from setup_cli.worker import plans
from setup_cli.worker.progress import Progress
from setup_cli.worker.recorder import Recorder, report_of
from setup_cli.worker.transcript_file import OVERSIZED, TranscriptFile
from setup_cli.worker.turns import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import OfflineWriter
    from setup_cli.state.queued_event import Item

_LAG_SECONDS = 3
# So that a worker which meets its deadline in a long read has not worked in vain.
SAVE_EVERY_BYTES = 4_000_000


class TranscriptSync:
    def __init__(
        self,
        folders: Folders,
        writer: OfflineWriter,
        progress: Progress,
        item: Item,
        listeners: Sequence[Listener] = (),
        is_import: bool = False,
    ) -> None:
        self._folders = folders
        self._writer = writer
        self._progress = progress
        self._turns = progress.turns
        self._queued_at = item["at"]
        self._item: Item = {**item, "at": progress.in_order(item["at"])}
        self._speaker = item.get("origin", {}).get("speaker", "")
        self._is_import = is_import
        # Turns from before the project had its context are dropped, unless the user has asked to import them there.
        self._local_until = "" if is_import or item["context"] == LOCAL else Contexts(folders).changed_at
        self._format = hosts.named(item["host"]).transcript
        self._pauses = pauses.Pauses(folders)
        if self._turns.open and progress.context != item["context"]:
            self._turns.open.drop()  # It stays where it began, as far as it got.
        progress.context = item["context"]
        self._recorder = Recorder(writer, progress.turns, self._item, listeners)

    def update(self) -> None:
        item = self._item
        if item["kind"] == events.START:
            if not item["follows_gap"]:  # With capture off, it came only to have a team's copy refreshed.
                self._writer.record(report_of(item), [])
            return
        self._progress.find_place(item)
        self._turns.cleaner.add(item.get("secret_marks", []))
        if self._speaker in (events.PERSON, events.SCRIPT):
            self._turns.driver = self._speaker
        self._follow_transcript()
        had_ended = bool(self._turns.open and self._turns.open.has_ended and self._turns.open.seen_by_hook)
        self._take_payload()
        if item["kind"] == events.TURN_END and not (had_ended or item["follows_gap"]):
            self._progress.note_end(item["transcript_size"])
        self._recorder.store()
        if set(self._turns.secret_marks) - set(item.get("secret_marks", [])):  # Hooks must hide these secrets too.
            with Conversation(self._folders, item["host"], item["session"]) as conversation:
                Cleaner(conversation.secret_marks).add(self._turns.secret_marks)
        if item["kind"] == events.END:
            self._turns.open = None

    def read_on(self) -> None:
        """Store the transcript's turns up to the first prompt past the item's size that no hook announced."""
        self._progress.find_place(self._item)
        if self._format.USE is not Use.LAST_RESORT or not self._progress.has_hook_prompts:
            self._read(math.inf)
            self._recorder.store()

    def _follow_transcript(self) -> None:
        item, use = self._item, self._format.USE
        if use is Use.LAST_RESORT and (
            self._progress.has_hook_prompts or item["kind"] not in (events.TURN_END, events.END)
        ):
            return
        self._progress.pass_over_long_past(self._folders, item["transcript_size"])
        if item["kind"] == events.TOOL:
            return  # The turn's end reads all of its calls at once.
        self._read(item["transcript_size"])
        if use is Use.LAGGING and item["kind"] == events.TURN_END and not item["follows_gap"]:
            self._wait_for_answer()

    def _wait_for_answer(self) -> None:
        turn = self._turns.open
        if self._progress.has_hook_prompts and not self._turns.unconfirmed and (turn is None or turn.has_ended):
            return  # No turn is under way, so whatever follows in the file belongs to a later event.
        deadline = time.monotonic() + _LAG_SECONDS - abs(time.time() - self._queued_at)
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
        if until <= self._progress.offset:
            return
        transcript = TranscriptFile(self._format, item["transcript"], self._progress.offset)
        for step in self._unread_steps(transcript, until):
            if isinstance(step, Prompt):
                if transcript.offset >= item["transcript_size"] and self._belongs_to_a_later_event(step):
                    break
                self._save_if_due(transcript.offset)
                self._begin_turn(step)
            else:
                self._take(step)
            self._recorder.mark_changed(self._turns.open)
        self._progress.offset = transcript.offset
        if transcript.has_skipped_an_oversized_line:
            log.write(self._folders, "worker", OVERSIZED)

    def _take(self, step: Driver | Shown | HostPrompt | Answer | ToolCall | Compaction) -> None:
        turn, cleaner = self._turns.open, self._turns.cleaner
        if isinstance(step, Compaction):
            with Conversation(self._folders, self._item["host"], self._item["session"]) as conversation:
                conversation.compacted()
        elif isinstance(step, Driver):
            self._turns.driver = step.speaker
            if turn and step.is_late:
                turn.speaker = step.speaker
        elif isinstance(step, Shown):
            cleaner.learn(step.text)
        else:
            if isinstance(step, ToolCall) and step.call:  # Even in a turn of which nothing is kept.
                cleaner.learn_from_call(step.call.arguments, step.call.output)
            if turn and isinstance(step, Answer):
                self._recorder.hear_answer(step.text, turn)
            if turn:
                turn.take(step, self._item["root"], cleaner)

    def _unread_steps(self, transcript: TranscriptFile, until: float) -> Iterator[Step]:
        """Yield new steps. Calls left open by the last read are parsed again, since results need them."""
        unread_from, turn = transcript.offset, self._turns.open
        if turn and turn.unfinished_calls_at is not None:
            transcript.offset = turn.unfinished_calls_at
        running = 0
        for step in self._format.steps(transcript.rows(until)):
            if self._turns.open is not turn:
                turn, running = self._turns.open, 0
            if turn and isinstance(step, ToolCall):
                if not running:
                    turn.unfinished_calls_at = transcript.offset
                running = max(running - 1, 0) if step.call else running + 1
                if not running:
                    turn.unfinished_calls_at = None
            if transcript.offset >= unread_from:
                yield step
        transcript.offset = max(transcript.offset, unread_from)

    def _save_if_due(self, prompt_offset: int) -> None:
        self._recorder.store_if_many()
        if prompt_offset >= self._progress.offset + SAVE_EVERY_BYTES:
            self._recorder.store()
            self._progress.offset = prompt_offset
            self._progress.save(self._folders)

    def _belongs_to_a_later_event(self, prompt: Prompt) -> bool:
        turn = self._turns.open
        is_under_way = turn is not None and turn.seen_in_transcript and not turn.has_ended
        if self._is_import or (turn and is_under_way and turn.is_answered):
            return True
        # No hook has announced it, perhaps because capture was off by then.
        return (is_under_way or self._progress.has_hook_prompts) and not self._turns.is_awaited(prompt.text)

    def _begin_turn(self, prompt: Prompt) -> None:
        try:
            at, is_undated = clock.parse(prompt.at), False
        except ValueError:
            at, is_undated = clock.stamp(self._item["at"]), True
        turn = self._turns.prompt_from_transcript(prompt.text, at, self._item["project"][0])
        turn.speaker = self._speaker_of(prompt, turn)
        if not turn.seen_by_hook:
            turn.is_undated = is_undated
            if at < self._local_until or self._pauses.cover(self._item["project"], at):
                turn.drop()
        if not turn.seen_by_hook or self._turns.has_expanded_prompts:
            self._recorder.hear_prompt(prompt.text, turn)
        self._recorder.keep_whole(prompt.text, turn)

    def _speaker_of(self, prompt: Prompt, turn: Turn) -> str:
        """Believe a hook that says no person typed it; then the transcript; last, the files beside that."""
        if turn.speaker in (events.SCRIPT, events.AGENT):
            return turn.speaker
        known = prompt.speaker or self._turns.driver
        may_be_a_command = known != events.SCRIPT and not turn.seen_by_hook
        if may_be_a_command and self._is_expanded(prompt.text):
            return events.AGENT
        if known:
            return known
        return events.SCRIPT if prompt.is_scripted and prompt.is_scripted(self._item["transcript"]) else ""

    def _is_expanded(self, prompt: str) -> bool:
        from setup_cli.hosts import command_templates

        return command_templates.is_expanded(prompt, self._templates)

    @cached_property
    def _templates(self) -> list[list[str]]:
        from setup_cli.hosts import command_templates

        return command_templates.fixed_parts(self._format.templates(self._item["root"]))

    def _take_payload(self) -> None:
        item = self._item
        if item["kind"] == events.PROMPT:
            if self._format.USE is Use.LAST_RESORT and not self._turns.has_begun_a_turn:
                # If an earlier record has expired, no transcript will tell how often a prompt was used before.
                self._turns.begin_series(clock.stamp(self._queued_at))
            self._progress.has_hook_prompts = True
            asked = self._turns.prompt_from_hook(item["text"], clock.stamp(item["at"]), item["project"][0])
            self._recorder.mark_changed(asked)
            asked.speaker = self._speaker or asked.speaker or self._turns.driver
            self._turns.has_expanded_prompts = item.get("may_be_expanded", False)
            if not self._turns.has_expanded_prompts:
                self._recorder.hear_prompt(item["text"], asked)
            if not asked.whole_asked:  # The transcript has it as it was typed.
                self._recorder.keep_whole(item["text"], asked)
        elif turn := self._turns.open:
            call = Call(**item["call"]) if item["call"] else None
            turn.add_call(item["tool"], item["changed_files"], call, item["root"], self._turns.cleaner)
            try:
                turn.set_plan(self._turns.cleaner.clean(plans.in_file(item["changed_files"], item["root"])))
            except NotUtf8 as error:
                log.write(self._folders, "worker", f"A plan was not kept. {error}")
            if item["text"]:
                self._recorder.hear_answer(item["text"], turn)
                turn.set_answer(self._turns.cleaner.clean(item["text"]))
            turn.has_ended |= item["kind"] == events.TURN_END
        self._recorder.mark_changed(self._turns.open)
