"""Finds a second account of one agent: the same program, run with another folder of settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from setup_cli.base.paths import Folders
from setup_cli.hosts import Host
from setup_cli.install import disk, receipt


def others(folders: Folders, host: Host) -> list[Path]:
    """The folders of the host's other accounts that use this memory, or would once they are set up."""
    variable, own = getattr(host.config, "FOLDER_VARIABLE", None), host.config.hooks_file()
    if not (variable and own):
        return []
    installation = receipt.load(folders).installations.get(host.name, receipt.Installation())
    hook_files = [Path(path) for path in installation.shared if Path(path).name == own.name]
    if not folders.chosen_by_variable:
        with _without(variable):
            hook_files += filter(None, [host.config.hooks_file()])
    found = (path.parent for path in hook_files if disk.real(path.parent) != disk.real(own.parent))
    return [folder for folder in dict.fromkeys(found) if folder.is_dir()]


@contextmanager
def _without(variable: str) -> Iterator[None]:
    value = os.environ.pop(variable, None)
    try:
        yield
    finally:
        if value is not None:
            os.environ[variable] = value
