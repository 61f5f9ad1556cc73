"""Keeps two files for each working tree: what its memories rest on, and for `state.staleness`, which are stale."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import Any, NamedTuple

from setup_cli.backends import stores
from setup_cli.base import files
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project, names
from setup_cli.base.repository import NoAnswer
from setup_cli.memory import notes
from setup_cli.memory.code_files import resting
from setup_cli.memory.model import CONVERSATION, GENERAL, Selection, said_at
from setup_cli.memory.reading import Reader
from setup_cli.memory.types import Episode
from setup_cli.state import staleness
from setup_cli.worker.code_files import judging, watch
from setup_cli.worker.code_files.disk import Disk
from setup_cli.worker.code_files.tree import Tree

_MOST_OF_A_KIND = 2_000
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
        with watch.locked(folders):
            before = files.read_json(stem + _SUFFIX)
            before = before if before.get("version") == _VERSION else {}
            state, disk = watch.state(readers, project), Disk(project.root)
            known = before.get("memories", {}) | watch.later_turns(stem)
            turns = list(_turns_with_files(readers.values(), project))
            # Most turns are as they were, with their files in place, and need not be read.
            same = {key: known[key] for _, key, seq in turns if _is_at_rest(known.get(key, {}), seq, disk)}
            claims = {
                episode["id"]: _claims(episode, named, known.get(episode["id"], {}))
                for episode, named in _naming_files(readers.values(), project, [t for t in turns if t.id not in same])
            }
            try:
                tree = Tree(project.root, disk, watch.GIT_SECONDS)
                judging.judge([each for its in claims.values() for each in its], tree, project, before.get("head", ""))
            except NoAnswer:
                return
            seqs = {turn.id: turn.seq for turn in turns}
            memories = same | {key: {**_record(its), "seq": seqs.get(key)} for key, its in claims.items()}
            after = {"version": _VERSION, "root": project.root, "head": tree.head, "memories": memories}
            _save(stem, before, after)
            if memories:
                watch.begin(stem, state, disk, tree.tracked)


def drop_outdated(folders: Folders) -> None:
    """Remove what is kept of memories that are forgotten or cut, and of working trees that are gone."""
    if not (paths := files.list_files(os.path.dirname(staleness.stem(folders, "")), _SUFFIX)):
        return
    with watch.locked(folders), stores.opened(folders) as readers:
        for path in paths:
            before, stem = files.read_json(path), path.removesuffix(_SUFFIX)
            is_usable = before.get("version") == _VERSION and os.path.isdir(before.get("root", ""))
            kept = {
                key: record
                for key, record in (before.get("memories", {}) | watch.later_turns(stem) if is_usable else {}).items()
                if any((now := each.get(key)) and watch.mark(now) == record.get("mark") for each in readers.values())
            }
            _save(stem, before, {**before, "memories": kept})


def _names_any_file(readers: list[Reader], project: Project) -> bool:
    return any(_naming_files(readers, project, list(_turns_with_files(readers, project))))


def _turns_with_files(readers: Iterable[Reader], project: Project) -> Iterator[_Turn]:
    for reader, projects in product(readers, [*names.one_at_a_time(project.names), [GENERAL]]):
        where, values = reader.readable(Selection(projects=projects, kinds=[CONVERSATION]))
        sql = f"SELECT id, seq, instr(text, ?) FROM episodes WHERE {where} ORDER BY created_at DESC, seq DESC LIMIT ?"
        rows = reader.database.execute(sql, [notes.FILES, *values, _MOST_OF_A_KIND])
        yield from (_Turn(reader, key, seq) for key, seq, has_files in rows if has_files)


def _is_at_rest(record: dict[str, Any], seq: int, disk: Disk) -> bool:
    """Whether judging this turn would leave its record as it is."""
    return (record.get("seq"), record.get("stale")) == (seq, "") and all(
        basis.get("was_there") and "removed_at" not in basis and disk.has(basis["path"])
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
            for kind in watch.OTHER_KINDS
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
    return {"at": said_at(episode), "mark": watch.mark(episode), "bases": bases, "stale": judging.sentence(claims)}


def _save(stem: str, before: dict[str, Any], after: dict[str, Any]) -> None:
    """The second file goes first and comes last, since `drop_outdated` finds it only through the first."""
    files.remove(stem + watch.SUFFIX)  # It is about the earlier findings.
    stale = {key: [record["at"], record["stale"]] for key, record in after["memories"].items() if record["stale"]}
    if not stale:
        files.remove(stem + staleness.SUFFIX)
    if not after["memories"]:
        files.remove(stem + _SUFFIX)
    elif after != before:
        files.write_json(stem + _SUFFIX, after)
    if stale and stale != files.read_json(stem + staleness.SUFFIX):
        files.write_json(stem + staleness.SUFFIX, stale)
