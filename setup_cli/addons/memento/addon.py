"""What hooks, the worker and forgetting do about a project's vault. A project without one imports nothing more."""

from __future__ import annotations

import os

from setup_cli.addons.memento import approval
from setup_cli.addons.memento.vault import finding
from setup_cli.base import projects
from setup_cli.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TypeVar

    from setup_cli.addons.contract import FilesHolding, Listener, Writers
    from setup_cli.addons.memento.writing import Writer
    from setup_cli.base.paths import Folders
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.model import Selection
    from setup_cli.memory.types import Memory
    from setup_cli.state.queued_event import Item
    from setup_cli.state.situation import Situation

    Result = TypeVar("Result")

_INDEXED_AFTER = (events.START, events.TURN_END, events.COMPACT, events.END)


def opening(situation: Situation) -> Sections:
    vault = approval.vault_of(situation.folders, situation.project)
    if vault and vault.may_be_read:
        from setup_cli.addons.memento import context

        yield from context.sections(vault, situation)
    elif vault:
        yield "This project names a vault outside itself. It is not read until the user runs `memstore vault approve`."


def on_words(folders: Folders, item: Item) -> Listener | None:
    """File the artifacts that are stated, if the project has a vault that hooks may write to."""
    vault = _vault(folders, item)
    if not (vault and vault.is_kept_by_hooks):
        return None

    def hear(texts: list[str]) -> None:
        from setup_cli.addons.memento.vault import stated_artifacts

        if stated := _logging_failure(
            folders, lambda: [each for text in texts for each in stated_artifacts.stated_in(text)]
        ):
            _writer(folders, vault, item).file(stated)

    return hear


def after_event(folders: Folders, writers: Writers, item: Item) -> None:
    """File the backlog, and index the vault's files."""
    if not item["root"] or item["kind"] not in _INDEXED_AFTER or (item["kind"] == events.START and item["follows_gap"]):
        return
    vault = _vault(folders, item)
    if vault and vault.is_kept_by_hooks:
        writer = _writer(folders, vault, item)
        writer.catch_up()
        if item["kind"] == events.COMPACT:
            writer.file_conversation()
    if vault or (item["kind"] == events.START and os.path.isdir(folders.in_data("vaults"))):
        from setup_cli.addons.memento.index import Index

        # If it fails, the files still hold it all, and a later event indexes them.
        _logging_failure(folders, lambda: Index(folders, writers, _project(item), item["context"]).follow(vault))


def files_holding(folders: Folders, memory: Memory, selection: Selection) -> FilesHolding:
    from setup_cli.addons.memento.files_holding import InVaults

    return InVaults(folders, memory, selection)


def unread_files(folders: Folders, project: projects.Project) -> Iterator[str]:
    from setup_cli.addons.memento import unread

    return unread.of_project(folders, project)


def _writer(folders: Folders, vault: approval.Vault, item: Item) -> Writer:
    from setup_cli.addons.memento.writing import Writer

    return Writer(folders, vault, _project(item), item)


def _project(item: Item) -> projects.Project:
    project = projects.Project(item["project"][0], tuple(item["project"]), item["root"])
    project.checkout = item.get("origin", {}).get("checkout", "")
    return project


def _vault(folders: Folders, item: Item) -> approval.Vault | None:
    if not (root := item["root"]):
        return None

    def find() -> approval.Vault | None:
        if not (finding.folder_of(root) or approval.load(folders)):  # Naming the project reads every checkout's record.
            return None
        return approval.vault_of(folders, projects.at(folders, root, remember=False))

    return _logging_failure(folders, find)


def _logging_failure(folders: Folders, action: Callable[[], Result]) -> Result | None:
    """Run the action and log a failure: a vault must not hold up the queue, or cost a turn its note."""
    from setup_cli.base import log

    try:
        return action()
    except Exception as error:
        log.write(folders, "vault", log.describe(error))
        return None
