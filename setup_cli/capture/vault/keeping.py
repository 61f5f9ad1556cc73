"""The worker's part: files the artifacts that a conversation states, and has the vault indexed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

from setup_cli import log, projects
from setup_cli.capture.vault import approval
from setup_cli.hosts import events
from setup_cli.memory.episodes import stable_id

if TYPE_CHECKING:
    from setup_cli.capture.notebooks import Notebooks
    from setup_cli.capture.scribe import Listener, Words
    from setup_cli.capture.spool import Item
    from setup_cli.paths import Folders

_INDEXED_AFTER = (events.START, events.TURN_END, events.COMPACT, events.END)


def listener(folders: Folders, item: Item) -> Listener | None:
    """None where there is no vault to write to."""
    vault = _vault(folders, item)
    if not (vault and vault.is_kept_by_hooks):
        return None

    def hear(heard: list[Words]) -> None:
        from setup_cli.vaults.memento import filing, stating
        from setup_cli.vaults.memento.folder import Folder

        with _logging(folders):
            if stated := [artifact for words in heard for artifact in stating.stated_in(words.text)]:
                filing.hear(Folder(vault.folder), _conversation(item), stated, date.fromtimestamp(item["at"]))

    return hear


def after(folders: Folders, notebooks: Notebooks, item: Item) -> None:
    """Once the event's words have been heard."""
    if not item["root"] or item["kind"] not in _INDEXED_AFTER or (item["kind"] == events.START and item["follows_gap"]):
        return
    vault = _vault(folders, item)
    if vault and vault.is_kept_by_hooks and item["kind"] == events.COMPACT:
        from setup_cli.vaults.memento import filing
        from setup_cli.vaults.memento.folder import Folder

        with _logging(folders):
            filing.gather(Folder(vault.folder), _conversation(item), date.fromtimestamp(item["at"]))
    if vault or (item["kind"] == events.START and os.path.isdir(folders.in_data("vaults"))):
        from setup_cli.capture.vault.index import Index

        project = projects.Project(item["project"][0], tuple(item["project"]), item["root"])
        with _logging(folders):  # The files hold it all, and a later event indexes them.
            Index(folders, notebooks, project, item["context"]).follow(vault if vault and vault.may_be_read else None)


def _vault(folders: Folders, item: Item) -> approval.Vault | None:
    with _logging(folders):
        return approval.vault_of(folders, projects.at(folders, item["root"], remember=False)) if item["root"] else None
    return None


def _conversation(item: Item) -> str:
    return stable_id(item["host"], item["session"])


@contextmanager
def _logging(folders: Folders) -> Iterator[None]:
    """Nothing that is wrong with one vault may hold up the queue, or cost a conversation its note."""
    try:
        yield
    except Exception as error:
        log.write(folders, "vault", log.describe(error))
