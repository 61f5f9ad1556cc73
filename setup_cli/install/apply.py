"""Makes a plan, carries it out and returns it. All of one owner's files change or, with a refusal, none."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from setup_cli.base import files, paths
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.hosts.wanted_files import OwnFile, SharedFile, WantedFile
from setup_cli.install import backups, disk, locks, receipt, writing
from setup_cli.install.editors.editor import CannotEdit
from setup_cli.install.plan import Change, Plan, plan_install, plan_removal, refusal
from setup_cli.install.receipt import Installation
from setup_cli.memory import digest

Planner = Callable[[Folders, str, Sequence[WantedFile]], Plan]


def install(folders: Folders, owner: str, wanted: Sequence[WantedFile]) -> Plan:
    return _run(folders, owner, wanted, plan_install)


def remove(folders: Folders, owner: str, wanted: Sequence[WantedFile]) -> Plan:
    return _run(folders, owner, wanted, plan_removal)


class _Failed(Exception):
    def __init__(self, path: Path, error: CannotEdit | OSError) -> None:
        self.path = path
        self.error = error


@contextmanager
def _working_on(path: Path) -> Iterator[None]:
    try:
        yield
    except (CannotEdit, OSError) as error:
        raise _Failed(path, error) from error


def _run(folders: Folders, owner: str, wanted: Sequence[WantedFile], planner: Planner) -> Plan:
    try:
        with _working_on(Path(folders.installer)):
            plan = _run_locked(folders, owner, wanted, planner)
    except _Failed as failed:
        to_paste = next((file for file in wanted if file.path == failed.path), None)
        return Plan(owner, refusals=[refusal(failed.path, failed.error, to_paste)])
    return replace(plan, changes=[]) if plan.refusals else plan


def _run_locked(folders: Folders, owner: str, wanted: Sequence[WantedFile], planner: Planner) -> Plan:
    if not locks.installer_lock_path(folders).parent.exists():
        # With nothing to do, leave no trace, not even the lock.
        plan = planner(folders, owner, wanted)
        if plan.refusals or not (plan.changes or plan.installation.paths):
            return plan
    with locks.installer_lock(folders):
        old = receipt.of_owner(folders, owner)
        host_locks = _host_locks(wanted, old)
        if planner is plan_removal and not (old.paths or planner(folders, owner, wanted).changes):
            # We are not in this host, so make no lock there. Taking one that a killed run left removes it.
            host_locks = {lock: path for lock, path in host_locks.items() if lock.exists()}
        try:
            with ExitStack() as held:
                for lock, path in sorted(host_locks.items()):
                    with _working_on(path):
                        locks.take_host_lock(lock, held)
                _recover(folders, old.paths)
                plan = planner(folders, owner, wanted)
                if not plan.refusals:
                    _commit(folders, plan, wanted)
                    paths.note_if_set_up(folders)
                    digest.refresh(folders)
                    plan.dropped_backups = backups.trim(folders, spared=[change.path for change in plan.changes])
        finally:
            with suppress(OSError):
                _remove_empty_folders(folders)
    return plan


def _recover(folders: Folders, recorded: list[Path]) -> None:
    """Clear up after a run that was killed. It had put each file in the receipt before it touched that."""
    for folder in (folders.installer, str(backups.folder(folders))):
        for unfinished in files.list_files(folder, files.TEMPORARY_SUFFIX):
            files.remove(unfinished)
    for path in recorded:
        with _working_on(path):
            writing.recover(path, backups.newest(folders, path))


def _host_locks(wanted: Sequence[WantedFile], old: Installation) -> dict[Path, Path]:
    guarded = [(Path(record.host_lock), Path(path)) for path, record in old.shared.items() if record.host_lock]
    guarded += [(file.host_lock, file.path) for file in wanted if isinstance(file, SharedFile) and file.host_lock]
    return {disk.real(lock): path for lock, path in guarded}


def _commit(folders: Folders, plan: Plan, wanted: Sequence[WantedFile]) -> None:
    """Write the changes. The receipt goes first and covers both states, so a killed run can be finished or undone."""
    before = receipt.load(folders)
    old = before.installations.get(plan.owner, Installation())
    made = [folder for change in plan.changes for folder in disk.missing_folders(change.path)]
    made += [folder for file in wanted if isinstance(file, OwnFile) for folder in _named_after_us(file.path)]
    before = replace(before, created_folders=sorted({*before.created_folders, *map(str, made)}))
    begun: list[tuple[Change, os.stat_result | None]] = []
    try:
        receipt.save(folders, before.with_installation(plan.owner, plan.installation.including(old)))
        for change in plan.changes:
            with _working_on(change.path):
                if change.before is not None and change.is_shared:
                    backups.keep(folders, change.path, change.before)
                like = disk.status(change.path)
                begun.append((change, like))
                writing.change(change.path, change.before, change.after, like)
        receipt.save(folders, before.with_installation(plan.owner, plan.installation))
    except BaseException:
        _roll_back(folders, begun)
        with suppress(OSError):
            receipt.save(folders, before)
        raise


def _roll_back(folders: Folders, begun: list[tuple[Change, os.stat_result | None]]) -> None:
    stuck = []
    for change, like in reversed(begun):
        try:
            # Anything else is the old content still, or another program's newer work.
            if disk.read(change.path) == change.after:
                writing.change(change.path, change.after, change.before, like)
        except (CannotEdit, OSError):
            stuck.append(str(change.path))
    if stuck:
        raise MemstoreError(
            f"A write failed, and {', '.join(stuck)} could not be put back. Check the disk, then run the command "
            f"again. The earlier content is in {backups.folder(folders)}."
        )


def _named_after_us(path: Path) -> list[Path]:
    """The folders around one of our files that are plainly ours, even if the receipt has been lost."""
    nearest = list(path.parents)[:3]
    depth = next((depth for depth, folder in enumerate(nearest, 1) if folder.name.startswith("memstore")), 0)
    return [folder for folder in nearest[:depth] if folder.is_dir()]


def _remove_empty_folders(folders: Folders) -> None:
    current = receipt.load(folders)
    disk.remove_empty_folders(current.created_folders)
    receipt.save(folders, replace(current, created_folders=list(filter(os.path.isdir, current.created_folders))))
