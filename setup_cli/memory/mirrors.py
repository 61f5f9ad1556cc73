"""The files that show memory as text."""

from setup_cli.memory import digest
from setup_cli.paths import Folders


def refresh(folders: Folders) -> None:
    """Call it after memory has changed."""
    digest.refresh(folders)
