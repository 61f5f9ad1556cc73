"""The ids of what is imported. They outlast an edit of an entry's body, a re-save and a move of the whole folder."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from setup_cli.addons import FROM_KEEPER
from setup_cli.addons.keeper import layout
from setup_cli.addons.keeper.records import Entry, Task
from setup_cli.addons.keeper.tree import Tree
from setup_cli.base.text import one_line
from setup_cli.memory.episodes import MAX_LABEL, clean, stable_id


def source(root: Path) -> str:
    return clean(f"{FROM_KEEPER} {root.resolve()}"[:MAX_LABEL])


def root_in(source: str) -> str:
    """Empty for what was not imported."""
    return source.removeprefix(f"{FROM_KEEPER} ") if source.startswith(f"{FROM_KEEPER} ") else ""


def of_records(file: str, found: Sequence[Entry | Task]) -> list[str]:
    seen: Counter[tuple[str, str]] = Counter()
    ids = []
    for record in found:
        heading = record.text.partition("\n")[0] if isinstance(record, Entry) else record.title
        seen[key := (_plain(heading), record.at[:16])] += not record.mark
        ids.append(record.mark or stable_id(FROM_KEEPER, file.lower(), *key, seen[key]))
    return ids


def of_tasks(tree: Tree) -> list[str]:
    return of_records("", tree.tasks)


def of_paragraph(file: str, text: str) -> str:
    return stable_id(FROM_KEEPER, file.lower(), _plain(text))


def persons_own(tree: Tree) -> dict[str, str]:
    """The file of each record that memstore did not write, by its id."""
    with_ids: list[tuple[str, Sequence[Entry | Task], list[str]]] = [(layout.PENDING, tree.tasks, of_tasks(tree))]
    with_ids += [(file, entries, of_records(file, entries)) for file, entries in tree.entries.items()]
    return {
        each: file for file, found, ids in with_ids for each, record in zip(ids, found, strict=True) if not record.mark
    } | {of_paragraph(file, text): file for file, paragraphs in tree.summaries.items() for text in paragraphs}


def _plain(text: str) -> str:
    return one_line("".join(character if character.isalnum() else " " for character in text.casefold()))
