"""`memstore import memento`."""

from setup_cli import paths


def import_memento() -> None:
    """Import."""


def offer(folders: paths.Folders, *, may_ask: bool) -> None:
    """For the end of setup."""
