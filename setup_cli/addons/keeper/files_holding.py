"""Where a forgotten memory lives on in memory-keeper's layout."""

from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path

from setup_cli.addons.keeper import identity, marked, tree


def originals(root: Path, ids: Set[str]) -> Iterator[Path]:
    """The files that these memories were imported from."""
    return (root / file for each, file in identity.persons_own(tree.read(root)).items() if each in ids)


def in_copy(root: Path, ids: Set[str]) -> Iterator[Path]:
    """The files that could not be written, or have lines of the person's on one of these memories."""
    for name in tree.markdown_files(root):
        with suppress(OSError):
            text = (root / name).read_text("utf-8", errors="replace") if (root / name).is_file() else ""
            if any(mark["id"] in ids for mark in marked.MARK.finditer(text)):
                yield root / name
