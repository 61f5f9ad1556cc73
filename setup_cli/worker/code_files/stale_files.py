"""Keeps two files for each working tree: what its memories rest on, and for `state.staleness`, which are stale."""

import copy
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any
from zlib import crc32

from setup_cli.backends import stores
from setup_cli.base import files, locks
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project, names
from setup_cli.base.repository import NoAnswer
from setup_cli.memory.code_files import resting
from setup_cli.memory.model import CONVERSATION, GENERAL, INSIGHT, STATED_KINDS, SUGGESTION, Selection, said_at
from setup_cli.memory.reading import Reader
from setup_cli.memory.types import Episode
from setup_cli.state import staleness
from setup_cli.worker.code_files import judging
from setup_cli.worker.code_files.tree import Tree

_GIT_SECONDS = 10
_MOST_OF_A_KIND = 2_000
_KINDS = (*STATED_KINDS, INSIGHT, SUGGESTION, CONVERSATION)
_SUFFIX = ".bases.json"
_VERSION = 1


def check(folders: Folders, project: Project) -> None:
    """Judge the project's memories by its working tree. If git gives no answer, what was found last stands."""
    if not project.root:
        return
    stem = staleness.stem(folders, project.root)
    with stores.opened(folders) as readers:
        if not (os.path.exists(stem + _SUFFIX) or any(_naming_files(readers.values(), project))):
            return
        with _locked(folders):
            before = files.read_json(stem + _SUFFIX)
            before = before if before.get("version") == _VERSION else {}
            known = copy.deepcopy(before.get("memories", {}))
            claims = {
                episode["id"]: _claims(episode, named, known.get(episode["id"], {}))
                for episode, named in _naming_files(readers.values(), project)
            }
            try:
                tree = Tree(project.root, _GIT_SECONDS)
                judging.judge([each for its in claims.values() for each in its], tree, project, before.get("head", ""))
            except NoAnswer:
                return
            memories = {key: _record(its) for key, its in claims.items()}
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


def _naming_files(readers: Iterable[Reader], project: Project) -> Iterator[tuple[Episode, list[str]]]:
    """A general memory rests on no project's files, unless it was said in this one."""
    ours = names.reach(project.names)
    for reader, kind in ((reader, kind) for reader in readers for kind in _KINDS):
        for projects in (*names.one_at_a_time(project.names), [GENERAL]):
            for episode in reader.newest(Selection(projects=projects, kinds=[kind]), _MOST_OF_A_KIND):
                is_ours = episode["project"] != GENERAL or episode.get("said_in") in ours
                if is_ours and (named := resting.files_of(episode)):
                    yield episode, named


def _claims(episode: Episode, named: list[str], record: dict[str, Any]) -> list[judging.Claim]:
    bases = record["bases"] if record.get("at") == said_at(episode) else {}
    return [judging.Claim(episode, each, bases.get(each, {}), is_new=each not in bases) for each in named]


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
