"""The hook's side of doctor's probe: one conversation says something, and the next has to be told it.

The probe has a folder of its own inside the data folder, which the hook and the worker take for a whole memory. So
they run as they always do, no pause or team applies, and deleting the folder leaves nothing.
"""

import os
from contextlib import closing

from setup_cli import __version__, hosts
from setup_cli.base import files, paths, settings
from setup_cli.base.errors import MemstoreError
from setup_cli.hook import responder
from setup_cli.hook.faults import Faults
from setup_cli.hosts import events
from setup_cli.hosts.events import Event, Payload, string
from setup_cli.memory import sqlite
from setup_cli.memory.model import Viewer
from setup_cli.memory.reading import Reader
from setup_cli.state import deadline, spool
from setup_cli.state.conversation import Conversation

SAY, ASK = "say", "ask"
FACT = "the seventh lighthouse"
WORKER_ERRORS = "worker-errors"

_QUESTION = "Which beacon guides the zeppelin ferry through the quartz strait?"


def new_name() -> str:
    return files.PROBE_PREFIX + os.urandom(8).hex()


def scratch(folders: paths.Folders, name: str) -> paths.Folders:
    folder = folders.in_data(os.path.basename(name))
    return paths.Folders(folder, folder, chosen_by_variable=True)


def leftovers(folders: paths.Folders) -> list[str]:
    """The folders of probes that are under way, or whose doctor was killed."""
    return [
        path for path in files.list_files(folders.data, "") if os.path.basename(path).startswith(files.PROBE_PREFIX)
    ]


def answer(folders: paths.Folders, harness: str, order: object, faults: Faults) -> Payload:
    """Run the order's `step`. With none, only read the user's own store."""
    told = ""
    with faults:
        host = hosts.named(harness)
        host.events.parse({}, None)
        own = scratch(folders, string(order, "name"))
        step = string(order, "step") if own.data in leftovers(folders) else None
        if step == SAY:
            _say(own, host, faults)
        elif step == ASK:
            told = _ask(own, host, faults)
        elif database := sqlite.open_for_hook(folders.database):
            with closing(database):  # Or SQLite's side files would stay behind.
                Reader(database, Viewer()).relevant("probe", ["probe"], not_from_session=None)
    return {"memstore": {"version": __version__, "data": folders.data, "problem": faults.first(), "told": told}}


def _say(folders: paths.Folders, host: hosts.Host, faults: Faults) -> None:
    paths.prepare(folders)
    if not settings.load_for_host(folders).capture:
        raise MemstoreError("MEMSTORE_CAPTURE is off in the hook's command")
    os.environ[paths.HOME_VARIABLE] = folders.data
    deadline.extend(deadline.SECONDS)  # It does the work of two hooks.
    with open(folders.in_data(WORKER_ERRORS), "wb") as spool.worker_errors:
        responder.respond(folders, host, Event(events.PROMPT, SAY, "", text=_QUESTION), faults)
        responder.respond(folders, host, Event(events.ANSWER, SAY, "", text=f"It is {FACT}."), faults)


def _ask(folders: paths.Folders, host: hosts.Host, faults: Faults) -> str:
    with Conversation(folders, host.name, ASK) as conversation:
        conversation.needs_opening = False  # That would hand the turn over without searching for it.
    return responder.respond(
        folders, host, Event(events.PROMPT, ASK, "", delivery=events.SURELY, text=_QUESTION), faults
    ).context
