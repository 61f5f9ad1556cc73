"""What waits for ReMe. It uses no network, and its lock is only ever held for moments.

ReMe makes one note of each conversation and date. Their turns gather as a batch in `pending/`, which is then queued in
`letters/` as a write that only forgetting changes. `sent/` lists what was queued, without its words.
"""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import Any, cast
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from setup_cli.backends import reme as reme_files
from setup_cli.backends.outbox import Overflow, Queue, QueuedWrite
from setup_cli.backends.reme import notes
from setup_cli.base import clock, files
from setup_cli.base.contexts import Reme
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import held
from setup_cli.base.paths import Folders
from setup_cli.base.settings import Settings
from setup_cli.base.text import condensed, one_line
from setup_cli.memory import stores
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.forgetting.tombstones import Tombstones, without_passages
from setup_cli.memory.model import CONVERSATION, ME, Selection
from setup_cli.memory.types import Episode

# Each has an episode's fields, less the text, so that a `Selection` can say whether it covers one.
# An exchange (one turn) adds `key`, `asked` and `answer`; an entry in `sent/` their `keys`, and a `path`.
Record = dict[str, Any]

RECORD, WRITE, ERASE = "auto_memory", "write", "delete"
VERSION = 1
MAX_WRITES = 2_000
IDLE_SECONDS = 10 * 60
_LABELS = ("id", "kind", "source", "session", "audience", "project", "created_at", "checkout", "speaker")


