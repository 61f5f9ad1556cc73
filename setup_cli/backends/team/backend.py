"""A team's server, as the worker and the service use it. The HTTP client is imported only to send."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from setup_cli.backends import team as team_files
from setup_cli.backends.contract import Backend
from setup_cli.backends.team import copy, status
from setup_cli.backends.team.outbox import Outbox
from setup_cli.backends.team.writer import TeamWriter
from setup_cli.backends.types import Verdict, Voice
from setup_cli.base import files
from setup_cli.base.contexts import Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.base.text import counted
from setup_cli.hosts import events
from setup_cli.memory.engine import Engine
from setup_cli.state import spool
from setup_cli.state.queued_event import Item

_REFRESH_SECONDS = 60


class TeamBackend(Backend):
    def __init__(self, folders: Folders, team: Team) -> None:
        self._folders = folders
        self._team = team
        self._outbox = Outbox(folders, team.key)

    def writer(self, local: Callable[[], Engine]) -> TeamWriter:
        return TeamWriter(self._folders, self._team, is_unattended=True)

    def send(self, handled: list[Item]) -> list[Item]:
        if self._outbox.held.paths():
            with suppress(LockBusy), self._outbox.locked(lock_timeout=20):
                self._outbox.release(everything=False)
        ours = [item for item in handled if item["context"] == self._team.key]
        copied = files.read_json(team_files.project_record_path(self._folders, self._team.key)) if ours else {}
        due = [item for item in ours if _wants_fresh_copy(item, copied)]
        if due or self._outbox.waiting.paths():
            from setup_cli.backends.team import sending

            with suppress(MemstoreError):  # The link has recorded it for doctor, and the work stays queued.
                sending.Link(self._folders, self._team, sending.WORKER).exchange(
                    sorted({tuple(i["project"]) for i in due})
                )
                return due
        return []

    def flush(self, voice: Voice, here: Project | None = None, refused: Verdict | None = None) -> str | None:
        from setup_cli.backends.team import sending

        folders, team, box = self._folders, self._team, self._outbox
        if refused == "retry":
            box.waiting.take_all(box.refused)
        elif refused == "discard":
            for path in box.refused.paths():
                files.remove(path)
        problem = None
        try:
            sending.Link(folders, team, sending.FLUSH).flush(copy.held_projects(folders, team, here))
        except MemstoreError as error:
            problem = str(error)
        found = status.of(folders, team)
        if unsent := found.unsent or (len(box.held.paths()) if problem else 0):
            return f"{counted(unsent, 'write')} still queued for {team.name}. {problem or 'Try again.'}"
        if missed := box.overflow.take():
            voice.warn(f"While its queue was full, {team.name} missed {counted(missed, 'write')}.")
        if problem:
            voice.warn(f"The local copy of {team.name} was not refreshed. {problem}")
        if found.refused:
            count = counted(len(found.refused), "write")
            return f"{count} set aside. {found.refused[-1]} Use --refused retry, or --refused discard."
        return None

    def send_before_leaving(self, voice: Voice) -> int:
        from setup_cli.backends.team import sending

        with suppress(MemstoreError):  # What is left gets reported.
            sending.Link(self._folders, self._team, sending.TERMINAL).flush()
        return self._unsent()

    def why_unsent(self) -> str:
        found = status.of(self._folders, self._team)
        why = found.refused[-1] if found.refused else found.problem or "Run `memstore flush` to see why."
        return f" {why}\n`memstore flush --refused retry` tries again"

    def clear(self, voice: Voice, unsent: int, *, discard_unsent: bool) -> None:
        team = self._team
        copy.remove(self._folders, team)
        # A write that came just now is kept, for the day that this person joins again.
        is_emptied = discard_unsent or not self._unsent()
        if is_emptied and os.path.isdir(folder := team_files.path(self._folders, team.key)):
            files.when_free(shutil.rmtree, folder)
        voice.succeed(f"Removed {team.name}, and this machine's copy of its memory. Its projects are local now.")
        if unsent:
            voice.warn(f"Deleted without being sent: {counted(unsent, 'write')}.")
        voice.warn(*status.work_kept(self._folders, team, f"until {team.email} joins again"))
        voice.say("  What the server holds stays there, and only an admin can end your membership.")

    def warn_of_purge(self, voice: Voice) -> None:
        if waiting := self._outbox.unsent():
            lead = f"Not yet sent to {self._team.name}: {counted(waiting, 'write')}."
            voice.say((f"{lead} What cannot be sent now is lost.", "red"))

    def _unsent(self) -> int:
        undrained = sum(files.read_json(path).get("context") == self._team.key for path in spool.waiting(self._folders))
        return self._outbox.unsent() + undrained


def _wants_fresh_copy(item: Item, copied: dict[str, Any]) -> bool:
    age = abs(time.time() - copied.get(item["project"][0], {}).get("at", 0))
    return bool(item["kind"] == events.START or item.get("wants_late_recall") or age > _REFRESH_SECONDS)
