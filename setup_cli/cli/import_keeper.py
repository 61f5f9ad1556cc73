"""`memstore import keeper`."""

from setup_cli import paths


def import_keeper() -> None:
    """Import."""


def offer(folders: paths.Folders, *, may_ask: bool) -> None:
    """For the end of setup."""
