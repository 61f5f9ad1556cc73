"""What a hook does with an event: queue it for the worker, and find what to tell the agent.

Most events are ordinary tool calls, which need neither. The imports inside methods spare those the cost.
"""

from __future__ import annotations

import os
import time

from setup_cli import __version__, hosts
from setup_cli.capture.conversation import Conversation
from setup_cli.capture.faults import Faults
from setup_cli.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.hosts.events import Event, Payload
    from setup_cli.memory.reading import Reader
    from setup_cli.paths import Folders
    from setup_cli.projects import Project
    from setup_cli.settings import Settings

_MAX_QUEUED_TEXT = 64_000
_KINDS_THAT_START_THE_WORKER = (events.ANSWER, events.TURN_END, events.COMPACT, events.END)


class Responder:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.faults = Faults()

    def respond(self, host: hosts.Host, event: Event) -> str:
        """The context for the agent, if any."""
        if event.kind == events.PERMISSION or not event.session:
            return ""
        conversation = Conversation(self.folders, host.name, event.session)
        context = None
        with self.faults, conversation:
            context = ""
            context = self._respond(host, event, conversation)
        # On a read-only disk there is no record of the conversation, and recall can still work.
        return self._respond(host, event, conversation) if context is None else context

    def probe(self, harness: str) -> Payload:
        """Doctor's proof that the stored command reaches a working memstore. It writes nothing."""
        with self.faults:
            hosts.named(harness).events.parse({}, None)
            for reader in self._readers():
                reader.relevant("probe", ["probe"], not_from_session=None)
        return {"memstore": {"version": __version__, "data": self.folders.data, "problem": self.faults.first()}}

    def _respond(self, host: hosts.Host, event: Event, conversation: Conversation) -> str:
        if conversation.is_echo(event):
            return ""
        if event.kind == events.COMPACT or event.after_compaction:
            conversation.compacted()
        conversation.needs_opening |= event.kind == events.START
        conversation.prompts += event.kind == events.PROMPT
        has_news = bool(event.delivery) and (conversation.needs_opening or event.kind == events.PROMPT)
        if event.kind == events.TOOL and not (has_news or event.changed_files):
            return ""

        from setup_cli import projects, settings
        from setup_cli.capture import pauses

        chosen = settings.load_for_host(self.folders)
        self.faults.messages += chosen.problems
        project = projects.at(self.folders, event.folder) if event.folder else projects.NONE
        is_capturing = chosen.capture and not pauses.load(self.folders).is_paused(project.names)
        context = ""
        if has_news:
            with self.faults:
                context = self._recall(host, event, conversation, project, chosen, is_capturing=is_capturing)
        with self.faults:
            if is_capturing:
                self._queue(host, event, conversation, project)
            else:
                conversation.muted = (event.kind, _size(event.transcript))
        return context

    def _queue(self, host: hosts.Host, event: Event, conversation: Conversation, project: Project) -> None:
        from setup_cli.capture import spool

        if event.kind == events.START:
            if spool.waiting(self.folders):  # Left by a host that was killed.
                spool.start_worker()
            return
        if event.kind == events.TOOL and not event.changed_files:
            return
        size = _size(event.transcript)
        follows_gap = conversation.unmute(event.kind, size)
        item: spool.Item = {
            "version": spool.VERSION,
            "host": host.name,
            "session": event.session,
            "kind": event.kind,
            "at": time.time(),
            "project": list(project.names),
            "root": project.root,
            "text": _queueable(event.text),
            "changed_files": event.changed_files,
            "transcript": event.transcript,
            "transcript_size": size,
            "private_until": conversation.private_until,
            "follows_gap": follows_gap,
        }
        with self.faults:
            spool.put(self.folders, item)
        if event.kind in _KINDS_THAT_START_THE_WORKER:
            spool.start_worker()

    def _recall(
        self,
        host: hosts.Host,
        event: Event,
        conversation: Conversation,
        project: Project,
        chosen: Settings,
        *,
        is_capturing: bool,
    ) -> str:
        if chosen.recall == "off":
            conversation.needs_opening = False
            return ""
        from setup_cli.capture import recall
        from setup_cli.memory.frame import Frame

        readers = self._readers()
        frame = Frame(min(host.events.CONTEXT_LIMIT, chosen.context_max_chars))
        told = []
        if conversation.needs_opening:
            recall.introduce(frame, project, is_capturing=is_capturing)
            told += recall.add_preferences(frame, readers, project)
            told += recall.add_handoff(frame, readers, project, event.session)
        if event.kind == events.PROMPT and (chosen.recall == "every" or conversation.prompts == 1):
            in_view = None if conversation.was_compacted else event.session
            skip = {*conversation.told, *told}
            told += recall.add_matches(
                frame, readers, project, event.text, skip=skip, session=in_view, limit=chosen.recall_limit
            )
        if event.delivery == events.SURELY:
            conversation.needs_opening = False
            conversation.told += told
        return frame.text()

    def _readers(self) -> list[Reader]:
        if not os.path.exists(self.folders.database):
            return []
        from setup_cli.memory import sqlite
        from setup_cli.memory.model import Viewer
        from setup_cli.memory.reading import Reader

        database = sqlite.open_for_hook(self.folders.database)
        return [Reader(database, Viewer())] if database else []


def _queueable(text: str) -> str:
    if "<" in text and "private" in text.lower():
        from setup_cli.redaction import drop_private

        text = drop_private(text)
    half = _MAX_QUEUED_TEXT // 2
    return text if len(text) <= _MAX_QUEUED_TEXT else f"{text[:half]}\n{text[-half:]}"


def _size(transcript: str) -> int:
    return os.path.getsize(transcript) if os.path.isfile(transcript) else 0