class Outbox:
    def __init__(self, folders: Folders, reme: Reme) -> None:
        self.folders = folders
        self.reme = reme
        self.path = partial(reme_files.path, folders, reme)
        # Each write has its `job`, what that needs, and how often it has failed.
        self.waiting = Queue(self.path("letters"), VERSION)
        # It counts turns.
        self.overflow = Overflow(self.path("overflow.json"))
        self.locked = partial(held, self.path("lock"), lock_timeout=30)

    def read(self, folder: str = "letters") -> dict[str, Record]:
        """Read the queued writes, or another folder, by path and oldest first."""
        paths = files.list_files(self.path(folder), ".json")
        return {path: found for path in paths if (found := files.read_json(path))}

    def is_empty(self) -> bool:
        return not any(files.list_files(self.path(folder), ".json") for folder in ("pending", "letters"))

    def add_turn(
        self, note: Episode, key: str, asked: str, answer: str, forgotten: Tombstones, chosen: Settings
    ) -> None:
        """Add a turn to its pending batch, less what was forgotten. Its newest words count until it is queued."""
        whole = {**_labels(note), "kind": CONVERSATION, "audience": ME, "key": key, "asked": asked, "answer": answer}
        exchange = _screened(whole, forgotten)
        date = _date(note["created_at"], chosen.timezone)
        session_id = notes.session_id(note["source"], note["session"])
        name = f"{session_id}-{date}.json"
        with self.locked():
            if key in files.read_json(self.path("sent", name)).get("keys", ()):
                return
            path = self.path("pending", name)
            earlier = files.read_json(path).get("exchanges", ())
            exchanges = list({each["key"]: each for each in (*earlier, exchange)}.values())
            batch = {"session_id": session_id, "date": date, "exchanges": exchanges, "at": time.time()}
            files.write_json(path, batch, durable=True)
            size = sum(len(each["asked"]) + len(each["answer"]) for each in exchanges)
            if len(exchanges) >= chosen.memory_interval or size > 120_000:
                self._queue_batch(path, batch)

    def release(self, *, session: str | None = None, idle_in: str | None = None) -> None:
        """Queue the pending batches: all, those of one conversation, or those idle or past in a time zone."""
        if not files.list_files(self.path("pending"), ".json"):
            return
        with self.locked():
            batches = sorted(self.read("pending").items(), key=lambda item: item[1]["exchanges"][0]["created_at"])
            for path, batch in batches:
                is_active = abs(time.time() - batch["at"]) < IDLE_SECONDS
                if idle_in and is_active and batch["date"] == _date(clock.now(), idle_in):
                    continue
                if session in (None, batch["exchanges"][0]["session"]):
                    self._queue_batch(path, batch)

    def add_statement(self, statement: Episode) -> None:
        path = notes.path_of(statement["id"])
        about = f"{statement['kind']} from {statement['source']}, {statement['created_at'][:10]}"
        body = {"path": path, "name": condensed(statement["text"], 60), "description": about}
        entry = {**_labels(statement), "path": path}
        with self.locked():
            self.withdraw(path)
            if not self._queue({"job": WRITE, "path": path, "body": {**body, "content": statement["text"]}}):
                raise MemstoreError(
                    f"The queue for ReMe is full ({MAX_WRITES:,} writes), so this is kept on this machine only. "
                    "Run `memstore flush` to see why."
                )
            files.write_json(self.path("sent", f"{statement['id']}.json"), entry, durable=True)
            self.mark_erased(path, is_erased=False)

    def add_erasure(self, note: Record) -> None:
        """Call it while `locked`. A note is given by its `path`, or by its `session_id` and `date`."""
        self.withdraw(note.get("path"))
        self.mark_erased(note.get("path"))
        self._queue({"job": ERASE, **{name: note.get(name) for name in ("path", "session_id", "date")}})

    def sent(self, selection: Selection) -> dict[str, Record]:
        """The entries in `sent/` that the selection covers whole."""
        return {path: entry for path, entry in self.read("sent").items() if selection.covers(entry)}

    def note_made_from(self, turn: str) -> str | None:
        return next((entry.get("path") for entry in self.read("sent").values() if turn in entry.get("keys", ())), None)

    def forget(self, selection: Selection) -> None:
        """Take back what waits, and queue the erasure of what was sent.

        The embedded store has to forget first, since it then knows which passages to cut.
        """
        with stores.local(self.folders, create=False) as local, self.locked():
            self.take_back(selection, local.tombstones())
            for path, entry in self.sent(selection).items():
                self.add_erasure(entry)
                files.remove(path)
            for lookup in files.list_files(self.path("lookups"), ""):
                files.remove(lookup)

    def take_back(self, selection: Selection, forgotten: Tombstones) -> None:
        """Drop or cut the turns that are still here. Call it while `locked`."""
        for path, batch in (self.read("pending") | self.read()).items():
            before = batch.get("exchanges", [])
            kept = [_screened(each, forgotten) for each in before if not selection.covers(each)]
            if before and not kept:
                files.remove(path)
            elif kept != before:
                files.write_json(path, {**batch, "exchanges": kept}, durable=True)

    def withdraw(self, note: str | None) -> None:
        for path, write in self.read().items() if note else ():
            if write.get("path") == note:
                files.remove(path)

    def mark_erased(self, note: str | None, at: float | None = None, *, is_erased: bool = True) -> None:
        erased = notes.erased(self.folders, self.reme)
        if note and (is_erased or note in erased):
            others = {path: when for path, when in erased.items() if path != note}
            files.write_json(self.path("erased.json"), others | ({note: at} if is_erased else {}))

    def _queue_batch(self, path: str, batch: Record) -> None:
        name = os.path.basename(path)
        entry = files.read_json(self.path("sent", name))
        keys = entry.get("keys", [])
        if fresh := [exchange for exchange in batch["exchanges"] if exchange["key"] not in keys]:
            where = {"session_id": batch["session_id"], "date": batch["date"]}
            if self._queue({"job": RECORD, "page": name, **where, "exchanges": fresh}):
                labels = _labels(fresh[-1]) | {"id": ""}
                keys = [*keys, *(exchange["key"] for exchange in fresh)]
                files.write_json(self.path("sent", name), {**entry, **labels, **where, "keys": keys}, durable=True)
            else:
                self.overflow.add(len(fresh))
        files.remove(path)

    def _queue(self, write: QueuedWrite) -> bool:
        """Queue the write, or return False if the outbox is full. An erasure always fits."""
        if len(self.waiting.paths()) >= MAX_WRITES and write["job"] != ERASE:
            return False
        self.waiting.add(write)
        return True


def request_of(batch: QueuedWrite) -> dict[str, Any]:
    """Build a request whose id comes from its words: ReMe skips a repeat, and refuses an id with other words."""
    messages = [
        {"id": f"{each['key']}-{role}", "role": role, "name": role, "content": text, "created_at": each["created_at"]}
        for each in batch["exchanges"]
        for role, text in (("user", each["asked"]), ("assistant", each["answer"]))
        if text
    ]
    body = {"session_id": batch["session_id"], "date": batch["date"], "messages": messages}
    return {**body, "request_id": stable_id(body)}


def _screened(exchange: Record, forgotten: Tombstones) -> Record:
    passages = forgotten.passages_for(cast("Episode", {**exchange, "text": one_line(exchange["asked"])}))
    return exchange | {part: without_passages(exchange[part], passages) for part in ("asked", "answer")}


def _labels(episode: Mapping[str, object]) -> Record:
    return {name: episode[name] for name in _LABELS if name in episode}


def _date(moment: str, timezone: str) -> str:
    zone: tzinfo = UTC  # For the default, on a system with no zone files.
    with suppress(ZoneInfoNotFoundError):
        zone = ZoneInfo(timezone)
    return datetime.fromisoformat(moment).astimezone(zone).date().isoformat()
