"""Keeps `state.file_index` in step with the stores. It reads only the statements that are new."""

import json
from collections.abc import Iterator
from io import BytesIO

from setup_cli.backends import stores
from setup_cli.base import files
from setup_cli.base.paths import Folders
from setup_cli.memory.code_files import mentions
from setup_cli.memory.episodes import ID_PATTERN
from setup_cli.memory.model import INSIGHT, STATED_KINDS
from setup_cli.memory.reading import Reader
from setup_cli.state import file_index

_KINDS = (*STATED_KINDS, INSIGHT)
# Spelled as in the index of statements, or each query would read the turns too.
_STATEMENTS = f"kind IN {_KINDS!r}"
_EXTENT = f"SELECT count(*), max(seq) FROM episodes WHERE org = ? AND {_STATEMENTS}"
_IDS = f"SELECT id FROM episodes WHERE org = ? AND {_STATEMENTS}"
_BATCH = 2_000
_TRIES = 3

# For each store: how many statements it has, and the highest `seq` among them.
Extent = dict[str, list[int]]


def refresh(folders: Folders, *, anew: bool = False) -> None:
    with stores.opened(folders) as readers:
        # Compared again after a write, so that a slow process cannot put back what another has just forgotten.
        for attempt in range(_TRIES):
            with file_index.opened(folders) or BytesIO() as index:
                indexed, now = _header(index.readline()), _extent(readers)
                if anew and not attempt:
                    indexed = {}
                elif indexed == now:
                    return
                old = index.read() if indexed else b""
            if not now:
                files.remove(file_index.path(folders))
                return
            entries = _updated(readers, indexed, now, old)
            files.write_private(file_index.path(folders), b"".join([json.dumps(now).encode(), b"\n", *entries]))


def _header(line: bytes) -> Extent:
    """Empty for a damaged file, which is then made anew."""
    try:
        return {context: [int(count), int(last)] for context, (count, last) in json.loads(line).items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def _extent(readers: dict[str, Reader]) -> Extent:
    found = {name: list(each.database.execute(_EXTENT, [each.viewer.org])[0]) for name, each in readers.items()}
    return {context: extent for context, extent in found.items() if extent[0]}


def _updated(readers: dict[str, Reader], indexed: Extent, now: Extent, old: bytes) -> list[bytes]:
    size = file_index.ENTRY_BYTES
    entries = [old[at : at + size] for at in range(0, len(old) - size + 1, size)]
    have_some_gone = not indexed.keys() <= now.keys()
    for context, (count, last) in now.items():
        known, after = indexed.get(context, (0, 0))
        # Either the newest was forgotten, or it is another store, which counts from the start again.
        if last < after and _highest_seq_ever(readers[context]) < after:
            known, after, have_some_gone = 0, 0, True
        for key, project, text, folder in _statements(readers[context], after, last):
            known += 1
            named = mentions.named_in(text) + ([folder] if folder else [])
            entries += [file_index.entry(each, project, key) for each in named if ID_PATTERN.fullmatch(key)]
        have_some_gone |= known != count
    if have_some_gone:
        live = {key for each in readers.values() for (key,) in each.database.execute(_IDS, [each.viewer.org])}
        entries = [entry for entry in entries if entry[8:].hex() in live]
    return sorted(dict.fromkeys(entries))


def _highest_seq_ever(reader: Reader) -> int:
    return int(
        reader.database.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'episodes'")[0][0]
    )


def _statements(reader: Reader, after: int, last: int) -> Iterator[tuple[str, ...]]:
    sql = f"SELECT id, project, text, applies_in, seq FROM episodes WHERE seq > ? AND seq <= ? AND {_STATEMENTS}"
    while rows := reader.database.execute(f"{sql} ORDER BY seq LIMIT {_BATCH}", [after, last]):
        yield from (row[:-1] for row in rows)
        after = rows[-1][-1]
