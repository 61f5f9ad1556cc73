"""What the worker does about the vault at each event. A project without one imports nothing more."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from setup_cli.addons.memento import approval
from setup_cli.base import log, projects
from setup_cli.hosts import events

if TYPE_CHECKING:
    from setup_cli.addons.memento.writing import Writer
    from setup_cli.backends.writers import Writers
    from setup_cli.base.paths import Folders
    from setup_cli.state.spool import Item
    from setup_cli.worker.recorder import Listener, Words

_INDEXED_AFTER = (events.START, events.TURN_END, events.COMPACT, events.END)


def listener(folders: Folders, item: Item) -> Listener | None:
    """None where there is no vault to write to."""
    vault = _vault(folders, item)
    if not (vault and vault.is_kept_by_hooks):
        return None

    def hear(heard: list[Words]) -> None:
        from setup_cli.addons.memento.vault import stating

        stated = []
        with _logging(folders):
            stated = [artifact for words in heard for artifact in stating.stated_in(words.text)]
        if stated:
            _writer(folders, vault, item).hear(stated)

    return hear


def after(folders: Folders, writers: Writers, item: Item) -> None:
    """Once the event's words have been heard."""
    if not item["root"] or item["kind"] not in _INDEXED_AFTER or (item["kind"] == events.START and item["follows_gap"]):
        return
    vault = _vault(folders, item)
    if vault and vault.is_kept_by_hooks:
        writer = _writer(folders, vault, item)
        writer.catch_up()
        if item["kind"] == events.COMPACT:
            writer.gather()
    if vault or (item["kind"] == events.START and os.path.isdir(folders.in_data("vaults"))):
        from setup_cli.addons.memento.index import Index

        with _logging(folders):  # The files hold it all, and a later event indexes them.
            Index(folders, writers, _project(item), item["context"]).follow(vault)


def _writer(folders: Folders, vault: approval.Vault, item: Item) -> Writer:
    from setup_cli.addons.memento.writing import Writer

    return Writer(folders, vault.folder, _project(item), item)


def _project(item: Item) -> projects.Project:
    project = projects.Project(item["project"][0], tuple(item["project"]), item["root"])
    project.checkout = item.get("origin", {}).get("checkout", "")
    return project


def _vault(folders: Folders, item: Item) -> approval.Vault | None:
    with _logging(folders):
        return approval.vault_of(folders, projects.at(folders, item["root"], remember=False)) if item["root"] else None
    return None


@contextmanager
def _logging(folders: Folders) -> Iterator[None]:
    """Nothing that is wrong with one vault may hold up the queue, or cost a conversation its note."""
    try:
        yield
    except Exception as error:
        log.write(folders, "vault", log.describe(error))
