"""Where a forgotten memory lives on in a vault, and how its files would read without it.

They are the user's, so no edit is made unasked.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from setup_cli.addons import file_records
from setup_cli.addons.contract import FilesHolding, naming
from setup_cli.addons.memento import approval, index, notes, unread
from setup_cli.addons.memento.vault import NEXT, artifacts, decisions, session_log
from setup_cli.addons.memento.vault.artifacts import Artifact
from setup_cli.addons.memento.vault.folder import ChangedMeanwhile, Folder
from setup_cli.addons.memento.vault.locking import locked
from setup_cli.addons.memento.vault.table import Table
from setup_cli.base import files, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.lines import BOM, lines_of
from setup_cli.base.paths import Folders
from setup_cli.base.redaction import REDACTED
from setup_cli.memory import stores
from setup_cli.memory.forgetting.tombstones import GAP, Passage, is_commonplace, passage, without_passages
from setup_cli.memory.model import CONVERSATION, FILE_SESSION, GENERAL, Selection
from setup_cli.memory.types import Episode, Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.addons.contract import Writers

# A memory differs from its file where it was redacted, shortened or given a title.
_BREAKS = re.compile(rf"\n|\[…\]|{re.escape(REDACTED)}")
_STATES_ONE = re.compile(r"[\W\d]*\[[DIES]\]")
_LOG_HEADING = re.compile(r"(#+ [^—]*— )(.*\S)(\s*)\Z")


@dataclass
class VaultEdit:
    folder: Folder
    name: str
    before: str
    lines: dict[int, str]
    # The file says nothing else, and has the words in its name.
    is_removal: bool

    @property
    def path(self) -> str:
        return str(self.folder.path / self.name)

    def make(self) -> None:
        with locked(self.folder):
            if not self.is_removal:
                after = "".join(self.lines.get(at, line) for at, line in enumerate(lines_of(self.before)))
                mark = BOM if self.before.startswith(BOM) else ""
                self.folder.write(self.name, mark + after.removeprefix(BOM), was=self.before)
                return
            self.folder.check_writable(self.name)
            if self.folder.read(self.name) != self.before:
                raise ChangedMeanwhile(f"{self.path} has just been changed. Edit it yourself.")
            files.remove(self.path)


class InVaults(FilesHolding):
    edits: list[VaultEdit]

    def __init__(self, folders: Folders, memory: Memory, selection: Selection) -> None:
        self._folders = folders
        self._problems: list[str] = []
        has_vault = _vaults_of(folders, GENERAL)  # With none, no server is asked.
        erased = memory.preview(selection, limit=10_000)["erased"] if has_vault else []
        self.edits = edits_for(folders, erased)
        unreadable = (why for vault in sorted(_by_vault(folders, erased)) for why in unread.in_vault(Folder(vault)))
        self._problems += (f"A file of a vault was not searched for it: {why}" for why in unreadable)

    def make_edits(self) -> None:
        """A file that cannot be edited stays in `edits`, and does not stop the rest."""
        wanted, self.edits = self.edits, []
        for edit in wanted:
            try:
                edit.make()
            except (MemstoreError, OSError) as error:
                self.edits.append(edit)
                self._problems.append(str(error))

    def read_again(self, writers: Writers) -> None:
        """Index every vault again: an edited row was a memory too."""
        for root in index.roots_indexed(self._folders):
            index.refresh(self._folders, writers, projects.at(self._folders, root, remember=False))

    def notices(self) -> Iterator[str]:
        yield from self._problems
        if self.edits:
            yield naming("A vault still holds it, until you edit", [edit.path for edit in self.edits])


def edits_for(folders: Folders, erased: Sequence[Episode]) -> list[VaultEdit]:
    """In the vaults of these memories' projects, the lines that hold one, or an artifact that one states."""
    found = []
    for vault, memories in sorted(_by_vault(folders, erased).items()):
        folder, said = Folder(vault), "\n".join(_words(memory["text"]) for memory in memories)
        passages = {passage(part) for memory in memories for part in _parts(memory)}
        texts, archive = dict(_files(folder)), _archive(folder)
        gone = [each for text in texts.values() for each in _artifacts(text).values() if _opening(each) in said]
        for name, text in texts.items():
            # Such a file repeats its artifact in its title and its summary.
            own = archive[name].artifact if name in archive else None
            repeated = {passage(own.conclusion), passage(own.text[4:])} if own and own in gone else set()
            if lines := _changed_lines(text, passages | repeated, gone):
                found.append(VaultEdit(folder, name, text, lines, bool(repeated) and not archive[name].prose))
    return found


