"""Which rows stay on this machine. The caller holds the transaction.

A task or a memory can outgrow the project that is kept out, so the ledger notes where it began.
"""

from setup_cli.addons.sync.ledger import Ledger, State
from setup_cli.addons.sync.project_names import ProjectNames
from setup_cli.addons.sync.rows import Row
from setup_cli.memory.model import SUMMARY, TASK
from setup_cli.memory.tasks import summaries
from setup_cli.memory.writing import Writer


class Withholding:
    def __init__(self, owner: Writer, ledger: Ledger, names: ProjectNames) -> None:
        self._owner = owner
        self._ledger = ledger
        self._names = names

    def applies_to(self, key: str, row: Row) -> bool:
        if self._names.is_withheld(row):
            return True
        if row.get("kind") in (TASK, SUMMARY):  # A summary in any project has its task's title.
            return self._has_task_begun_here(key if row["kind"] == TASK else summaries.task_of(row))
        return "version_of" in row and self._began_in(row["version_of"]) in self._names.kept_out

    def note_move(self, key: str, row: Row, before: State) -> None:
        """A memory that the user moves out of such a project goes without its earlier texts."""
        was_in = self._names.here(before.names.get("said_in") or before.names.get("project", ""))
        if was_in in self._names.kept_out and not self._names.is_withheld(row):
            self._ledger.set_fact(f"began {key}", was_in)

    def _has_task_begun_here(self, key: str) -> bool:
        task = self._owner.get(key)
        began_in = self._began_in(key) or next(iter(task.get("worked_in", ()) if task else ()), "")
        if is_kept_out := began_in in self._names.kept_out:
            self._ledger.set_fact(f"began {key}", began_in)
        return is_kept_out

    def _began_in(self, key: str) -> str:
        return str(self._ledger.fact(f"began {key}", ""))
