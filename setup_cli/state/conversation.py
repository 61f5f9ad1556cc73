"""What the hooks of one conversation tell each other. It holds ids, counts and marks, never text."""

from __future__ import annotations

import json
import os
import time

from setup_cli.base import files
from setup_cli.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import FileIO
    from typing import Any

    from setup_cli.base.paths import Folders

SUFFIX = ".hooks.json"
_DUPLICATE_SECONDS = 3
_MID_TURN = (events.PROMPT, events.TOOL)
# Enough for another hook to finish on a busy machine, and to leave this one time before its deadline.
_LOCK_SECONDS = 1.5
# Far past the content: on Windows, no other process can read what is locked.
_LOCKED_BYTE = 2**30


def file_stem(folders: Folders, host: str, session: str) -> str:
    is_plain = len(session) <= 100 and session.isascii() and session.replace("-", "").replace("_", "").isalnum()
    if not is_plain:
        from hashlib import sha256

        session = sha256(session.encode(errors="replace")).hexdigest()
    return folders.in_data("conversations", f"{host}-{session}")


def has_private_part(path: str, after: int = 0) -> bool:
    """Whether a hooks' file says that capture is off, or was off past that offset in the transcript."""
    state = files.read_json(path)
    return bool(state.get("muted") or state.get("private_until", 0) > after or (state.get("had_gap") and not after))


