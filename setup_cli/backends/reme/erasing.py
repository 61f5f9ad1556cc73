"""Forgetting, in what waits for ReMe and in what this machine has sent there."""

from typing import cast

from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme.outbox import Outbox, Record
from setup_cli.base import files
from setup_cli.base.text import one_line
from setup_cli.memory import stores
from setup_cli.memory.forgetting.tombstones import Tombstones, without_passages
from setup_cli.memory.model import Selection
from setup_cli.memory.types import Episode


def sent(box: Outbox, selection: Selection) -> dict[str, Record]:
    """The receipts of the notes and statements that the selection covers whole."""
    return {path: receipt for path, receipt in box.read("sent").items() if selection.covers(receipt)}


def note_with(box: Outbox, turn: str) -> str | None:
    """The path of the note that ReMe made after it was given this turn."""
    return next((receipt.get("path") for receipt in box.read("sent").values() if turn in receipt.get("keys", ())), None)


def forget(box: Outbox, selection: Selection) -> None:
    """Call it once the embedded store has forgotten its part, and so knows which passages are to be cut."""
    with stores.local(box.folders, create=False) as local, box.locked():
        take_back(box, selection, local.tombstones())
        for path, receipt in sent(box, selection).items():
            box.add_erasure(receipt)
            files.remove(path)
        for lookup in files.list_files(reme_files.lookups_folder(box.folders, box.reme), ""):
            files.remove(lookup)


def take_back(box: Outbox, selection: Selection, forgotten: Tombstones) -> None:
    """From the turns that are still here. Call it while the outbox is `locked`."""
    for path, holder in (box.read("pending") | box.read()).items():
        if "exchanges" not in holder:
            continue
        kept = [screened(each, forgotten) for each in holder["exchanges"] if not selection.covers(each)]
        if not kept:
            files.remove(path)
        elif kept != holder["exchanges"]:
            files.write_json(path, {**holder, "exchanges": kept}, durable=True)


def screened(exchange: Record, forgotten: Tombstones) -> Record:
    passages = forgotten.passages_for(cast("Episode", {**exchange, "text": one_line(exchange["asked"])}))
    return exchange | {part: without_passages(exchange[part], passages) for part in ("asked", "answer")}
