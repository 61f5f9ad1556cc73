"""Where a forgotten memory lives on. A vault's files are the user's, so forgetting names them and edits none."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from setup_cli.capture.vault import approval, index
from setup_cli.errors import MemstoreError
from setup_cli.redaction import REDACTED
from setup_cli.vaults.memento import NEXT, artifacts, decisions, session_log
from setup_cli.vaults.memento.folder import Folder
from setup_cli.vaults.memento.table import Table

if TYPE_CHECKING:
    from setup_cli.paths import Folders

# Anything shorter turns up by chance.
_SHORTEST_PASSAGE = 12


def files_holding(folders: Folders, texts: Iterable[str]) -> list[str]:
    """In every approved or indexed vault, the files that hold one of the texts, or an artifact that one states."""
    vaults = {*index.folders_indexed(folders), *(given["folder"] for given in approval.load(folders))}
    contents = {path: text for vault in vaults for path, text in _files(Folder(vault))}
    if not contents:
        return []
    texts, words = list(texts), {path: _words(text) for path, text in contents.items()}
    said, written = "\n".join(map(_words, texts)), "\n".join(words.values())
    passages = [p for p in set(map(_longest_passage, texts)) if len(p) >= _SHORTEST_PASSAGE and p in written]
    return sorted(
        path
        for path, text in contents.items()
        if any(passage in words[path] for passage in passages) or any(opening in said for opening in _openings(text))
    )


def _files(folder: Folder) -> Iterator[tuple[str, str]]:
    with suppress(MemstoreError, OSError):
        for name in (folder.context, NEXT, *session_log.names_in(folder), *folder.notes_in(decisions.FOLDER)):
            with suppress(MemstoreError):
                if text := folder.read(name):
                    yield str(folder.path / name), text


def _openings(text: str) -> set[str]:
    """Each artifact's marker and conclusion, which stay the same however the rest is spelled."""
    found = [*map(artifacts.parse, text.splitlines()), *(artifact for _, artifact in Table(text).entries)]
    return {_words(f"{artifact.kind} {artifact.conclusion}") for artifact in found if artifact and artifact.conclusion}


def _longest_passage(text: str) -> str:
    """A memory differs from its file where it was redacted, shortened or given a title."""
    return _words(max(re.split(rf"\n|\[…\]|{re.escape(REDACTED)}", text), key=len))


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
