"""Keeps two files for each working tree: what its memories rest on, and for `state.staleness`, which are stale."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, product
from typing import Any, NamedTuple
from zlib import crc32

from setup_cli.backends import stores
from setup_cli.base import files, locks
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project, names
from setup_cli.base.repository import NoAnswer
from setup_cli.memory import notes
from setup_cli.memory.code_files import resting
from setup_cli.memory.model import CONVERSATION, GENERAL, INSIGHT, STATED_KINDS, SUGGESTION, Selection, said_at
from setup_cli.memory.reading import Reader
from setup_cli.memory.types import Episode
from setup_cli.state import staleness
from setup_cli.worker.code_files import judging
from setup_cli.worker.code_files.tree import Tree

_GIT_SECONDS = 10
_MOST_OF_A_KIND = 2_000
_OTHER_KINDS = (*STATED_KINDS, INSIGHT, SUGGESTION)
_SUFFIX = ".bases.json"
_VERSION = 1


class _Turn(NamedTuple):
    reader: Reader
    id: str
    # It changes whenever the turn does.
    seq: int


def check(folders: Folders, project: Project) -> None:
    """Judge the project's memories by its working tree. If git gives no answer, what was found last stands."""
    if not project.root:
        return
    stem = staleness.stem(folders, project.root)
    with stores.opened(folders) as readers:
        if not (os.path.exists(stem + _SUFFIX) or _names_any_file(list(readers.values()), project)):
            return
        with _locked(folders):
            before = files.read_json(stem + _SUFFIX)
            before = before if before.get("version") == _VERSION else {}
            known, turns = before.get("memories", {}), list(_turns_with_files(readers.values(), project))
            # Most turns are as they were, with their files in place, and need not be read.
            same = {key: known[key] for _, key, seq in turns if _is_at_rest(known.get(key, {}), seq, project.root)}
            claims = {
                episode["id"]: _claims(episode, named, known.get(episode["id"], {}))
                for episode, named in _naming_files(readers.values(), project, [t for t in turns if t.id not in same])
            }
            try:
                tree = Tree(project.root, _GIT_SECONDS)
                judging.judge([each for its in claims.values() for each in its], tree, project, before.get("head", ""))
            except NoAnswer:
                return
            seqs = {turn.id: turn.seq for turn in turns}
            memories = same | {key: {**_record(its), "seq": seqs.get(key)} for key, its in claims.items()}
            after = {"version": _VERSION, "root": project.root, "head": tree.head, "memories": memories}
            _save(stem, before, after)


def drop_outdated(folders: Folders) -> None:
    """Remove what is kept of memories that are forgotten or cut, and of working trees that are gone."""
    if not (paths := files.list_files(os.path.dirname(staleness.stem(folders, "")), _SUFFIX)):
        return
    with _locked(folders), stores.opened(folders) as readers:
        for path in paths:
            before = files.read_json(path)
            is_usable = before.get("version") == _VERSION and os.path.isdir(before.get("root", ""))
            kept = {
                key: record
                for key, record in (before.get("memories", {}) if is_usable else {}).items()
                if any((now := reader.get(key)) and _mark(now) == record.get("mark") for reader in readers.values())
            }
            _save(path.removesuffix(_SUFFIX), before, {**before, "memories": kept})


def _locked(folders: Folders) -> AbstractContextManager[None]:
    return locks.held(folders.in_data("locks", "code-files.lock"), 3 * _GIT_SECONDS)


def _names_any_file(readers: list[Reader], project: Project) -> bool:
    return any(_naming_files(readers, project, list(_turns_with_files(readers, project))))


def _turns_with_files(readers: Iterable[Reader], project: Project) -> Iterator[_Turn]:
    for reader, projects in product(readers, [*names.one_at_a_time(project.names), [GENERAL]]):
        where, values = reader.readable(Selection(projects=projects, kinds=[CONVERSATION]))
        sql = f"SELECT id, seq, instr(text, ?) FROM episodes WHERE {where} ORDER BY created_at DESC, seq DESC LIMIT ?"
        rows = reader.database.execute(sql, [notes.FILES, *values, _MOST_OF_A_KIND])
        yield from (_Turn(reader, key, seq) for key, seq, has_files in rows if has_files)


def _is_at_rest(record: dict[str, Any], seq: int, root: str) -> bool:
    """Whether judging this turn would leave its record as it is."""
    return (record.get("seq"), record.get("stale")) == (seq, "") and all(
        basis.get("was_there") and "removed_at" not in basis and os.path.lexists(os.path.join(root, basis["path"]))
        for basis in record["bases"].values()
    )


def _naming_files(
    readers: Iterable[Reader], project: Project, turns: list[_Turn]
) -> Iterator[tuple[Episode, list[str]]]:
    """Of statements and these turns. A general memory rests on no project's files, unless it was said in this one."""
    ours = names.reach(project.names)
    for reader in readers:
        found = [
            reader.newest(Selection(projects=projects, kinds=[kind]), _MOST_OF_A_KIND)
            for kind in _OTHER_KINDS
            for projects in (*names.one_at_a_time(project.names), [GENERAL])
        ]
        seqs = ", ".join(str(turn.seq) for turn in turns if turn.reader is reader)
        for episode in chain(*found, reader.where((f"seq IN ({seqs})", []))):
            is_ours = episode["project"] != GENERAL or episode.get("said_in") in ours
            if is_ours and (named := resting.files_of(episode)):
                yield episode, named


def _claims(episode: Episode, named: list[str], record: dict[str, Any]) -> list[judging.Claim]:
    bases = record["bases"] if record.get("at") == said_at(episode) else {}
    # Judging changes a basis, and the record has to show what it was before.
    return [judging.Claim(episode, each, bases.get(each, {}).copy(), is_new=each not in bases) for each in named]


def _record(claims: list[judging.Claim]) -> dict[str, Any]:
    episode, bases = claims[0].episode, {claim.mention: claim.basis for claim in claims}
    return {"at": said_at(episode), "mark": _mark(episode), "bases": bases, "stale": judging.sentence(claims)}


def _mark(episode: Episode) -> int:
    return crc32(episode["text"].encode(errors="replace"))


def _save(stem: str, before: dict[str, Any], after: dict[str, Any]) -> None:
    """The second file goes first and comes last, since `drop_outdated` finds it only through the first."""
    stale = {key: [record["at"], record["stale"]] for key, record in after["memories"].items() if record["stale"]}
    if not stale:
        files.remove(stem + staleness.SUFFIX)
    if not after["memories"]:
        files.remove(stem + _SUFFIX)
    elif after != before:
        files.write_json(stem + _SUFFIX, after)
    if stale and stale != files.read_json(stem + staleness.SUFFIX):
        files.write_json(stem + staleness.SUFFIX, stale)
