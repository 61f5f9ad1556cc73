"""Says where a forgotten memory lives on in memory-keeper's layout."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from setup_cli.addons.contract import FilesHolding, naming
from setup_cli.base import settings
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.model import Selection


class InMarkdown(FilesHolding):
    def __init__(self, folders: Folders, selection: Selection) -> None:
        self._copy = settings.load_for_host(folders).insights_root
        with stores.local(folders, create=False) as local:
            self._sources = {episode["id"]: episode["source"] for episode in local.export(selection)}

    def notices(self) -> Iterator[str]:
        if originals := list(self._originals()):
            yield naming("It will not be imported again, but the original is still in", originals)
        if self._copy and not Path(self._copy).is_dir():
            yield f"The Markdown copy may still hold it, since {self._copy} is missing just now."
        elif self._copy and (edited := list(self._in_copy(Path(self._copy)))):
            yield naming("Lines that you changed, or that could not be removed, are still in", edited)

    def _originals(self) -> Iterator[str]:
        """The files that these memories were imported from."""
        from setup_cli.addons.keeper import identity, tree

        for root in map(Path, set(map(identity.root_in, self._sources.values())) - {""}):
            for key, file in identity.persons_own(tree.read(root)).items():
                if key in self._sources:
                    yield str(root / file)

    def _in_copy(self, root: Path) -> Iterator[str]:
        """The files that could not be written, or have lines of the person's on one of these memories."""
        from setup_cli.addons.keeper import marked, tree

        for path in (root / name for name in tree.markdown_files(root)):
            with suppress(OSError):
                text = path.read_text("utf-8", errors="replace") if path.is_file() else ""
                text = text.replace("\0", "")  # We cannot edit a file that was saved as UTF-16, so it has to be named.
                if any(mark["id"] in self._sources for mark in marked.MARK.finditer(text)):
                    yield str(path)