def allow_again(folders: Folders, project: projects.Project, stated: Iterable[Artifact]) -> None:
    """Let forgotten rows back into memory, since they were stated afresh."""
    with stores.local(folders, create=False) as local, local.transaction():
        for artifact in stated:
            local.tombstones().lift(notes.id_of(project, artifact.strict_text))


def _by_vault(folders: Folders, erased: Sequence[Episode]) -> dict[str, list[Episode]]:
    of_project = {name: _vaults_of(folders, name) for name in {memory["project"] for memory in erased}}
    every = {vault for vaults in of_project.values() for vault in vaults}
    return {vault: [memory for memory in erased if vault in of_project[memory["project"]]] for vault in every}


def _vaults_of(folders: Folders, project: str) -> set[str]:
    approved = {given["folder"]: given["project"] for given in approval.load(folders)}
    if project == GENERAL:
        return {*approved, *index.folders_indexed(folders)}
    names = [project, *projects.named(folders, project).earlier_names]
    records = (index.read_record(file_records.path(folders, "vaults", name)) for name in names)
    indexed = {old["folder"] for record in records for old in record.values()}
    return indexed | {folder for folder, name in approved.items() if name in names}


def _parts(memory: Episode) -> list[str]:
    """The memory's passages to look for. None of a conversation: only its artifacts are in a vault."""
    parts = _BREAKS.split(memory["text"])
    if memory["session"].startswith(FILE_SESSION):
        return parts[1:] if len(parts) > 1 and parts[0].endswith(":") else parts  # Less its section's title.
    longest = max(parts, key=len)
    return [] if memory["kind"] == CONVERSATION or is_commonplace(longest) else [longest]


def _changed_lines(text: str, passages: set[Passage], gone: list[Artifact]) -> dict[int, str]:
    changed, stated = {}, _artifacts(text)
    for at, line in enumerate(lines_of(text)):
        is_gone, heading = stated.get(at) in gone, _LOG_HEADING.match(line)
        rest = without_passages(line, passages | {passage(stated[at].conclusion)} if is_gone else passages)
        says_no_more = at in stated or not _words(rest.replace(GAP, "")).strip()
        if heading and heading[2] in map(session_log.title_of, gone):
            rest = heading[1] + GAP + heading[3]
        # Taking out a line with one of these tags would expose what they hide.
        elif (is_gone or (rest != line and says_no_more)) and "private>" not in line.lower():
            rest = ""
        if rest != line:
            changed[at] = rest
    return changed


def _archive(folder: Folder) -> dict[str, decisions.Decision]:
    with suppress(MemstoreError, OSError):
        return decisions.Decisions(folder).files
    return {}


def _files(folder: Folder) -> Iterator[tuple[str, str]]:
    with suppress(MemstoreError, OSError):
        for name in (folder.context, NEXT, *session_log.names_in(folder), *folder.notes_in(decisions.FOLDER)):
            with suppress(MemstoreError):
                if text := folder.read(name):
                    yield name, text


def _artifacts(text: str) -> dict[int, Artifact]:
    """By the index of their lines."""
    found = {at: artifacts.parse(line.rstrip()) for at, line in enumerate(lines_of(text)) if _STATES_ONE.match(line)}
    found |= {row.index: artifact for row, artifact in Table(text).entries}
    return {at: artifact for at, artifact in found.items() if artifact and artifact.conclusion}


def _opening(artifact: Artifact) -> str:
    """Its marker and conclusion, which stay the same however the rest is spelled."""
    return _words(f"{artifact.kind} {artifact.conclusion}")


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