class Conversation:
    """Locked while open, since a host can run two of our hooks at the same moment."""

    def __init__(self, folders: Folders, host: str, session: str) -> None:
        self._path = file_stem(folders, host, session) + SUFFIX
        self._file: FileIO | None = None
        self._saved = b""
        self.needs_opening = True
        self.awaits_first_start = False
        self.was_compacted = False
        # It still has its opening, so the next one holds only what is new.
        self.is_resumed = False
        # When /clear ended it, and when /clear began it.
        self.cleared_at = 0.0
        self.follows_clear_at = 0.0
        # The sessions that its opening listed.
        self.threads: list[str] = []
        # The session whose plan it was given. Unlike `told`, this outlasts a compaction.
        self.plan_taken = ""
        # Of a plan that did not fit in one reply: its turn's id, and the line to go on from.
        self.plan_rest: list[str] = []
        # The opening was given before this project's first copy of the team's memory had arrived.
        self.awaits_copy = False
        self.knows_to_sign_in = False
        # For the user's notice: the id and reason of what was told and not yet shown.
        self.unshown: list[list[str]] = []
        self.knows_of_a_problem = False
        # This turn may have left a rule, which its end is to announce.
        self.may_have_kept = False
        self.prompts = 0
        # The prompts since a turn last ended.
        self.open_turns = 0
        self.secret_marks: list[int] = []
        self.told: list[str] = []
        # By store, its latest write when rules were last told.
        self.rules_until: dict[str, int] = {}
        # The ids of what the worker has found, for the next hook to deliver.
        self.inbox: list[str] = []
        # The files in which a back end's answers to the last prompts will be.
        self.awaited: list[str] = []
        # The advice given, and the usefulness of what nearly was.
        self.advice: list[str] = []
        self.near_advice: dict[str, float] = {}
        self.asked_for_advice_at = 0.0
        self.turn_used_tools = False
        # Marks of the project's names; and of the files that have been looked up, and what was told of them.
        self.project_marks: list[str] = []
        self.files_met: list[str] = []
        # The mark and time of each. A start is kept apart, since it can fall between two copies of a prompt.
        self.last_event: list[float] = [0, 0]
        self.last_start: list[float] = [0, 0]
        self.last_calls: list[int] = []
        # While capture is off: the kind of the last event that `mute` noted, and the transcript's size then.
        self.muted: tuple[str, int] | None = None
        # The transcript up to here holds something said while capture was off.
        self.private_until = 0
        # Something was said while capture was off, even if the transcript has no size to mark it by.
        self.had_gap = False
        # Its id, its folder and whether a turn is under way, by which a tool call finds it. Empty once it has ended.
        self.place: list[str | bool] = []

    def __enter__(self) -> Conversation:
        try:
            self.open()
        except OSError:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open(self) -> None:
        files.make_private_folder(os.path.dirname(self._path))
        self._file = open(files.private_opener(self._path, os.O_RDWR | os.O_CREAT), "r+b", buffering=0)  # noqa: SIM115
        self._file.seek(_LOCKED_BYTE)
        _lock(self._file.fileno())
        self._file.seek(0)
        self._saved = self._file.read()
        if not self._saved:  # On a full disk this fails now, while the hook can still take that into account.
            self._file.write(b"{}")
            self._saved = b"{}"
            self.awaits_first_start = True
        try:
            stored = json.loads(self._saved)
            vars(self).update({name: stored[name] for name in self._state() if name in stored})
        except (ValueError, TypeError):
            pass  # New, or cut short by a crash: the agent is told some things again.

    def close(self) -> None:
        if self._file is None:
            return
        file, self._file = self._file, None
        with file:
            self.told = self.told[-500:]
            if (content := json.dumps(self._state()).encode()) != self._saved:
                file.seek(0)
                file.write(content.ljust(len(self._saved)))

    @property
    def is_recorded(self) -> bool:
        return bool(self._saved)

    def has_late_results(self) -> bool:
        return bool(self.inbox or self.plan_rest) or any(map(os.path.exists, self.awaited))

    def is_duplicate(self, event: events.Event) -> bool:
        """Whether this is a second copy of the last event, from a plugin or another host's hook file."""
        # A second copy of any other call adds nothing.
        if event.kind == events.TOOL and not (event.call_id and event.call and event.call.is_only_witness):
            return False
        from zlib import crc32

        if event.call:  # Ids can start again, in a resumed conversation or a subagent.
            mark = crc32(f"{event.call_id} {event.call.arguments} {event.call.output}".encode(errors="replace"))
            is_known, self.last_calls = mark in self.last_calls, [*self.last_calls[-10:], mark]
            return is_known
        mark = crc32(f"{event.kind} {event.after_compaction} {event.text}".encode(errors="replace"))
        now = time.time()
        if event.kind == events.START:
            (last_mark, last_time), self.last_start = self.last_start, [mark, now]
        else:
            (last_mark, last_time), self.last_event = self.last_event, [mark, now]
            if event.kind != events.PROMPT:
                self.last_start = [0, 0]
        # Two turns in a row can end with the same payload, and a repeated end is harmless.
        return event.kind != events.TURN_END and mark == last_mark and 0 <= now - last_time < _DUPLICATE_SECONDS

    def count(self, kind: str) -> None:
        self.prompts += kind == events.PROMPT
        self.last_calls = [] if kind == events.PROMPT else self.last_calls
        self.open_turns = 0 if kind in (events.TURN_END, events.END) else self.open_turns + (kind == events.PROMPT)

    def started(self, event: events.Event) -> None:
        """Ask for a new opening on resuming. Not at a first start, which a prompt can precede."""
        self.is_resumed = event.keeps_context and (self.is_resumed or not self.needs_opening)
        self.follows_clear_at = time.time() if event.is_clear else 0
        self.needs_opening |= not self.awaits_first_start
        self.awaits_first_start = False

    def locate(self, event: events.Event) -> None:
        """Update `place`. Only a prompt changes the folder: other events follow the model's `cd`."""
        _, folder, is_mid_turn = self.place or ("", event.folder, False)
        if event.kind == events.PROMPT:
            folder, is_mid_turn = event.folder, True
        is_mid_turn = is_mid_turn and event.kind != events.TURN_END
        self.place = [] if event.kind == events.END else [event.session, folder, is_mid_turn]

    def cleared(self) -> None:
        self.cleared_at = time.time()

    def compacted(self) -> None:
        self.needs_opening = self.was_compacted = True
        self.is_resumed = False
        self.told = []
        self.files_met = []

    def mute(self, kind: str, transcript_size: int) -> None:
        """Note an event that came with capture off. A start or a compaction does not end the turn under way."""
        self.had_gap |= kind in (*_MID_TURN, events.ANSWER, events.TURN_END)
        is_mid_turn = self.muted is not None and self.muted[0] in _MID_TURN
        if not (is_mid_turn and kind in (events.START, events.COMPACT)):
            self.muted = (kind, transcript_size)

    def unmute(self, kind: str, transcript_size: int) -> bool:
        """Mark where capture resumes. False if it was never off."""
        if not self.muted:
            return False
        muted_kind, muted_size = self.muted
        is_whole_new_turn = kind == events.TURN_END and muted_kind not in _MID_TURN
        self.private_until = muted_size if is_whole_new_turn else transcript_size
        self.muted = None
        return True

    def _state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def _lock(descriptor: int) -> None:
    """Lock the file, or give up in time: a repeated memory is better than a waiting agent."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        try:
            files.lock_now(descriptor)
        except OSError:
            time.sleep(0.005)
        else:
            return
